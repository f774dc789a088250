"""The instances that satisfy a formula, as boxes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from operator import ge, gt, le, lt
from typing import Any

import numpy as np

from conceptlab.concepts.bits import mask_of, union
from conceptlab.concepts.languages.cells.concept import Concept
from conceptlab.concepts.languages.cells.scales import Hierarchy, Intervals, RealLine, Scale
from conceptlab.concepts.languages.cells.universe import Box, Universe, largest, narrowed, overlap
from conceptlab.concepts.languages.logic.formulas import Formula, FormulaError, Test
from conceptlab.core.budget import Deadline
from conceptlab.core.errors import BudgetError
from conceptlab.core.labels import POSITIVE
from conceptlab.core.phrases import listed, shortened
from conceptlab.core.reading.numerals import parse_number
from conceptlab.core.spelling import Matcher, Names, find_name, folded

MOST_TERMS = 1000
_MOST_SECONDS = 5
_ORDERS: dict[str, Callable[[Any, Any], Any]] = {"<": lt, "<=": le, ">": gt, ">=": ge}


@dataclass(frozen=True, eq=False)
class Meaning:
    """`label_test` gives the truth of a test on the target, and None for any other test."""

    universe: Universe
    label_test: Callable[[Test], bool | None] = lambda _: None
    _known: dict[tuple[Formula, bool], Sequence[Box]] = field(default_factory=dict)

    def concept(self, formula: Formula, truth: bool = True) -> Concept:
        self._deadline.restart()
        try:
            return Concept(self.universe, tuple(self._boxes(formula, truth)))
        except (RecursionError, BudgetError):
            raise FormulaError(
                "The formula is too deep or too long to work out. Simplify it."
            ) from None

    @cached_property
    def _deadline(self) -> Deadline:
        return Deadline(_MOST_SECONDS)

    @cached_property
    def _names(self) -> Names:
        return Names(self.universe.names)

    @cached_property
    def _matchers(self) -> list[Matcher]:
        return [Matcher(scale.values) for scale in self.universe.scales]

    def _boxes(self, formula: Formula, truth: bool) -> Sequence[Box]:
        if (formula, truth) not in self._known:
            self._known[formula, truth] = self._worked_out(formula, truth)
        return self._known[formula, truth]

    def _worked_out(self, formula: Formula, truth: bool) -> Sequence[Box]:
        self._deadline.check()
        whole = self.universe.whole
        if isinstance(formula, Test):
            if (holds := self.label_test(formula)) is not None:
                return [whole] if holds == truth else []
            column, mask = self._constraint(formula)
            mask = mask if truth else whole[column] ^ mask
            return [narrowed(whole, column, mask)] if mask else []
        if formula.sign == "not":
            return self._boxes(formula.parts[0], not truth)
        parts = [self._boxes(part, truth) for part in formula.parts]
        if (formula.sign == "or") == truth:
            return _few(box for boxes in parts for box in boxes)
        found: Sequence[Box] = [whole]
        for boxes in parts:
            self._deadline.check()
            found = _few(both for a in found for b in boxes if (both := overlap(a, b)))
        return found

    def _constraint(self, test: Test) -> tuple[int, int]:
        if not test.sign:
            return self._bare(test.name)
        column = find_name(test.name, self.universe.names)
        scale = self.universe.scales[column]
        if test.sign == "in":
            return column, union(_mask(scale, value) for value in test.values)
        compare, (value,) = _ORDERS[test.sign], test.values
        if scale.numbers is not None and not isinstance(scale, RealLine):
            return column, mask_of(compare(scale.numbers, _number(scale, value)))
        if not isinstance(scale, Intervals):
            raise FormulaError(
                f"{scale.name} {test.sign} {value} needs numbers, or an order: give the column a "
                "--domain, and use --language intervals."
            )
        return column, mask_of(compare(np.arange(scale.size), _mask(scale, value).bit_length() - 1))

    def _bare(self, name: str) -> tuple[int, int]:
        """A column of yes and no, or a value that only one column has."""
        scales = self.universe.scales
        if (column := self._names.find(name)) is not None:
            if yes := [value for value in scales[column].values if folded(value) in POSITIVE]:
                return column, _mask(scales[column], yes[0])
            raise FormulaError(f"Say which value is meant, as in: {scales[column].name} = VALUE.")
        owners = [n for n, values in enumerate(self._matchers) if values.find(name) is not None]
        if len(owners) != 1:
            choices = listed([scales[n].name for n in owners] or self.universe.names)
            raise FormulaError(
                f"Write {shortened(name)!r} as COLUMN = VALUE, with a column among: {choices}."
            )
        return owners[0], _mask(scales[owners[0]], name)


def _few(boxes: Iterable[Box]) -> Sequence[Box]:
    if len(boxes := list(islice(boxes, MOST_TERMS + 1))) > MOST_TERMS:
        raise FormulaError(f"The formula spreads out to over {MOST_TERMS:,} terms. Simplify it.")
    return largest(boxes)


def _number(scale: Scale, value: str) -> float:
    if (number := parse_number(value)) is None:
        raise FormulaError(f"{scale.name} holds numbers, not {shortened(value)!r}.")
    return number


def _mask(scale: Scale, value: str) -> int:
    if isinstance(scale, RealLine):
        return 1 << int(scale.cells(np.array([_number(scale, value)]))[0])
    if (cell := scale.domain.code(value)) is not None and cell >= 0:
        return 1 << cell
    groups = scale.groups if isinstance(scale, Hierarchy) else {}
    if (place := Matcher(groups).find(value)) is not None:
        return list(groups.values())[place]
    choices = listed([*scale.values, *groups])
    raise FormulaError(f"{scale.name} has no value {shortened(value)!r}. Choose from: {choices}.")
