"""Decision trees: ID3, C4.5, CART and their kin, with working, pruning, pictures and exports."""

from typing import TYPE_CHECKING

from conceptlab.core.lazy import imported_later
from trees.curve import entropy_curve
from trees.learners import c45, cart, id3, id4, id5r, iti, oblique, optimal, smallest
from trees.measures import (
    conditional_entropy,
    entropy,
    gain,
    gain_ratio,
    gini,
    gini_index,
    split_information,
)
from trees.tree import Tree

if TYPE_CHECKING:
    from trees.exhaustive.space import tree_space
    from trees.incremental.learner import IncrementalTree
    from trees.rulesets.learner import c45rules
else:
    __getattr__, __dir__ = imported_later(__name__)


__all__ = [
    "IncrementalTree",
    "Tree",
    "c45",
    "c45rules",
    "cart",
    "conditional_entropy",
    "entropy",
    "entropy_curve",
    "gain",
    "gain_ratio",
    "gini",
    "gini_index",
    "id3",
    "id4",
    "id5r",
    "iti",
    "oblique",
    "optimal",
    "smallest",
    "split_information",
    "tree_space",
]
