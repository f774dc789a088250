"""Backpropagation's forward and backward passes, on flat arrays (Mitchell, table 4.2).

`values` and `deltas` have an entry for each unit, layer after layer, with the inputs first.
`weights` has a matrix for each layer above them: a row of biases, then a row for each unit below.
"""

import math
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.kernel import inner_kernel
from conceptlab.core.table import Floats


class Work(NamedTuple):
    """`units` and `links` say where each layer starts. `moves` are the last changes of weights."""

    units: NDArray[Any]
    links: NDArray[Any]
    values: Floats
    deltas: Floats
    moves: Floats
    is_linear: bool  # the output layer; the others are always sigmoid

    @classmethod
    def of(cls, sizes: list[int], is_linear: bool) -> "Work":
        units = np.cumsum([0, *sizes])
        links = np.cumsum([0, *((below + 1) * above for below, above in pairwise(sizes))])
        return cls(
            units, links, np.zeros(units[-1]), np.zeros(units[-1]), np.zeros(links[-1]), is_linear
        )

    def layers(self, flat: Floats) -> list[Floats]:
        """Weights or moves, as a matrix for each layer."""
        parts = zip(np.split(flat, self.links[1:-1]), np.diff(self.units)[1:], strict=True)
        return [part.reshape(-1, size) for part, size in parts]


@inner_kernel
def _sigmoid(net: float) -> float:
    return 1 / (1 + math.exp(min(-net, 700.0)))


@inner_kernel
def _forward(weights: Floats, work: Work) -> None:
    units, top = work.units, len(work.links) - 1
    for layer in range(1, top + 1):
        below = work.values[units[layer - 1] : units[layer]]
        above, start = work.values[units[layer] : units[layer + 1]], work.links[layer - 1]
        size = len(above)
        for j in range(size):
            above[j] = weights[start + j]
        for i in range(len(below)):
            x = below[i]
            if x != 0:  # most inputs from categories are 0
                outgoing = weights[start + (i + 1) * size : start + (i + 2) * size]
                for j in range(size):
                    above[j] += outgoing[j] * x
        if layer < top or not work.is_linear:
            for j in range(size):
                above[j] = _sigmoid(above[j])


@inner_kernel
def _backward(weights: Floats, work: Work) -> None:
    """From the outputs' deltas to those of the hidden units."""
    units = work.units
    for layer in range(len(work.links) - 2, 0, -1):
        above, start = work.deltas[units[layer + 1] : units[layer + 2]], work.links[layer]
        size = len(above)
        for i in range(units[layer + 1] - units[layer]):
            blame, output = 0.0, work.values[units[layer] + i]
            outgoing = weights[start + (i + 1) * size : start + (i + 2) * size]
            for j in range(size):
                blame += outgoing[j] * above[j]
            work.deltas[units[layer] + i] = output * (1 - output) * blame


@inner_kernel
def _update(weights: Floats, work: Work, rate: float, momentum: float, is_kept: bool) -> None:
    """Unless the moves are kept, for momentum or to be shown, an input of 0 is passed over."""
    units = work.units
    for layer in range(1, len(work.links)):
        above, start = work.deltas[units[layer] : units[layer + 1]], work.links[layer - 1]
        size = len(above)
        for i in range(units[layer] - units[layer - 1] + 1):
            step = rate * work.values[units[layer - 1] + i - 1] if i else rate
            outgoing = weights[start + i * size : start + (i + 1) * size]
            if is_kept:
                moves = work.moves[start + i * size : start + (i + 1) * size]
                for j in range(size):
                    moves[j] = step * above[j] + momentum * moves[j]
                    outgoing[j] += moves[j]
            elif step != 0:
                for j in range(size):
                    outgoing[j] += step * above[j]


@inner_kernel
def train_on_rows(
    points: Floats,
    targets: Floats,
    row_weights: Floats,
    weights: Floats,
    work: Work,
    rate: float,
    momentum: float,
    keeps_moves: bool,
) -> tuple[float, float]:
    """Update after each row. Gives the error met on the way, and the largest miss."""
    error, worst, first = 0.0, 0.0, work.units[-2]
    # For a lone unit, the passes' loops over layers would cost more than their arithmetic.
    is_lone = len(work.values) == points.shape[1] + 1 and not keeps_moves
    for row in range(len(points)):
        if is_lone:
            net = weights[0]
            for i in range(points.shape[1]):
                net += weights[i + 1] * points[row, i]
            work.values[first] = net if work.is_linear else _sigmoid(net)
        else:
            for i in range(points.shape[1]):
                work.values[i] = points[row, i]
            _forward(weights, work)
        for k in range(targets.shape[1]):
            output = work.values[first + k]
            miss, slope = targets[row, k] - output, 1.0 if work.is_linear else output * (1 - output)
            work.deltas[first + k] = row_weights[row] * slope * miss
            error, worst = error + row_weights[row] * miss * miss / 2, max(worst, abs(miss))
        if is_lone:
            step = rate * work.deltas[first]
            weights[0] += step
            for i in range(points.shape[1]):
                weights[i + 1] += step * points[row, i]
        else:
            _backward(weights, work)
            _update(weights, work, rate, momentum, keeps_moves)
    return error, worst
