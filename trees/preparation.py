"""Columns as the learners that need categories, or no gaps, must have them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from conceptlab.core.phrases import listed
from conceptlab.core.table import Categorical, Column, Numeric
from conceptlab.learning.fills import Fill
from conceptlab.learning.ranges import binned
from conceptlab.learning.training import Training

GAP, BINS, _MOST_CODES, _GROUPED = "?", 4, 20, "grouped"


def with_columns(rows: Training, columns: list[Column]) -> Training:
    kinds = {column.name: getattr(column, "values", None) for column in columns}
    return replace(rows, columns=columns, schema=replace(rows.schema, kinds=kinds))


def with_gaps_as_values(rows: Training, positions: Iterable[int]) -> Training:
    """Give these columns ? as a last value, which `gap_fills` then puts in their gaps."""
    columns = list(rows.columns)
    for position in positions:
        column = columns[position].categorical()
        if column.values[-1:] != (GAP,):
            columns[position] = replace(column, values=(*column.values, GAP))
    return with_columns(rows, columns)


def gap_fills(rows: Training) -> Iterator[Fill]:
    for position, values in enumerate(rows.schema.domains):
        if values and values[-1] == GAP:
            yield Fill(position, len(values) - 1)


def as_categories(rows: Training, bins: int | None) -> Training:
    """A few whole numbers are categories, and other numbers are grouped. A gap is a value."""
    columns, grouped = list(rows.columns), []
    for position, column in enumerate(columns):
        if isinstance(column, Numeric):
            codes = whole_codes(column)
            if codes is None or len(codes.values) > (bins or _MOST_CODES):
                codes = binned(column, bins or BINS).categorical()
                grouped += [column.name] * (len(codes.values) < len(column.categorical().values))
            columns[position] = codes
    if grouped:
        note = f"{_GROUPED} {listed(grouped, 4)} into {bins or BINS} ranges (--bins)"
        rows = replace(rows, notes=(*rows.notes, note))
    gappy = [n for n, column in enumerate(columns) if column.missing.any()]
    return with_gaps_as_values(with_columns(rows, columns), gappy)


def grouping(rows: Training) -> list[str]:
    """The note that `as_categories` left, if it put numbers in ranges."""
    return [note for note in rows.notes if note.startswith(_GROUPED)]


def whole_codes(column: Numeric) -> Categorical | None:
    """The column as categories, unless it has fractions or very many numbers."""
    numbers = column.numbers
    if ((numbers == 0) | (is_one := numbers == 1)).all() and 0 < is_one.sum() < len(numbers):
        return Categorical(column.name, ("0", "1"), is_one.view(np.int8))  # as one-hot tables are
    if (column.pool % 1 > 0).any() or len((codes := column.categorical()).values) > 100:
        return None
    return codes
