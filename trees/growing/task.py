"""What a tree is grown from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from conceptlab.core.table import Categorical, Column, Floats
from trees.growing.candidates import Columns
from trees.growing.dealing import Ints
from trees.growing.rule import ENTROPY, SplitRule
from trees.growing.scans import CLOSE

_MANY_VALUES_PER_ROW = 0.3
_MOST_LOGARITHMS = 2**18


@dataclass(frozen=True, eq=False)
class Task:
    """Targets are class numbers, or numbers if `classes` is 0. Every weight is positive."""

    columns: Sequence[Column]
    targets: Floats
    classes: int
    weights: Floats
    rule: SplitRule
    priority: Sequence[int]

    @property
    def cells(self) -> int:
        return len(self.targets) * len(self.columns)

    @cached_property
    def arities(self) -> Ints:
        """How many values each column has; 0 for numbers."""
        counts = [len(c.values) if isinstance(c, Categorical) else 0 for c in self.columns]
        return np.array(counts, np.int32)

    @cached_property
    def kinds(self) -> Columns:
        """Release 8 leaves columns of very many values out of the average, unless all are so."""
        is_numeric = np.array([not isinstance(column, Categorical) for column in self.columns])
        few = self.arities < _MANY_VALUES_PER_ROW * self.weights.sum() - self.rule.tolerance
        in_average = few if self.rule.release_8 and few.any() else np.ones_like(few)
        crowded = [n for n, c in enumerate(self.columns) if self.rule.release_8 and _is_crowded(c)]
        close, cells = np.zeros(len(few), np.int32), np.empty((len(crowded) + 1, len(self.targets)))
        for place, position in enumerate(crowded, 1):
            close[position], cells[place] = place, self.columns[position].at(slice(None))
        return Columns(is_numeric, in_average, np.array(self.priority, np.int32), close, cells)

    @cached_property
    def x_log_x(self) -> Floats:
        size = min(len(self.targets) + 1, _MOST_LOGARITHMS) if self.rule.impurity == ENTROPY else 0
        whole = np.arange(size, dtype=np.float64)
        return np.asarray(whole * np.log2(np.maximum(whole, 1)))


def _is_crowded(column: Column) -> bool:
    if isinstance(column, Categorical):
        return False
    numbers = np.sort(column.pool).astype(np.float64, copy=False)
    return bool(((numbers[:-1] < numbers[1:]) & (numbers[:-1] + CLOSE >= numbers[1:])).any())
