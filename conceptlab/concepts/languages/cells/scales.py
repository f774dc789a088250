"""What a hypothesis may say about one column.

A column is divided into cells, and a constraint is the mask of the cells that it accepts. On
every scale, two allowed masks that meet do so in an allowed mask.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from conceptlab.concepts.bits import bits_of, flags_of, mask_of
from conceptlab.concepts.languages.cells.quoting import comparison, quoted
from conceptlab.core.reading.matching import Domain
from conceptlab.core.reading.numerals import parse_number
from conceptlab.core.spelling import spell
from conceptlab.core.table import ABSENT, Floats

# A chain of ever tighter masks, as the step that first drops each cell; 0 if none does.
Axis = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Scale:
    """One value, or any. `gap` is the cell of a missing value, if that is a value of its own."""

    name: str
    values: tuple[str, ...]
    gap: int = field(default=ABSENT, kw_only=True)
    is_finite: ClassVar[bool] = True

    @cached_property
    def size(self) -> int:
        return len(self.values)

    @property
    def is_plain(self) -> bool:
        """Whether a constraint is a single value, as in the books' conjunctions."""
        return type(self) is Scale

    @cached_property
    def domain(self) -> Domain:
        return Domain(self.values)

    @cached_property
    def numbers(self) -> Floats | None:
        """The values, if they are all numerals."""
        numbers = list(map(parse_number, self.values))
        return None if None in numbers else np.array(numbers, np.float64)

    @cached_property
    def full(self) -> int:
        return (1 << self.size) - 1

    @property
    def option_count(self) -> int:
        return self.size + (self.size > 1)

    @property
    def breadth(self) -> int:
        """The most axes that a mask can have."""
        return int(self.size > 1)

    def closure(self, mask: int) -> int:
        """The least allowed mask that contains this one."""
        return mask if mask.bit_count() == 1 else self.full

    def options(self, containing: int = 0) -> Iterator[int]:
        """Every allowed mask that has these cells, the full one first."""
        yield self.full
        if self.size > 1 and containing.bit_count() < 2:
            yield from [containing] if containing else (1 << cell for cell in range(self.size))

    def tests(self, cells: Sequence[int]) -> Iterator[int]:
        """Masks whose conjunctions give the closure of any of these cells, which are sorted."""
        return (1 << cell for cell in cells if self.size > 1)

    def without(self, mask: int, cell: int) -> list[int]:
        """The largest allowed masks within this one that lack the cell."""
        return [1 << other for other in bits_of(mask) if other != cell]

    def axes(self, mask: int) -> list[Axis]:
        """An allowed mask that contains this one is a free choice of a step along each axis."""
        return [] if mask == self.full else [self._lacking(mask)]

    def _lacking(self, mask: int) -> Axis:
        return (~flags_of(mask, self.size)).astype(np.int64)

    def value(self, cell: int) -> Any:
        return self.values[cell]

    def phrase(self, mask: int) -> str:
        name, lacking = quoted(self.name), self.full ^ mask
        is_inverted = 1 < mask.bit_count() > lacking.bit_count()
        values = [quoted(self.values[cell]) for cell in bits_of(lacking if is_inverted else mask)]
        if len(values) == 1:
            return f"{name} {'!=' if is_inverted else '='} {values[0]}"
        return f"{name} {'not in' if is_inverted else 'in'} {{{', '.join(values)}}}"

    def data(self, mask: int) -> Any:
        values = [self.values[cell] for cell in bits_of(mask)]
        return values[0] if len(values) == 1 else values


class SeenNumbers(Scale):
    """The numbers that the rows show, of a column that may hold any."""

    is_finite = False


class ValueSets(Scale):
    """Any set of values: internal disjunction."""

    @property
    def option_count(self) -> int:
        return self.full

    @property
    def breadth(self) -> int:
        return self.size - 1

    def closure(self, mask: int) -> int:
        return mask

    def options(self, containing: int = 0) -> Iterator[int]:
        choices = [(1 << cell, 0) for cell in bits_of(self.full ^ containing)]
        return filter(None, (containing | sum(chosen) for chosen in product(*choices)))

    def tests(self, cells: Sequence[int]) -> Iterator[int]:
        return (self.full ^ 1 << cell for cell in range(self.size) if self.size > 1)

    def without(self, mask: int, cell: int) -> list[int]:
        return [rest] if (rest := mask & ~(1 << cell)) else []

    def axes(self, mask: int) -> list[Axis]:
        return [self._lacking(self.full ^ 1 << cell) for cell in bits_of(self.full ^ mask)]

    def data(self, mask: int) -> Any:
        return [self.values[cell] for cell in bits_of(mask)]


