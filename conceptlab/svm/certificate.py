"""How good a dual solution is: its b, its objectives and its KKT violation. Floats or fractions."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.svm.faces import free_rows
from conceptlab.svm.smo import Box
from conceptlab.svm.solver import standing


@dataclass(frozen=True)
class Certificate:
    """Any b from `b_low` to `b_high` is optimal; they differ if no free multiplier fixes it."""

    b: Any
    b_low: Any
    b_high: Any
    norm_squared: Any
    objective: Any
    duality_gap: Any
    kkt_violation: Any
    at_bound: int

    def raised(self, level: float) -> "Certificate":
        return replace(self, b=self.b + level, b_low=self.b_low + level, b_high=self.b_high + level)


def certify(box: Box, y: NDArray[Any]) -> Certificate:
    beta, residuals, low, high, epsilon = box
    (up, _, top, bottom), free = standing(box), free_rows(box)
    if len(free):
        b = b_low = b_high = up[free].sum() / len(free)
    else:
        b, b_low, b_high = (top + bottom) / 2, min(top, bottom), max(top, bottom)
    norm_squared = beta @ (y - residuals)
    objective = beta @ y - epsilon * np.abs(beta).sum() - norm_squared / 2
    misses = residuals - b
    if math.isinf(high[0] - low[0]):
        # Rounding leaves a hard margin a little short, so w and b are first stretched to meet it.
        least = min((1 - y * misses).min(), 1)
        primal = norm_squared / 2 / least**2 if least > 0 else math.inf
    else:
        losses = high @ np.maximum(misses - epsilon, 0) - low @ np.maximum(-misses - epsilon, 0)
        primal = norm_squared / 2 + losses
    gap, violation = max(primal - objective, 0), max(top - bottom, 0)
    at_bound = int(np.count_nonzero(beta)) - len(free)
    return Certificate(b, b_low, b_high, norm_squared, objective, gap, violation, at_bound)
