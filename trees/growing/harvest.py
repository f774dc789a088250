"""From the grower's arrays, which name rows, to a tree of thresholds and categories."""

from collections.abc import Sequence

import numpy as np

from conceptlab.core.table import Floats, Numeric
from trees.growing.grower import NODES, ROUTES, Sapling
from trees.growing.task import Task
from trees.nodes import Ints, Nodes

_DIGITS = 15


def grafted(trunk: Sapling, subtrees: Sequence[tuple[int, Sapling]]) -> tuple[Ints, Floats, Ints]:
    """The links, stats and routes of a tree with each subtree's root in place of a node."""
    count = int(trunk.sizes[NODES])
    links, stats = [trunk.links[:count]], [trunk.stats[:count]]
    routes = [trunk.routes[: trunk.sizes[ROUTES]]]
    for node, subtree in subtrees:
        size = int(subtree.sizes[NODES])
        trunk.links[node, 1:] = subtree.links[0, 1:]
        links.append(subtree.links[1:size])
        stats.append(subtree.stats[1:size])
        routes.append(subtree.routes[: subtree.sizes[ROUTES]])
        links[-1][:, 0] = np.where(links[-1][:, 0] == 0, node, links[-1][:, 0] + count - 1)
        routes[-1][:, 0] += count - 1
        count += size - 1
    return np.concatenate(links), np.concatenate(stats), np.concatenate(routes)


def harvest(task: Task, links: Ints, stats: Floats, routes: Ints) -> Nodes:
    (parent, column, ties), (child, row) = links.T.copy(), routes.T.copy()
    tested = column[parent[child]]
    order = tested.astype(np.min_scalar_type(len(task.columns))).argsort(kind="stable")
    threshold, values = np.full(len(parent), np.nan), np.empty(len(child))
    groups = np.split(order, np.flatnonzero(np.diff(tested[order])) + 1) if len(child) else []
    for group in groups:
        values[group] = task.columns[tested[group[0]]].at(row[group])
    by_cut = task.kinds.is_numeric[tested]
    if by_cut.any():
        threshold[parent[child[by_cut][::2]]] = midpoints(*values[by_cut].reshape(-1, 2).T)
    for group in groups if task.rule.release_8 else ():
        if isinstance(cells := task.columns[tested[group[0]]], Numeric):
            cutting = parent[child[group[::2]]]
            threshold[cutting] = data_values_below(threshold[cutting], cells.pool)
    regresses, multiway = not task.classes, not task.rule.subsets
    codes = values[~by_cut].astype(np.int32)
    return Nodes(parent, column, threshold, stats, child[~by_cut], codes, regresses, multiway, ties)


def midpoints(below: Floats, above: Floats) -> Floats:
    """Halfway, as decimal arithmetic would give it, and always below the upper number.

    >>> midpoints(np.array([0.360, 1.0]), np.array([0.403, 1.0000000000000002])).tolist()
    [0.3815, 1.0]
    """
    with np.errstate(all="ignore"):
        middle = below / 2 + above / 2
        size = np.maximum(np.abs(below), np.abs(above))
        places = _DIGITS - 1 - np.floor(np.log10(size))
        scale = 10.0 ** np.abs(places)
        tidy = np.where(places > 0, np.rint(middle * scale) / scale, middle)
    close = np.abs(tidy - middle) <= (above / 2 - below / 2) / 1000
    middle = np.where(close, tidy, middle)
    return np.where((below <= middle) & (middle < above), middle, below) + 0.0


def data_values_below(thresholds: Floats, numbers: Floats) -> Floats:
    """Release 8 moves each threshold down to a value in the table."""
    ordered = np.sort(numbers).astype(np.float64)
    return ordered[ordered.searchsorted(thresholds, "right") - 1]
