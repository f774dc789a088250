"""CART's subsets of categories: order a list's runs so that the best subset is a plain cut.

For a number or two classes, the order of the means is best (Breiman and others, 9.4). For more
classes, or if a cut could leave a side too small, every subset is tried. Past MOST_TRIED values,
more classes are ordered along their first principal component (Coppersmith, Hong and Hosking,
1999), which is a heuristic.
"""

import math
from typing import NamedTuple

import numpy as np

from conceptlab.core.kernel import inner_kernel
from conceptlab.core.table import Floats
from trees.growing.lists import FLAG_BITS, NEW, Entries
from trees.growing.scans import Tallies, Terms, allows, mass_of_halves
from trees.nodes import Ints

MOST_TRIED = 12
_POWER_STEPS = 6


class Runs(NamedTuple):
    starts: Ints
    order: Ints
    keys: Floats
    weights: Floats
    counts: Floats  # by run and class, for MOST_TRIED runs


def empty_runs(values: int, classes: int) -> Runs:
    starts, order = np.empty((2, values + 1), np.int32)
    return Runs(starts, order, np.empty(values), np.empty(values), np.empty((MOST_TRIED, classes)))


@inner_kernel
def key_by_mean(entries: Entries, weights: Floats, moments: Floats, runs: Runs) -> int:
    """Find the runs, and key each by its mean. Return how many there are."""
    run, weight, moment = -1, 0.0, 0.0
    for place in range(len(entries)):
        entry = entries[place]
        if entry & NEW:
            run, weight, moment = run + 1, 0.0, 0.0
            runs.starts[run] = place
        weight += weights[entry >> FLAG_BITS]
        moment += moments[entry >> FLAG_BITS]
        runs.weights[run], runs.keys[run] = weight, moment
    runs.starts[run + 1] = len(entries)
    for each in range(run + 1):
        runs.keys[each] /= runs.weights[each]
    return run + 1


@inner_kernel
def key_by_best_subset(
    entries: Entries, weights: Floats, tallies: Tallies, runs: Runs, count: int, terms: Terms
) -> None:
    """Key the runs 0 or 1. Subsets come in Gray's order, each one run away from the last."""
    (labels, known, left, table), mean = tallies, 0.0
    for label in range(len(left)):
        left[label] = 0
        for run in range(count):
            runs.counts[run, label] = 0
    for run in range(count):
        mean += runs.keys[run] * runs.weights[run] / terms.total
        for entry in entries[runs.starts[run] : runs.starts[run + 1 if len(left) else run]]:
            runs.counts[run, labels[entry >> FLAG_BITS]] += weights[entry >> FLAG_BITS]
    subset, best, lowest, size, weight, excess = 0, 0, math.inf, 0, 0.0, 0.0
    for step in range(1, 1 << count - 1):
        run = 0
        while not step >> run & 1:
            run += 1
        subset ^= 1 << run
        sign = 1 if subset >> run & 1 else -1
        size += sign * int(runs.starts[run + 1] - runs.starts[run])
        weight += sign * runs.weights[run]
        excess += sign * runs.weights[run] * (runs.keys[run] - mean)
        for label in range(len(left)):
            left[label] += sign * runs.counts[run, label]
        if allows(terms, size, weight):
            rest = terms.total - weight
            remaining = -excess * excess / (weight * rest)
            if len(left):
                remaining = mass_of_halves(left, known, weight, rest, table)
            if remaining < lowest:
                best, lowest = subset, remaining
    for run in range(count):
        runs.keys[run] = 1 - (best >> run & 1)


@inner_kernel
def key_by_component(
    entries: Entries, weights: Floats, tallies: Tallies, runs: Runs, count: int, total: float
) -> None:
    """Power iteration: score each class by its runs' keys, then key each run by its classes."""
    labels, known, scores, _ = tallies
    for label in range(len(scores)):
        scores[label] = math.sin(label + 1)  # any start that treats no two classes alike
    for _step in range(_POWER_STEPS):
        centre, size = 0.0, 1e-300
        for label in range(len(scores)):
            centre += scores[label] * known[label] / total
            size = max(size, abs(scores[label]))
        for run in range(count):
            moment = 0.0
            for entry in entries[runs.starts[run] : runs.starts[run + 1]]:
                moment += weights[entry >> FLAG_BITS] * scores[labels[entry >> FLAG_BITS]]
            runs.keys[run] = (moment / runs.weights[run] - centre) / size
        for label in range(len(scores)):
            scores[label] = 0
        for run in range(count):
            for entry in entries[runs.starts[run] : runs.starts[run + 1]]:
                scores[labels[entry >> FLAG_BITS]] += weights[entry >> FLAG_BITS] * runs.keys[run]


@inner_kernel
def _comes_after(keys: Floats, run: int, other: int) -> bool:
    return bool(keys[run] > keys[other] or (keys[run] == keys[other] and run > other))


@inner_kernel
def arrange(entries: Entries, runs: Runs, count: int, spare: Entries) -> None:
    """Put the runs in the order of their keys, by a stable Shell sort that needs no memory."""
    order, keys = runs.order, runs.keys
    for run in range(count):
        order[run] = run
    gap, moved = count, False
    while gap > 1:
        gap = max(1, gap * 3 // 8)
        for end in range(gap, count):
            run, place = order[end], end
            while place >= gap and _comes_after(keys, order[place - gap], run):
                order[place] = order[place - gap]
                place, moved = place - gap, True
            order[place] = run
    if moved:
        end = 0
        for run in order[:count]:
            source, target = entries[runs.starts[run] : runs.starts[run + 1]], spare[end:]
            for place in range(len(source)):
                target[place] = source[place]
            end += len(source)
        for place in range(end):
            entries[place] = spare[place]


@inner_kernel
def order_runs(
    entries: Entries,
    weights: Floats,
    moments: Floats,
    tallies: Tallies,
    terms: Terms,
    runs: Runs,
    spare: Entries,
) -> None:
    count = key_by_mean(entries, weights, moments, runs)
    lowest = highest = 0
    for run in range(count):
        lowest = run if runs.keys[run] < runs.keys[lowest] else lowest
        highest = run if runs.keys[run] >= runs.keys[highest] else highest
    is_free = len(tallies.known) <= 2  # and if either end may stand alone, every cut is allowed
    for run in (lowest, highest):
        is_free &= allows(terms, int(runs.starts[run + 1] - runs.starts[run]), runs.weights[run])
    if not is_free and count <= MOST_TRIED:
        key_by_best_subset(entries, weights, tallies, runs, count, terms)
    elif len(tallies.known) > 2:
        key_by_component(entries, weights, tallies, runs, count, terms.total)
    arrange(entries, runs, count, spare)
