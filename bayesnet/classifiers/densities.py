"""A Gaussian for each numeric column in each class (Zhou, 7.3).

A block of rows is finished in every column before the next, since an array's columns share memory.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bayesnet.entries import Array
from bayesnet.learning.normal import resolution_variance
from conceptlab.core.errors import LimitError
from conceptlab.core.kernel import inner_kernel, kernel
from conceptlab.core.table import Floats, Numeric
from conceptlab.core.threads import cores, in_threads
from conceptlab.learning.training import LARGEST

VARIANCES = ("unbiased", "ml")
_BLOCK, _LEAST_VARIANCE = 4096, 1e-200
_FARTHEST = 1e150  # standard deviations; the square must stay finite


class Density(NamedTuple):
    """The means and variances of one column, by class."""

    name: str
    means: Floats
    variances: Floats


def learn_densities(
    columns: Sequence[Numeric], labels: Array, weights: Floats, classes: int, unbiased: bool
) -> list[tuple[Density, bool]]:
    """Each column's density, and whether some class showed no spread in it."""
    moments, cells = np.zeros((len(columns), classes, 4)), len(columns) * len(labels)
    add = _add_moments.given(cells * 1e-6)

    def add_columns(places: Array) -> None:
        for start in range(0, len(labels), _BLOCK):
            block = slice(start, start + _BLOCK)
            for place in places.tolist():
                with np.errstate(all="ignore"):
                    add(columns[place].at(block), labels[block], weights[block], moments[place])

    in_threads(add_columns, np.array_split(np.arange(len(columns)), cores()), cells > 1e6)
    return _densities(columns, moments, unbiased)


@inner_kernel
def _add_moments(x: Floats, labels: Array, weights: Floats, moments: Floats) -> None:
    """Each class has its first value, and the weight, sum and squares of the offsets from that."""
    for row in range(len(x)):
        if x[row] == x[row]:
            own = moments[labels[row]]
            if own[1] == 0:
                own[0] = x[row]
            offset = x[row] - own[0]
            own[1] += weights[row]
            own[2] += weights[row] * offset
            own[3] += weights[row] * offset * offset


def _densities(
    columns: Sequence[Numeric], moments: Floats, unbiased: bool
) -> list[tuple[Density, bool]]:
    first, masses, sums, squares = moments.transpose(2, 0, 1)
    if not (is_fine := ((np.abs(first) <= LARGEST) & (squares <= LARGEST**3)).all(axis=1)).all():
        name = columns[is_fine.argmin()].name
        raise LimitError(f"{name} has a number beyond {LARGEST:g}. Rescale it.")
    mass = np.where(masses > 0, masses, 1)
    means, scatters = first + sums / mass, np.maximum(squares - sums * (sums / mass), 0)
    # n - 1, but with no pole where fractional weights sum to 1
    variances = scatters / (np.maximum(mass - 1, mass / 2) if unbiased else mass)
    is_flat = (variances == 0).any(axis=1) & masses.any(axis=1)
    variances[~masses.any(axis=1)] = 1
    for place in np.flatnonzero(is_flat).tolist():
        _give_spread(columns[place], masses[place], scatters[place], means[place], variances[place])
    names = (column.name for column in columns)
    densities = map(Density, names, means, np.maximum(variances, _LEAST_VARIANCE))
    return list(zip(densities, is_flat.tolist(), strict=True))


def _give_spread(
    column: Numeric, mass: Floats, scatter: Floats, means: Floats, variances: Floats
) -> None:
    """A variance is never zero.

    A class that repeats one value takes the variance of rounding to the column's least step; one
    with a single row, the pooled variance; and one with none, the whole column's Gaussian.
    """
    least, known = resolution_variance(column.numbers[~column.missing]), means[mass > 0][0]
    centre = known + (means - known) @ mass / mass.sum()
    pooled, between = np.array([scatter.sum(), (means - centre) ** 2 @ mass]) / mass.sum()
    spare = np.where(mass > 1 + 1e-9, least, pooled + between * (mass == 0))
    np.copyto(variances, np.maximum(spare, least), where=variances == 0)
    means[mass == 0] = centre


@kernel
def add_log_densities(x: Floats, means: Floats, variances: Floats, scores: Floats) -> None:
    """Add to scores by class and row, less each row's greatest, lest a far value drown the rest."""
    logs, top = np.empty(scores.shape), np.full(len(x), -np.inf)
    near = x.copy()  # adjacent cells vectorise
    for label in range(len(means)):
        mean, scale = means[label], (2 * variances[label]) ** -0.5
        peak = np.log(scale)
        for row in range(len(x)):
            logs[label, row] = log = peak - min(abs(near[row] - mean) * scale, _FARTHEST) ** 2
            top[row] = log if log > top[row] else top[row]
    for label in range(len(means)):
        for row in range(len(x)):
            scores[label, row] += logs[label, row] - top[row] if near[row] == near[row] else 0
