"""Filling gaps with what the training rows suggest. The target is never consulted."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from conceptlab.core.saving import State, require, saved_numbers, saved_places
from conceptlab.core.table import Categorical, Column, Floats, Numeric, code_type

if TYPE_CHECKING:
    from conceptlab.learning.schema import Schema

FOR_CATEGORIES, FOR_NUMBERS = ("mode", "correlated"), ("median", "regression")
ABOVE_ALL = 1e300  # a fill that fails every cut
_NO_ASSOCIATION = 1e-12
_FAINT = 1e-6  # on a few rows the correction leaves nothing, and the plain V decides


@dataclass(frozen=True)
class Fill:
    """A gap in a column gets `usual`, a code or a number, unless the `guide` column is known.

    Then a category gets by_guide[the guide's code], and a number by_guide[0] × guide + by_guide[1].
    """

    column: int
    usual: float
    guide: int | None = None
    by_guide: tuple[float, ...] = ()

    def applied(self, columns: Sequence[Column]) -> Column:
        column = columns[self.column]
        gaps = np.flatnonzero(column.missing)
        if not len(gaps):
            return column
        guesses = np.full(len(gaps), self.usual, np.float64)
        if self.guide is not None:
            hints = columns[self.guide].at(gaps)
            hints = hints[known := ~np.isnan(hints)]
            if isinstance(column, Numeric):
                guesses[known] = self.by_guide[0] * hints + self.by_guide[1]
            else:
                guesses[known] = np.take(self.by_guide, hints.astype(int))
        if isinstance(column, Numeric):
            numbers = column.numbers.copy()
            numbers[gaps] = guesses
            return Numeric(column.name, numbers)
        codes = column.codes.astype(code_type(len(column.values)))
        codes[gaps] = guesses
        return replace(column, codes=codes)

    def spelt(self, schema: "Schema") -> tuple[float | str, Any]:
        """`usual` and `by_guide` with categories by name; for those `by_guide` is a dict."""
        values = schema.domains[self.column]
        if values is None:
            return self.usual, self.by_guide
        hints = () if self.guide is None else schema.domains[self.guide] or ()
        guesses = (values[int(code)] for code in self.by_guide)
        return values[int(self.usual)], dict(zip(hints, guesses, strict=True))

    def described(self, schema: "Schema") -> str:
        values = schema.domains[self.column]
        usual = f"{self.usual:.6g}" if values is None else values[int(self.usual)]
        if self.guide is None:
            return "above every cut" if self.usual == ABOVE_ALL else usual
        guide = schema.names[self.guide]
        if values is None:
            slope, intercept = self.by_guide
            sign = "-" if intercept < 0 else "+"
            return f"{slope:.6g} × {guide} {sign} {abs(intercept):.6g}, or failing that {usual}"
        return f"its commonest value beside the row's {guide}, or failing that {usual}"

    @classmethod
    def from_state(cls, state: State, schema: "Schema") -> "Fill":
        guide = state["guide"]
        places = saved_places([state["column"], guide or 0], 2, 0, len(schema.names)).tolist()
        values, hints = (schema.domains[place] for place in places)
        require(guide is None or (values is None) == (hints is None), "a fill mixes kinds")
        size = 1 + (0 if guide is None else 2 if hints is None else len(hints))
        given = [state["usual"], *state["by_guide"]]
        usual, *by_guide = (
            saved_numbers(given, size)
            if values is None
            else saved_places(given, size, 0, len(values))
        ).tolist()
        return cls(places[0], usual, None if guide is None else places[1], tuple(by_guide))


def filled(columns: Sequence[Column], fills: Iterable[Fill]) -> list[Column]:
    """Guides are read as they were, before their own gaps are filled."""
    mended = {fill.column: fill.applied(columns) for fill in fills}
    return [mended.get(position, column) for position, column in enumerate(columns)]


def learn_fills(
    columns: Sequence[Column], weights: Floats, methods: Collection[str], wanted: Iterable[int]
) -> Iterator[Fill]:
    """A fill for each wanted column whose kind has a method, and which has some known value."""
    for position in wanted:
        column = columns[position]
        plain, guided = FOR_NUMBERS if isinstance(column, Numeric) else FOR_CATEGORIES
        if (plain not in methods and guided not in methods) or column.missing.all():
            continue
        cells, known = column.at(slice(None)), ~column.missing
        usual = (_median if isinstance(column, Numeric) else _mode)(cells[known], weights[known])
        fill, strongest = Fill(position, usual), _NO_ASSOCIATION
        for guide, other in enumerate(columns if guided in methods else ()):
            both = known & ~other.missing
            if guide == position or type(other) is not type(column) or weights[both].sum() <= 2:
                continue
            pairs = (other.at(both), cells[both], weights[both])
            strength, by_guide = (
                _commonest_beside(*pairs, np.full(len(other.values), usual))
                if isinstance(other, Categorical)
                else _line(*pairs)
            )
            if strength > strongest + _NO_ASSOCIATION:
                fill, strongest = Fill(position, usual, guide, tuple(by_guide.tolist())), strength
        yield fill


def _mode(codes: Floats, weights: Floats) -> float:
    return int(np.bincount(codes.astype(int), weights).argmax())


def _median(numbers: Floats, weights: Floats) -> float:
    order = numbers.argsort()
    below = weights[order].cumsum()
    low, high = (numbers[order[below.searchsorted(below[-1] / 2, s)]] for s in ("left", "right"))
    return float(low / 2 + high / 2)


def _line(x: Floats, y: Floats, weights: Floats) -> tuple[float, Floats]:
    """The squared correlation and the least-squares line."""
    with np.errstate(all="ignore"):
        x_mean, y_mean = np.average([x, y], axis=1, weights=weights)
        (xx, xy), (_, yy) = np.cov(x - x[0], y - y[0], aweights=weights, ddof=0)
        line = np.array([xy / xx, y_mean - xy / xx * x_mean])
        strength = xy / xx * xy / yy
    return float(strength) if np.isfinite([*line, strength]).all() else 0, line


def _commonest_beside(
    x: Floats, y: Floats, weights: Floats, by_guide: Floats
) -> tuple[float, Floats]:
    """Cramér's V squared, with Bergsma's correction for many values, and y's mode for each x."""
    pairs, places = np.unique(x.astype(np.int64) << 32 | y.astype(np.int64), return_inverse=True)
    counts, xs, ys = np.bincount(places, weights), pairs >> 32, pairs & 2**32 - 1
    x_totals, y_totals = np.bincount(xs, counts), np.bincount(ys, counts)
    r, c, n = np.count_nonzero(x_totals) - 1, np.count_nonzero(y_totals) - 1, counts.sum() - 1
    phi_squared = (counts * counts / x_totals[xs] / y_totals[ys]).sum() - 1
    most = min(r - r * r / n, c - c * c / n)
    corrected = (phi_squared - r * c / n) / most if most > 0 else 0
    rising = np.lexsort((-ys, counts))  # so that the commonest, and then the earliest, is set last
    by_guide[xs[rising]] = ys[rising]
    return float(max(corrected, _FAINT * phi_squared / max(min(r, c), 1))), by_guide.astype(int)
