"""Labelled points, with sets of them held as the bits of an int."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.concepts.bits import mask_of
from conceptlab.concepts.languages.cells.universe import Box, Point, Universe, meeting
from conceptlab.core.errors import BudgetError
from conceptlab.core.keys import row_keys
from conceptlab.core.table import ABSENT, Codes, Flags

Example = tuple[Point, bool]
Counts = tuple[int, int]  # the errors of calling a point positive, and negative
MOST_BITS, _UNAFFORDABLE, _BLOCK = 2**32, 2**40, 4096
_BITS_AROUND_AN_INT = 1200


def check_room(count: int, bits: int) -> None:
    """Stop a search that holds too many masks of this length."""
    if count * (bits + _BITS_AROUND_AN_INT) > MOST_BITS:
        raise BudgetError(f"The search needs more than {MOST_BITS >> 23} MB. Try a smaller table.")


def distinct_points(codes: Codes) -> tuple[Codes, NDArray[np.intp]]:
    """Each point once, and the place of every given point among those."""
    _, firsts, places = np.unique(row_keys(codes), return_index=True, return_inverse=True)
    return codes[:, firsts], places


@dataclass(frozen=True, eq=False)
class Rows:
    """`numbers` count the table's rows from 1. A row numbered 0 is a demand: never an error.

    If it `fills_gaps`, a row is fitted when some filling of it is; a demand always is. Otherwise
    a row is judged as it would be predicted: positive only if every filling is.
    """

    universe: Universe
    codes: Codes
    labels: Flags
    numbers: NDArray[Any]
    fills_gaps: bool = True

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
    def _keys(self) -> NDArray[np.int64]:
        return row_keys(self.codes)

    @cached_property
    def errors_by_point(self) -> dict[Point, Counts]:
        _, firsts, places = np.unique(self._keys, return_index=True, return_inverse=True)
        costs, order = np.where(self.numbers == 0, _UNAFFORDABLE, 1), firsts.argsort()
        sums = np.bincount(2 * places + self.labels, costs, 2 * len(firsts)).astype(np.int64)
        points = zip(*self.codes[:, firsts[order]].tolist(), strict=True)
        counts = zip(*sums.reshape(-1, 2)[order].T.tolist(), strict=True)
        return dict(zip(points, counts, strict=True))

    def contradiction(self) -> tuple[int, ...]:
        """The numbers of two rows that differ only in their label, if there are any."""
        keys, labels = self._keys, self.labels
        ordered = np.sort(2 * keys + labels)
        disputed = ordered[1:][ordered[1:] ^ ordered[:-1] == 1] // 2
        if not len(disputed):
            return ()
        same = keys == keys[np.isin(keys, disputed).argmax()]
        return tuple(sorted(int(self.numbers[same & side][0]) for side in (labels, ~labels)))

    def take(self, rows: Any) -> "Rows":
        return replace(
            self, codes=self.codes[:, rows], labels=self.labels[rows], numbers=self.numbers[rows]
        )

    @cached_property
    def has_gaps(self) -> bool:
        return bool(self.codes.min(initial=0) == ABSENT)

    def without_gaps(self) -> "Rows":
        return self.take((self.codes != ABSENT).all(axis=0)) if self.has_gaps else self

    def demanding(self, demands: Sequence[Example]) -> "Rows":
        if not demands:
            return self
        points, labels = zip(*demands, strict=True)
        return replace(
            self,
            codes=np.hstack([self.codes, np.array(points, np.int32).T]),
            labels=np.append(self.labels, labels),
            numbers=np.append(self.numbers, [0] * len(demands)),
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
    def filled(self) -> Flags:
        """The rows whose gaps meet every constraint."""
        return self.labels if self.fills_gaps else self.labels & (self.numbers == 0)

    @cached_property
    def _gaps(self) -> list[Flags | bool]:
        return [self.filled if has else False for has in (self.codes == ABSENT).any(axis=1)]

    def passing(self, column: int, mask: int) -> int:
        """The rows that a constraint keeps."""
        scale = self.universe.scales[column]
        if mask == scale.full:
            return self.every
        return mask_of(meeting(scale, mask, self.codes[column], self._gaps[column]))

    def within(self, box: Box) -> int:
        return mask_of(self.universe.inside(box, self.codes, self.filled))

    @cached_property
    def positive_tallies(self) -> list[NDArray[np.intp]]:
        return [self.tallies(column, self.labels) for column in range(len(self.codes))]

    def tallies(self, column: int, chosen: Flags) -> NDArray[np.intp]:
        """How many of the chosen rows show each cell."""
        cells, size = self.codes[column][chosen].astype(np.intp) + 1, self.universe.sizes[column]
        return np.bincount(cells, minlength=size + 1)[1 : size + 1]
