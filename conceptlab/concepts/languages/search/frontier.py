"""The boxes that lie between one box S and the negatives.

Such a box is a step along each axis of S. `costs[a, n]` is the step along axis a that first
shuts out negative n, so a box is consistent if it pays one cost of each negative.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.concepts.bits import bits_of, mask_of, masks_of, transposed
from conceptlab.concepts.languages.cells.rows import Rows, check_room
from conceptlab.concepts.languages.cells.scales import mask_at
from conceptlab.concepts.languages.cells.universe import Box
from conceptlab.concepts.languages.search.census import Reach
from conceptlab.concepts.transversals import minimal_hitting_sets
from conceptlab.core.budget import Deadline
from conceptlab.core.table import Codes

_SIEVE_WORK, _BLOCK = 3 * 10**8, 2**22


class Frontier:
    def __init__(self, rows: Rows, inner: Box) -> None:
        self.universe, self.inner = rows.universe, inner
        self.axes = []
        for column, scale in enumerate(self.universe.scales):
            check_room(scale.breadth, 64 * scale.size + 8 * len(rows))
            self.axes += [(column, axis) for axis in scale.axes(inner[column])]
        self.lengths = np.array([axis.max() for _, axis in self.axes], np.int64)
        self.costs = _hardest(self.costs_of(rows.codes[:, ~rows.labels]))

    def costs_of(self, codes: Codes, gaps_leave: bool = True) -> NDArray[Any]:
        """A cost beyond an axis's length says that no step shuts the point out.

        A lookup has the cells, then a new value, which the first step shuts out, and then a gap.
        """
        costs = np.empty(
            (len(self.axes), codes.shape[1]), np.min_scalar_type(self.lengths.max(initial=0) + 1)
        )
        for row, (column, axis), never in zip(costs, self.axes, self.lengths + 1, strict=True):
            lookup = np.append(np.where(axis, axis, never), [1, 1 if gaps_leave else never])
            lookup.astype(costs.dtype).take(codes[column], out=row)
        return costs

    def reach(self, codes: Codes) -> Reach:
        """The least box around S and a point stops just short of the point's cost on each axis."""
        can_exclude = np.asarray((self.costs_of(codes) <= self.lengths[:, None]).any(axis=0))
        own, can_cover = self.costs_of(codes, gaps_leave=False), np.ones_like(can_exclude)
        step = max(1, _BLOCK // max(1, self.costs.size))
        for start in range(0, len(can_cover), step):
            shut_out = self.costs[:, None, :] < own[:, start : start + step, None]
            can_cover[start : start + step] = np.all(shut_out.any(axis=0), axis=1)
        return can_cover, can_exclude

    @cached_property
    def clauses(self) -> list[int]:
        """For each negative, the axes that can shut it out."""
        return masks_of(self.lengths >= self.costs.T)

    def general(self, deadline: Deadline) -> Iterator[Box]:
        """G. Each step that a member takes is the very cost of a negative that no other pays."""
        pairs = zip(self.costs, self.lengths, strict=True)
        paid = [np.unique(costs[costs <= length]).tolist() for costs, length in pairs]
        steps = [(axis, step) for axis, own in enumerate(paid) for step in own]
        check_room(len(steps), 10 * self.costs.shape[1])
        hits = [mask_of(self.costs[axis] <= step) for axis, step in steps]
        edges = [mask_of(self.costs[axis] == step) for axis, step in steps]
        starts = accumulate(map(len, paid), initial=0)
        rivals = [((1 << len(own)) - 1) << start for own, start in zip(paid, starts, strict=False)]
        clauses, masks = transposed(hits, self.costs.shape[1]), {}
        usable = (1 << len(steps)) - 1
        for chosen in minimal_hitting_sets(clauses, hits, usable, rivals, deadline, edges):
            box = list(self.universe.whole)
            for literal in bits_of(chosen):
                column, axis = self.axes[steps[literal][0]]
                if literal not in masks:
                    masks[literal] = mask_at(axis, steps[literal][1])
                box[column] &= masks[literal]
            yield tuple(box)


def _hardest(costs: NDArray[Any]) -> NDArray[Any]:
    """Hardest first, and without most negatives that another's exclusion takes with it."""
    costs = costs[:, np.argsort(-costs.sum(axis=0, dtype=np.int64), kind="stable")]
    kept, work = [], 0
    while costs.shape[1] and work < _SIEVE_WORK:
        kept.append(costs[:, :1].copy())
        work += costs.size + 10_000
        costs = costs.compress((costs > costs[:, :1]).any(axis=0), axis=1)
    return np.hstack([*kept, costs])
