"""A node's rows, listed once for each column in the order of that column's values.

Each column is sorted once, and dividing a node keeps the order. An entry holds a row's place
within its node and two flags, so the grower never looks at a value: NEW starts a *run* of equal
values, and GAP marks a missing one. Gaps come last. A list that starts with a gap is *spent*: its
column can no longer divide the node, and the rest of the list is not kept up.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.kernel import inner_kernel
from conceptlab.core.table import ABSENT, Categorical, Column
from trees.dealing import Hands

Entries = NDArray[np.uint32]
NEW, GAP, FLAG_BITS = 1, 2, 2


def fill_list(column: Column, entries: Entries) -> None:
    """List all of a column's rows."""
    keys = np.ascontiguousarray(_keys(column))
    gaps = np.isnan(keys) if keys.dtype.kind == "f" else keys == ABSENT
    present = np.flatnonzero(~gaps) if gaps.any() else None
    order, keys = _sorted(keys if present is None else keys[present])
    known = entries[: len(order)]
    known[:] = order if present is None else present[order]
    known <<= FLAG_BITS
    known[:1] |= NEW
    known[1:] |= keys[1:] != keys[:-1]
    if present is not None:
        entries[len(order) :] = np.flatnonzero(gaps) << FLAG_BITS | GAP


def _sorted(keys: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The order of some keys, and the keys in that order.

    numpy sorts values several times faster than it finds their order, so each float carries its
    position in place of its last bits. The few that this leaves out of order are then mended.
    """
    if keys.itemsize <= 2:
        order = keys.argsort(kind="stable")  # by radix
        return order, keys.take(order)
    bits, low = keys.astype(np.float64, copy=False).view(np.int64), 2 ** len(keys).bit_length() - 1
    order = bits ^ (bits >> 63 & 2**63 - 1)
    order &= ~low
    order |= np.arange(len(keys))
    order.sort()
    order &= low
    keys = keys.take(order)
    if (keys[1:] < keys[:-1]).any():
        mended = keys.argsort(kind="stable")  # by merging the stretches that are in order
        return order.take(mended), keys.take(mended)
    return order, keys


def _keys(column: Column) -> NDArray[Any]:
    """What sorts as the column does; small integers sort fastest."""
    if isinstance(column, Categorical):
        return column.codes
    if column.picks is None:
        return column.pool
    ranks = np.unique(column.pool, return_inverse=True)[1]
    return np.append(ranks, ABSENT).astype(column.picks.dtype).take(column.picks)


@inner_kernel
def halve(entries: Entries, moves: Entries, spare: Entries) -> None:
    """Part a list between two branches. A row's move is its new entry, with its side as flag.

    This is the grower's hottest loop, so it has no jump that depends on the data.
    """
    left = right = np.uint32(0)
    left_flags = right_flags = NEW  # of all the entries since that side's last one
    for entry in entries:
        move = int(moves[entry >> FLAG_BITS])
        side = move & 1
        left_flags, right_flags = left_flags | int(entry), right_flags | int(entry)
        entries[left] = move | left_flags & (NEW | GAP)
        spare[right] = move ^ 1 | right_flags & (NEW | GAP)
        left_flags, right_flags = left_flags & side, right_flags & ~side & NEW
        left, right = np.uint32(left + 1 - side), np.uint32(right + side)
    rest = entries[left:]
    for place in range(len(rest)):
        rest[place] = spare[place]


@inner_kernel
def scatter(entries: Entries, size: int, hands: Hands, branches: int, spare: Entries) -> None:
    """Part the first `size` entries between any number of branches, as `hands` dealt the rows."""
    ends, runs = hands.cursors, hands.marks
    for branch in range(branches):
        ends[branch], runs[branch] = hands.bounds[branch], -1
    run = 0
    for entry in entries[:size]:
        place = entry >> FLAG_BITS
        run += int(entry) & NEW
        taken = hands.branch[place]
        for branch in range(max(taken, 0), branches if taken < 0 else taken + 1):
            moved = hands.place[place] + (hands.known[branch] if taken < 0 else 0)
            spare[ends[branch]] = moved << FLAG_BITS | entry & GAP | (runs[branch] != run)
            ends[branch] += 1
            runs[branch] = run
    for place in range(hands.bounds[branches]):
        entries[place] = spare[place]
