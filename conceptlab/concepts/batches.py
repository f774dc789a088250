"""Counting by branching, on thousands of small families of clauses at once.

The sets that hit a family are those with some literal and those without it. So a family gives way
to two smaller ones, and families of one size make one array. A family's `weight` is what it would
add to the count if it had no clause.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from conceptlab.concepts.bits import bit_matrix, packed, union
from conceptlab.core.budget import Deadline

MAX_LITERALS = 57  # the rest of a word holds the clause's length while it is sorted
_FEW_CLAUSES, _COMPARED, _BATCH_CELLS = 6, 16, 2**14

Words = NDArray[np.int64]
Batch = tuple[Words, Words]  # clauses by families, shortest first; and the families' weights


def count_in_batches(clauses: Sequence[int], deadline: Deadline) -> int | None:
    """How many subsets of the clauses' literals hit them all; None if the deadline passes.

    >>> count_in_batches([0b011, 0b110], Deadline(1))
    5
    """
    # With the busiest literals lowest, the first clause's lowest is a good one to branch on.
    uses = bit_matrix(clauses, union(clauses).bit_length()).sum(axis=0, dtype=np.int64)
    literals, total = np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)].tolist(), 0
    first = sorted(packed(clauses, literals).tolist(), key=lambda mask: (mask.bit_count(), mask))
    waiting: dict[int, list[Batch]] = defaultdict(list)
    cells: dict[int, int] = defaultdict(int)
    found = [(np.array(first)[:, None], np.array([1 << len(literals)]))]
    while True:
        for batch in found:
            waiting[len(batch[0])].append(batch)
            cells[len(batch[0])] += batch[0].size
        if not waiting or deadline.passed:
            return None if waiting else total
        # Small families go first once they fill a batch, which bounds the memory.
        size = min((n for n in cells if cells[n] > _BATCH_CELLS), default=max(cells))
        families, weights = map(np.hstack, zip(*waiting.pop(size), strict=True))
        del cells[size]
        if size <= _FEW_CLAUSES:
            total, found = total + _in_full(families, weights), []
        else:
            literal, halves = families[0] & -families[0], weights >> 1
            found = [*_by_size(families, families & literal == 0, halves)]
            found += _by_size(*_simplified(families & ~literal, halves))


def _in_full(families: Words, weights: Words) -> int:
    """Inclusion and exclusion. The odd subsets of a family's clauses are in the second plane."""
    unions = np.zeros((2, 1 << max(0, len(families) - 1), len(weights)), np.int64)
    unions[1] = families[0] if len(families) else -1
    for done, clause in enumerate(families[1:]):
        np.bitwise_or(unions[::-1, : 1 << done], clause, out=unions[:, 1 << done : 2 << done])
    even, odd = (weights >> np.bitwise_count(unions.view(np.uint64))).sum(axis=1)
    return int((even - odd).sum())


def _simplified(clauses: Words, weights: Words) -> tuple[Words, NDArray[np.bool_], Words]:
    """Sort each family's clauses, and say which still matter and what the family then weighs."""
    clauses |= np.bitwise_count(clauses).astype(np.int64) << MAX_LITERALS
    clauses.sort(axis=0)
    clauses &= (1 << MAX_LITERALS) - 1
    matters, lacking = np.ones(clauses.shape, np.bool_), ~clauses
    for place, shorter in enumerate(clauses[: min(_COMPARED, len(clauses) - 1)], 1):
        matters[place:] &= shorter & lacking[place:] != 0
    # A clause that shares no literal is a mere factor, and an empty one is a factor of 0.
    kept = clauses * matters
    shared = np.bitwise_or.reduce(kept[1:] & np.bitwise_or.accumulate(kept[:-1]), axis=0)
    is_alone = matters & (clauses & shared == 0)
    lengths = np.bitwise_count(clauses) * is_alone
    factors = ((np.int64(1) << lengths) - is_alone).prod(axis=0)
    return clauses, matters ^ is_alone, (weights >> lengths.sum(axis=0, dtype=np.int64)) * factors


def _by_size(clauses: Words, kept: NDArray[np.bool_], weights: Words) -> Iterator[Batch]:
    sizes = kept.sum(axis=0, dtype=np.int32)
    order = sizes.argsort(kind="stable")
    flat, weights = clauses.T[order][kept.T[order]], weights[order]
    for size, count in enumerate(np.bincount(sizes).tolist()):
        if count:
            yield flat[: size * count].reshape(count, size).T, weights[:count]
            flat, weights = flat[size * count :], weights[count:]
