"""Labelled points, with sets of them held as the bits of an int."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.concepts.bits import mask_of
from conceptlab.concepts.languages.universe import Box, Point, Universe, meeting
from conceptlab.core.errors import BudgetError
from conceptlab.core.table import ABSENT, Codes, Flags

Example = tuple[Point, bool]
Counts = tuple[int, int]  # the errors of calling a point positive, and negative
MOST_BITS, _UNAFFORDABLE, _BLOCK = 2**32, 2**62, 4096
_BITS_AROUND_AN_INT = 1200


def check_room(count: int, bits: int) -> None:
    """Stop a search that holds too many masks of this length."""
    if count * (bits + _BITS_AROUND_AN_INT) > MOST_BITS:
        raise BudgetError(f"The search needs more than {MOST_BITS >> 23} MB. Try a smaller table.")


@dataclass(frozen=True, eq=False)
class Rows:
    """`numbers` count the table's rows from 1. A row numbered 0 is a demand: never an error.

    A row with gaps is fitted if some filling of it is.
    """

    universe: Universe
    codes: Codes
    labels: Flags
    numbers: NDArray[Any]

    @classmethod
    def none(cls, universe: Universe) -> "Rows":
        codes = np.empty((len(universe.scales), 0), np.int8)
        return cls(universe, codes, np.empty(0, np.bool_), np.empty(0, np.int64))

    def __len__(self) -> int:
        return len(self.labels)

    def __iter__(self) -> Iterator[Example]:
        for block in (slice(start, start + _BLOCK) for start in range(0, len(self), _BLOCK)):
            points = zip(*self.codes[:, block].tolist(), strict=True)
            yield from zip(points, self.labels[block].tolist(), strict=True)

    @cached_property
    def errors_by_point(self) -> dict[Point, Counts]:
        errors: dict[Point, Counts] = {}
        for (point, label), number in zip(self, self.numbers.tolist(), strict=True):
            (negatives, positives), cost = errors.get(point, (0, 0)), 1 if number else _UNAFFORDABLE
            errors[point] = negatives + cost * (not label), positives + cost * label
        return errors

    def take(self, rows: Any) -> "Rows":
        return Rows(self.universe, self.codes[:, rows], self.labels[rows], self.numbers[rows])

    def demanding(self, demands: Sequence[Example]) -> "Rows":
        if not demands:
            return self
        points, labels = zip(*demands, strict=True)
        return Rows(
            self.universe,
            np.hstack([self.codes, np.array(points, np.int32).T]),
            np.append(self.labels, labels),
            np.append(self.numbers, [0] * len(demands)),
        )

    @cached_property
    def every(self) -> int:
        return (1 << len(self)) - 1

    @cached_property
    def positives(self) -> int:
        return mask_of(self.labels)

    @cached_property
    def negatives(self) -> int:
        return self.every ^ self.positives

    @cached_property
    def demands(self) -> int:
        return mask_of(self.numbers == 0)

    @cached_property
    def _gaps(self) -> list[Flags | bool]:
        return [self.labels if has else False for has in (self.codes == ABSENT).any(axis=1)]

    def passing(self, column: int, mask: int) -> int:
        """The rows that a constraint keeps: a gap is filled to suit the row's label."""
        scale = self.universe.scales[column]
        if mask == scale.full:
            return self.every
        return mask_of(meeting(scale, mask, self.codes[column], self._gaps[column]))

    def within(self, box: Box) -> int:
        return mask_of(self.universe.inside(box, self.codes, self.labels))

    def tallies(self, column: int, chosen: Flags) -> NDArray[np.intp]:
        """How many of the chosen rows show each cell."""
        cells = self.codes[column][chosen].astype(np.intp) + 1
        return np.bincount(cells, minlength=self.universe.sizes[column] + 1)[1:]
