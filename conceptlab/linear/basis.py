"""The design X = [1, points] as Q R, in whose orthonormal columns every linear fit is easy.

Columns are taken in order, and one that depends on those before it adds nothing to Q. Many weights
then fit alike, and the shortest w is chosen. A ridge λ adds the rows √λ I below X, after which no
column depends on others. With more columns than rows, all that is done in the span of the rows.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.phrases import listed
from conceptlab.core.table import Flags, Floats
from conceptlab.learning.encoding import Encoding
from conceptlab.learning.intake import MOST_WEIGHTS, Intake, check_width
from conceptlab.linear.factors import cholesky, gram_schmidt, inverse, row_space, stacked_factor
from conceptlab.linear.shards import over_shards

_NARROW = 8  # numpy is slow along rows as short as this
_MILD = 1e3  # how much larger than a score its terms may be

_FEW_COLUMNS = 60  # whose working is shown in full, however few the rows
_DEPENDENT = 1e-10  # the share of a column's length that those before it leave unexplained
_ROUNDING = 1e-14  # of a column's distance from the origin


@dataclass(frozen=True, eq=False)
class Basis:
    """`unmixing` turns weights on Q's columns into (b, w) for the points less `shift`.

    The shift keeps the digits of columns far from 0. `projection` is Q'y, and `dependent` numbers
    columns of X. `squares` is [X, y]'[X, y] after the shift; a wide table has none.
    """

    shift: Floats
    unmixing: Floats
    projection: Floats
    dependent: NDArray[Any]
    is_singular: bool
    squares: Floats | None

    @property
    def rank(self) -> int:
        return len(self.projection)

    @cached_property
    def lift(self) -> Floats:
        """Turns weights on Q's columns into (b, w) for the points themselves."""
        matrix = self.unmixing.copy()
        matrix[0] -= self.shift @ matrix[1:]
        return matrix

    def coordinates(self, points: Floats) -> Floats:
        """Q', before any weighting of rows."""
        found, unmixing = np.empty((self.rank, len(points))), self.unmixing.T

        def fill(shard: Sequence[slice]) -> None:
            for rows, block in zip(shard, _blocks(shard, points, self.shift), strict=True):
                np.matmul(unmixing, block[:, :-1].T, out=found[:, rows])

        over_shards(fill, *points.shape)
        return found


class Design:
    """Q' for some points. It is only written out if the points themselves will not do."""

    def __init__(self, basis: Basis, points: Floats) -> None:
        self.basis, self.points = basis, points
        self._is_mild = False
        if basis.squares is not None:
            lengths = np.sqrt(basis.squares.diagonal()[:-1])
            lengths += np.abs(np.append(0, basis.shift)) * lengths[0]
            self._is_mild = bool((lengths @ np.abs(basis.lift)).max() < _MILD)

    @cached_property
    def columns(self) -> Floats:
        return self.basis.coordinates(self.points)

    def scores(self, theta: Floats) -> Floats:
        """θ Q', outputs by rows."""
        if not self._is_mild or "columns" in vars(self):
            return np.asarray(theta @ self.columns)
        weights = theta @ self.basis.lift.T
        scores = (
            weights[:, 1:] @ self.points.T
            if weights[:, 1:].any()
            else np.zeros((len(theta), len(self.points)))
        )
        return np.asarray(np.add(scores, weights[:, :1], out=scores))

    def sums(self, pulls: Floats) -> Floats:
        """pulls Q, outputs by columns."""
        if not self._is_mild or "columns" in vars(self):
            return np.asarray(pulls @ self.columns.T)
        return np.asarray(
            np.column_stack([pulls.sum(axis=1), pulls @ self.points]) @ self.basis.lift
        )

    def take(self, rows: NDArray[Any]) -> "Design":
        return Design(self.basis, self.points[rows])


def basis_of(taken: Intake, ridge: float = 0, y: Floats | None = None) -> Basis:
    points, weights = taken.points, taken.rows.weights
    check_width(taken.encoding, points.shape[1] if len(points) > MOST_WEIGHTS else 0)
    is_used = ~references(taken.encoding) | (ridge > 0)
    is_wide = np.count_nonzero(is_used) >= max(len(points), _FEW_COLUMNS + 1)
    return (_of_rows if is_wide else _of_columns)(points, weights, is_used, ridge, y)


def _of_rows(
    points: Floats, weights: Floats, is_used: Flags, ridge: float, y: Floats | None
) -> Basis:
    """The shortest w is a sum of differences of rows, and a ridge's w is too."""
    steps = points[1:] - points[0]
    steps[:, ~is_used] = 0
    places, axes = row_space(steps, _ROUNDING * math.sqrt(np.vdot(points, points)))
    places = np.vstack([np.zeros(len(axes)), places])
    inner = _of_columns(places, weights, np.ones(len(axes), bool), ridge, y)
    unmixing = np.empty((points.shape[1] + 1, inner.rank))
    unmixing[0] = inner.lift[0]
    np.matmul(axes.T, inner.lift[1:], out=unmixing[1:])
    return Basis(points[0], unmixing, inner.projection, np.zeros(0, int), not ridge, None)


