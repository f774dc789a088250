"""Branch and bound over sets of rows, remembering each (as DL8.5 does: Aglin and others, 2020).

A tree costs 1 for each test, and for each error more than any number of tests.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from conceptlab.core.budget import Deadline
from conceptlab.core.errors import BudgetError
from conceptlab.core.threads import cores, in_threads
from trees.exhaustive.rowsets import RowSets
from trees.exhaustive.shallow import solve_all
from trees.nodes import NONE
from trees.sprouts import Sprout

UNLIMITED = -1
ERROR = 2**32
_MOST_PAIRS, _MOST_BYTES, _BYTES_PER_ENTRY = 2**22, 2**30, 250
_WORK_FOR_THREADS, _WORK_IN_A_BLOCK = 2_000_000, 200_000_000


@dataclass(slots=True)
class _Entry:
    """No tree costs less than `lower`. The one that tests `attribute` costs `upper` at most."""

    lower: int
    upper: int
    attribute: int = NONE


class Option(NamedTuple):
    """A root, with what is known of the best tree under it."""

    attribute: int
    lower: int
    upper: int


def _below(depth: int) -> int:
    return depth if depth == UNLIMITED else depth - 1


class Search:
    def __init__(self, sets: RowSets, seconds: float) -> None:
        self.sets, self._deadline = sets, Deadline(seconds)
        self._known: dict[tuple[int, int], _Entry] = {}
        self._most_known = _MOST_BYTES // (sets.words.shape[1] * 8 + _BYTES_PER_ENTRY)
        is_counted = np.ones(len(sets.words), bool)
        is_counted[sets.value_starts[1:] - 1] = False
        self._counted = np.ascontiguousarray(sets.words[is_counted].T)
        arities = np.diff(sets.value_starts)
        # Numbered without gaps, so that the kernel can tell when every attribute has two values.
        self._varied = np.flatnonzero(arities > 1)
        self._owners = np.arange(len(self._varied)).repeat(arities[self._varied] - 1)
        self._counts_pairs = 0 < len(self._owners) ** 2 * len(sets.classes) <= _MOST_PAIRS

    def run(self, depth: int) -> bool:
        """Find a greedy tree and then the best; say whether that was finished."""
        if depth == 2 and self._counts_pairs:
            self._solve_two_levels([self.sets.everything])
        elif not (0 < depth <= 4 and self._counts_pairs):
            self._greedy(self.sets.everything, depth)
        try:
            self._solve(self.sets.everything, depth, self.entry(self.sets.everything, depth).upper)
        except BudgetError:
            self._greedy(self.sets.everything, depth)
            return False
        return True

    def entry(self, rows: int, depth: int) -> _Entry:
        if (found := self._known.get((rows, depth))) is None:
            as_leaf = self.sets.errors(rows) * ERROR
            found = _Entry(min(as_leaf, 1) if depth else as_leaf, as_leaf)
            self._known[rows, depth] = found
        return found

    def _divisions(self, rows: int, depth: int) -> list[tuple[int, list[int], list[_Entry]]]:
        """Each attribute that divides the rows, with its parts, the most promising first."""
        below = _below(depth)
        by_attribute = (self.sets.parts(rows, a) for a in range(len(self.sets.values)))
        parts = [(attribute, own) for attribute, own in enumerate(by_attribute) if len(own) > 1]
        if below == 2 and self._counts_pairs:
            self._solve_two_levels([part for _, own in parts for part in own])
        divisions = [(a, own, [self.entry(part, below) for part in own]) for a, own in parts]
        return sorted(divisions, key=lambda division: sum(entry.upper for entry in division[2]))

    def _solve_one_level(self, rows: int) -> None:
        if (entry := self.entry(rows, 1)).lower < entry.upper:
            attribute, right = self.sets.best_attribute(rows)
            if (cost := 1 + (rows.bit_count() - right) * ERROR) < entry.upper:
                entry.upper, entry.attribute = cost, attribute
            entry.lower = entry.upper

    def _solve_two_levels(self, parts: list[int]) -> None:
        """As many of the parts as there is time for."""
        fresh = [part for part in dict.fromkeys(parts) if (part, 2) not in self._known]
        each = len(self._owners) ** 2 * (len(self._counted) + 4 * len(self.sets.classes))
        work, varied = each * len(fresh), [*self._varied.tolist(), NONE]
        solve, threads = solve_all.given(work * 2e-6), cores() if work > _WORK_FOR_THREADS else 1
        known = (self._counted, self._owners, self.sets.class_starts)

        def solve_block(block: list[int]) -> None:
            if self._deadline.passed:
                return
            words, answers = self.sets.as_words(block), np.empty((len(block), 2), np.int64)
            with np.errstate(over="ignore"):
                solve(*known, words, np.int64(ERROR), answers)
            for part, (cost, root) in zip(block, answers.tolist(), strict=True):
                self._known[part, 2] = _Entry(cost, cost, varied[root])

        length = max(1, min(-(-len(fresh) // threads), _WORK_IN_A_BLOCK // each))
        blocks = (fresh[first : first + length] for first in range(0, len(fresh), length))
        in_threads(solve_block, blocks, threads > 1)

    def _greedy(self, rows: int, depth: int) -> int:
        entry = self.entry(rows, depth)
        if depth == 1:
            self._solve_one_level(rows)
        elif entry.lower < entry.upper and (divisions := self._divisions(rows, depth)):
            attribute, parts, _ = divisions[0]
            below = _below(depth)
            if (cost := 1 + sum([self._greedy(part, below) for part in parts])) < entry.upper:
                entry.upper, entry.attribute = cost, attribute
        return entry.upper

    def _solve(self, rows: int, depth: int, limit: int) -> None:
        """Find the best tree if it costs less than the limit, or else prove that none does."""
        entry = self.entry(rows, depth)
        if entry.lower >= min(entry.upper, limit):
            return
        self._deadline.check()
        if len(self._known) > self._most_known:
            raise BudgetError("The search has used up its memory.")
        if depth == 1:
            self._solve_one_level(rows)
            return
        below = _below(depth)
        for attribute, parts, entries in self._divisions(rows, depth):
            cap, least = min(entry.upper, limit), 1 + sum(child.lower for child in entries)
            for part, child in zip(parts, entries, strict=True):
                if least >= cap:
                    break
                least -= child.lower
                self._solve(part, below, cap - least)
                least += child.lower
            if least < cap:
                entry.upper, entry.attribute = least, attribute
                if least == entry.lower:
                    break
        entry.lower = max(entry.lower, min(entry.upper, limit))

    def options(self, depth: int) -> list[Option]:
        divisions = self._divisions(self.sets.everything, depth) if depth else []
        for _, parts, _ in divisions if depth == 2 else ():
            for part in parts:
                self._solve_one_level(part)
        return [
            Option(attribute, 1 + sum(e.lower for e in entries), 1 + sum(e.upper for e in entries))
            for attribute, _, entries in divisions
        ]

    def tree(self, rows: int, depth: int) -> Sprout:
        """The best that is known."""
        if depth == 1:  # the kernel keeps only the roots of its trees
            self._solve_one_level(rows)
        sprout = Sprout(self.sets.stats(rows), self.entry(rows, depth).attribute)
        if sprout.column != NONE:
            below = _below(depth)
            parts = enumerate(rows & mask for mask in self.sets.values[sprout.column])
            for code, part in parts:
                if part:
                    sprout.branches.append(([code], self.tree(part, below)))
        return sprout
