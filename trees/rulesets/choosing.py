"""Choosing each class's rules by description length, ordering the classes, and a default."""

import math
from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptlab.concepts.bits import flags_of
from conceptlab.concepts.rules.conditions import EQUAL
from conceptlab.learning.codes import choice_bits
from conceptlab.learning.training import Training
from trees.rulesets.generalising import Draft

# Quinlan halves a theory's bits, since many attributes say the same thing.
_THEORY_WEIGHT, _MOST_ENUMERATED, _GAIN = 0.5, 10, 1e-9


class Subset(NamedTuple):
    """The rules that one class keeps of its candidates, and the bits that they take."""

    label: int
    candidates: int
    rules: list[Draft]
    theory: float
    exceptions: float


class Chooser:
    def __init__(self, rows: Training) -> None:
        self._rows, self._size = rows, len(rows)
        self._cuts: dict[int, int] = {}

    def _bits(self, rule: Draft) -> float:
        """Each condition names an attribute, and a value or a side and cut; order is not sent."""
        choices = (
            self._rows.schema.arities[c.column]
            if c.sign == EQUAL
            else 2 * self._cut_count(c.column)
            for c in rule.conditions
        )
        bits = sum(math.log2(len(self._rows.columns) * count) for count in choices)
        return bits - math.lgamma(len(rule.conditions) + 1) / math.log(2)

    def _cut_count(self, column: int) -> int:
        if column not in self._cuts:
            self._cuts[column] = max(1, len(self._rows.columns[column].categorical().values) - 1)
        return self._cuts[column]

    def _cost(
        self, bits: float, rules: int, covered: int, right: int, members: int
    ) -> tuple[float, float]:
        """The rules; then the false positives among the covered rows, and the others' negatives."""
        theory = max(0, bits - math.lgamma(rules + 1) / math.log(2))
        missed = choice_bits(self._size - covered, members - right)
        return _THEORY_WEIGHT * theory, choice_bits(covered, covered - right) + missed

    def _total(self, state: NDArray[Any], members: int) -> float:
        bits, rules, covered, right = state.tolist()
        return sum(self._cost(bits, rules, covered, right, members))

    def subset(self, label: int, members: int, rules: Sequence[Draft]) -> Subset:
        """Try every subset of a few rules; of more, climb from none of them and from all."""
        bits = list(map(self._bits, rules))

        def priced(places: Sequence[int]) -> Subset:
            covered = reduce(or_, (rules[n].covered for n in places), 0)
            counts = (covered.bit_count(), (covered & members).bit_count(), members.bit_count())
            cost = self._cost(sum(bits[n] for n in places), len(places), *counts)
            return Subset(label, len(rules), [rules[n] for n in places], *cost)

        if len(rules) <= _MOST_ENUMERATED:
            tried = [
                [n for n in range(len(rules)) if mask >> n & 1] for mask in range(2 ** len(rules))
            ]
        else:
            tried = [self._climb(label, rules, bits, start) for start in (False, True)]
        return min(map(priced, tried), key=lambda each: round(each.theory + each.exceptions, 9))

    def _climb(
        self, label: int, rules: Sequence[Draft], bits: Sequence[float], start: bool
    ) -> list[int]:
        """Put in or take out one rule at a time, the worst last in and first out, while it pays."""
        is_member, covers = (
            self._rows.targets == label,
            [np.flatnonzero(flags_of(rule.covered, self._size)) for rule in rules],
        )
        hits, is_in = np.zeros(self._size, np.int32), [start] * len(rules)
        for places in covers if start else ():
            hits[places] += 1
        state = np.array(
            [sum(bits) * start, sum(is_in), (hits > 0).sum(), (hits[is_member] > 0).sum()]
        )
        members, has_moved = int(is_member.sum()), True
        order = sorted(range(len(rules)), key=lambda n: rules[n].rate, reverse=start)
        cost = self._total(state, members)
        while has_moved:
            has_moved = False
            for n in order:
                sign = -1 if is_in[n] else 1
                own = covers[n][hits[covers[n]] == is_in[n]]
                moved = state + sign * np.array(
                    [bits[n], 1, len(own), np.count_nonzero(is_member[own])]
                )
                if (tried := self._total(moved, members)) < cost - _GAIN:
                    state, cost, is_in[n], has_moved = moved, tried, not is_in[n], True
                    hits[covers[n]] += sign
        return [n for n in range(len(rules)) if is_in[n]]


def in_order(subsets: Sequence[Subset], classes: Sequence[int]) -> tuple[list[Draft], int]:
    """The class with the fewest false positives goes next. The default has most of what is left."""
    waiting, left, rules = list(subsets), sum(classes), list[Draft]()
    covers = {s.label: reduce(or_, (rule.covered for rule in s.rules), 0) for s in subsets}
    while waiting:
        wrong = [(covers[s.label] & left & ~classes[s.label]).bit_count() for s in waiting]
        subset = waiting.pop(wrong.index(min(wrong)))
        rules += sorted(subset.rules, key=lambda rule: rule.rate)
        left &= ~covers[subset.label]
    sizes = [((left & members).bit_count(), members.bit_count()) for members in classes]
    return rules, sizes.index(max(sizes))


def polished(rules: Sequence[Draft], default: int, classes: Sequence[int]) -> list[Draft]:
    """From the last to the first, drop each rule without which no more rows would be wrong."""
    reaching, left = [], sum(classes)
    for rule in rules:
        reaching.append(left & rule.covered)
        left &= ~rule.covered
    kept, right_later = [], classes[default]
    for rule, rows in zip(rules[::-1], reaching[::-1], strict=True):
        if (rows & classes[rule.label]).bit_count() > (rows & right_later).bit_count():
            kept.append(rule)
            right_later = right_later & ~rule.covered | rule.covered & classes[rule.label]
    return kept[::-1]
