"""A Gaussian for each numeric column in each class (Zhou, 7.3).

A block of rows is finished in every column before the next, since an array's columns share memory.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bayesnet.entries import Array
from bayesnet.learning.gaussians import resolution_variance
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
    return [_density(column, own.T, unbiased) for column, own in zip(columns, moments, strict=True)]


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


def _density(column: Numeric, moments: Floats, unbiased: bool) -> tuple[Density, bool]:
    """A variance is never zero.

    A class that repeats one value takes the variance of rounding to the column's least step; one
    with a single row, the pooled variance; and one with none, the whole column's Gaussian.
    """
    first, mass, sums, squares = moments
    if not (np.abs(first) <= LARGEST).all() or not (squares <= LARGEST**3).all():
        raise LimitError(f"{column.name} has a number beyond {LARGEST:g}. Rescale it.")
    if not mass.any():
        return Density(column.name, first, np.ones(len(mass))), False
    is_several, safe_mass = mass > 1 + 1e-9, np.where(mass > 0, mass, 1)
    means, scatter = first + sums / safe_mass, np.maximum(squares - sums * (sums / safe_mass), 0)
    variances = scatter / (safe_mass - (unbiased & is_several))
    if (is_flat := variances == 0).any():
        least = resolution_variance(column.numbers[~column.missing])
        known = first[mass > 0][0]
        centre = known + (means - known) @ mass / mass.sum()
        pooled, between = np.array([scatter.sum(), (means - centre) ** 2 @ mass]) / mass.sum()
        spare = np.where(is_several, least, pooled + between * (mass == 0))
        variances = np.where(is_flat, np.maximum(spare, least), variances)
        means = np.where(mass > 0, means, centre)
    return Density(column.name, means, np.maximum(variances, _LEAST_VARIANCE)), bool(is_flat.any())


@kernel
def add_log_densities(x: Floats, means: Floats, variances: Floats, scores: Floats) -> None:
    """Add to scores by class and row, less each row's greatest, lest a far value drown the rest."""
    logs, top, near = np.empty(scores.shape), np.full(len(x), -np.inf), x.copy()
    for label in range(len(means)):
        mean, scale = means[label], (2 * variances[label]) ** -0.5
        peak = np.log(scale)
        for row in range(len(x)):
            logs[label, row] = log = peak - min(abs(near[row] - mean) * scale, _FARTHEST) ** 2
            top[row] = log if log > top[row] else top[row]
    for label in range(len(means)):
        for row in range(len(x)):
            scores[label, row] += logs[label, row] - top[row] if near[row] == near[row] else 0
