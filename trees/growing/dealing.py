"""Dealing a node's rows to its branches. A row with a gap goes to all, in parts (Zhou, 4.4.2)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.kernel import inner_kernel
from conceptlab.core.table import Floats

Ints = NDArray[np.int32]
EVERY_BRANCH = -1


class Hands(NamedTuple):
    """One deal. Branch b gets places bounds[b] to bounds[b + 1]: its own rows, then the gaps."""

    branch: Ints  # by row
    place: Ints  # by row: where it goes among its branch's own rows, or among the gaps
    known: Ints  # by branch: how many rows are its own
    shares: Floats
    bounds: Ints
    cursors: Ints
    marks: Ints


def empty_hands(rows: int, branches: int) -> Hands:
    branch, place = np.empty((2, rows), np.int32)
    known, bounds, cursors, marks = np.empty((4, branches + 1), np.int32)
    return Hands(branch, place, known, np.empty(branches), bounds, cursors, marks)


@inner_kernel
def plan_deal(weights: Floats, hands: Hands, branches: int) -> int:
    """Given each row's branch, fill in the rest; return how many places the deal needs."""
    for branch in range(branches):
        hands.known[branch], hands.shares[branch] = 0, 0
    gaps, total = 0, 0.0
    for row in range(len(weights)):
        branch = hands.branch[row]
        if branch == EVERY_BRANCH:
            hands.place[row] = gaps
            gaps += 1
        else:
            hands.place[row] = hands.known[branch]
            hands.known[branch] += 1
            hands.shares[branch] += weights[row]
            total += weights[row]
    end = hands.bounds[0] = 0
    for branch in range(branches):
        hands.shares[branch] /= total
        end += int(hands.known[branch]) + gaps
        hands.bounds[branch + 1] = end
    return end


@inner_kernel
def deal(
    rows: Ints, weights: Floats, hands: Hands, branches: int, new_rows: Ints, new_weights: Floats
) -> None:
    for row in range(len(rows)):
        branch = hands.branch[row]
        if branch == EVERY_BRANCH:
            for branch in range(branches):
                place = hands.bounds[branch] + hands.known[branch] + hands.place[row]
                new_rows[place], new_weights[place] = rows[row], weights[row] * hands.shares[branch]
        else:
            place = hands.bounds[branch] + hands.place[row]
            new_rows[place], new_weights[place] = rows[row], weights[row]


@inner_kernel
def copy_rows(rows: Ints, weights: Floats, new_rows: Ints, new_weights: Floats) -> None:
    for row in range(len(rows)):
        new_rows[row], new_weights[row] = rows[row], weights[row]
