"""From a direction to a test that a person can read: few terms, and few digits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from conceptlab.core.table import Column, Flags, Floats
from conceptlab.learning.encoding import centres_and_spreads
from conceptlab.learning.ranges import between
from trees.combinations import NUMBER, Combination, Term
from trees.growing.lists import FLAG_BITS
from trees.growing.rule import TOLERANCE
from trees.growing.scans import Tallies, Terms, cut_by_gini
from trees.multivariate.directions import Cloud
from trees.multivariate.oc1 import Labels

MOST_INDICATORS = 20  # a category with more values is tested only on its own
_ROUNDING, _MOST_DIGITS = 1e-9, 8
_PLAIN_SECONDS_PER_ROW = 2e-6


class Split(NamedTuple):
    """`mass` is each side's weight times its Gini value, summed."""

    mass: float
    combination: Combination
    threshold: float
    is_above: Flags


def terms_of(columns: Sequence[Column]) -> list[Term]:
    """Every number, and an indicator for each value of a category; of two values, for one."""
    terms = []
    for place, column in enumerate(columns):
        count = len(getattr(column, "values", ()))
        codes = [NUMBER] if not hasattr(column, "values") else range(count) if count > 2 else [0]
        terms += [Term(place, code, 1.0) for code in codes if count <= MOST_INDICATORS]
    return terms


@dataclass(frozen=True, eq=False)
class Site:
    """The rows at a node. `least` is the weight that each side must have."""

    columns: Sequence[Column]
    labels: Labels
    weights: Floats
    least: float

    @cached_property
    def _standardised(self) -> tuple[list[Term], Floats, Floats]:
        """The terms that vary here, their spreads, and their cells in those units."""
        terms = terms_of(self.columns)
        cells = np.array([term.cells(self.columns, slice(None)) for term in terms])
        cells = cells.reshape(len(terms), len(self.labels))
        powers = np.frexp(np.abs(cells).max(axis=1))[1]
        cells = np.ldexp(cells, -powers[:, None])  # so that no square underflows
        centres, spreads = centres_and_spreads(cells.T, self.weights)
        (varied,) = np.nonzero(spreads > 0)
        points = (cells[varied] - centres[varied, None]) / spreads[varied, None]
        return [terms[n] for n in varied], np.ldexp(spreads, powers)[varied], points

    @cached_property
    def cloud(self) -> Cloud:
        return Cloud(self._standardised[2], self.labels, self.weights)

    @cached_property
    def _scan(self) -> tuple[Tallies, Terms, float]:
        """What the grower's scan needs, and the rows' Gini mass as a leaf."""
        known = np.bincount(self.labels, self.weights).astype(np.float64)
        tallies = Tallies(self.labels.astype(np.uint16), known, np.empty_like(known), np.empty(0))
        total = float(known.sum())
        terms = Terms(total, self.least, 1, len(self.labels) - 1, -total, TOLERANCE * total)
        return tallies, terms, total - float(known @ known) / total

    def _cut(self, heights: Floats) -> tuple[float, float, float]:
        """The least Gini mass of any cut, and the heights on either side of it."""
        order, (tallies, terms, as_leaf) = heights.argsort(), self._scan
        rising, entries = heights[order], (order << FLAG_BITS).astype(np.uint32)
        entries[1:] |= rising[1:] - rising[:-1] > _ROUNDING * (rising[-1] - rising[0])
        scan = cut_by_gini.given(len(order) * _PLAIN_SECONDS_PER_ROW)
        fall, position = scan(entries, self.weights, tallies, terms)
        return as_leaf - fall if position else np.inf, rising[position - 1], rising[position]

    def mass_along(self, direction: Floats) -> float:
        return self._cut(direction @ self.cloud.points)[0]

    def readable(self, direction: Floats) -> Split | None:
        """Drop the terms that add nothing, and then the digits. The weightiest leads, as 1."""
        terms, spreads, points = self._standardised
        direction, heights = direction.copy(), direction @ points
        enough = self._cut(heights)[0] + _ROUNDING * self.weights.sum()
        for axis in np.abs(direction).argsort(kind="stable")[:-1]:
            without = heights - direction[axis] * points[axis]
            if self._cut(without)[0] <= enough:
                direction[axis], heights = 0, without
        order = (-np.abs(direction)).argsort(kind="stable")[: np.count_nonzero(direction)]
        with np.errstate(all="ignore"):
            coefficients = direction[order] / direction[order[0]]
            coefficients *= spreads[order[0]] / spreads[order]
        if not np.isfinite(coefficients).all():  # no float can span the terms' scales
            return None
        terms = [terms[n] for n in order]
        for digits in range(1, _MOST_DIGITS + 1):
            pairs = zip(terms, coefficients.tolist(), strict=True)
            rounded = (t._replace(coefficient=float(f"{c:.{digits}g}")) for t, c in pairs if c)
            split = self._split(Combination(tuple(rounded)))
            if split.mass <= enough:
                break
        return split

    def _split(self, combination: Combination) -> Split:
        heights = combination.at(self.columns, slice(None))
        mass, low, high = self._cut(heights)
        threshold = between(float(low), float(high))
        return Split(mass, combination, threshold, heights > threshold)
