"""Why no hyperplane parts two classes: a point in the convex hulls of both."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.errors import ConceptLabError
from conceptlab.core.phrases import listed
from conceptlab.core.table import Floats
from conceptlab.show.formulas import text

_ROUNDING = 1e-12


class InseparableError(ConceptLabError, ValueError):
    """`witness` gives each class's rows, from 1, with shares that average to the same point."""

    witness: dict[str, dict[int, float]]


def meeting_shares(features: Floats, y: Floats) -> Floats | None:
    """A share for each row, summing to 1 in each class, such that the two means coincide.

    This is a linear programme. Its solution uses few rows, as it is a vertex.
    """
    from scipy.optimize import linprog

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
    return shares if is_close else None


def inseparable(
    claim: str, classes: Sequence[str], shares: Floats, numbers: NDArray[Any], advice: str
) -> InseparableError:
    """The first class's rows have positive shares, and the second's negative."""
    witness, means = {}, []
    for name, own in zip(classes, (shares, -shares), strict=True):
        witness[name] = dict(zip(numbers[own > 0].tolist(), own[own > 0].tolist(), strict=True))
        terms = [
            f"{text(share, tidy=True)} × row {number}".removeprefix("1 × ")
            for number, share in witness[name].items()
        ]
        means.append(f"{listed(terms, 8).replace(', ', ' + ')} (class {name})")
    error = InseparableError(f"{claim}: {means[0]} = {means[1]}. {advice}")
    error.witness = witness
    return error
