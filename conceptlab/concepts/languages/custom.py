"""A language that a user wrote, which sees instances as dicts."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from conceptlab.concepts.languages.engine import Engine
from conceptlab.concepts.languages.protocol import Language
from conceptlab.concepts.languages.universe import Point
from conceptlab.core.errors import TableError
from conceptlab.core.reading.numerals import parse_number
from conceptlab.core.table import ABSENT, Codes, Table


@dataclass(frozen=True, eq=False)
class Custom(Engine):
    """Columns whose values are all numerals are given as numbers."""

    language: Language

    @cached_property
    def _values(self) -> list[list[Any]]:
        """Each column's values, and after them any new ones that were asked about."""
        texts = [list(scale.values) for scale in self.universe.scales]
        numbers = [list(map(_number, values)) for values in texts]
        return [t if None in n else n for t, n in zip(texts, numbers, strict=True)]

    def _instance(self, x: Point) -> dict[str, Any]:
        triples = zip(self.universe.names, self._values, x, strict=True)
        return {name: values[cell] for name, values, cell in triples}

    def locate(self, table: Table) -> Codes:
        columns = []
        for column, known in zip(table.attributes, self._values, strict=True):
            texts = column.categorical().values
            values: list[Any] = [t if isinstance(known[0], str) else _number(t) for t in texts]
            if None in values:
                raise TableError(f"{column.name} holds numbers, not {texts[values.index(None)]!r}.")
            known.extend(value for value in values if value not in known)
            cells = [*map(known.index, values), ABSENT]
            columns.append(np.take(cells, column.categorical().codes))
        return np.stack(columns)

    def most_specific(self) -> Iterable[Any]:
        return self.language.most_specific()

    def most_general(self) -> Iterable[Any]:
        return self.language.most_general()

    def covers(self, h: Any, x: Point) -> bool:
        return bool(self.language.covers(h, self._instance(x)))

    def is_more_general(self, g: Any, h: Any) -> bool:
        return bool(self.language.is_more_general(g, h))

    def generalise(self, h: Any, x: Point) -> Iterable[Any]:
        return self.language.generalise(h, self._instance(x))

    def specialise(self, h: Any, x: Point) -> Iterable[Any]:
        return self.language.specialise(h, self._instance(x))


def _number(text: str) -> float | None:
    number = parse_number(text)
    return int(number) if number is not None and number.is_integer() else number
