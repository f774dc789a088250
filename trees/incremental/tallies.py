"""What a node knows of one column. A tally catches up with the node's rows when it is asked.

A test's mass is its branches' weights times their entropies, in bits; the least has the most gain.
"""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import log2
from typing import Any, NamedTuple

import numpy as np

from conceptlab.core.kernel import inner_kernel
from conceptlab.core.table import Floats
from conceptlab.learning.fills import ABOVE_ALL
from conceptlab.learning.ranges import between
from trees.growing.rule import TOLERANCE


@dataclass(eq=False)
class Store:
    """Every row so far. A category is kept as its text, and a number as a float."""

    cells: list[Any]
    labels: "array[int]" = field(default_factory=lambda: array("q"))
    weights: "array[float]" = field(default_factory=lambda: array("d"))
    classes: int = 0


class Test(NamedTuple):
    """With no key there is a branch for each value. A key is one value, or a threshold."""

    column: int
    key: str | float | None = None

    def branch(self, cell: Any) -> Any:
        if self.key is None:
            return cell
        return cell == self.key if isinstance(self.key, str) else cell <= self.key


def mass_of(counts: Any) -> float:
    total = sum(counts)
    return total * log2(total) - sum([n * log2(n) for n in counts if n > 0]) if total > 0 else 0.0


class Categories:
    def __init__(self, store: Store, column: int, in_two: bool) -> None:
        self._store, self._column, self._in_two, self._seen = store, column, in_two, 0
        self._counts: dict[str, dict[int, float]] = {}

    def best(self, rows: Sequence[int]) -> tuple[float, Test] | None:
        store = self._store
        cells, labels, weights = store.cells[self._column], store.labels, store.weights
        for row in rows[self._seen :]:
            if (own := self._counts.get(cells[row])) is None:
                own = self._counts[cells[row]] = {}
            own[labels[row]] = own.get(labels[row], 0) + weights[row]
        self._seen = len(rows)
        if len(self._counts) < 2:
            return None
        if not self._in_two:
            return sum([mass_of(own.values()) for own in self._counts.values()]), Test(self._column)
        return self._best_value()

    def _best_value(self) -> tuple[float, Test]:
        """Ties go by the values' spelling, which the order of the rows cannot change."""
        totals: dict[int, float] = {}
        for own in self._counts.values():
            for label, count in own.items():
                totals[label] = totals.get(label, 0) + count
        masses = {
            value: mass_of(own.values()) + mass_of([n - own.get(c, 0) for c, n in totals.items()])
            for value, own in self._counts.items()
        }
        least = min(masses.values())
        enough = least + TOLERANCE * sum(totals.values())
        return least, Test(self._column, min(v for v, mass in masses.items() if mass <= enough))


class Numbers:
    def __init__(self, store: Store, column: int) -> None:
        self._store, self._column, self._order = store, column, np.zeros(0, np.int64)

    def best(self, rows: "array[int]") -> tuple[float, Test] | None:
        store, fresh = self._store, np.frombuffer(rows[len(self._order) :], np.int64)
        cells = np.frombuffer(store.cells[self._column])
        order = np.concatenate([self._order, fresh])
        # The stable sort is quick on rows that are all but in order, and the other on the rest.
        order = order[cells[order].argsort(kind="stable" if len(fresh) < 20 else None)]
        self._order = order
        labels, weights = np.frombuffer(store.labels, np.int64), np.frombuffer(store.weights)
        scan = _best_cut.given(len(order) * store.classes * 3e-6)
        mass, place = scan(cells, labels, weights, order, np.zeros((2, store.classes)))
        if place < 0:
            return None
        low, high = cells[order[place : place + 2]].tolist()
        return mass, Test(self._column, low if high == ABOVE_ALL else between(low, high))


@inner_kernel
def _best_cut(
    cells: Floats, labels: Any, weights: Floats, order: Any, sides: Floats
) -> tuple[float, int]:
    """The least mass, and the row after which its cut falls; the lowest cut wins a tie.

    A cut between two rows of one class, with no others at their values, is never the best.
    """
    below, above, total = sides[0], sides[1], 0.0
    for row in order:
        above[labels[row]] += weights[row]
        total += weights[row]
    least, best, passed = np.inf, -1, 0.0
    for place in range(len(order) - 1):
        row, following = order[place], order[place + 1]
        below[labels[row]] += weights[row]
        above[labels[row]] -= weights[row]
        passed += weights[row]
        if cells[row] == cells[following]:
            continue
        is_alone = place == 0 or cells[order[place - 1]] < cells[row]
        is_next_alone = place + 2 == len(order) or cells[following] < cells[order[place + 2]]
        if labels[row] == labels[following] and is_alone and is_next_alone and best >= 0:
            continue
        mass = _x_log_x(passed) + _x_log_x(total - passed)
        for label in range(len(below)):
            mass -= _x_log_x(below[label]) + _x_log_x(above[label])
        if mass < least - TOLERANCE * total:
            least, best = mass, place
    return least, best


@inner_kernel
def _x_log_x(x: float) -> float:
    return x * np.log2(x) if x > 0 else 0.0
