"""The decisions that pruning made, which the working and the picture show."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.table import Flags, Floats
from trees.nodes import Nodes

KEPT, CUT, RAISED = 0, 1, 2


@dataclass(frozen=True, eq=False)
class CostPath:
    """From each alpha up to the next: the best tree's leaves, cost and cross-validated error."""

    alphas: Floats
    leaves: NDArray[Any]
    costs: Floats
    errors: Floats | None = None


@dataclass(frozen=True, eq=False)
class Pruning:
    """One pass. Each decision compares a node, numbered as first grown, with its subtree.

    `as_branch` is the cost of raising its heaviest branch. `setting` is the method's alpha or
    confidence, or the weight of its validation rows.
    """

    method: str
    tree: Nodes
    nodes: NDArray[Any]
    as_leaf: Floats
    as_subtree: Floats
    verdicts: NDArray[Any]
    setting: float = 0
    as_branch: Floats | None = None
    path: CostPath | None = None

    def cuts(self, size: int) -> Flags:
        """Which of the grown tree's nodes it made leaves."""
        cuts = np.zeros(size, bool)
        cuts[self.nodes] = self.verdicts == CUT
        return cuts