def _of_columns(
    points: Floats, weights: Floats, is_used: Flags, ridge: float, y: Floats | None
) -> Basis:
    sample = points[:: len(points) // 256 + 1]
    shift = sample[0] + (sample - sample[0]).mean(axis=0)  # exact for a constant column
    if (np.abs(shift) < sample.std(axis=0)).all():
        shift[:] = 0  # no digits would be saved
    roots = None if (weights == 1).all() else np.sqrt(weights)

    def squared(shard: Sequence[slice]) -> Any:
        return sum(block.T @ block for block in _blocks(shard, points, shift, y, roots))

    def factored(shard: Sequence[slice]) -> Any:
        return reduce(stacked_factor, _blocks(shard, points, shift, y, roots), squares[:0])

    squares = np.asarray(sum(over_shards(squared, *points.shape)))
    penalty = np.array([0, *[float(ridge)] * len(shift), 0])
    wanted = np.flatnonzero(np.append(True, is_used))
    lengths = np.sqrt(squares.diagonal() + penalty)[:-1]
    floors = _DEPENDENT * lengths + _ROUNDING * np.abs(np.append(0, shift)) * lengths[0]
    kept = wanted[lengths[wanted] > floors[wanted]]
    triangle, parts = cholesky(squares[kept][:, kept] + np.diag(penalty[kept])), None
    if triangle is None:
        factors = over_shards(factored, *points.shape)
        factor = reduce(stacked_factor, factors, np.diag(np.sqrt(penalty)))
        kept, parts = gram_schmidt(factor, kept, floors)
        triangle = np.triu(parts[:, kept])
    unmixing = np.zeros((len(lengths), len(kept)))
    unmixing[kept], dependent = inverse(triangle), np.setdiff1d(wanted, kept, assume_unique=True)
    if parts is None:
        projection = squares[:-1, -1] @ unmixing
    else:
        projection, mixtures = parts[:, -1], np.linalg.solve(triangle, parts[:, dependent])
        # A part that is only rounding would draw weight from a column in much smaller units.
        mixtures[np.abs(mixtures) * lengths[kept, None] <= floors[dependent]] = 0
        if mixtures.any():
            _shorten(unmixing, kept, dependent, mixtures)
    return Basis(shift, unmixing, projection, dependent, len(dependent) > 0, squares)


def _shorten(unmixing: Floats, kept: Any, dependent: Any, mixtures: Any) -> None:
    """Share the weights with the dependent columns, which are these mixtures of the kept ones.

    Of the w with A w the same, the shortest is A'(A A')^-1 A w. Here A = [I, mixtures].
    """
    across, upper = np.linalg.qr(np.vstack([np.eye(len(kept) - 1), mixtures[1:].T]))
    unmixing[np.append(kept[1:], dependent)] = across @ np.linalg.solve(upper.T, unmixing[kept[1:]])
    unmixing[0] -= mixtures[0] @ unmixing[dependent]


def references(encoding: Encoding) -> Flags:
    """The first value of each category, from which the others' weights are measured."""
    widths = np.maximum(encoding.schema.arities, 1)
    is_first = np.zeros(widths.sum(), bool)
    is_first[widths.cumsum() - widths] = True
    return np.asarray(is_first & ~encoding.is_numeric)


def singularity(
    taken: Intake, dependent: NDArray[Any], is_singular: bool
) -> tuple[Intake, dict[str, Any]]:
    """Note that the design is singular, if it is; and give the figures that say so."""
    names = [taken.encoding.names[column - 1] for column in dependent]
    if is_singular:
        cause = f"in {listed(names, 6)} (constant, or fixed by earlier columns)"
        taken = taken.noting(
            f"the design is singular {cause if names else '(it has more columns than rows)'}, so "
            "many fits are as good; this one has the shortest w, and --ridge shortens it further"
        )
    return taken, {"singular": is_singular, "dependent": names}


def _blocks(
    shard: Sequence[slice],
    points: Floats,
    shift: Floats,
    y: Floats | None = None,
    roots: Floats | None = None,
) -> Iterator[Floats]:
    """Rows of [1, points - shift, y], each times the root of its weight, in one buffer."""
    order: Any = "C" if points.flags.c_contiguous and len(shift) > _NARROW else "F"
    buffer = np.zeros((len(points[shard[0]]), len(shift) + 2), order=order)
    for rows in shard:
        block = buffer[: rows.stop - rows.start]
        block[:, 0], block[:, 1:-1] = 1, points[rows]
        if shift.any():
            block[:, 1:-1] -= shift
        if y is not None:
            block[:, -1] = y[rows]
        if roots is not None:
            block *= roots[rows, None]
        yield block
