"""The cheapest subtree, given what each node would cost as a leaf."""

import numpy as np

from conceptlab.core.kernel import inner_kernel
from conceptlab.core.table import Flags, Floats
from trees.nodes import NONE, Ints, Nodes
from trees.pruning.record import Pruning

_PLAIN_SECONDS_PER_NODE = 1e-6


@inner_kernel
def _settle(parent: Ints, as_leaf: Floats, limit: Floats, cuts: Flags, as_subtree: Floats) -> None:
    for node in range(len(parent) - 1, -1, -1):
        cuts[node] |= limit[node] <= as_subtree[node]
        if node:
            as_subtree[parent[node]] += as_leaf[node] if cuts[node] else as_subtree[node]


def cheapest(
    nodes: Nodes, as_leaf: Floats, own: Floats | float, slack: Floats | float
) -> tuple[Flags, Floats]:
    """Which nodes end as leaves, and each node's cost if it stays a test.

    From the leaves up, a node is compared with the *best* form of its subtree, which is what makes
    the result optimal. It is cut if that costs at most `slack` more. `own` is a test's cost apart
    from its children's.
    """
    cuts, as_subtree = nodes.column == NONE, np.zeros(len(nodes)) + own
    settle = _settle.given(len(nodes) * _PLAIN_SECONDS_PER_NODE)
    settle(nodes.parent, np.ascontiguousarray(as_leaf), as_leaf - slack, cuts, as_subtree)
    return cuts, as_subtree


def decided(
    method: str, nodes: Nodes, as_leaf: Floats, as_subtree: Floats, cuts: Flags, setting: float = 0
) -> Pruning:
    """The record of a pass that gave every test a verdict."""
    tests = (nodes.column != NONE).nonzero()[0]
    numbers = tests if nodes.origin is None else nodes.origin[tests]
    verdicts = cuts[tests].astype(np.int8)
    return Pruning(
        method, nodes.cut(cuts), numbers, as_leaf[tests], as_subtree[tests], verdicts, setting
    )