@dataclass(frozen=True, eq=False)
class Hierarchy(Scale):
    """One value, one named group of values, or any. Groups are nested or apart."""

    groups: Mapping[str, int]

    @cached_property
    def _nodes(self) -> list[int]:
        """Largest first."""
        masks = dict.fromkeys([self.full, *self.groups.values(), *super().options()])
        return sorted(masks, key=lambda mask: -mask.bit_count())

    @property
    def option_count(self) -> int:
        return len(self._nodes)

    def closure(self, mask: int) -> int:
        return [*self.options(mask)][-1]

    def options(self, containing: int = 0) -> Iterator[int]:
        return (node for node in self._nodes if not containing & ~node)

    def tests(self, cells: Sequence[int]) -> Iterator[int]:
        return iter(self._nodes[1:])

    def without(self, mask: int, cell: int) -> list[int]:
        found, left = [], mask & ~(1 << cell)
        for node in self._nodes:
            if not node & ~left:
                found.append(node)
                left ^= node
        return found

    def axes(self, mask: int) -> list[Axis]:
        axis = np.zeros(self.size, np.int64)
        for step, node in reversed(list(enumerate(self.options(mask)))):
            axis[~flags_of(node, self.size)] = step
        return [axis] if axis.any() else []

    def _group(self, mask: int) -> str | None:
        names = (name for name, group in self.groups.items() if group == mask)
        return next(names, None) if mask.bit_count() > 1 else None

    def phrase(self, mask: int) -> str:
        group = self._group(mask)
        return comparison(self.name, "=", group) if group else super().phrase(mask)

    def data(self, mask: int) -> Any:
        return self._group(mask) or super().data(mask)


def ends(mask: int) -> tuple[int, int]:
    """The first and the last cell."""
    return (mask & -mask).bit_length() - 1, mask.bit_length() - 1


def run(first: int, last: int) -> int:
    return (1 << last + 1) - (1 << first)


End = tuple[Any, bool]  # a value or None, and whether it is included


class Intervals(Scale):
    """A run of neighbours among ordered values."""

    @property
    def option_count(self) -> int:
        return self.size * (self.size + 1) // 2

    @property
    def breadth(self) -> int:
        return min(2, self.size - 1)

    def closure(self, mask: int) -> int:
        return run(*ends(mask))

    def options(self, containing: int = 0) -> Iterator[int]:
        low, high = ends(containing) if containing else (self.size - 1, 0)
        for first in range(low + 1):
            yield from (run(first, last) for last in range(self.size - 1, max(first, high) - 1, -1))

    def tests(self, cells: Sequence[int]) -> Iterator[int]:
        yield from (run(cell, self.size - 1) for cell in cells if cell)
        yield from (run(0, cell) for cell in reversed(cells) if cell < self.size - 1)

    def without(self, mask: int, cell: int) -> list[int]:
        return [part for part in (mask & run(0, cell - 1), mask & ~run(0, cell)) if part]

    def axes(self, mask: int) -> list[Axis]:
        (low, high), cells = ends(mask), np.arange(self.size)
        below, above = (cells + 1) * (cells < low), (self.size - cells) * (cells > high)
        return [axis for axis in (below, above) if axis.any()]

    def limits(self, mask: int) -> tuple[End, End]:
        low, high = ends(mask)
        return (self.values[low], True), (self.values[high], True)

    def phrase(self, mask: int) -> str:
        if mask != self.closure(mask):
            starts, stops = bits_of(mask & ~(mask << 1)), bits_of(mask & ~(mask >> 1))
            return f"({' or '.join(map(self.phrase, map(run, starts, stops)))})"
        (low, has_low), (high, has_high) = self.limits(mask)
        if low == high:
            return comparison(self.name, "=", low)
        if mask >> self.size - 1:
            return comparison(self.name, ">=" if has_low else ">", low)
        upper = comparison(self.name, "<=" if has_high else "<", high)
        return upper if mask & 1 else f"{quoted(spell(low))} {'<=' if has_low else '<'} {upper}"

    def data(self, mask: int) -> Any:
        (low, has_low), (high, has_high) = self.limits(mask)
        return {"low": low, "high": high, "low_included": has_low, "high_included": has_high}


@dataclass(frozen=True, eq=False)
class RealLine(Intervals):
    """Intervals of real numbers. Each cut is a cell, and so is each stretch beside one.

    No row tells two numbers in one stretch apart, so S, G and verdicts over cells are exact.
    """

    cuts: Floats
    is_finite = False

    @cached_property
    def size(self) -> int:
        return 2 * len(self.cuts) + 1

    def cells(self, numbers: Floats) -> NDArray[np.intp]:
        return self.cuts.searchsorted(numbers, "left") + self.cuts.searchsorted(numbers, "right")

    def value(self, cell: int) -> float:
        """A round number in the cell."""
        (low, _), (high, _) = self.limits(1 << cell)
        if low is not None and high is not None:
            near = low if low == high else low / 2 + high / 2
        else:
            edge, outwards = (high or 0, -1) if low is None else (low, 1)
            near = round(edge) + outwards * max(1, abs(edge) // 1e6)
        roundest_first = np.array([float(f"{near:.{digits}g}") for digits in range(1, 17)])
        return float(next(iter(roundest_first[self.cells(roundest_first) == cell]), near))

    def limits(self, mask: int) -> tuple[End, End]:
        low, high = ends(mask)
        start = float(self.cuts[(low - 1) // 2]) if low else None
        stop = float(self.cuts[high // 2]) if high < self.size - 1 else None
        return (start, low % 2 == 1), (stop, high % 2 == 1)


def mask_at(axis: Axis, step: int) -> int:
    return mask_of((axis == 0) | (axis > step))
