"""A node that keeps its rows and tallies, and the transposition that pulls a test up to it."""

from array import array
from collections.abc import Iterable
from typing import Any

import numpy as np

from trees.growing.rule import TOLERANCE
from trees.incremental.tallies import Categories, Numbers, Store, Test, mass_of


class Node:
    """`is_stale` says that its test has yet to be checked against its rows."""

    __slots__ = ("bounds", "children", "counts", "is_stale", "rows", "tallies", "test")

    def __init__(self, store: Store, rows: Iterable[int] = ()) -> None:
        self.rows, self.is_stale = array("q", rows), True
        self.counts: dict[int, float] = {}
        for row in self.rows:
            self._count(store.labels[row], store.weights[row])
        self.test: Test | None = None
        self.children: dict[Any, Node] = {}
        self.tallies: dict[int, Categories | Numbers] = {}
        self.bounds = [0.0] * len(store.cells)

    def take(self, store: Store, row: int) -> None:
        self.rows.append(row)
        self._count(store.labels[row], store.weights[row])
        self.is_stale = True

    def _count(self, label: int, weight: float) -> None:
        self.counts[label] = self.counts.get(label, 0) + weight

    @classmethod
    def over(cls, store: Store, test: Test | None, children: dict[Any, "Node"]) -> "Node":
        """A test of these children; or the child, if there is only one."""
        if len(children) == 1:
            return next(iter(children.values()))
        node = cls(store)
        node.test, node.children = test, children
        for child in children.values():
            node.rows += child.rows
            for label, count in child.counts.items():
                node._count(label, count)
        return node

    def best_test(self, store: Store, in_two: bool) -> Test | None:
        """The test with the most gain; the earlier column wins a tie.

        A further row never lowers a column's least mass, so its last one is a bound, and a column
        whose bound is beaten need not be looked at.
        """
        if len(self.counts) < 2:
            return None
        least, tie, found = np.inf, TOLERANCE * sum(self.counts.values()), []
        for column in sorted(range(len(self.bounds)), key=self.bounds.__getitem__):
            if self.bounds[column] > least + tie:
                break
            if (best := self._tally(store, column, in_two).best(self.rows)) is None:
                self.bounds[column] = mass_of(self.counts.values())
            else:
                self.bounds[column], least = best[0], min(least, best[0])
                found.append(best)
        tied = (test for mass, test in found if mass <= least + tie)
        return min(tied, key=lambda test: test.column, default=None)

    def _tally(self, store: Store, column: int, in_two: bool) -> Categories | Numbers:
        if column not in self.tallies:
            is_text = isinstance(store.cells[column], list)
            self.tallies[column] = (
                Categories(store, column, in_two) if is_text else Numbers(store, column)
            )
        return self.tallies[column]

    def pull_up(self, store: Store, test: Test | None) -> None:
        """Make this the node's test, keeping whatever of its subtree the change leaves whole."""
        self.children = {} if test is None else _divided(store, self, test)
        self.test = test


def _by_branch(store: Store, rows: Iterable[int], test: Test) -> dict[Any, list[int]]:
    cells, parts = store.cells[test.column], dict[Any, list[int]]()
    for row in rows:
        parts.setdefault(test.branch(cells[row]), []).append(row)
    return parts


def _divided(store: Store, top: Node, test: Test) -> dict[Any, Node]:
    """A copy of the subtree for each branch of the test, with just the rows that take it.

    From the leaves up, a node's own test and the new one change places (Utgoff, 1989). A part whose
    rows all take one branch is shared, with its tallies, and needs no further thought.
    """
    results: dict[Node, dict[Any, Node]] = {}
    mixed, cells = [top], store.cells[test.column]
    taking = {branch: set(rows) for branch, rows in _by_branch(store, top.rows, test).items()}
    for node in mixed:
        if node.test == test:
            results[node] = node.children
        elif taking[first := test.branch(cells[node.rows[0]])].issuperset(node.rows):
            results[node] = {first: node}
        elif node.test is None:
            parts = _by_branch(store, node.rows, test)
            results[node] = {branch: Node(store, rows) for branch, rows in parts.items()}
        else:
            mixed += node.children.values()
    for node in reversed(mixed):
        if node not in results:
            under: dict[Any, dict[Any, Node]] = {}
            for own_branch, child in node.children.items():
                for branch, part in results[child].items():
                    under.setdefault(branch, {})[own_branch] = part
            results[node] = {b: Node.over(store, node.test, own) for b, own in under.items()}
    return results[top]
