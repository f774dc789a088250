"""Decision trees: ID3, C4.5 and CART, with their working, pruning, pictures and exports."""

from trees.curve import entropy_curve
from trees.learners import c45, cart, id3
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

__all__ = [
    "Tree",
    "c45",
    "cart",
    "conditional_entropy",
    "entropy",
    "entropy_curve",
    "gain",
    "gain_ratio",
    "gini",
    "gini_index",
    "id3",
    "split_information",
]
