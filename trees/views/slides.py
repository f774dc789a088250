"""How a tree grew and was pruned, as slides, with what each does to the picture."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from conceptlab.core.phrases import counted
from conceptlab.show.document import Block, Heading, Paragraph
from trees.history import History
from trees.model import TreeModel
from trees.pruning.record import CUT, RAISED
from trees.views import decisions, working
from trees.views.weighing import watched

OPENS, CUTS, RAISES = "opens", "cuts", "raises"


@dataclass(frozen=True)
class Slide:
    """`node` is numbered as first grown."""

    blocks: list[Block]
    node: int | None = None
    effect: str = ""


def slides(tree: TreeModel, history: History, nodes: Collection[int]) -> list[Slide]:
    """The steps at these nodes. A tree that was searched for has only those of its pruning."""
    pruning = list(_pruning(history, nodes))
    if tree.account is not None:
        return [Slide([Heading("The tree before pruning")]), *pruning] if pruning else []
    start = f"All {counted(len(history.rows), 'row')} start at the root."
    growing = (
        Slide(list(working.node_blocks(history, step, tree.impurity)), step.node, OPENS)
        for step in watched(history, nodes)
    )
    return [Slide([Heading("Start"), Paragraph(start)]), *growing, *pruning]


def _pruning(history: History, nodes: Collection[int]) -> Iterator[Slide]:
    for pruning in history.passes:
        if pruning.path is not None:
            yield Slide(list(decisions.path_blocks(pruning.path, pruning.setting)))
        for node, verdict, blocks in decisions.one_by_one(history, pruning, nodes):
            yield Slide(blocks, node, {CUT: CUTS, RAISED: RAISES}.get(verdict, ""))
