"""What pruning removed, drawn in grey below the leaves that took its place."""

from collections.abc import Iterable

import numpy as np

from conceptlab.core.phrases import counted
from conceptlab.show.dot import Graph, label, markup
from trees.model import TreeModel
from trees.nodes import NONE
from trees.pruning.record import RAISED
from trees.views.branches import Wording
from trees.views.edges import add_edge, edge_text

_GREY, _MOST_GHOSTS = "#9aa3ae", 24


class Ghosts:
    """`boxes` are the tree's nodes that are drawn."""

    def __init__(self, tree: TreeModel, boxes: Iterable[int]) -> None:
        self.below: dict[int, int] = {}
        self.raised_over: dict[int, str] = {}
        history, origin = tree.history, tree.structure.origin
        if history is None or origin is None or tree.pruning == "none":
            return
        *earlier, last = history.passes
        before = earlier[-1].tree if earlier else history.grown
        numbers = np.arange(len(before)) if before.origin is None else before.origin
        self._words = Wording(before, tree.wide_schema)
        removed = set(numbers.searchsorted(last.nodes[last.verdicts == RAISED]).tolist())
        for node in (box for box in boxes if origin[box] != NONE):
            was = int(numbers.searchsorted(origin[node]))
            if before.fanout[was] and not tree.structure.fanout[node]:
                self.below[node] = was
            if before.parent[was] in removed:
                self.raised_over[node] = self._test(before.parent[was])

    def _test(self, node: int) -> str:
        return self._words.schema.names[int(self._words.nodes.column[node])]

    def draw(self, graph: Graph) -> None:
        """Subtrees are drawn whole if they are small, and otherwise as one box each."""
        if not self.below:
            return
        words = self._words
        sizes = words.nodes.over_subtrees(1 + words.nodes.empty_leaves(words.schema.arities))
        in_full = sizes[list(self.below.values())].sum() <= _MOST_GHOSTS
        for leaf, was in self.below.items():
            more = [] if in_full else [counted(int(sizes[was]), "node")]
            _add(graph, f"n{leaf}", f"ghost{was}", [self._test(was), *more], ["pruned"])
            waiting = [was] if in_full else []
            for node in waiting:
                for place, branch in enumerate(words.branches(node)):
                    if words.ends_at_leaf(branch):
                        name, text = f"ghost{node}_{place}", words.outcome(branch)
                    else:
                        name, text = f"ghost{branch.child}", self._test(branch.child)
                        waiting.append(branch.child)
                    _add(graph, f"ghost{node}", name, [text], edge_text(words, branch))


def _add(graph: Graph, above: str, name: str, lines: list[str], edge: list[str]) -> None:
    text = label(markup(line, _GREY, 10, most=30) for line in lines)
    graph.node(name, text, margin="0.07,0.03", height="0.25", color=_GREY)
    add_edge(graph, above, name, edge, _GREY, color=_GREY, style="dashed")
