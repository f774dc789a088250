"""Pruning by errors on rows that the tree was not grown from (Zhou, 4.3; Mitchell, 3.7.1.1)."""

import numpy as np

from conceptlab.core.table import Floats
from conceptlab.learning.training import Training
from trees.nodes import NONE, Nodes
from trees.pruning.cheapest import cheapest, decided
from trees.pruning.record import Pruning
from trees.router import Router

_ROUNDING = 1e-12


def losses(nodes: Nodes, rows: Training) -> tuple[Floats, Floats]:
    """Each node's error as a leaf on the rows that reach it, and on those that end at its test."""
    as_leaf, ended = np.zeros((2, len(nodes)))
    for visits in Router(nodes, rows.schema.arities).visits(rows.columns):
        miss = nodes.answers[visits.nodes] - rows.targets[visits.rows]
        loss = (
            rows.weights[visits.rows] * visits.parts * (miss**2 if nodes.regresses else miss != 0)
        )
        as_leaf += np.bincount(visits.nodes, loss, len(nodes))
        ended += np.bincount(visits.nodes, loss * visits.ends, len(nodes))
    return as_leaf, np.where(nodes.column == NONE, 0, ended)


def pre_pruned(nodes: Nodes, rows: Training) -> Pruning:
    """Keep a test only if its branches, as leaves, make fewer errors than it would as a leaf."""
    as_leaf, ended = losses(nodes, rows)
    divided = ended + nodes.over_children(as_leaf)
    cuts = divided >= as_leaf * (1 - _ROUNDING)
    return decided("pre", nodes, as_leaf, divided, cuts, rows.weights.sum())


def post_pruned(nodes: Nodes, rows: Training, method: str) -> Pruning:
    """Zhou's "post" cuts where that lowers the error; "reduced-error" where it does no harm."""
    as_leaf, ended = losses(nodes, rows)
    doubt = as_leaf * _ROUNDING + np.finfo(float).tiny
    cuts, as_subtree = cheapest(nodes, as_leaf, ended, -doubt if method == "post" else doubt)
    return decided(method, nodes, as_leaf, as_subtree, cuts, rows.weights.sum())
