"""Divide and conquer (Zhou, figure 4.2), as a loop that can stop after any node.

Waiting nodes lie on a stack, and their rows lie in the same order in one arena. So the node in
hand is always the last there, and its branches may take more room than it did.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.kernel import inner_kernel
from conceptlab.core.table import Floats
from trees.growing.candidates import NONE, SPENT, Bench, Columns, choose, focus, weigh_columns
from trees.growing.dealing import EVERY_BRANCH, Hands, Ints, copy_rows, deal, plan_deal
from trees.growing.lists import FLAG_BITS, GAP, NEW, Entries, halve, scatter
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
def assign(entries: Entries, known: int, position: int, hands: Hands) -> tuple[int, int]:
    """Give each row its branch, by a cut, or by its run if `position` is past them all.

    Return how many branches and runs there are.
    """
    runs = 0
    for place in range(known):
        runs += int(entries[place]) & NEW
        branch = runs - 1 if position == known else int(place >= position)
        hands.branch[entries[place] >> FLAG_BITS] = branch
    for entry in entries[known:]:
        hands.branch[entry >> FLAG_BITS] = EVERY_BRANCH
    return runs if position == known else 2, runs


@inner_kernel
def note_routes(entries: Entries, rows: Ints, hands: Hands, tree: Sapling) -> None:
    """A route for the first entry given and for each run that starts after it."""
    for place in range(len(entries)):
        if place == 0 or entries[place] & NEW:
            row, route = entries[place] >> FLAG_BITS, tree.routes[tree.sizes[ROUTES]]
            route[0], route[1] = tree.sizes[NODES] + hands.branch[row], rows[row]
            tree.sizes[ROUTES] += 1


@inner_kernel
def part_lists(
    lists: Entries, start: int, size: int, hands: Hands, branches: int, bench: Bench
) -> None:
    in_halves = branches == 2 and hands.bounds[2] == size
    moves = bench.spare[size:]
    if in_halves:
        for row in range(size):
            moves[row] = hands.place[row] << FLAG_BITS | hands.branch[row]
    for column in range(len(lists)):
        if bench.candidates[column]["status"] == SPENT:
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
        weigh_columns(arena.lists, start, rows, weights, here, columns, rule, bench)
        column, ties = choose(bench.candidates, columns, rule)
        best, unit = bench.candidates[column], 1.0 if here.classes else stats[2] / here.weight
        if column == NONE or best["gain"] * unit < rule.least_gain:
            sizes[WAITING] -= 1
            continue

        entries, position = arena.lists[column, start:stop], int(best["position"])
        branches, runs = assign(entries, int(best["known"]), position, hands)
        size = plan_deal(weights, hands, branches)
        sizes[WANTED_ROWS], sizes[WANTED_NODES] = start + size, sizes[NODES] + branches
        sizes[WANTED_ROUTES] = sizes[ROUTES] + (2 if columns.is_numeric[column] else runs)
        is_cramped = sizes[WANTED_ROWS] > len(arena.rows) or sizes[WANTED_NODES] > len(tree.links)
        if is_cramped or sizes[WANTED_ROUTES] > len(tree.routes):
            return False

        tree.links[node, 1], tree.links[node, 2] = column, ties
        if columns.is_numeric[column]:
            note_routes(entries[position - 1 : position + 1], rows, hands, tree)
        else:
            note_routes(entries[: best["known"]], rows, hands, tree)
        deal(rows, weights, hands, branches, arena.new_rows, arena.new_weights)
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
            part_lists(arena.lists, start, stop - start, hands, branches, bench)
    return True
