"""Rows from tables, fed to a stream."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import numpy as np

from conceptlab.core.errors import LimitError
from conceptlab.core.table import Categorical, Column
from conceptlab.learning.fills import ABOVE_ALL, Fill
from conceptlab.learning.schema import Schema
from conceptlab.learning.training import LARGEST, MOST_CLASSES
from trees.incremental.chronicle import WATCHED_ROWS, Chronicle, Moment
from trees.incremental.stream import KEPT_PATH, Change, Stream, described
from trees.nodes import Nodes
from trees.preparation import GAP
from trees.views.branches import Wording

_MOST_CHANGES, _MOST_LINES = 20, 25


@dataclass(eq=False)
class Feed:
    """A stream, and the values and classes that it has met. `first` gives the columns' kinds."""

    algorithm: str
    first: Schema
    is_watched: bool = True
    moments: list[Moment] = field(default_factory=list)
    replaced: int = 0
    is_counted: bool = True
    class_order: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self.stream = Stream(self.algorithm, [values is None for values in self.first.domains])
        self.values = [dict.fromkeys(values or ()) for values in self.first.domains]
        self.classes = {name: n for n, name in enumerate(self.first.classes or ())}

    @property
    def schema(self) -> Schema:
        """A gap is the last value of a category, and above every number."""
        kinds, fills = dict(self.first.kinds), []
        for position, (name, values) in enumerate(zip(kinds, self.values, strict=True)):
            if kinds[name] is None:
                fills.append(Fill(position, ABOVE_ALL))
                continue
            kinds[name] = tuple(sorted(values, key=GAP.__eq__))
            if GAP in values:
                fills.append(Fill(position, len(values) - 1))
        classes = self.class_order or tuple(self.classes)
        return replace(self.first, kinds=kinds, classes=classes, fills=tuple(fills))

    def as_nodes(self, schema: Schema) -> Nodes:
        return self.stream.as_nodes(schema, list(map((schema.classes or ()).index, self.classes)))

    def has_only_gaps(self, position: int) -> bool:
        values = self.values[position]
        return len(values) == 1 and GAP in values

    def make_numeric(self, position: int) -> None:
        """For a column that has had only gaps, and so no test."""
        kinds = {**self.first.kinds, self.first.names[position]: None}
        self.first, self.values[position] = replace(self.first, kinds=kinds), {}
        self.stream.make_numeric(position)

    def take(
        self, columns: Sequence[Column], labels: Sequence[str], weights: Sequence[float]
    ) -> None:
        """The first rows go one by one, to show what each changes; the rest go together."""
        by_column, size = list(map(cells_of, columns)), len(labels)
        if len({*self.classes, *labels}) > MOST_CLASSES:
            raise LimitError(f"The target may have {MOST_CLASSES:,} classes at most.")
        watched = max(0, WATCHED_ROWS - len(self.stream)) if self.is_watched else 0
        singly = size if size == 1 or self.stream.forgets else watched
        for row in islice(zip(zip(*by_column, strict=True), labels, weights, strict=True), singly):
            self.take_row(*row)
        if singly < size:
            rest = [cells[singly:] for cells in by_column]
            for values, cells in zip(self.values, rest, strict=True):
                values.update(dict.fromkeys(cells if isinstance(cells[0], str) else ()))
            self.stream.add_all(rest, list(map(self._class, labels[singly:])), weights[singly:])
            self.is_counted = False

    def take_row(self, cells: Sequence[Any], label: str, weight: float = 1) -> list[Change]:
        for values, cell in zip(self.values, cells, strict=True):
            if isinstance(cell, str):
                values[cell] = None
        changes = self.stream.add(cells, self._class(label), weight)
        self.replaced += sum(change.old is not None for change in changes)
        if changes and self.is_watched and len(self.stream) <= WATCHED_ROWS:
            lines = Wording(self.as_nodes(schema := self.schema), schema).lines()
            tree = [line for _, line in zip(range(_MOST_LINES), lines, strict=False)]
            texts = list(self.told(changes[:_MOST_CHANGES]))
            self.moments.append(Moment(len(self.stream), texts, tree))
        return changes

    def _class(self, label: str) -> int:
        return self.classes.setdefault(label, len(self.classes))

    def told(self, changes: Sequence[Change]) -> Iterator[str]:
        names = self.first.names
        for path, old, new in changes:
            steps = [described(test, names, branch) for test, branch in path[-KEPT_PATH:]]
            place = ", ".join(["..."] * (len(path) > KEPT_PATH) + steps) or "the root"
            before, after = (test and described(test, names) for test in (old, new))
            if new is None:
                yield f"at {place}: one class is left, so the test goes"
            elif old is None:
                yield f"at {place}: the leaf is divided by {after}"
            elif self.stream.forgets:
                yield f"at {place}: {after} replaces {before}, whose branches are thrown away"
            else:
                yield f"at {place}: {after} is pulled up over {before}"

    def chronicle(self) -> Chronicle:
        return Chronicle(tuple(self.moments), len(self.stream), self.replaced, self.is_counted)


def cells_of(column: Column) -> list[Any]:
    if isinstance(column, Categorical):
        return list(np.array([*column.values, GAP], object)[column.codes].tolist())
    if (np.abs(column.numbers) > LARGEST).any():
        raise LimitError(f"{column.name} has a number beyond {LARGEST:g}. Rescale it.")
    return list(np.nan_to_num(column.numbers, nan=ABOVE_ALL).tolist())
