"""Greedy orders of elimination, which decide how large the tables get (Kjærulff, 1990)."""

import heapq
import math

import numpy as np

from bayesnet.engine.buckets import filings_for, mark_needed
from bayesnet.engine.factors import HIDDEN, Factors, Ints
from bayesnet.entries import Array
from conceptlab.core.kernel import kernel
from conceptlab.core.table import Flags, Floats

FEWEST_LINKS, LIGHTEST_LINKS, SMALLEST_TABLE = 0, 1, 2
HEURISTICS = 3
# No table over this many neighbours fits in memory, so such a variable needs no careful score.
_CROWD = 48
_CROWDED, _POSTPONED = 1e30, 1e60
_SECONDS_PER_VARIABLE = 2e-4  # of a search in plain Python


def expect_searches(variables: int, count: float) -> None:
    """Say that many searches will follow, so that they are compiled from the first."""
    _fill_order.given(count * variables * _SECONDS_PER_VARIABLE)


def greedy_order(
    factors: Factors, observed: Ints, wanted: Flags, last: Flags, heuristic: int, noise: Floats
) -> Ints:
    """Keep eliminating the variable of lowest score times noise, leaving some for last."""
    count = len(observed)
    order, (marks, is_stale) = np.empty(count, np.int64), np.zeros((2, count), bool)
    known = factors, observed, wanted, last, heuristic, noise
    room = filings_for(factors), marks, is_stale, np.empty(count)
    return order[: _fill_order.given(count * _SECONDS_PER_VARIABLE)(*known, *room, order)]


@kernel
def _fill_order(
    factors: Factors,
    observed: Ints,
    wanted: Flags,
    last: Flags,
    heuristic: int,
    noise: Floats,
    filings: Array,
    marks: Flags,
    is_stale: Flags,
    scores: Floats,
    order: Ints,
) -> int:
    """The heap keeps old scores too, which are passed over. Count the variables in the order."""
    mark_needed(factors, observed, wanted, filings)
    neighbours, sizes = _moral_graph(factors, observed, filings), factors.sizes
    stale = [v for v in range(len(sizes)) if filings[v]["is_needed"] and observed[v] == HIDDEN]
    count, heap, hopeless = len(stale), [(np.inf, 0)], False
    for position in range(count):
        while len(stale):
            node = stale.pop()
            is_stale[node] = False
            score = _score(node, neighbours, sizes, marks, heuristic) * noise[node]
            scores[node] = (1 + score) * _POSTPONED if last[node] else score
            heapq.heappush(heap, (scores[node], node))
        score, node = heapq.heappop(heap)
        while score != scores[node]:
            score, node = heapq.heappop(heap)
        scores[node], order[position] = np.nan, node
        hopeless |= len(neighbours[node]) > _CROWD
        if not hopeless:
            _eliminate(node, neighbours, stale, is_stale)
    return count


@kernel
def _moral_graph(factors: Factors, observed: Ints, filings: Array) -> list[list[int]]:
    """Link the hidden variables that share a factor."""
    _, scopes, starts, _ = factors
    neighbours = [[node for _ in range(0)] for node in range(len(observed))]
    for factor in range(len(filings)):
        if filings[factor]["is_needed"]:
            for slot in range(starts[factor], starts[factor + 1]):
                for earlier in range(starts[factor], slot):
                    if observed[scopes[slot]] == HIDDEN and observed[scopes[earlier]] == HIDDEN:
                        _link(neighbours, scopes[slot], scopes[earlier])
    return neighbours


@kernel
def _link(neighbours: list[list[int]], a: int, b: int) -> bool:
    """Link two nodes, and say whether the link is new."""
    if len(neighbours[a]) > len(neighbours[b]):
        a, b = b, a
    if b in neighbours[a]:
        return False
    neighbours[a].append(b)
    neighbours[b].append(a)
    return True


@kernel
def _score(
    node: int, neighbours: list[list[int]], sizes: Ints, marks: Flags, heuristic: int
) -> float:
    """The links that eliminating the node would add; the size of its table settles ties."""
    around = neighbours[node]
    if len(around) > _CROWD:
        return _CROWDED * len(around)
    bits = math.log2(sizes[node])
    for a in around:
        bits += math.log2(sizes[a])
    if heuristic == SMALLEST_TABLE:
        return bits
    added, earlier_weight = 0.0, 0
    for a in around:
        weight = sizes[a] if heuristic == LIGHTEST_LINKS else 1
        unlinked = earlier_weight
        is_hub = len(neighbours[a]) > _CROWD
        for b in around if is_hub else neighbours[a]:
            if marks[b] and (not is_hub or a in neighbours[b]):
                unlinked -= sizes[b] if heuristic == LIGHTEST_LINKS else 1
        added += weight * unlinked
        earlier_weight += weight
        marks[a] = True
    for a in around:
        marks[a] = False
    return added + bits / 64


@kernel
def _eliminate(node: int, neighbours: list[list[int]], stale: list[int], is_stale: Flags) -> None:
    """Take the node out and link its neighbours, noting every node whose score may change."""
    around = neighbours[node]
    for a in around:
        theirs = neighbours[a]
        theirs[theirs.index(node)] = theirs[-1]
        theirs.pop()
        is_stale[a] = True
        stale.append(a)
    for slot in range(len(around)):
        for earlier in range(slot):
            a, b = around[slot], around[earlier]
            if _link(neighbours, a, b) and len(neighbours[a]) + len(neighbours[b]) < 4 * _CROWD:
                for shared in neighbours[a]:
                    if not is_stale[shared] and shared in neighbours[b]:
                        is_stale[shared] = True
                        stale.append(shared)
