"""OC1's search for a hyperplane (Murthy, Kasif and Salzberg, 1994).

Points are coordinates by rows, with a last coordinate of 1. Along any line through the space of
hyperplanes each row changes side once, so the best place on the line is found by one sort.
"""

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.kernel import inner_kernel, kernel
from conceptlab.core.table import Floats

_MOST_SWEEPS, _GAIN, _APART = 20, 1e-12, 1e-9
Labels = NDArray[np.int64]


@kernel
def improve(
    points: Floats, labels: Labels, weights: Floats, classes: int, plane: Floats, jumps: Floats
) -> float:
    """Perturb each coefficient in turn; when none helps, try the random directions in `jumps`.

    The plane is changed in place, and its Gini mass is returned.
    """
    heights, rates = np.zeros(len(labels)), np.zeros(len(labels))
    _project(points, plane, heights)
    sides = np.zeros((2, classes))
    mass, jump = _mass_at(heights, labels, weights, sides), 0
    for _ in range(_MOST_SWEEPS):
        before = mass
        for axis in range(len(plane)):
            found, step = _best_step(heights, points[axis], labels, weights, sides)
            if found < mass - _GAIN:
                mass, plane[axis] = found, plane[axis] + step
                _project(points, plane, heights)
        while mass == before and mass > _GAIN and jump < len(jumps):
            _project(points, jumps[jump], rates)
            found, step = _best_step(heights, rates, labels, weights, sides)
            if found < mass - _GAIN:
                mass = found
                for axis in range(len(plane)):
                    plane[axis] += step * jumps[jump, axis]
                _project(points, plane, heights)
            jump += 1
        if mass == before or mass <= _GAIN:
            break
    return mass


@inner_kernel
def _project(points: Floats, plane: Floats, heights: Floats) -> None:
    for row in range(len(heights)):
        heights[row] = 0
    for axis in range(len(plane)):
        for row in range(len(heights)):
            heights[row] += plane[axis] * points[axis, row]


@inner_kernel
def _gini_mass(sides: Floats) -> float:
    mass = 0.0
    for side in range(2):
        total = squares = 0.0
        for label in range(sides.shape[1]):
            total += sides[side, label]
            squares += sides[side, label] ** 2
        mass += total - squares / total if total > _GAIN else 0
    return mass


@inner_kernel
def _mass_at(heights: Floats, labels: Labels, weights: Floats, sides: Floats) -> float:
    sides.fill(0)
    for row in range(len(labels)):
        sides[int(heights[row] > 0), labels[row]] += weights[row]
    return _gini_mass(sides)


@kernel
def _best_step(
    heights: Floats, rates: Floats, labels: Labels, weights: Floats, sides: Floats
) -> tuple[float, float]:
    """The least Gini mass of heights + step * rates, and that step."""
    crossings, movers, count = np.empty(len(labels)), np.empty(len(labels), np.int64), 0
    sides.fill(0)
    for row in range(len(labels)):  # as at a step of minus infinity
        is_above = heights[row] > 0 if rates[row] == 0 else rates[row] < 0
        sides[int(is_above), labels[row]] += weights[row]
        if rates[row] != 0:
            crossings[count], movers[count] = -heights[row] / rates[row], row
            count += 1
    order, least, step = np.argsort(crossings[:count]), np.inf, 0.0
    for place in range(count - 1):
        row = movers[order[place]]
        here, ahead = crossings[order[place]], crossings[order[place + 1]]
        rises = int(rates[row] > 0)
        sides[rises, labels[row]] += weights[row]
        sides[1 - rises, labels[row]] -= weights[row]
        mass = _gini_mass(sides)
        if mass < least and ahead - here > _APART * (1 + abs(here)):
            least, step = mass, (here + ahead) / 2
    return least, step
