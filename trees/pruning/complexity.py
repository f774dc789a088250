"""The subtree with the least cost C(T) + alpha |T|, for one alpha or for all (Li Hang, 5.4, 5.5.2).

|T| counts leaves, empty ones too. For "entropy-cost" C sums weight × entropy over the leaves. For
"cost-complexity" it sums weight × the tree's own impurity, over the root's weight.
"""

import heapq
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.table import Floats
from conceptlab.learning.folds import fold_numbers
from conceptlab.learning.training import Training
from trees.measures import masses
from trees.nodes import NONE, Nodes
from trees.pruning.cheapest import cheapest, decided
from trees.pruning.record import CostPath, Pruning
from trees.pruning.validation import losses

_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Costs:
    method: str
    nodes: Nodes
    impurity: str
    arities: NDArray[Any]

    @cached_property
    def as_leaf(self) -> Floats:
        if self.method == "entropy-cost":
            return masses(self.nodes, "entropy")
        return np.asarray(masses(self.nodes, self.impurity) / self.nodes.weight[0])

    @cached_property
    def empty(self) -> Floats:
        return self.nodes.empty_leaves(self.arities).astype(np.float64)

    def pruned(self, alpha: float) -> Pruning:
        """Of equally cheap trees, the smallest."""
        cost = self.as_leaf + alpha
        cuts, as_subtree = cheapest(self.nodes, cost, alpha * self.empty, cost * _ROUNDING)
        return decided(self.method, self.nodes, cost, as_subtree, cuts, alpha)

    @cached_property
    def cut_from(self) -> Floats:
        """The alpha from which each node is a leaf or gone.

        A node's heap holds the cuts below it, as (-alpha, cost added, leaves removed). Those that
        would come after its own become part of it.
        """
        nodes = self.nodes
        added = np.maximum(self.as_leaf - nodes.over_children(self.as_leaf), 0).tolist()
        removed, parents = (nodes.fanout + self.empty - 1).tolist(), nodes.parent.tolist()
        heaps: dict[int, list[tuple[float, float, float]]] = {}
        alphas = np.full(len(nodes), np.inf)
        for node in np.flatnonzero(nodes.column != NONE)[::-1].tolist():
            heap, cost, leaves = heaps.pop(node, []), added[node], removed[node]
            while heap and -heap[0][0] * leaves >= cost:
                _, more_cost, more_leaves = heapq.heappop(heap)
                cost, leaves = cost + more_cost, leaves + more_leaves
            alphas[node] = cost / leaves
            heapq.heappush(heap, (-cost / leaves, cost, leaves))
            small, large = sorted((heap, heaps.get(parents[node], [])), key=len)
            for cut in small:
                heapq.heappush(large, cut)
            heaps[parents[node]] = large
        return nodes.along_paths(np.minimum, alphas)

    def totals(self, as_leaf: Floats, own: Floats | float, alphas: Floats) -> Floats:
        """Sum some cost over the best tree for each alpha; `own` is a test's, as in `cheapest`."""
        tests = np.flatnonzero(self.nodes.column != NONE)
        tests = tests[self.cut_from[tests].argsort()]
        change = (own + self.nodes.over_children(as_leaf) - as_leaf)[tests]
        standing = np.append(change[::-1].cumsum()[::-1], 0)
        places = self.cut_from[tests].searchsorted(alphas * (1 + _ROUNDING), "right")
        return np.asarray(as_leaf[0] + standing[places])

    def path(self) -> CostPath:
        alphas = np.unique(np.append(self.cut_from[self.nodes.column != NONE], 0))
        alphas = alphas[np.append(True, alphas[1:] > alphas[:-1] * (1 + _ROUNDING))]
        leaves = self.totals(np.ones(len(self.nodes)), self.empty, alphas).astype(int)
        return CostPath(alphas, leaves, np.maximum(self.totals(self.as_leaf, 0, alphas), 0))


Regrow = Callable[[Training, Training], tuple[Nodes, Training]]


def cross_validated(costs: Costs, rows: Training, regrow: Regrow, folds: int, seed: int) -> Pruning:
    """Try an alpha within each step of the path; take the least error, and then the fewest leaves.

    `regrow` learns from some rows, and gives back the others as its tree must see them.
    """
    path = costs.path()
    tried = np.append(np.sqrt(path.alphas[:-1]) * np.sqrt(path.alphas[1:]), np.inf)
    errors, fold_of = np.zeros(len(tried)), fold_numbers(rows, folds, seed)
    for fold in range(fold_of.max() + 1 if len(tried) > 1 else 0):
        nodes, held = regrow(rows.take(fold_of != fold), rows.take(fold_of == fold))
        scale = nodes.weight[0] / costs.nodes.weight[0] if costs.method == "entropy-cost" else 1
        own = replace(costs, nodes=nodes, arities=held.schema.arities)  # it has its own sums
        errors += own.totals(*losses(nodes, held), tried * scale)
    best = np.flatnonzero(errors <= errors.min() + errors.max() * _ROUNDING)[-1]
    alpha = tried[best] if best + 1 < len(tried) else 2 * path.alphas[best]
    shown = replace(path, errors=errors / rows.weights.sum() if len(tried) > 1 else None)
    return replace(costs.pruned(float(alpha)), path=shown)
