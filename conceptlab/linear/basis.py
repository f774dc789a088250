"""The design X = [1, points] as Q R, in whose orthonormal columns every linear fit is easy.

Columns are taken in order, and one that depends on those before it adds nothing to Q. Many weights
then fit alike, and the shortest w is chosen. A ridge λ adds the rows √λ I below X, after which no
column depends on others.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.phrases import listed
from conceptlab.core.table import Flags, Floats
from conceptlab.learning.encoding import Encoding
from conceptlab.learning.intake import Intake, check_width
from conceptlab.linear.shards import over_shards

_NARROW = 8  # numpy is slow along rows as short as this
_MILD = 1e3  # how much larger than a score its terms may be

# Shares of a column's length that the columns before it leave unexplained.
_SAFE_TO_SQUARE, _DEPENDENT = 1e-3, 1e-10
_ROUNDING = 1e-14  # of a column's distance from the origin


@dataclass(frozen=True, eq=False)
class Basis:
    """`kept` and `dependent` number the columns of X. `projection` is Q'y.

    `gram` is X'X and `moments` X'y for the points less `shift`, which keeps the digits of columns
    far from 0.
    """

    shift: Floats
    gram: Floats
    moments: Floats
    kept: NDArray[Any]
    dependent: NDArray[Any]
    triangle: Floats
    projection: Floats
    mixtures: Floats | None = None  # each dependent column, as a sum of the kept ones

    @cached_property
    def unmixing(self) -> Floats:
        """Turns weights on Q's columns into (b, w) for the shifted points."""
        matrix = np.zeros((len(self.gram), len(self.kept)))
        matrix[self.kept] = np.linalg.inv(self.triangle)
        if self.mixtures is not None:
            # Of the w with A w the same, the shortest is A'(A A')^-1 A w. Here A = [I, mixtures].
            across, upper = np.linalg.qr(
                np.vstack([np.eye(len(self.kept) - 1), self.mixtures[1:].T])
            )
            shortest = across @ np.linalg.solve(upper.T, matrix[self.kept[1:]])
            matrix[np.append(self.kept[1:], self.dependent)] = shortest
            matrix[0] -= self.mixtures[0] @ matrix[self.dependent]
        return matrix

    @cached_property
    def lift(self) -> Floats:
        """Turns weights on Q's columns into (b, w) for the points themselves."""
        matrix = self.unmixing.copy()
        matrix[0] -= self.shift @ matrix[1:]
        return matrix

    def coordinates(self, points: Floats) -> Floats:
        """Q', before any weighting of rows."""
        found, unmixing = np.empty((len(self.kept), len(points))), self.unmixing.T

        def fill(shard: Sequence[slice]) -> None:
            for rows, block in zip(shard, _blocks(shard, points, self.shift), strict=True):
                np.matmul(unmixing, block[:, :-1].T, out=found[:, rows])

        over_shards(fill, *points.shape)
        return found


class Design:
    """Q' for some points. It is only written out if the points themselves will not do."""

    def __init__(self, basis: Basis, points: Floats) -> None:
        self.basis, self.points = basis, points
        lengths = np.sqrt(basis.gram.diagonal())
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
    check_width(taken.encoding, points.shape[1])
    sample = points[:: len(points) // 256 + 1]
    shift = sample[0] + (sample - sample[0]).mean(axis=0)  # exact for a constant column
    if (np.abs(shift) < sample.std(axis=0)).all():
        shift[:] = 0  # no digits would be saved
    roots = None if (weights == 1).all() else np.sqrt(weights)

    def squared(shard: Sequence[slice]) -> Any:
        return sum(block.T @ block for block in _blocks(shard, points, shift, y, roots))

    def factored(shard: Sequence[slice]) -> Any:
        return reduce(_stacked_factor, _blocks(shard, points, shift, y, roots), penalty[:0])

    gram = np.asarray(sum(over_shards(squared, *points.shape)))
    penalty = np.diag([0, *[float(ridge)] * len(shift), 0])
    wanted = np.flatnonzero([True, *(~references(taken.encoding) | (ridge > 0))])
    lengths = np.sqrt((gram + penalty).diagonal()[:-1])
    floors = _DEPENDENT * lengths + _ROUNDING * np.abs(np.append(0, shift)) * lengths[0]
    kept = wanted[lengths[wanted] > floors[wanted]]
    sums = (shift, gram[:-1, :-1], gram[:-1, -1])
    if (found := _by_cholesky(gram + penalty, kept)) is not None:
        return Basis(*sums, kept, np.setdiff1d(wanted, kept), *found)
    factor = reduce(_stacked_factor, over_shards(factored, *points.shape), np.sqrt(penalty))
    kept, parts = _by_gram_schmidt(factor, kept, floors)
    dependent, triangle = np.setdiff1d(wanted, kept), np.triu(parts[:, kept])
    mixtures: Any = np.linalg.solve(triangle, parts[:, dependent])
    # A part that is only rounding would draw weight from a column in much smaller units.
    mixtures[np.abs(mixtures) * lengths[kept, None] <= floors[dependent]] = 0
    return Basis(
        *sums, kept, dependent, triangle, parts[:, -1], mixtures if mixtures.any() else None
    )


def references(encoding: Encoding) -> Flags:
    """The first value of each category, from which the others' weights are measured."""
    widths = np.maximum(encoding.schema.arities, 1)
    is_first = np.isin(np.arange(widths.sum()), widths.cumsum() - widths)
    return np.asarray(is_first & ~encoding.is_numeric)


def singularity(taken: Intake, dependent: NDArray[Any]) -> tuple[Intake, list[str]]:
    """Note the columns of X that depend on others, and name them."""
    names = [taken.encoding.names[column - 1] for column in dependent]
    if not names:
        return taken, names
    note = (
        f"the design is singular in {listed(names, 6)} (constant, or fixed by earlier columns), "
        "so many fits are as good; this one has the shortest w, and --ridge shortens it further"
    )
    return taken.noting(note), names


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


def _stacked_factor(upper: Any, lower: Any) -> Any:
    return np.linalg.qr(np.vstack([upper, lower]), mode="r")


def _by_cholesky(gram: Floats, kept: NDArray[Any]) -> tuple[Floats, Floats] | None:
    """R and Q'y, unless squaring X has lost too many digits."""
    with suppress(np.linalg.LinAlgError):
        lower = np.linalg.cholesky(gram[np.ix_(kept, kept)])
        if (lower.diagonal() > _SAFE_TO_SQUARE * np.sqrt(gram.diagonal()[kept])).all():
            return lower.T, np.linalg.inv(lower.T).T @ gram[kept, -1]
    return None


def _by_gram_schmidt(
    factor: Floats, wanted: NDArray[Any], floors: Floats
) -> tuple[NDArray[Any], Floats]:
    """The independent columns, and Q'[X, y], from a factor of [X, y]."""
    directions, kept = np.zeros((len(wanted), len(factor))), list[int]()
    for column in wanted:
        rest, earlier = factor[:, column], directions[: len(kept)]
        for _ in range(2):  # the second pass removes the rounding of the first
            rest = rest - (earlier @ rest) @ earlier
        if (length := np.linalg.norm(rest)) > floors[column]:
            directions[len(kept)] = rest / length
            kept.append(column)
    return np.array(kept), directions[: len(kept)] @ factor
