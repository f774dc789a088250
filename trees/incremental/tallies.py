"""What a node knows of its columns. A tally catches up with the node's rows when it is asked.

An *entry* is the weight of one class at one value of a column, and a *run* is a value's entries.
A test's mass is its branches' weights times their entropies, in bits; the least has the most gain.
"""

from typing import Any

import numpy as np

from conceptlab.core.kernel import inner_kernel
from conceptlab.core.table import Flags, Floats
from conceptlab.learning.fills import ABOVE_ALL
from conceptlab.learning.ranges import between
from trees.growing.lists import in_order
from trees.growing.rule import TOLERANCE
from trees.incremental.store import Rows, Store, Test
from trees.nodes import NONE

VALUE, LABEL, WEIGHT = range(3)
_PLAIN_SECONDS_PER_ENTRY = 6e-6
_FEW_CELLS = 2000


class Tally:
    """Each column's entries, by rising value, from its place in `starts`.

    A further row never lowers a column's least mass, so its last one is a bound, and a column
    whose bound is beaten need not be looked at.
    """

    __slots__ = ("bounds", "entries", "leader", "seen", "starts")

    def __init__(self, columns: int) -> None:
        self.entries, self.starts = np.empty((0, 3)), np.zeros(columns + 1, np.int64)
        self.bounds, self.leader, self.seen = np.zeros(columns), 0, 0

    def best(self, store: Store, fresh: Rows, in_two: bool, weight: float) -> Test | None:
        """The test with the most gain, with these rows too. The earlier column wins a tie."""
        cells, tie = store.cells.take(fresh, axis=1), TOLERANCE * weight
        room = len(self.entries) + cells.size
        entries, masses, seconds = (
            np.empty((room, 3)),
            np.empty(room),
            room * _PLAIN_SECONDS_PER_ENTRY,
        )
        orders = in_order(cells)[0] if cells.size > _FEW_CELLS else cells.argsort()
        rows = (cells, orders, fresh, store.labels, store.weights)
        _merge.given(seconds)(
            self.entries, self.starts, *rows, entries, np.empty(store.classes, np.int64)
        )
        used = entries[: self.starts[-1]]
        self.entries, self.seen = used.copy() if len(fresh) > 1 else used, self.seen + len(fresh)
        known = (self.entries, self.starts, store.is_numeric, in_two, self.bounds, self.leader, tie)
        column = _best_column.given(seconds)(*known, masses, np.empty((2, store.classes)))
        if column == NONE:
            return None
        self.leader = column = int(column)
        if not in_two:
            return Test(column)
        own = slice(self.starts[column], self.starts[column + 1])
        values, tied = self.entries[own, VALUE], masses[own] <= self.bounds[column] + tie
        if not store.is_numeric[column]:  # by spelling, which the order of the rows cannot change
            codes = values[tied].astype(int).tolist()
            return Test(column, min(map(store.texts[column].__getitem__, codes)))
        low, high = values[tied.argmax() :][:2].tolist()
        return Test(column, low if high == ABOVE_ALL else between(low, high))


@inner_kernel
def _merge(
    old: Floats,
    starts: Rows,
    cells: Floats,
    orders: Any,
    rows: Rows,
    labels: Rows,
    weights: Floats,
    new: Floats,
    places: Rows,
) -> None:
    """Merge each column's old entries with the rows' cells, and bring `starts` up to date."""
    for label in range(len(places)):
        places[label] = NONE  # of the class's latest entry
    taken = end = run = 0
    for column in range(len(cells)):
        last, added, starts[column], previous = starts[column + 1], 0, end, np.nan
        while taken < last or added < len(rows):
            each = orders[column, min(added, len(rows) - 1)]
            if added == len(rows) or (taken < last and old[taken, VALUE] <= cells[column, each]):
                value, label, weight = old[taken, VALUE], int(old[taken, LABEL]), old[taken, WEIGHT]
                taken += 1
            else:
                value, label, weight = cells[column, each], labels[rows[each]], weights[rows[each]]
                added += 1
            if value != previous:
                run, previous = end, value
            if places[label] >= run:
                new[places[label], WEIGHT] += weight
            else:
                new[end, VALUE], new[end, LABEL], new[end, WEIGHT] = value, label, weight
                places[label], end = end, end + 1
    starts[len(cells)] = end


