"""How a tree came to be, kept so that its working can be shown."""

from collections.abc import Sequence
from dataclasses import dataclass

from conceptlab.core.table import Column
from conceptlab.learning.training import Training
from trees.growing.task import Task
from trees.nodes import Nodes
from trees.pruning.record import Pruning


@dataclass(frozen=True, eq=False)
class History:
    """`rows` are those that it was grown from, with any gaps filled and any sums added."""

    rows: Training
    unfilled: Sequence[Column]
    task: Task
    grown: Nodes
    passes: tuple[Pruning, ...]

    @property
    def latest(self) -> Nodes:
        return self.passes[-1].tree if self.passes else self.grown
