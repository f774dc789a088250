"""Why no hypothesis is left: the row that emptied the space, and rows that cannot all hold."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from conceptlab.concepts.constraints import Constraints
from conceptlab.concepts.training import Examples

Places = NDArray[np.intp]
_FIRST_PREFIX = 32


@dataclass(frozen=True)
class Conflict:
    """Rows count from 1. No hypothesis fits all of `rows`, but one fits them less any one."""

    emptied_at: int
    rows: tuple[int, ...]


def least_enough(count: int, is_enough: Callable[[Places], bool]) -> list[int]:
    """Of items that together are enough, some that still are and have none to spare.

    The last of the shortest sufficient prefix is needed; keep it, and search before it again.

    >>> least_enough(100, lambda items: {3, 70} <= set(items))
    [3, 70]
    """
    kept: list[int] = []

    def suffices(length: int) -> bool:
        return is_enough(np.append(np.arange(length), np.array(kept, np.intp)))

    while length := _shortest_prefix(count, suffices):
        count = length - 1
        kept.insert(0, count)
    return kept


def find_conflict(examples: Examples) -> Conflict:
    """Explain examples that no conjunction fits."""
    length = _shortest_prefix(
        len(examples), lambda n: Constraints(examples.take(slice(n))).is_empty
    )
    prefix = examples.take(slice(length))
    deciding = prefix.deciding_positives()
    rows = {*deciding, *Constraints(prefix).blockers.tolist()}
    # Each of those negatives blocks a different conjunction, so only positives can be spare.
    for row in deciding:
        if Constraints(prefix.take(np.array(sorted(rows - {row})))).is_empty:
            rows.remove(row)
    return Conflict(length, tuple(row + 1 for row in sorted(rows)))


def _shortest_prefix(count: int, suffices: Callable[[int], bool]) -> int:
    """Given that all `count` suffice. Long prefixes cost more, so short ones are tried first."""
    low, high = 0, _FIRST_PREFIX
    while high < count and not suffices(high):
        low, high = high + 1, 8 * high
    return bisect_left(range(min(high, count)), True, lo=low, key=suffices)
