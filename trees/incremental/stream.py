"""ID4 (Schlimmer and Fisher, 1986), ID5R (Utgoff, 1989) and ITI (Utgoff and others, 1997).

All three test by information gain. When a node's best test changes, ID4 throws away what lies
below; ID5R and ITI pull the new test up. ITI's tests have two branches, and may cut numbers.
"""

from array import array
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from conceptlab.core.spelling import spell
from conceptlab.learning.fills import ABOVE_ALL
from conceptlab.learning.schema import Schema
from trees.algorithms import BY_NAME
from trees.incremental.node import Node
from trees.incremental.tallies import Store, Test
from trees.nodes import Nodes
from trees.sprouts import Sprout

Path = tuple[tuple[Test, Any], ...]
Codes = dict[str, int]
KEPT_PATH = 8  # a path keeps its last tests, and one more to show that it is longer


class Change(NamedTuple):
    """The node at the end of a path went from one test to another."""

    path: Path
    old: Test | None
    new: Test | None


class Stream:
    def __init__(self, algorithm: str, is_numeric: Sequence[bool]) -> None:
        self.store = Store([array("d") if numeric else [] for numeric in is_numeric])
        self.root, traits = Node(self.store), BY_NAME[algorithm]
        self._in_two, self.forgets = traits.is_binary, traits.forgets

    def __len__(self) -> int:
        return len(self.store.labels)

    def add(self, cells: Sequence[Any], label: int, weight: float = 1) -> list[Change]:
        """Take one row, and return what it changed."""
        row = self._stored(cells, label, weight)
        if self.forgets:
            return list(self._id4(row))
        self._send_down(row)
        return list(self._settle())

    def add_all(
        self, rows: Sequence[Sequence[Any]], labels: Sequence[int], weights: Sequence[float]
    ) -> None:
        """Not for ID4. The tree does not depend on when it is checked, so one check will do."""
        for row in zip(rows, labels, weights, strict=True):
            self._send_down(self._stored(*row))
        deque(self._settle(), maxlen=0)

    def make_numeric(self, column: int) -> None:
        self.store.cells[column] = array("d", [ABOVE_ALL]) * len(self)
        for node in self._nodes():
            node.tallies.pop(column, None)

    def _nodes(self) -> list[Node]:
        nodes = [self.root]
        for node in nodes:
            nodes += node.children.values()
        return nodes

    def __getstate__(self) -> tuple[list[Node], dict[str, Any]]:
        """Leaves first, so that copying a deep tree does not recurse."""
        return self._nodes()[::-1], vars(self)

    def __setstate__(self, state: tuple[list[Node], dict[str, Any]]) -> None:
        vars(self).update(state[1])

    def _stored(self, cells: Sequence[Any], label: int, weight: float) -> int:
        store = self.store
        for column, cell in zip(store.cells, cells, strict=True):
            column.append(cell)
        store.labels.append(label)
        store.weights.append(weight)
        store.classes = max(store.classes, label + 1)
        return len(self) - 1

    def _child(self, node: Node, test: Test, row: int) -> tuple[Any, Node]:
        branch = test.branch(self.store.cells[test.column][row])
        if branch not in node.children:
            node.children[branch] = Node(self.store)
        return branch, node.children[branch]

    def _send_down(self, row: int) -> None:
        node = self.root
        node.take(self.store, row)
        while node.test is not None:
            node = self._child(node, node.test, row)[1]
            node.take(self.store, row)

    def _settle(self) -> Iterator[Change]:
        """From the root down, give each stale node its best test."""
        waiting: list[tuple[Node, Path]] = [(self.root, ())]
        while waiting:
            node, path = waiting.pop()
            node.is_stale = False
            if (test := node.best_test(self.store, self._in_two)) != node.test:
                yield Change(path, node.test, test)
                node.pull_up(self.store, test)
            if test is not None:
                stale = (item for item in node.children.items() if item[1].is_stale)
                waiting += [(child, (*path[-KEPT_PATH:], (test, b))) for b, child in stale][::-1]

    def _id4(self, row: int) -> Iterator[Change]:
        node, path = self.root, Path()
        while True:
            node.take(self.store, row)
            if (test := node.best_test(self.store, in_two=False)) != node.test:
                yield Change(path, node.test, test)
                node.test, node.children = test, {}
            if test is None:
                return
            branch, node = self._child(node, test, row)
            path = (*path[-KEPT_PATH:], (test, branch))

    def as_nodes(self, schema: Schema, class_places: Sequence[int]) -> Nodes:
        """ID4's branches have seen fewer rows than their test, which is given just theirs."""
        codes = [{value: n for n, value in enumerate(values or ())} for values in schema.domains]
        root = Sprout(np.zeros(len(schema.classes or ())))
        order = [(self.root, root, dict(enumerate(codes)))]
        for node, sprout, possible in order:
            if node.test is None or len(node.children) < 2:
                for label, count in node.counts.items():
                    sprout.stats[class_places[label]] = count
                continue
            sprout.column, key = node.test
            sprout.threshold = key if isinstance(key, float) else np.nan
            for values, child in _branches(node, key, possible[sprout.column]):
                sprout.branches.append((list(values.values()), below := Sprout(0 * sprout.stats)))
                order.append((child, below, possible | {sprout.column: values}))
        for _, sprout, _ in reversed(order):
            sprout.stats += sum(below.stats for _, below in sprout.branches)
        return root.as_nodes(multiway=not self._in_two)


def _branches(node: Node, key: Any, codes: Codes) -> list[tuple[Codes, Node]]:
    """Each child, with those of the values still possible that lead to it."""
    if key is None:
        values = sorted(node.children, key=codes.__getitem__)
        return [({value: codes[value]}, node.children[value]) for value in values]
    yes = {key: codes[key]} if isinstance(key, str) else {}
    no = {value: code for value, code in codes.items() if value != key}
    return [(yes, node.children[True]), (no, node.children[False])]


def described(test: Test, names: Sequence[str], branch: Any = None) -> str:
    """A test, or one branch of it."""
    name = names[test.column]
    if test.key is None:
        return name if branch is None else f"{name} = {branch}"
    signs = ("=", "!=") if isinstance(test.key, str) else ("<=", ">")
    return f"{name} {signs[branch is False]} {spell(test.key)}"
