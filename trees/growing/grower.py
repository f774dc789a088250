"""Divide and conquer (Zhou, figure 4.2), as a loop that can stop after any node.

Waiting nodes lie on a stack, and their rows lie in the same order in one arena. So the node in
hand is always the last there, and its branches may take more room than it did.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.kernel import inner_kernel
from conceptlab.core.table import Floats
from trees.growing.candidates import (
    NONE,
    SPENT,
    Bench,
    Columns,
    choose,
    focus,
    weigh_cuts,
    weigh_values,
)
from trees.growing.dealing import EVERY_BRANCH, Hands, Ints, copy_rows, deal, plan_deal
from trees.growing.lists import FLAG_BITS, GAP, NEW, Entries, halve, scatter
from trees.growing.multiway import assign_by_value
from trees.growing.rule import SQUARED_ERROR, SplitRule

# Places in Sapling.sizes; the last three are what a node that found no room asks for.
WAITING, NODES, ROUTES, WANTED_ROWS, WANTED_NODES, WANTED_ROUTES = range(6)


class Arena(NamedTuple):
    rows: Ints
    weights: Floats
    lists: Entries
    new_rows: Ints
    new_weights: Floats


class Sapling(NamedTuple):
    """The tree so far. A *route* pairs a branch with a row that has a value leading there."""

    links: Ints  # by node: parent, column, ties
    stats: Floats  # by node: the weight of each class; or weight, mean and squared error
    stack: Ints  # node, start, stop, depth
    routes: Ints
    sizes: NDArray[np.int64]


@inner_kernel
def tally(rows: Ints, weights: Floats, targets: Floats, stats: Floats, rule: SplitRule) -> bool:
    """Fill in a node's stats, and say whether it is heavy and mixed enough to divide."""
    total = 0.0
    if rule.impurity == SQUARED_ERROR:
        first, shift, error = targets[rows[0]], 0.0, 0.0  # so equal targets have an exact mean
        for place in range(len(rows)):
            total += weights[place]
            shift += weights[place] * (targets[rows[place]] - first)
        mean = first + shift / total
        for place in range(len(rows)):
            deviation = targets[rows[place]] - mean
            error += weights[place] * deviation * deviation
        stats[0], stats[1], stats[2] = total, mean, error
        return total >= rule.least_node and error > 0
    for label in range(len(stats)):
        stats[label] = 0
    for place in range(len(rows)):
        stats[int(targets[rows[place]])] += weights[place]
    most = minority = 0.0
    for count in stats:
        most, minority = max(most, count), minority + min(most, count)
    return most + minority >= rule.least_node and minority > rule.crumb


@inner_kernel
def assign_by_cut(entries: Entries, known: int, position: int, hands: Hands) -> int:
    """Give each row its side of a cut; return how many runs there are."""
    runs = 0
    for place in range(len(entries)):
        runs += int(entries[place]) & NEW
        side = int(place >= position) if place < known else EVERY_BRANCH
        hands.branch[entries[place] >> FLAG_BITS] = side
    return runs


@inner_kernel
def note_route(tree: Sapling, branch: int, row: int) -> None:
    route = tree.routes[tree.sizes[ROUTES]]
    route[0], route[1] = tree.sizes[NODES] + branch, row
    tree.sizes[ROUTES] += 1


@inner_kernel
def part_lists(
    lists: Entries, listed: Ints, start: int, size: int, hands: Hands, branches: int, bench: Bench
) -> None:
    in_halves = branches == 2 and hands.bounds[2] == size
    moves = bench.spare[size:]
    if in_halves:
        for row in range(size):
            moves[row] = hands.place[row] << FLAG_BITS | hands.branch[row]
    for column in range(len(lists)):
        if bench.candidates[listed[column]]["status"] == SPENT:
            for branch in range(branches):
                lists[column, start + hands.bounds[branch]] = GAP
        elif in_halves:
            halve(lists[column, start : start + size], moves, bench.spare)
        else:
            scatter(lists[column, start:], size, hands, branches, bench.spare)


