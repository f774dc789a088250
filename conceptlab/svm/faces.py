"""Moving all the free multipliers at once, where SMO's pairs would only zigzag.

The free rows span a *face* of the box, on which the dual is a plain quadratic. These steps work
on floats and on fractions alike.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.table import Flags, Floats
from conceptlab.svm.smo import Box

_MOST_FREE = 400
_RIDGE = 1e-15


def free_rows(box: Box) -> NDArray[Any]:
    is_free: Flags = (box.beta != 0) & (box.beta > box.low) & (box.beta < box.high)
    return is_free.nonzero()[0]


def slopes(box: Box, rows: NDArray[Any], sides: NDArray[Any]) -> NDArray[Any]:
    """The objective's gradient, for rows that keep to a side of 0."""
    return np.asarray(box.residuals[rows] - box.epsilon * sides)


def advance(
    box: Box, rows: NDArray[Any], sides: NDArray[Any], direction: NDArray[Any], length: Any
) -> int | None:
    """Move some multipliers, and return the place of the one whose bound cut the move short."""
    is_outward = (direction > 0) == (sides > 0)
    ends = np.where(is_outward, np.where(sides > 0, box.high[rows], box.low[rows]), 0)
    moving = direction.nonzero()[0]
    rooms = (ends - box.beta[rows])[moving] / direction[moving]
    first = int(rooms.argmin()) if len(moving) else None
    if first is None or rooms[first] > length:
        box.beta[rows] += length * direction
        return None
    box.beta[rows] += rooms[first] * direction
    box.beta[rows[moving[first]]] = ends[moving[first]]
    return int(moving[first])


def newton(gram: Floats, box: Box) -> int:
    """Climb to the top of the face, dropping each row that meets a bound. Return the steps.

    A slight ridge makes a flat direction a long one, which a bound then cuts short.
    """
    steps = 0
    while 2 < len(rows := free_rows(box)) <= _MOST_FREE:
        sides, before, steps = np.sign(box.beta[rows]), box.beta[rows], steps + 1
        face, slope = gram[np.ix_(rows, rows)], slopes(box, rows, sides)
        system = np.ones((len(rows) + 1, len(rows) + 1))
        system[:-1, :-1], system[-1, -1] = face + _RIDGE * face.trace() * np.eye(len(rows)), 0
        try:
            direction = np.linalg.solve(system, np.append(slope - slope.mean(), 0))[:-1]
        except np.linalg.LinAlgError:
            break
        direction -= direction.mean()
        rise, curvature = (slope - slope.mean()) @ direction, direction @ face @ direction
        if not rise > 0:
            break
        blocked = advance(box, rows, sides, direction, rise / max(curvature, rise * 1e-3))
        box.beta[:] = box.beta.clip(box.low, box.high)
        box.residuals[:] -= (box.beta[rows] - before) @ gram[rows]
        if blocked is None:
            break
    return steps
