"""Weighted sums of attributes. A tree tests each as if it were one more numeric column."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from conceptlab.core.saving import require, saved_numbers, saved_places
from conceptlab.core.spelling import spell
from conceptlab.core.table import Column, Floats, Numeric, Rows
from conceptlab.learning.schema import Schema

NUMBER = -1


class Term(NamedTuple):
    """A coefficient times a column's number; or times 1 if its category is `code`, and else 0."""

    column: int
    code: int
    coefficient: float

    def cells(self, columns: Sequence[Column], rows: Rows) -> Floats:
        cells = columns[self.column].at(rows)
        return (
            cells if self.code == NUMBER else np.where(np.isnan(cells), cells, cells == self.code)
        )

    def text(self, schema: Schema) -> str:
        """Without its sign."""
        name, values = schema.names[self.column], schema.domains[self.column]
        subject = name if values is None else f"[{name} = {values[self.code]}]"
        size = abs(self.coefficient)
        return subject if size == 1 else f"{spell(size)} × {subject}"


@dataclass(frozen=True)
class Combination:
    terms: tuple[Term, ...]

    def at(self, columns: Sequence[Column], rows: Rows) -> Floats:
        """Added from left to right, as the exports add, so that all agree to the last bit."""
        first, *rest = self.terms
        with np.errstate(over="ignore", invalid="ignore"):
            total = first.coefficient * first.cells(columns, rows)
            for term in rest:
                total += term.coefficient * term.cells(columns, rows)
        return total

    def parts(self, schema: Schema) -> list[str]:
        signed = [f"{'-' if t.coefficient < 0 else '+'} {t.text(schema)}" for t in self.terms]
        return [signed[0].removeprefix("+ "), *signed[1:]]

    def data(self, schema: Schema) -> list[dict[str, Any]]:
        return [
            {
                "attribute": schema.names[column],
                "value": None if code == NUMBER else (schema.domains[column] or ())[code],
                "coefficient": coefficient,
            }
            for column, code, coefficient in self.terms
        ]

    @classmethod
    def from_state(cls, state: Any, schema: Schema) -> "Combination":
        columns, codes, coefficients = zip(*state, strict=True)
        places = saved_places(columns, len(state), 0, len(schema.names))
        arities = schema.arities[places]
        values = saved_places(codes, len(state), NUMBER, arities)
        require((values == NUMBER) == (arities == 0), "a term does not suit its column")
        numbers = saved_numbers(coefficients, len(state))
        return cls(tuple(map(Term, places.tolist(), values.tolist(), numbers.tolist())))


@dataclass(frozen=True, eq=False)
class _Summed(Numeric):
    """Worked out only for the rows that are asked for. `pool` is there for its length."""

    combination: Combination = Combination(())
    sources: Sequence[Column] = ()

    def at(self, rows: Rows) -> Floats:
        return self.combination.at(self.sources, rows)

    @property
    def missing(self) -> Any:
        return np.isnan(self.numbers)

    def take(self, rows: Rows) -> Numeric:
        return Numeric(self.name, self.at(rows))


def widened(schema: Schema, combinations: Sequence[Combination]) -> Schema:
    """The schema with a column for each combination, named by its formula."""
    kinds = dict(schema.kinds)
    for combination in combinations:
        name = " ".join(combination.parts(schema))
        while name in kinds:
            name = f"({name})"
        kinds[name] = None
    return replace(schema, kinds=kinds) if combinations else schema


def sources(schema: Schema, combinations: Sequence[Combination], column: int) -> list[int]:
    """The attributes that a tested column is made of."""
    if (place := column - len(schema.names)) < 0:
        return [column]
    return list(dict.fromkeys(term.column for term in combinations[place].terms))


def with_sums(columns: Sequence[Column], combinations: Sequence[Combination]) -> list[Column]:
    pool = np.broadcast_to(0.0, len(columns[0]))
    return [*columns, *(_Summed("", pool, None, each, columns) for each in combinations)]
