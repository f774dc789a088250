"""ID4 (Schlimmer and Fisher, 1986), ID5R (Utgoff, 1989) and ITI (Utgoff and others, 1997).

All three test by information gain. When a node's best test changes, ID4 throws away what lies
below; ID5R and ITI pull the new test up. ITI's tests have two branches, and may cut numbers.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from conceptlab.core.spelling import spell
from conceptlab.learning.schema import Schema
from trees.algorithms import BY_NAME
from trees.incremental.node import Node
from trees.incremental.store import Store, Test
from trees.nodes import Nodes
from trees.sprouts import Sprout

Path = tuple[tuple[Test, Any], ...]
Codes = dict[str, int]
KEPT_PATH = 8  # a path keeps its last tests, and one more to show that it is longer
_MOST_LISTED = 1000  # of a column with more values, a test lists just those that came to it


class Change(NamedTuple):
    """The node at the end of a path went from one test to another."""

    path: Path
    old: Test | None
    new: Test | None


class Stream:
    def __init__(self, algorithm: str, is_numeric: Sequence[bool]) -> None:
        self.store = Store(is_numeric)
        self.root, traits = Node(), BY_NAME[algorithm]
        self._in_two, self.forgets = traits.is_binary, traits.forgets

    def __len__(self) -> int:
        return self.store.size

    def add(self, cells: Sequence[Any], label: int, weight: float = 1) -> list[Change]:
        """Take one row, and return what it changed."""
        (row,) = self.store.extend([[cell] for cell in cells], [label], [weight])
        if self.forgets:
            return list(self._id4(row))
        self._send_down(row)
        return list(self._settle())

    def add_all(
        self, columns: Sequence[Sequence[Any]], labels: Sequence[int], weights: Sequence[float]
    ) -> None:
        """Not for ID4. The tree does not depend on when it is checked, so one check will do."""
        first = self.store.extend(columns, labels, weights).start
        if len(self) > 2 * first:  # little of the tree would be left, so it is quicker to regrow
            self.root, first = Node(), 0
        waiting = [(self.root, np.arange(first, len(self), dtype=np.int64))]
        while waiting:
            node, own = waiting.pop()
            node.take_all(self.store, own)
            if node.test is not None:
                parts = self.store.divided(node.test, own).items()
                waiting += [(node.child(branch), part) for branch, part in parts]
        deque(self._settle(is_thrifty=True), maxlen=0)

    def make_numeric(self, column: int) -> None:
        self.store.make_numeric(column)
        for node in self._nodes():
            node.tally = None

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

    def _send_down(self, row: int) -> None:
        node = self.root
        node.take(self.store, row)
        while node.test is not None:
            node = node.child(self.store.branch(node.test, row))
            node.take(self.store, row)

    def _settle(self, is_thrifty: bool = False) -> Iterator[Change]:
        """From the root down, give each stale node its best test.

        Thrift keeps no tally of a node that had no test: a whole table's would fill the memory.
        """
        waiting: list[tuple[Node, Path]] = [(self.root, ())]
        while waiting:
            node, path = waiting.pop()
            node.is_stale = False
            if (test := node.best_test(self.store, self._in_two)) != node.test:
                yield Change(path, node.test, test)
                if is_thrifty and node.test is None:
                    node.tally = None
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
            node = node.child(branch := self.store.branch(test, row))
            path = (*path[-KEPT_PATH:], (test, branch))

    def as_nodes(self, schema: Schema, class_places: Sequence[int]) -> Nodes:
        """ID4's branches have seen fewer rows than their test, which is given just theirs."""
        codes = [{value: n for n, value in enumerate(values or ())} for values in schema.domains]
        root = Sprout(np.zeros(len(schema.classes or ())))
        order = [(self.root, root, dict(enumerate(codes)))]
        sprouts = []
        while order:
            node, sprout, possible = order.pop()
            sprouts.append(sprout)
            if node.test is None or len(node.children) < 2:
                for label, count in node.counts.items():
                    sprout.stats[class_places[label]] = count
                continue
            sprout.column, key = node.test
            sprout.threshold = key if isinstance(key, float) else np.nan
            own = possible[sprout.column]
            if key is not None and len(codes[sprout.column]) > _MOST_LISTED:
                own = self._values_at(node, sprout.column, codes[sprout.column])
            for values, child in _branches(node, key, own):
                sprout.branches.append((list(values.values()), below := Sprout(0 * sprout.stats)))
                order.append((child, below, possible | {sprout.column: values}))
        for sprout in reversed(sprouts):
            sprout.stats += sum(below.stats for _, below in sprout.branches)
        return root.as_nodes(multiway=not self._in_two)

    def _values_at(self, node: Node, column: int, codes: Codes) -> Codes:
        met = np.unique(self.store.cells[column, node.rows_from(0)]).astype(int).tolist()
        return {text: codes[text] for text in map(self.store.texts[column].__getitem__, met)}


def _branches(node: Node, key: Any, codes: Codes) -> list[tuple[Codes, Node]]:
    """Each child, with those of the values still possible that lead to it."""
    if key is None:
        values = sorted(node.children, key=codes.__getitem__)
        return [({value: codes[value]}, node.children[value]) for value in values]
    yes = {key: codes[key]} if isinstance(key, str) else {}
    (no := codes.copy()).pop(key, None)
    return [(yes, node.children[True]), (no, node.children[False])]


def described(test: Test, names: Sequence[str], branch: Any = None) -> str:
    """A test, or one branch of it."""
    name = names[test.column]
    if test.key is None:
        return name if branch is None else f"{name} = {branch}"
    signs = ("=", "!=") if isinstance(test.key, str) else ("<=", ">")
    return f"{name} {signs[branch is False]} {spell(test.key)}"
