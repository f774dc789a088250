"""Every row that a stream has taken, and the tests that divide them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.table import Floats
from conceptlab.learning.fills import ABOVE_ALL

Rows = NDArray[np.int64]


class Test(NamedTuple):
    """With no key there is a branch for each value. A key is one value, or a threshold."""

    column: int
    key: str | float | None = None


class Store:
    """`cells` is columns by rows, with room to spare. A category is numbered when it is met."""

    def __init__(self, is_numeric: Sequence[bool]) -> None:
        self.is_numeric = np.array(is_numeric, bool)
        self.codes: list[dict[str, int]] = [{} for _ in is_numeric]
        self.texts: list[list[str]] = [[] for _ in is_numeric]
        self.cells = np.empty((len(is_numeric), 0))
        self.labels: Rows = np.empty(0, np.int64)
        self.weights: Floats = np.empty(0)
        self.size = self.classes = 0

    def extend(
        self, columns: Sequence[Sequence[Any]], labels: Sequence[int], weights: Sequence[float]
    ) -> range:
        """Keep some rows, and return their numbers."""
        first, self.size = self.size, self.size + len(labels)
        if self.size > len(self.labels):
            spare = max(first, len(labels))
            self.cells = np.pad(self.cells, ((0, 0), (0, spare)))
            self.labels = np.pad(self.labels, (0, spare))
            self.weights = np.pad(self.weights, (0, spare))
        self.cells[:, first : self.size] = [
            [self._code(n, text) for text in cells] if isinstance(cells[0], str) else cells
            for n, cells in enumerate(columns)
        ]
        self.labels[first : self.size], self.weights[first : self.size] = labels, weights
        self.classes = max(self.classes, max(labels) + 1)
        return range(first, self.size)

    def _code(self, column: int, text: str) -> int:
        if text not in (codes := self.codes[column]):
            codes[text] = len(codes)
            self.texts[column].append(text)
        return codes[text]

    def make_numeric(self, column: int) -> None:
        self.is_numeric[column], self.cells[column] = True, ABOVE_ALL

    def branch(self, test: Test, row: int) -> Any:
        """A value, or whether the row passes."""
        side = self.sides(test, self.cells.item(test.column, row))
        return self.texts[test.column][int(side)] if test.key is None else side

    def sides(self, test: Test, cells: Any) -> Any:
        """Cells go down the same branch if they have the same side."""
        if isinstance(test.key, str):
            return cells == self.codes[test.column][test.key]
        return cells if test.key is None else cells <= test.key

    def divided(self, test: Test, rows: Rows) -> dict[Any, Rows]:
        """The rows that take each branch, in the order in which the branches are first taken."""
        sides = self.sides(test, self.cells[test.column].take(rows))
        if not np.count_nonzero(others := sides != sides[0]):
            parts = [rows]
        elif test.key is not None:
            parts = [rows[~others], rows[others]]
        else:
            order = sides.argsort(kind="stable")
            runs = np.split(order, np.diff(sides[order]).nonzero()[0] + 1)
            parts = [rows[run] for run in sorted(runs, key=lambda run: run[0])]
        return {self.branch(test, part[0]): part for part in parts}