@inner_kernel
def grow(
    tree: Sapling,
    arena: Arena,
    targets: Floats,
    columns: Columns,
    rule: SplitRule,
    bench: Bench,
    hands: Hands,
    effort: int,
) -> bool:
    """Work on waiting nodes until they have held `effort` rows; False if one needs more room."""
    sizes = tree.sizes
    while sizes[WAITING] and effort > 0:
        task = tree.stack[sizes[WAITING] - 1]
        node, start, stop, depth = int(task[0]), int(task[1]), int(task[2]), int(task[3])
        rows, weights, stats = arena.rows[start:stop], arena.weights[start:stop], tree.stats[node]
        effort -= len(rows)
        here = focus(rows, weights, targets, stats, rule, bench)
        weigh_cuts(arena.lists, start, rows, weights, here, columns, rule, bench)
        if len(columns.counted):
            weigh_values(rows, weights, here, columns, rule, bench)
        column, ties = choose(bench.candidates, columns, rule)
        best, unit = bench.candidates[column], 1.0 if here.classes else stats[2] / here.weight
        if column == NONE or best["gain"] * unit < rule.least_gain:
            sizes[WAITING] -= 1
            continue

        place, position, known = columns.places[column], int(best["position"]), int(best["known"])
        is_numeric, (codes, starts) = columns.is_numeric[column], columns.coded
        is_cut = is_numeric or rule.subsets
        if is_cut:
            branches = 2
            runs = assign_by_cut(arena.lists[place, start:stop], known, position, hands)
        else:
            values = int(starts[place + 1] - starts[place] - 1)
            branches = runs = assign_by_value(codes[place], values, rows, hands, bench.branch_of)
        size = plan_deal(weights, hands, branches)
        sizes[WANTED_ROWS], sizes[WANTED_NODES] = start + size, sizes[NODES] + branches
        sizes[WANTED_ROUTES] = sizes[ROUTES] + (2 if is_numeric else runs)
        is_cramped = sizes[WANTED_ROWS] > len(arena.rows) or sizes[WANTED_NODES] > len(tree.links)
        if is_cramped or sizes[WANTED_ROUTES] > len(tree.routes):
            return False

        tree.links[node, 1], tree.links[node, 2] = column, ties
        deal(rows, weights, hands, branches, arena.new_rows, arena.new_weights)
        if is_cut:  # a number's routes are the cut's two neighbours, and a subset's are its runs
            first, last = (position - 1, position + 1) if is_numeric else (0, known)
            for entry in arena.lists[place, start + first : start + last]:
                if is_numeric or entry & NEW:
                    note_route(tree, hands.branch[entry >> FLAG_BITS], rows[entry >> FLAG_BITS])
        else:
            for branch in range(branches):
                note_route(tree, branch, arena.new_rows[hands.bounds[branch]])
        rows, weights = arena.rows[start:], arena.weights[start:]
        copy_rows(arena.new_rows[:size], arena.new_weights, rows, weights)
        waiting = sizes[WAITING] = sizes[WAITING] - 1
        for branch in range(branches):
            child, first, last = sizes[NODES], hands.bounds[branch], hands.bounds[branch + 1]
            sizes[NODES] += 1
            tree.links[child, 0], tree.links[child, 1], tree.links[child, 2] = node, NONE, 0
            is_open = tally(rows[first:last], weights[first:last], targets, tree.stats[child], rule)
            if is_open and depth + 1 < rule.most_depth:
                task = tree.stack[sizes[WAITING]]
                task[0], task[1], task[2], task[3] = child, start + first, start + last, depth + 1
                sizes[WAITING] += 1
        if sizes[WAITING] > waiting:
            part_lists(arena.lists, columns.listed, start, stop - start, hands, branches, bench)
    return True
