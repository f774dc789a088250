"""The conditions that rules are made of."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.concepts.languages.cells.quoting import comparison, quoted
from conceptlab.core.table import ABSENT, Column, Flags, Numeric
from conceptlab.learning.schema import Schema

SIGNS = ("=", "!=", "<=", ">", "is missing")
EQUAL, UNEQUAL, AT_MOST, ABOVE, MISSING = range(5)
Places = NDArray[np.intp]


@dataclass(frozen=True)
class Condition:
    """`value` is a threshold or a category's code. A gap meets only `is missing`."""

    column: int
    sign: int
    value: float

    def holds(self, columns: Sequence[Column], rows: Any = slice(None)) -> Flags:
        column = columns[self.column]
        if isinstance(column, Numeric):
            numbers = column.numbers[rows]
            if self.sign == MISSING:
                return np.asarray(np.isnan(numbers))
            return np.asarray(
                numbers <= self.value if self.sign == AT_MOST else numbers > self.value
            )
        codes, code = column.codes[rows], ABSENT if self.sign == MISSING else int(self.value)
        met: Flags = (codes != code) & (codes != ABSENT) if self.sign == UNEQUAL else codes == code
        return met

    def data(self, schema: Schema) -> dict[str, Any]:
        values = schema.domains[self.column]
        value = None if self.sign == MISSING else values[int(self.value)] if values else self.value
        return {"attribute": schema.names[self.column], "test": SIGNS[self.sign], "value": value}

    def text(self, schema: Schema) -> str:
        name, sign, value = self.data(schema).values()
        return f"{quoted(name)} {sign}" if value is None else comparison(name, sign, value)


def meeting(conditions: Iterable[Condition], columns: Sequence[Column], rows: Places) -> Places:
    for condition in conditions:
        rows = rows[condition.holds(columns, rows)]
    return rows
