"""A Gaussian for each numeric column in each class (Zhou, 7.3)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bayesnet.entries import Array
from bayesnet.learning.gaussians import resolution_variance
from conceptlab.core.errors import LimitError
from conceptlab.core.table import Floats
from conceptlab.learning.training import LARGEST

VARIANCES = ("unbiased", "ml")
_NO_SPREAD = 1e-13  # of the mean: what rounding leaves of a constant


class Density(NamedTuple):
    """The means and variances of one column, by class."""

    name: str
    means: Floats
    variances: Floats


def learn_density(
    name: str, x: Floats, labels: Array, weights: Floats, classes: int, unbiased: bool
) -> tuple[Density, Sequence[int]]:
    """Also the classes that showed no spread. A variance is never zero.

    A class with one value only takes the variance of rounding to the column's least step; with one
    row, the pooled variance; and with none, the whole column's Gaussian.
    """
    if (gaps := np.isnan(x)).any():
        x, labels, weights = x[~gaps], labels[~gaps], weights[~gaps]
    if not len(x):
        return Density(name, np.zeros(classes), np.ones(classes)), ()
    if np.abs(x).max() > LARGEST:
        raise LimitError(f"{name} has a number beyond {LARGEST:g}. Rescale it.")
    offsets, mass = x - x[0], np.bincount(labels, weights, classes)
    is_seen, safe_mass = mass > 0, np.where(mass > 0, mass, 1)
    means = np.bincount(labels, weights * offsets, classes) / safe_mass
    offsets -= means.take(labels)
    squares = np.bincount(labels, weights * offsets**2, classes)
    is_several = mass > 1 + 1e-9
    variances = squares / (safe_mass - (unbiased & is_several))
    is_flat = variances <= (_NO_SPREAD * np.abs(means)) ** 2
    if is_flat.any():
        least, pooled = resolution_variance(x), squares.sum() / mass.sum()
        centre = means @ mass / mass.sum()
        whole = pooled + (means - centre) ** 2 @ mass / mass.sum()
        spare = np.where(is_several, least, np.where(is_seen, pooled, whole))
        variances = np.where(is_flat, np.maximum(spare, least), variances)
        means = np.where(is_seen, means, centre)
    return Density(name, means + x[0], np.maximum(variances, 1e-200)), np.flatnonzero(
        is_flat
    ).tolist()
