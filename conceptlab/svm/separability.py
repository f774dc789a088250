"""Why a hard margin does not exist: a point in the convex hulls of both classes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.errors import ConceptLabError, OptionError
from conceptlab.core.table import Floats
from conceptlab.svm.exact import exact_gram, is_null
from conceptlab.svm.gram import Space
from conceptlab.svm.kernels import RBF, Kernel, Laplacian, Linear, Points

_MOST_FACTORED = 2000
_MOST_CHECKED = 120
_ROUNDING = 1e-12


class InseparableError(ConceptLabError, ValueError):
    """`witness` gives each class's rows, from 1, with shares that average to the same point."""

    witness: dict[str, dict[int, float]]


def twins(points: Points, y: Floats) -> Floats | None:
    """Shares that pick out two equal rows of different classes, which no kernel can part."""
    _, first, groups = np.unique(points + 0.0, axis=0, return_index=True, return_inverse=True)
    clashes = (y != y[first[groups.ravel()]]).nonzero()[0]
    if not len(clashes):
        return None
    shares = np.zeros(len(y))
    shares[[clashes[0], first[groups.ravel()[clashes[0]]]]] = 1
    return shares


def meeting_point(space: Space, rows: NDArray[Any], y: Floats) -> Floats | None:
    """A share for each row, summing to 1 in each class, such that the two means coincide.

    This is a linear programme in feature space. Its solution uses few rows, as it is a vertex.
    """
    from scipy.optimize import linprog

    if (features := _features(space.kernel, space.points[rows])) is None:
        return None
    features = features - features.mean(axis=0)
    features /= np.maximum(np.abs(features).max(axis=0), 1e-300)
    system = np.vstack([features.T * y, y > 0, y < 0])
    wanted = np.append(np.zeros(features.shape[1]), [1, 1])
    found = linprog(np.zeros(len(y)), A_eq=system, b_eq=wanted, method="highs-ds")
    if not found.success:
        return None
    used, shares = (found.x > 0).nonzero()[0], np.zeros(len(y))
    shares[used] = np.linalg.lstsq(system[:, used], wanted)[0].clip(0)
    shares[shares < _ROUNDING] = 0
    is_close = np.abs(system @ shares - wanted).max() < 100 * _ROUNDING
    return shares if is_close and _is_borne_out(space, rows[shares > 0], y[shares > 0]) else None


def _is_borne_out(space: Space, rows: NDArray[Any], y: Floats) -> bool:
    """Classes may be parted by less than floats can see, so a witness is checked in fractions."""
    if len(rows) > _MOST_CHECKED:
        return True
    try:
        return is_null(exact_gram(space.kernel, space.given[rows]), y)
    except OptionError:  # the kernel is not rational
        return True


def _features(kernel: Kernel, points: Points) -> NDArray[Any] | None:
    """Coordinates with the kernel's geometry; none if the kernel parts any distinct points."""
    if isinstance(kernel, Linear):
        return points
    if len(points) > _MOST_FACTORED or any(isinstance(k, RBF | Laplacian) for k in kernel.parts):
        return None
    sizes, directions = np.linalg.eigh(kernel.block(points, points))
    return np.asarray(directions[:, sizes > sizes.max() * len(points) * 1e-16])
