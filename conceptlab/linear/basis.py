"""The design X = [1, points] as Q R, in whose orthonormal columns every linear fit is easy.

Columns are taken in order, and one that depends on those before it adds nothing to Q. Many weights
then fit alike, and the shortest w is chosen. A ridge λ adds the rows √λ I below X, after which no
column depends on others. With more columns than rows, all that is done in the span of the rows.
"""

import math
from collections.abc import Sequence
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
from conceptlab.linear.shards import blocks, dense, over_shards, squares_of

MILD_TO_SQUARE = 30  # a `growth` whose square costs few digits
_STRIDE, _LONG, _WORTH_SAMPLING = 16, 400, 32  # a sample's step; rows a column; columns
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

    @cached_property
    def growth(self) -> float:
        """How much larger than a column of Q its terms are, when it is made from the points."""
        if self.squares is None:
            return math.inf
        lengths = np.sqrt(self.squares.diagonal()[:-1])
        lengths += np.abs(np.append(0, self.shift)) * lengths[0]
        return float((lengths @ np.abs(self.lift)).max())


def basis_of(taken: Intake, ridge: float = 0, y: Floats | None = None) -> Basis:
    points, weights = taken.points, taken.rows.weights
    check_width(taken.encoding, points.shape[1] if len(points) > MOST_WEIGHTS else 0)
    is_used = ~references(taken.encoding) | (ridge > 0)
    is_wide = np.count_nonzero(is_used) >= max(len(points), _FEW_COLUMNS + 1)
    if is_wide:
        return _of_rows(points, weights, is_used, ridge, y)
    return _of_columns(taken.matrix, weights, is_used, ridge, y)


def rough_basis_of(taken: Intake, ridge: float) -> Basis:
    """One that is orthonormal enough to climb in. A sample may give it, for a part of the work.

    If the sample's columns are far from dependent, so are the table's. Nor can the other rows
    stretch Q much, unless they hold more than their share of some column's squares.
    """
    points, weights, is_numeric = taken.points, taken.rows.weights, taken.encoding.is_numeric
    is_long = len(points) >= _LONG * len(is_numeric) and len(is_numeric) >= _WORTH_SAMPLING
    if is_long and is_numeric.all() and (weights == 1).all():
        sample = points[::_STRIDE].copy("K")
        basis = _of_columns(sample, np.full(len(sample), float(_STRIDE)), is_numeric, ridge, None)
        whole, part = (np.einsum("ij,ij->j", each, each) for each in (points, sample))
        is_fair = (whole <= 2 * _STRIDE * part).all()
        if is_fair and not basis.is_singular and basis.growth < MILD_TO_SQUARE:
            return basis
    return basis_of(taken, ridge)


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
    points: Any, weights: Floats, is_used: Flags, ridge: float, y: Floats | None
) -> Basis:
    sample = dense(points[:: len(weights) // 256 + 1])
    shift = sample[0] + (sample - sample[0]).mean(axis=0)  # exact for a constant column
    shift[np.abs(shift) < sample.std(axis=0)] = 0  # no digits would be saved
    roots = None if (weights == 1).all() else np.sqrt(weights)

    def factored(shard: Sequence[slice]) -> Any:
        return reduce(stacked_factor, blocks(shard, points, shift, y, roots), squares[:0])

    squares = dense(squares_of(points, shift, y, roots))
    penalty = np.array([0, *[float(ridge)] * len(shift), 0])
    wanted = np.flatnonzero(np.append(True, is_used))
    lengths = np.sqrt(squares.diagonal() + penalty)[:-1]
    floors = _DEPENDENT * lengths + _ROUNDING * np.abs(np.append(0, shift)) * lengths[0]
    kept = wanted[lengths[wanted] > floors[wanted]]
    gram = squares.take(kept, axis=0).take(kept, axis=1)
    gram[np.diag_indices(len(kept))] += penalty[kept]
    triangle, parts = cholesky(gram), None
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
