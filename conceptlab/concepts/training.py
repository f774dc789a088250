"""A table as concept learning sees it: categories only, and rows that are positive or negative."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from conceptlab.concepts.attributes import Attributes
from conceptlab.concepts.hypothesis import Hypothesis, Instance, Values
from conceptlab.core.errors import TableError, UnknownValueError
from conceptlab.core.files import naming_errors
from conceptlab.core.labels import positive_labels
from conceptlab.core.phrases import counted, listed
from conceptlab.core.reading.columns import checked_domain
from conceptlab.core.reading.options import TableOptions
from conceptlab.core.reading.tables import read_table
from conceptlab.core.spelling import Matcher, spell
from conceptlab.core.table import (
    ABSENT,
    UNNAMED,
    Categorical,
    Codes,
    Flags,
    Numeric,
    Rows,
    Table,
    recode,
)

POSITIVE, NEGATIVE = 1, 0


@dataclass(frozen=True, eq=False)
class Examples:
    """`codes[a, r]` is attribute a in row r; a label is POSITIVE, NEGATIVE or ABSENT."""

    attributes: Attributes
    codes: Codes
    labels: NDArray[np.int8]
    table: Table | None = None
    positive: tuple[str, ...] = ()

    @classmethod
    def read(cls, source: Any, **options: Unpack[TableOptions]) -> "Examples":
        table = read_table(source, **options)
        if table.target is None:
            raise TableError("The table has no target to learn.")
        columns = [column.categorical() for column in table.attributes]
        attributes = Attributes.of(columns)
        target = table.target.categorical()
        with naming_errors("" if table.name == UNNAMED else table.name):
            positive = positive_labels(target, table.positive)
        labels = recode(target.codes, [int(label in positive) for label in target.values])
        codes = attributes.stacked([column.codes for column in columns])
        return cls(attributes, codes, labels, table, positive)

    @classmethod
    def none_over(cls, domains: Mapping[str, Iterable[object]] | Table | str) -> "Examples":
        """No rows yet, over declared domains or over those of a table."""
        none, table = np.empty(0, np.int8), None
        if isinstance(domains, Mapping):
            columns = [
                Categorical(spell(n), checked_domain(n, d), none, True) for n, d in domains.items()
            ]
        else:
            table = replace(read_table(domains), target=None)
            columns = [column.categorical() for column in table.attributes]
        if not columns:
            raise TableError("Give at least one attribute with its values.")
        return cls(Attributes.of(columns), np.empty((len(columns), 0), np.int8), none, table)

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: Rows) -> "Examples":
        return replace(self, codes=self.codes[:, rows], labels=self.labels[rows])

    def instance(self, row: int) -> Values:
        pairs = zip(self.attributes.values, self.codes[:, row].tolist(), strict=True)
        return tuple(None if code == ABSENT else values[code] for values, code in pairs)

    def label(self, row: int) -> bool | None:
        return None if self.labels[row] == ABSENT else bool(self.labels[row])

    def deciding_positives(self) -> list[int]:
        """For each attribute, the first positive to show a value and the first to show another.

        No other positive can change what the positives allow.
        """
        rows = np.flatnonzero(self.labels == POSITIVE)
        if not len(rows):
            return []
        codes = self.codes[:, rows]
        known = codes != ABSENT
        first = known.argmax(axis=1)
        differs = known & (codes != np.take_along_axis(codes, first[:, None], axis=1))
        return sorted(set(rows[np.concatenate([[0], first, differs.argmax(axis=1)])].tolist()))

    def covered_by(self, h: Hypothesis) -> Flags:
        """Which rows a hypothesis over these domains covers."""
        covered = np.full(len(self), h.values is not None)
        for attribute, value in enumerate(h.values or ()):
            if value is not None:
                covered &= self.codes[attribute] == self.attributes.values[attribute].index(value)
        return covered

    def with_example(self, instance: Instance, positive: object) -> "Examples":
        columns = self.attributes.columns_of(instance, self.attributes.seen)
        attributes = self.attributes.grown_to(columns)
        codes = np.hstack([self.codes, attributes.stacked([column.codes for column in columns])])
        labels = np.append(self.labels, np.int8(self.is_positive(positive)))
        return replace(self, attributes=attributes, codes=codes, labels=labels)

    def is_positive(self, label: object) -> bool:
        """Read True, False or one of the target's labels, since "No" is true to Python."""
        if isinstance(label, bool | np.bool_):
            return bool(label)
        target = None if self.table is None else self.table.target
        known = () if target is None else target.categorical().values
        code = Matcher(known).find(spell(label))
        if code is not None:
            return known[code] in self.positive
        try:
            return bool(positive_labels(Categorical("", (spell(label),), np.empty(0, np.int8))))
        except TableError:
            choices = listed([True, False, *known])
            raise UnknownValueError(f"{label!r} is no label. Choose from: {choices}.") from None

    @property
    def concept(self) -> str:
        """What a positive row is an example of."""
        if self.table is None or self.table.target is None:
            return "the concept"
        name = self.table.target.name
        return f"{name} = {' or '.join(self.positive)}" if self.positive else name

    @cached_property
    def numeric(self) -> frozenset[str]:
        """The attributes that the table holds as numbers."""
        columns = () if self.table is None else self.table.attributes
        return frozenset(column.name for column in columns if isinstance(column, Numeric))

    def notes(self, plain: Sequence[str] | None = None) -> list[str]:
        """What concept learning makes of the table, or of the columns that it takes as they are."""
        plain = self.attributes.names if plain is None else plain
        notes = [f"positive: {listed(self.positive) or 'no row'}"]
        if numeric := [name for name in plain if name in self.numeric]:
            notes.append(f"each number in {listed(numeric, 5)} is a category of its own")
            notes.append("for ranges of numbers, try --language intervals")
        triples = zip(
            self.attributes.names, self.attributes.seen, self.attributes.values, strict=True
        )
        if lone := [name for name, seen, values in triples if seen != values and name in plain]:
            notes.append(f"only one value seen in {listed(lone, 5)}, so `other` is added")
        if unlabelled := int(np.count_nonzero(self.labels == ABSENT)):
            notes.append(f"no label in {counted(unlabelled, 'row')} (no effect)")
        return notes
