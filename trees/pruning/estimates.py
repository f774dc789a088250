"""C4.5's pessimistic estimate of a leaf's errors (Quinlan, chapter 4)."""

import math
from statistics import NormalDist
from typing import NamedTuple

from conceptlab.core.kernel import inner_kernel
from conceptlab.core.table import Floats

# A simpler tree is preferred even if it is estimated to make this many more errors.
ALLOWANCE = 0.1 + 1e-6


class Confidence(NamedTuple):
    level: float
    z: float


def confidence_of(level: float) -> Confidence:
    return Confidence(float(level), -NormalDist().inv_cdf(level))


@inner_kernel
def _upper_limit(weight: float, errors: float, z: float) -> float:
    """Wilson's bound, with half an error added for continuity."""
    if errors + 0.5 >= weight:
        return max(weight, errors)
    f = (errors + 0.5) / weight
    spread = z * math.sqrt(f * (1 - f) / weight + z * z / (4 * weight * weight))
    return weight * (f + z * z / (2 * weight) + spread) / (1 + z * z / weight)


@inner_kernel
def estimated_errors(counts: Floats, confidence: Confidence) -> float:
    weight = most = 0.0
    for count in counts:
        weight, most = weight + count, max(most, count)
    return _estimate(weight, weight - most, confidence)


@inner_kernel
def _estimate(weight: float, errors: float, confidence: Confidence) -> float:
    """Exact for no errors, and interpolated up to one."""
    if weight <= 0:
        return 0.0
    if errors >= 1:
        return _upper_limit(weight, errors, confidence.z)
    with_none = -weight * math.expm1(math.log(confidence.level) / weight)
    if errors <= 0:
        return with_none
    return with_none + errors * (_upper_limit(weight, 1.0, confidence.z) - with_none)


def upper_error_rate(rows: int, wrong: int, confidence: Confidence) -> float:
    """Of a rule, which unlike a leaf may be wrong on most of its rows."""
    return _estimate(rows, wrong, confidence) / rows


@inner_kernel
def estimate_all(stats: Floats, confidence: Confidence, estimates: Floats) -> None:
    for node in range(len(stats)):
        estimates[node] = estimated_errors(stats[node], confidence)
