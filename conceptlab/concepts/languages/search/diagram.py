"""Counting the boxes with few enough errors, a column at a time.

What the columns so far leave to the later ones is the set of rows still covered, so choices that
leave the same set share a node.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, reduce
from itertools import accumulate
from math import prod
from operator import and_
from typing import Any

import numpy as np

from conceptlab.concepts.bits import mask_of, masks_of
from conceptlab.concepts.counting import SetCounter
from conceptlab.concepts.languages.cells.concept import CONJUNCTION, Concept
from conceptlab.concepts.languages.cells.rows import Rows, check_room
from conceptlab.concepts.languages.cells.universe import Box, meeting
from conceptlab.concepts.languages.search.census import Census, Tally
from conceptlab.concepts.languages.search.frontier import Frontier
from conceptlab.core.budget import Bounds, Deadline
from conceptlab.core.errors import BudgetError
from conceptlab.core.table import Codes

Layer = dict[int, list[tuple[int, int]]]  # a node's edges: a mask, and the node that it leads to
_CELLS_AT_ONCE = 2**24


class Diagram(Census):
    def __init__(self, rows: Rows, tolerate: int, deadline: Deadline) -> None:
        self.rows, self.tolerate, self.deadline = rows, tolerate, deadline
        self.scales = rows.universe.scales
        self.has_empty = rows.positives.bit_count() <= tolerate
        self.size = self._count()

    def _count(self) -> Bounds:
        every = prod(scale.option_count for scale in self.scales) + 1
        if len(self.rows) <= self.tolerate:
            return Bounds.exactly(every)
        with suppress(BudgetError):
            return Bounds.exactly(self._paths(lambda *_: 1) + self.has_empty)
        return Bounds(0, every)

    @cached_property
    def _options(self) -> list[list[tuple[int, int]]]:
        return affordable(self.rows, self.tolerate, self.deadline)

    @cached_property
    def _layers(self) -> list[Layer]:
        """Only the nodes and edges on the path of some member."""
        layers: list[Layer] = []
        nodes, stored = {self.rows.every: self.rows.every}, 0
        for choose in _choosers(self.rows, self._options, self.tolerate):
            layer, later = {}, dict[int, int]()
            for node in nodes:
                self.deadline.check()
                layer[node] = [(mask, later.setdefault(n, n)) for mask, n in choose(node)]
                check_room(stored + len(later), len(self.rows))
            layers.append(layer)
            nodes, stored = later, stored + len(later)
        alive: Any = nodes
        for depth in reversed(range(len(layers))):
            pruned = ((n, [e for e in es if e[1] in alive]) for n, es in layers[depth].items())
            alive = layers[depth] = {node: edges for node, edges in pruned if edges}
        return layers

    def _paths(self, weight: Callable[[int, int], Any]) -> Any:
        """The sum over members of the product of their masks' weights."""
        ways: dict[int, Any] = {self.rows.every: 1}
        for column, layer in enumerate(self._layers):
            later: dict[int, Any] = {}
            weights = {mask: weight(column, mask) for mask, _ in self._options[column]}
            for node, edges in layer.items():
                for mask, child in edges:
                    later[child] = later.get(child, 0) + ways[node] * weights[mask]
            ways = later
        return sum(ways.values())

    def members(self, deadline: Deadline) -> Iterator[Concept]:
        self.deadline.restart()
        for box in boxes_within(self.rows, self._options, self.tolerate, deadline):
            yield Concept(self.rows.universe, (box,), form=CONJUNCTION)
        if self.has_empty:
            yield Concept(self.rows.universe, (), form=CONJUNCTION)

    def tallies(self, codes: Codes) -> Sequence[Tally] | None:
        widest = max(map(len, (*self._layers, *self._options)))
        step, tallies = max(1, _CELLS_AT_ONCE // widest), list[Tally]()
        self.deadline.restart()
        for start in range(0, codes.shape[1], step):
            if self.deadline.passed:
                return None
            block = codes[:, start : start + step]
            sure = self._covering(block, False)
            tallies += zip(
                sure, self._covering(block, True) if block.min() < 0 else sure, strict=True
            )
        return tallies

    def _covering(self, codes: Codes, gaps_meet: bool) -> list[int]:
        dtype = np.int64 if self.size and self.size.high < 2**63 else object

        def weight(column: int, mask: int) -> Any:
            met = meeting(self.scales[column], mask, codes[column], gaps_meet)
            return met.astype(np.int64).astype(dtype)

        return list((self._paths(weight) + np.zeros(codes.shape[1], dtype)).tolist())


class FreeChoices(Diagram):
    """Where each axis has one step, members are hitting sets, as they are for conjunctions."""

    def __init__(self, rows: Rows, frontier: Frontier, deadline: Deadline) -> None:
        self.frontier, self.counter = frontier, SetCounter(deadline)
        super().__init__(rows, 0, deadline)

    def _count(self) -> Bounds:
        return self.counter.count((1 << len(self.frontier.axes)) - 1, self.frontier.clauses)

    def tallies(self, codes: Codes) -> Sequence[Tally] | None:
        self.deadline.restart()
        sure, possible = (
            masks_of(self.frontier.costs_of(codes, gaps_leave).T > 1)
            for gaps_leave in (True, False)
        )
        counts = {}
        for allowed in {*sure, *possible}:
            count = self.counter.count(allowed, self.frontier.clauses).exact
            if count is None or self.deadline.passed:
                return None
            counts[allowed] = count
        return [(counts[s], counts[p]) for s, p in zip(sure, possible, strict=True)]


def affordable(rows: Rows, tolerate: int, deadline: Deadline) -> list[list[tuple[int, int]]]:
    """Each column's masks that lose few enough positives, with the rows that pass them."""
    columns: list[list[tuple[int, int]]] = []
    for column, scale in enumerate(rows.universe.scales):
        columns.append([])
        for mask in scale.options(mask_of(rows.positive_tallies[column] > tolerate)):
            deadline.check()
            passing = rows.passing(column, mask)
            if (rows.positives & ~passing).bit_count() <= tolerate:
                columns[-1].append((mask, passing))
                check_room(len(columns[-1]) * len(rows.universe.scales), len(rows))
    return columns


def _choosers(
    rows: Rows, options: list[list[tuple[int, int]]], tolerate: int
) -> list[Callable[[int], list[tuple[int, int]]]]:
    """For each column, a function from a node to its edges that may lead to a member."""
    passing_all = [reduce(and_, (passing for _, passing in own)) for own in options]
    stuck = [*accumulate(reversed(passing_all[1:]), and_, initial=rows.negatives)][::-1]

    def chooser(own: list[tuple[int, int]], stuck: int) -> Callable[[int], list[tuple[int, int]]]:
        judged, positives = rows.positives | stuck, rows.positives
        return lambda node: [
            (mask, child)
            for mask, passing in own
            if (((child := node & passing) & judged) ^ positives).bit_count() <= tolerate
        ]

    return list(map(chooser, options, stuck))


def boxes_within(
    rows: Rows, options: list[list[tuple[int, int]]], tolerate: int, deadline: Deadline
) -> Iterator[Box]:
    """Each box with few enough errors, depth first."""
    choosers = _choosers(rows, options, tolerate)
    stack: list[tuple[Box, int]] = [((), rows.every)]
    while stack:
        masks, node = stack.pop()
        if len(masks) == len(options):
            yield masks
        else:
            deadline.check()
            stack += [((*masks, m), child) for m, child in reversed(choosers[len(masks)](node))]