@inner_kernel
def _best_column(
    entries: Floats,
    starts: Rows,
    is_numeric: Flags,
    in_two: bool,
    bounds: Floats,
    leader: int,
    tie: float,
    masses: Floats,
    sides: Floats,
) -> int:
    """The last best column goes first, since it is likely to beat most of the bounds."""
    totals, below, least = sides[0], sides[1], np.inf
    for label in range(len(totals)):
        totals[label] = 0
    for place in range(starts[leader], starts[leader + 1]):
        totals[int(entries[place, LABEL])] += entries[place, WEIGHT]
    for turn in range(len(bounds)):
        column = (leader + turn) % len(bounds)
        first, last = starts[column], starts[column + 1]
        if entries[first, VALUE] < entries[last - 1, VALUE] and bounds[column] <= least + tie:
            if is_numeric[column]:
                bounds[column] = _weigh_cuts(entries[first:last], totals, below, masses[first:last])
            else:
                bounds[column] = _weigh_values(
                    entries[first:last], totals, in_two, masses[first:last]
                )
            least = min(least, bounds[column])
    for column in range(len(bounds)):
        varies = entries[starts[column], VALUE] < entries[starts[column + 1] - 1, VALUE]
        if varies and bounds[column] <= least + tie:
            return column
    return NONE


@inner_kernel
def _weigh_cuts(entries: Floats, totals: Floats, below: Floats, masses: Floats) -> float:
    """Give each run's last entry the mass of the cut after it, and return the least.

    A cut between two runs that have only one and the same class is never the best.
    """
    least, total, passed = np.inf, 0.0, 0.0
    for label in range(len(totals)):
        below[label], total = 0, total + totals[label]
    masses[len(entries) - 1] = np.inf
    for place in range(len(entries) - 1):
        value, following = entries[place, VALUE], entries[place + 1, VALUE]
        below[int(entries[place, LABEL])] += entries[place, WEIGHT]
        passed, masses[place] = passed + entries[place, WEIGHT], np.inf
        is_alone = place > 0 and entries[place - 1, VALUE] < value
        is_next_alone = place + 2 == len(entries) or following < entries[place + 2, VALUE]
        is_alike = is_alone and is_next_alone and entries[place, LABEL] == entries[place + 1, LABEL]
        if value < following and not is_alike:
            mass = _x_log_x(passed) + _x_log_x(total - passed)
            for label in range(len(totals)):
                mass -= _x_log_x(below[label]) + _x_log_x(totals[label] - below[label])
            masses[place], least = mass, min(least, mass)
    return least


@inner_kernel
def _weigh_values(entries: Floats, totals: Floats, in_two: bool, masses: Floats) -> float:
    """The mass with a branch for each value, or else the least of one value against the rest."""
    least, summed, total, all_terms, weight, terms = np.inf, 0.0, 0.0, 0.0, 0.0, 0.0
    for count in totals:
        total, all_terms = total + count, all_terms + _x_log_x(count)
    for place in range(len(entries)):
        count, whole = entries[place, WEIGHT], totals[int(entries[place, LABEL])]
        weight, terms, masses[place] = weight + count, terms + _x_log_x(count), np.inf
        if in_two:
            terms += _x_log_x(whole - count) - _x_log_x(whole)
        if place + 1 == len(entries) or entries[place, VALUE] < entries[place + 1, VALUE]:
            mass = _x_log_x(weight) - terms
            if in_two:
                masses[place] = mass + _x_log_x(total - weight) - all_terms
            least, summed, weight, terms = min(least, masses[place]), summed + mass, 0.0, 0.0
    return least if in_two else summed


@inner_kernel
def _x_log_x(x: float) -> float:
    return x * np.log2(x) if x > 0 else 0.0
