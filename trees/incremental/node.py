"""A node that keeps its rows and tally, and the transposition that pulls a test up to it."""

from array import array
from typing import Any

import numpy as np

from trees.incremental.store import Rows, Store, Test
from trees.incremental.tallies import Tally


class Node:
    """`is_stale` says that its test has yet to be checked against its rows."""

    __slots__ = ("children", "counts", "is_stale", "rows", "tally", "test")

    def __init__(self) -> None:
        self.rows, self.is_stale = array("q"), True
        self.counts: dict[int, float] = {}
        self.test: Test | None = None
        self.children: dict[Any, Node] = {}
        self.tally: Tally | None = None

    def take(self, store: Store, row: int) -> None:
        self.rows.append(row)
        self._count(store.labels.item(row), store.weights.item(row))
        self.is_stale = True

    def take_all(self, store: Store, rows: Rows) -> "Node":
        self.rows.frombytes(rows.tobytes())
        for label, count in enumerate(
            np.bincount(store.labels[rows], store.weights[rows]).tolist()
        ):
            if count:
                self._count(label, count)
        self.is_stale = True
        return self

    def _count(self, label: int, weight: float) -> None:
        self.counts[label] = self.counts.get(label, 0) + weight

    def child(self, branch: Any) -> "Node":
        if branch not in self.children:
            self.children[branch] = Node()
        return self.children[branch]

    def rows_from(self, first: int) -> Rows:
        return np.frombuffer(self.rows[first:], np.int64)

    @classmethod
    def over(cls, test: Test | None, children: dict[Any, "Node"]) -> "Node":
        """A test of these children; or the child, if there is only one."""
        if len(children) == 1:
            return next(iter(children.values()))
        node = cls()
        node.test, node.children = test, children
        for child in children.values():
            node.rows += child.rows
            for label, count in child.counts.items():
                node._count(label, count)
        return node

    def best_test(self, store: Store, in_two: bool) -> Test | None:
        """The test with the most gain. The node must have rows that its tally has not seen."""
        if len(self.counts) < 2:
            return None
        tally = self.tally = self.tally or Tally(len(store.cells))
        return tally.best(store, self.rows_from(tally.seen), in_two, sum(self.counts.values()))

    def pull_up(self, store: Store, test: Test | None) -> None:
        """Make this the node's test, keeping whatever of its subtree the change leaves whole."""
        self.children = {} if test is None else _divided(store, self, test)
        self.test = test


def _divided(store: Store, top: Node, test: Test) -> dict[Any, Node]:
    """A copy of the subtree for each branch of the test, with just the rows that take it.

    From the leaves up, a node's own test and the new one change places (Utgoff, 1989). A part whose
    rows all take one branch is shared, with its tally, and needs no further thought.
    """
    results: dict[Node, dict[Any, Node]] = {}
    mixed = [top]
    for node in mixed:
        if node.test == test:
            results[node] = node.children
        elif len(parts := store.divided(test, node.rows_from(0))) == 1:
            results[node] = dict.fromkeys(parts, node)
        elif node.test is None:
            results[node] = {branch: Node().take_all(store, rows) for branch, rows in parts.items()}
        else:
            mixed += node.children.values()
    for node in reversed(mixed):
        if node not in results:
            under: dict[Any, dict[Any, Node]] = {}
            for own_branch, child in node.children.items():
                for branch, part in results[child].items():
                    under.setdefault(branch, {})[own_branch] = part
            results[node] = {b: Node.over(node.test, own) for b, own in under.items()}
    return results[top]
