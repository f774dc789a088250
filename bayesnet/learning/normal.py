"""Gaussian densities and shares, worked in logarithms."""

import numpy as np

from conceptlab.core.table import Floats


def log_normal(x: Floats, means: Floats, variances: Floats) -> Floats:
    """The logarithm of each density, with the distributions along the first axis."""
    means, variances = means[:, None], variances[:, None]
    return np.asarray((x - means) ** 2 / (-2 * variances) - np.log(2 * np.pi * variances) / 2)


def normalised(logs: Floats) -> tuple[Floats, Floats]:
    """Shares along the first axis from their logarithms, and the logarithm of each total."""
    top = logs.max(axis=0)
    shares = np.exp(logs - top)
    totals = shares.sum(axis=0)
    return shares / totals, top + np.log(totals)


def resolution_variance(numbers: Floats) -> float:
    """The variance of rounding to the least step between these numbers: no spread can be less."""
    steps = np.diff(np.unique(numbers))
    return max(float(steps.min()) ** 2 / 12, 1e-200) if len(steps) else 1.0
