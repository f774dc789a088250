"""Products with Q, the orthonormal columns of a `Basis`, at the rows of a table."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.table import Floats
from conceptlab.linear.basis import MILD_TO_SQUARE, Basis
from conceptlab.linear.shards import blocks, is_sparse, over_shards, squares_of

_MILD = 1e3  # how much larger than a score its terms may be


class Design:
    """Q' is only written out if the points themselves, which may be sparse, will not do."""

    def __init__(self, basis: Basis, points: Any) -> None:
        self.basis, self.points = basis, points

    @cached_property
    def columns(self) -> Floats:
        """Q', before any weighting of rows."""
        basis, found = self.basis, np.empty((self.basis.rank, self.points.shape[0]))

        def fill(shard: Sequence[slice]) -> None:
            for rows, block in zip(shard, blocks(shard, self.points, basis.shift), strict=True):
                np.matmul(basis.unmixing.T, block[:, :-1].T, out=found[:, rows])

        over_shards(fill, *self.points.shape)
        return found

    @property
    def _uses_points(self) -> bool:
        return self.basis.growth < _MILD and (is_sparse(self.points) or "columns" not in vars(self))

    def scores(self, theta: Floats) -> Floats:
        """θ Q', outputs by rows."""
        if not self._uses_points:
            return np.asarray(theta @ self.columns)
        if not theta.any():
            return np.zeros((len(theta), self.points.shape[0]))
        weights = theta @ self.basis.lift.T
        scores = np.ascontiguousarray(weights[:, 1:] @ self.points.T)
        return np.asarray(np.add(scores, weights[:, :1], out=scores))

    def sums(self, pulls: Floats) -> Floats:
        """pulls Q, outputs by columns."""
        if not self._uses_points:
            return np.asarray(pulls @ self.columns.T)
        sums = np.column_stack([pulls.sum(axis=1), pulls @ self.points])
        return np.asarray(sums @ self.basis.lift)

    def squares(self, bends: Floats) -> Floats:
        """Q' B Q, where B has the bends down its diagonal."""
        basis, roots = self.basis, np.sqrt(bends)
        if self._uses_points and (is_sparse(self.points) or basis.growth < MILD_TO_SQUARE):
            squares = squares_of(self.points, basis.shift, None, roots)[:-1, :-1]
            return np.asarray(basis.unmixing.T @ (squares @ basis.unmixing))
        columns = self.columns

        def summed(shard: Sequence[slice]) -> Any:
            parts = (columns[:, rows] * roots[rows] for rows in shard)
            return sum(part @ part.T for part in parts)

        return np.asarray(sum(over_shards(summed, *columns.T.shape)))

    def take(self, rows: NDArray[Any]) -> "Design":
        return Design(self.basis, self.points[rows])
