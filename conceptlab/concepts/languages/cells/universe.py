"""The instance space X as a grid of cells, and boxes in it.

A point has a cell of each column, ABSENT for a gap, or a cell past the last for a value that no
row showed. A box has a mask of each column.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, product
from math import prod
from operator import and_, itemgetter
from typing import Any

import numpy as np

from conceptlab.concepts.bits import flags_of, mask_of
from conceptlab.concepts.languages.cells.scales import Scale, SeenNumbers, ends
from conceptlab.core.budget import Deadline
from conceptlab.core.errors import LimitError
from conceptlab.core.table import ABSENT, Codes, Flags
from conceptlab.show.document import count_text

Point = tuple[int, ...]
Box = tuple[int, ...]
MOST_LISTED = 2**16
_MOST_FILLINGS = 10_000


@dataclass(frozen=True, eq=False)
class Universe:
    scales: tuple[Scale, ...]

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(scale.name for scale in self.scales)

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        return tuple(scale.size for scale in self.scales)

    @cached_property
    def count(self) -> int:
        return prod(self.sizes)

    @cached_property
    def whole(self) -> Box:
        return tuple(scale.full for scale in self.scales)

    @property
    def is_finite(self) -> bool:
        return all(scale.is_finite for scale in self.scales)

    @property
    def is_small(self) -> bool:
        return self.count <= MOST_LISTED

    def require(self, most: int, purpose: str) -> None:
        if not self.is_finite or self.count > most:
            count = count_text(self.count) if self.is_finite else "infinitely many"
            raise LimitError(
                f"{purpose} needs at most {most:,} possible instances, and these columns have "
                f"{count}. Leave some out with --ignore, or give numbers a --domain (domains=)."
            )

    @cached_property
    def codes(self) -> Codes:
        """Every point, as columns by points. A point's place here is its index."""
        if not self.is_small:
            self.require(MOST_LISTED, "Listing the instances")
        return np.array(list(product(*map(range, self.sizes))), np.int32).T

    def index(self, point: Point) -> int:
        index = 0
        for size, cell in zip(self.sizes, point, strict=True):
            index = index * size + cell
        return index

    def point(self, index: int) -> Point:
        return tuple(self.codes[:, index].tolist())

    def box(self, point: Point) -> Box:
        """All the fillings of a point."""
        pairs = zip(point, self.whole, strict=True)
        return tuple(full if cell == ABSENT else 1 << cell for cell, full in pairs)

    def fillings(self, point: Point) -> Iterable[Point]:
        if ABSENT not in point:
            return [point]
        for scale, cell in zip(self.scales, point, strict=True):
            if cell == ABSENT and isinstance(scale, SeenNumbers):
                raise LimitError(
                    f"A gap in {scale.name} could be any number. List them in domains=."
                )
        pairs = zip(point, self.sizes, strict=True)
        choices = [range(size) if cell == ABSENT else [cell] for cell, size in pairs]
        if prod(map(len, choices)) > _MOST_FILLINGS:
            raise LimitError(
                f"A row's gaps can be filled in over {_MOST_FILLINGS:,} ways. Fill some of them."
            )
        return product(*choices)

    def closure(self, a: Box, b: Box) -> Box:
        """The least allowed box that contains both."""
        return tuple(scale.closure(m | n) for scale, m, n in zip(self.scales, a, b, strict=True))

    def without(self, box: Box, point: Point) -> list[Box]:
        """The largest allowed boxes within this one that lack the point."""
        return [
            narrowed(box, column, mask)
            for column, scale in enumerate(self.scales)
            for mask in scale.without(box[column], point[column])
        ]

    def inside(self, box: Box, codes: Codes, gaps: Flags | bool = False) -> Flags:
        """Which points lie in the box. `gaps` says whether a gap meets a constraint."""
        inside = np.ones(codes.shape[1], np.bool_)
        for scale, mask, cells in zip(self.scales, box, codes, strict=True):
            if mask != scale.full:
                inside &= meeting(scale, mask, cells, gaps)
        return inside

    @cached_property
    def _slabs(self) -> dict[tuple[int, int], int]:
        return {}

    def extension(self, box: Box) -> int:
        """The mask of the indices of the box's points."""
        found, slabs = (1 << self.count) - 1, self._slabs
        for key in enumerate(box):
            if key not in slabs:
                slabs[key] = mask_of(meeting(self.scales[key[0]], key[1], self.codes[key[0]]))
            found &= slabs[key]
        return found

    def constraints(self, box: Box) -> list[tuple[Scale, int]]:
        return [pair for pair in zip(self.scales, box, strict=True) if pair[1] != pair[0].full]

    def instance(self, point: Point) -> dict[str, Any]:
        pairs = zip(self.scales, point, strict=True)
        return {s.name: None if cell in (ABSENT, s.gap) else s.value(cell) for s, cell in pairs}


def meeting(scale: Scale, mask: int, cells: Codes, gaps: Flags | bool = False) -> Flags:
    if mask == scale.full:
        return np.ones(len(cells), np.bool_)
    if mask.bit_count() == 1:
        met: Flags = cells == mask.bit_length() - 1
    else:
        met = flags_of(mask, scale.size + 1).take(cells)  # the last is for gaps and new values
    return met if gaps is False else met | ((cells == ABSENT) & gaps)


def narrowed(box: Box, column: int, mask: int) -> Box:
    return (*box[:column], mask, *box[column + 1 :])


def is_within(inner: Box, outer: Box) -> bool:
    return tuple(map(and_, inner, outer)) == inner


def overlap(a: Box, b: Box) -> Box | None:
    return box if all(box := tuple(map(and_, a, b))) else None


def holds(box: Box, point: Point) -> bool:
    return all(mask >> cell & 1 for mask, cell in zip(box, point, strict=True))


def corner(box: Box) -> Point:
    return tuple(ends(mask)[0] for mask in box)


def largest(boxes: Iterable[Box]) -> tuple[Box, ...]:
    """Those that lie within no other, in a fixed order."""
    kept: list[Box] = []
    ranked = sorted((-prod(map(int.bit_count, box)), box) for box in set(boxes))
    for _, alike in groupby(ranked, itemgetter(0)):  # of one size, so that none holds another
        kept += [box for _, box in alike if not any(is_within(box, other) for other in kept)]
    return tuple(kept)


def outside(box: Box, others: Sequence[Box], deadline: Deadline | None = None) -> Iterator[Box]:
    """Disjoint boxes that make up what the others leave of this one.

    >>> list(outside((0b11, 0b11), [(0b01, 0b01)]))
    [(1, 2), (2, 3)]
    """
    stack = [(box, others)]
    while stack:
        if deadline:
            deadline.check()
        box, others = stack.pop()
        others = [other for other in others if all(map(and_, box, other))]
        if not others:
            yield box
            continue
        cutter = min(others, key=lambda o: sum(m & n != m for m, n in zip(box, o, strict=True)))
        for column, mask in enumerate(cutter):
            if rest := box[column] & ~mask:
                stack.append((narrowed(box, column, rest), others))
                box = narrowed(box, column, box[column] & mask)
