"""Choosing the next condition of a rule, by FOIL's gain (Mitchell, 10.5.2)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptlab.concepts.rules.conditions import (
    ABOVE,
    AT_MOST,
    EQUAL,
    MISSING,
    UNEQUAL,
    Condition,
    Places,
)
from conceptlab.core.table import ABSENT, Column, Flags, Numeric

Counts = NDArray[np.intp]


@dataclass(frozen=True)
class Offer:
    """A condition, with the positives and negatives that it would leave and its FOIL gain."""

    condition: Condition
    positives: int
    negatives: int
    gain: float


class _Tally(NamedTuple):
    """Some cells, rising, with every gap among them; and the positives and all rows in each."""

    cells: Places
    positives: Counts
    rows: Counts


class _Candidates(NamedTuple):
    """Conditions of one sign: their places in a tally, and the positives and rows they keep."""

    sign: int
    places: Places
    positives: Counts
    rows: Counts


class Tallier:
    """Every value of every column is one cell, so one count scores all conditions at once.

    A column's cells are its gap and then its values, rising.
    """

    def __init__(self, columns: Sequence[Column], has_unequal: bool) -> None:
        self.columns, self.has_unequal = columns, has_unequal
        values, codes = zip(*map(_ranked, columns), strict=True)
        sizes = [len(own) + 1 for own in values]
        self._gaps = np.cumsum([0, *sizes[:-1]])
        self._keys = np.empty((len(codes[0]), len(codes)), np.min_scalar_type(sum(sizes)))
        for keys, own, gap in zip(self._keys.T, codes, self._gaps, strict=True):
            keys[:] = own + (gap + 1)
        self._values = np.concatenate([np.append(np.nan, own) for own in values])
        self._column = np.repeat(np.arange(len(columns)), sizes)
        self._is_number = np.repeat([isinstance(c, Numeric) for c in columns], sizes)
        self._is_number[self._gaps] = False
        self._cells = np.arange(len(self._values))

    def offers(self, rows: Places, labels: Flags, most: int) -> list[Offer]:
        """The best conditions that keep a positive and shut out a negative."""
        total = int(np.count_nonzero(is_positive := labels[rows]))
        if not total:
            return []
        tally = self._tally(rows, is_positive)
        groups = list(self._candidates(tally, total, len(rows)))
        signs = np.repeat([group.sign for group in groups], [len(g.places) for g in groups])
        places, kept, covered = map(np.concatenate, list(zip(*groups, strict=True))[1:])
        gains = (kept * np.log2(kept / covered * (len(rows) / total))).round(9)
        gains[covered - kept == len(rows) - total] = -np.inf
        offers: list[Offer] = []
        while len(offers) < most and (gain := gains.max(initial=-np.inf)) > -np.inf:
            (tied,) = (gains == gain).nonzero()
            n = tied[(2 * places[tied] - (signs[tied] == ABOVE)).argmin()]
            condition = self._condition(int(signs[n]), int(places[n]), tally)
            offers.append(Offer(condition, int(kept[n]), int(covered[n] - kept[n]), float(gain)))
            gains[n] = -np.inf
            if len(offers) < most and condition.sign in (AT_MOST, ABOVE):  # one cut is enough
                is_alike = self._column[tally.cells[places]] == condition.column
                gains[is_alike & (signs == condition.sign)] = -np.inf
        return offers

    def _tally(self, rows: Places, is_positive: Flags) -> _Tally:
        """Of every cell or, where the rows are few, of those that they show."""
        keys, cells = self._keys.take(rows, axis=0), self._cells
        if 8 * keys.size < len(cells):
            cells, places = np.unique(np.vstack([keys, self._gaps]), return_inverse=True)
            keys = places.reshape(len(rows) + 1, -1)[:-1]
        positives, negatives = (
            np.bincount(keys.compress(side, axis=0).ravel(), minlength=len(cells))
            for side in (is_positive, ~is_positive)
        )
        return _Tally(cells, positives, positives + negatives)

    def _candidates(self, tally: _Tally, positives: int, rows: int) -> Iterator[_Candidates]:
        """A cut is best beside a positive, so only the cells that hold one are tried."""
        (places,) = (tally.positives > 0).nonzero()
        is_number, gaps = self._is_number[tally.cells[places]], tally.cells.searchsorted(self._gaps)
        words = places[~is_number]
        yield _Candidates(EQUAL, words, tally.positives[words], tally.rows[words])
        known_positives, known = positives - tally.positives[gaps], rows - tally.rows[gaps]
        if self.has_unequal:
            is_word = (tally.rows > 0) & ~self._is_number[tally.cells]
            is_word[gaps] = False
            columns = self._column[tally.cells[others := is_word.nonzero()[0]]]
            kept = known_positives[columns] - tally.positives[others]
            covered = known[columns] - tally.rows[others]
            yield _chosen(kept > 0, UNEQUAL, others, kept, covered)
        if len(words) < len(places):
            # Each column holds every row, so running totals give what lies beyond a cell in it.
            cuts, own = places[is_number], tally.positives[places]
            columns = self._column[tally.cells[cuts]]
            later_positives = (columns + 1) * positives - own.cumsum()[is_number]
            later = (columns + 1) * rows - tally.rows.cumsum()[cuts]
            kept, covered = known_positives[columns] - later_positives, known[columns] - later
            yield _chosen(later > 0, AT_MOST, cuts, kept, covered)
            here = tally.rows[cuts]
            yield _chosen(
                covered > here, ABOVE, cuts, later_positives + own[is_number], later + here
            )

    def _condition(self, sign: int, place: int, tally: _Tally) -> Condition:
        """A cut lies between the number at this place and the next, or last, that a row shows."""
        column, value = int(self._column[cell := tally.cells[place]]), float(self._values[cell])
        if sign not in (AT_MOST, ABOVE):
            is_gap = cell == self._gaps[column]
            return Condition(column, MISSING, 0.0) if is_gap else Condition(column, sign, value)
        step = 1 if sign == AT_MOST else -1
        place += step * (1 + int((tally.rows[place + step :: step] > 0).argmax()))
        low, high = sorted((value, float(self._values[tally.cells[place]])))
        middle = low / 2 + high / 2
        choices = (float(f"{middle:.10g}"), middle, low)
        return Condition(column, sign, next(cut for cut in choices if low <= cut < high))


def _chosen(flags: Flags, sign: int, *arrays: Counts) -> _Candidates:
    return _Candidates(sign, *(array[flags] for array in arrays))


def _ranked(column: Column) -> tuple[NDArray[Any], Places]:
    if not isinstance(column, Numeric):
        return np.arange(len(column.values)), column.codes.astype(np.intp)
    values, codes = np.unique(column.numbers, return_inverse=True)
    values = values[~np.isnan(values)]
    return values, np.where(codes < len(values), codes, ABSENT)
