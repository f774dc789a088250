"""The design X = [1, points] as Q R, in whose orthonormal columns every linear fit is easy.

Columns are taken in order, and one that depends on those before it is left out. A ridge λ adds
the rows √λ I below X, after which none does.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.errors import LimitError
from conceptlab.core.phrases import listed
from conceptlab.core.table import Flags, Floats
from conceptlab.learning.encoding import Encoding
from conceptlab.learning.intake import Intake
from conceptlab.linear.shards import over_shards

MOST_WEIGHTS = 4000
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

    @cached_property
    def unmixing(self) -> Floats:
        """Turns weights on Q's columns into (b, w) for the shifted points."""
        matrix = np.zeros((len(self.gram), len(self.kept)))
        matrix[self.kept] = np.linalg.inv(self.triangle)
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
    found = _by_cholesky(gram + penalty, kept)
    if found is None:
        factor = reduce(_stacked_factor, over_shards(factored, *points.shape), np.sqrt(penalty))
        kept, found = _by_gram_schmidt(factor, kept, floors)
    return Basis(shift, gram[:-1, :-1], gram[:-1, -1], kept, np.setdiff1d(wanted, kept), *found)


def check_width(encoding: Encoding, weights: int) -> None:
    if weights > MOST_WEIGHTS:
        widest = encoding.schema.names[int(encoding.schema.arities.argmax())]
        raise LimitError(
            f"This model would have {weights:,} weights; the limit is {MOST_WEIGHTS:,}. "
            f"Each category needs its own, so try --ignore {widest}."
        )


def references(encoding: Encoding) -> Flags:
    """The first value of each category, from which the others' weights are measured."""
    widths = np.maximum(encoding.schema.arities, 1)
    is_first = np.isin(np.arange(widths.sum()), widths.cumsum() - widths)
    return np.asarray(is_first & ~encoding.is_numeric)


def singularity(taken: Intake, dependent: NDArray[Any]) -> tuple[Intake, list[str]]:
    """Note the columns of X that were left out, and name them."""
    names = [taken.encoding.names[column - 1] for column in dependent]
    if not names:
        return taken, names
    note = (
        f"the design is singular, so many fits are as good; this one gives no weight to "
        f"{listed(names, 6)} (constant, or fixed by earlier columns), and --ridge picks just one"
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
) -> tuple[NDArray[Any], tuple[Floats, Floats]]:
    """The independent columns, with their R and Q'y, from a factor of all of [X, y]."""
    directions, kept = np.zeros((len(wanted), len(factor))), list[int]()
    for column in wanted:
        rest, earlier = factor[:, column], directions[: len(kept)]
        for _ in range(2):  # the second pass removes the rounding of the first
            rest = rest - (earlier @ rest) @ earlier
        if (length := np.linalg.norm(rest)) > floors[column]:
            directions[len(kept)] = rest / length
            kept.append(column)
    parts = directions[: len(kept)] @ factor
    return np.array(kept), (np.triu(parts[:, kept]), parts[:, -1])
