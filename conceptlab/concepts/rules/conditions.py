"""The conditions that rules are made of, and the counts behind choosing one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.concepts.languages.cells.scales import comparison, quoted
from conceptlab.core.table import ABSENT, Column, Flags, Numeric
from conceptlab.learning.schema import Schema

SIGNS = ("=", "!=", "<=", ">", "is missing")
EQUAL, UNEQUAL, AT_MOST, ABOVE, MISSING = range(5)
Places = NDArray[np.intp]


@dataclass(frozen=True)
class Condition:
    """`value` is a threshold or a category's code. A gap meets only `is missing`."""

    column: int
    sign: int
    value: float

    def holds(self, columns: Sequence[Column], rows: Any = slice(None)) -> Flags:
        column = columns[self.column]
        if isinstance(column, Numeric):
            numbers = column.numbers[rows]
            if self.sign == MISSING:
                return np.asarray(np.isnan(numbers))
            return np.asarray(
                numbers <= self.value if self.sign == AT_MOST else numbers > self.value
            )
        codes, code = column.codes[rows], ABSENT if self.sign == MISSING else int(self.value)
        met: Flags = (codes != code) & (codes != ABSENT) if self.sign == UNEQUAL else codes == code
        return met

    def data(self, schema: Schema) -> dict[str, Any]:
        values = schema.domains[self.column]
        value = None if self.sign == MISSING else values[int(self.value)] if values else self.value
        return {"attribute": schema.names[self.column], "test": SIGNS[self.sign], "value": value}

    def text(self, schema: Schema) -> str:
        name, sign, value = self.data(schema).values()
        return f"{quoted(name)} {sign}" if value is None else comparison(name, sign, value)


def meeting(conditions: Iterable[Condition], columns: Sequence[Column], rows: Places) -> Places:
    for condition in conditions:
        rows = rows[condition.holds(columns, rows)]
    return rows


@dataclass(frozen=True)
class Offer:
    """A condition, with the positives and negatives that it would leave and its FOIL gain."""

    condition: Condition
    positives: int
    negatives: int
    gain: float


class Counter:
    """Every value of every column is one cell, so one count scores all conditions at once.

    A column's cells are its gap and then its values, rising.
    """

    def __init__(self, columns: Sequence[Column], has_unequal: bool) -> None:
        self.columns, self.has_unequal = columns, has_unequal
        values, codes = zip(*map(_ranked, columns), strict=True)
        sizes = [len(own) + 1 for own in values]
        starts = np.cumsum([0, *sizes[:-1]])
        self._keys = np.column_stack([2 * (c + s + 1) for c, s in zip(codes, starts, strict=True)])
        self._keys = self._keys.astype(np.min_scalar_type(2 * sum(sizes)))
        self._values = np.concatenate([[np.nan, *own] for own in values])
        self._column = np.repeat(np.arange(len(columns)), sizes)
        self._is_number = np.repeat([isinstance(c, Numeric) for c in columns], sizes)

    def _counts(self, rows: Places, labels: Flags) -> tuple[Places, NDArray[np.int64]]:
        """The cells that these rows show, with the negatives and positives in each."""
        keys = (self._keys.take(rows, axis=0) | labels[rows, None]).ravel()
        if 8 * len(keys) < len(self._values):
            cells, places = np.unique(keys >> 1, return_inverse=True)
            counts = np.bincount(2 * places + (keys & 1), minlength=2 * len(cells))
            return cells.astype(np.intp), counts.reshape(-1, 2).T
        counts = np.bincount(keys, minlength=2 * len(self._values)).reshape(-1, 2)
        cells = np.flatnonzero(counts[:, 0] | counts[:, 1])
        return cells, counts.take(cells, axis=0).T

    def offers(self, rows: Places, labels: Flags, most: int) -> list[Offer]:
        """The best conditions that keep a positive and shut out a negative (Mitchell, 10.5.2)."""
        cells, counts = self._counts(rows, labels)
        signs, places, (negatives, positives) = self._candidates(cells, counts)
        total = int(np.count_nonzero(labels[rows]))
        (useful,) = ((positives > 0) & (negatives < len(rows) - total)).nonzero()
        kept, covered = positives[useful], positives[useful] + negatives[useful]
        gains = (kept * np.log2(kept / covered * (len(rows) / max(1, total)))).round(9)
        offers = []
        for _ in range(min(most, len(useful))):
            (tied,) = (gains == gains.max()).nonzero()
            best = tied[places[useful[tied]].argmin()]
            n = useful[best]
            condition = self._condition(int(signs[n]), cells[places[n] :])
            offers.append(
                Offer(condition, int(positives[n]), int(negatives[n]), float(gains[best]))
            )
            gains[best] = -np.inf
            gains[
                (signs[useful] == signs[n])
                & self._shares_a_number(cells[places[useful]], condition)
            ] = -np.inf
            if gains.max() == -np.inf:
                break
        return offers

    def _shares_a_number(self, cells: Places, condition: Condition) -> Flags:
        return np.asarray(self._is_number[cells] & (self._column[cells] == condition.column))

    def _candidates(self, cells: Places, counts: NDArray[np.int64]) -> tuple[Any, Any, Any]:
        """Each condition's sign, its place among the cells, and the counts of what it keeps."""
        columns, is_gap = self._column[cells], np.isnan(self._values[cells])
        is_number, known = self._is_number[cells], np.where(is_gap, 0, counts)
        running = known.cumsum(axis=1)
        is_last = np.append(columns[1:] != columns[:-1], True)
        ends = running[:, is_last]
        starts = np.column_stack([(0, 0), ends[:, :-1]])
        (words,), (gaps,) = (~is_number & ~is_gap).nonzero(), is_gap.nonzero()
        (cuts,) = (is_number & ~is_gap & ~is_last).nonzero()
        others = words if self.has_unequal else words[:0]
        groups = (
            (words, counts[:, words]),
            (others, (ends - starts)[:, columns[others]] - counts[:, others]),
            (cuts, running[:, cuts] - starts[:, columns[cuts]]),
            (cuts, ends[:, columns[cuts]] - running[:, cuts]),
            (gaps, counts[:, gaps]),
        )
        places, kept = zip(*groups, strict=True)
        signs = np.repeat(np.arange(len(SIGNS)), list(map(len, places)))
        return signs, np.concatenate(places), np.hstack(kept)

    def _condition(self, sign: int, cells: Places) -> Condition:
        value = 0.0 if sign == MISSING else float(self._values[cells[0]])
        if sign in (AT_MOST, ABOVE):
            above = float(self._values[cells[1]])
            middle = value / 2 + above / 2
            choices = (float(f"{middle:.10g}"), middle, value)
            value = next(choice for choice in choices if value <= choice < above)
        return Condition(int(self._column[cells[0]]), sign, value)


def _ranked(column: Column) -> tuple[NDArray[Any], Places]:
    if not isinstance(column, Numeric):
        return np.arange(len(column.values)), column.codes.astype(np.intp)
    values, codes = np.unique(column.numbers, return_inverse=True)
    values = values[~np.isnan(values)]
    return values, np.where(codes < len(values), codes, ABSENT)
