"""OC1's search for a hyperplane (Murthy, Kasif and Salzberg, 1994).

Points are coordinates by rows, with a last coordinate of 1. Along any line through the space of
hyperplanes each row changes side once, so the best place on the line is found by one sort.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.kernel import inner_kernel
from conceptlab.core.table import Floats

_MOST_SWEEPS, _GAIN, _APART = 20, 1e-12, 1e-9
_PLAIN_SECONDS_PER_ROW = 3e-6
Labels = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Climber:
    """Masses are each side's weight times its Gini value, summed."""

    points: Floats
    labels: Labels
    weights: Floats
    classes: int

    def improve(self, plane: Floats, jumps: Floats) -> float:
        """Perturb each coefficient in turn; when none helps, try the random directions in `jumps`.

        The plane is changed in place, and its mass is returned.
        """
        heights, untried = plane @ self.points, list(jumps)
        mass = self._mass(heights)
        for _ in range(_MOST_SWEEPS):
            before = mass
            for axis, rates in enumerate(self.points):
                found, step = self.best_step(heights, rates)
                if found < mass - _GAIN:
                    mass, plane[axis] = found, plane[axis] + step
                    heights = plane @ self.points
            while mass == before and mass > _GAIN and untried:
                found, step = self.best_step(heights, (jump := untried.pop(0)) @ self.points)
                if found < mass - _GAIN:
                    plane += step * jump
                    mass, heights = found, plane @ self.points
            if mass == before or mass <= _GAIN:
                break
        return mass

    def _mass(self, heights: Floats) -> float:
        places = (heights > 0) * self.classes + self.labels
        sides = np.bincount(places, self.weights, 2 * self.classes).astype(np.float64)
        return _gini_mass(sides.reshape(2, -1))

    def best_step(self, heights: Floats, rates: Floats) -> tuple[float, float]:
        """The least mass of heights + step * rates, and that step."""
        crossings = np.divide(heights, -rates, out=np.full(len(rates), np.inf), where=rates != 0)
        line = (heights, rates, crossings, crossings.argsort())
        scan = _scan.given(len(rates) * _PLAIN_SECONDS_PER_ROW)
        return scan(*line, self.labels, self.weights, np.zeros((2, self.classes)))


@inner_kernel
def _gini_mass(sides: Floats) -> float:
    mass = 0.0
    for side in range(2):
        total = squares = 0.0
        for label in range(sides.shape[1]):
            total += sides[side, label]
            squares += sides[side, label] * sides[side, label]
        mass += total - squares / total if total > _GAIN else 0
    return mass


@inner_kernel
def _scan(
    heights: Floats,
    rates: Floats,
    crossings: Floats,
    order: NDArray[np.intp],
    labels: Labels,
    weights: Floats,
    sides: Floats,
) -> tuple[float, float]:
    """From a step of minus infinity, move each row across in its turn."""
    for row in range(len(labels)):
        is_above = heights[row] > 0 if rates[row] == 0 else rates[row] < 0
        sides[int(is_above), labels[row]] += weights[row]
    least, step = np.inf, 0.0
    for place in range(len(order) - 1):
        row = order[place]
        here, ahead = crossings[row], crossings[order[place + 1]]
        if ahead == np.inf:
            break
        rises = int(rates[row] > 0)
        sides[rises, labels[row]] += weights[row]
        sides[1 - rises, labels[row]] -= weights[row]
        mass = _gini_mass(sides)
        if mass < least and ahead - here > _APART * (1 + abs(here)):
            least, step = mass, (here + ahead) / 2
    return least, step
