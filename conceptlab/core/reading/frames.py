"""Tables that are already in memory: data frames, arrays, and lists of rows."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from conceptlab.core.errors import TableError
from conceptlab.core.reading.layout import Row, sheet_of_rows
from conceptlab.core.reading.options import Format
from conceptlab.core.reading.sheet import Cells, Sheet, Words, cells_of_array
from conceptlab.core.spelling import spell
from conceptlab.core.table import ABSENT, Categorical, Table, code_type

_MANY_CELLS = 2000


def sheet_in_memory(source: Any, form: Format) -> Sheet:
    if isinstance(source, Table):
        return _sheet_of_table(source)
    if isinstance(source, np.ndarray):
        return _sheet_of_array(source, form)
    if isinstance(source, Mapping):
        return _sheet_of_columns(source)
    if hasattr(type(source), "columns"):
        return _sheet_of_frame(source, form)
    if _is_x_and_y(source):
        return _sheet_of_x_and_y(source[0], source[1], form)
    if not is_row(source):
        raise _not_a_table(source)
    rows = list(source)
    if rows and all(isinstance(row, Mapping) for row in rows):
        names = dict.fromkeys(name for row in rows for name in row)
        return _sheet_of_columns({name: [row.get(name) for row in rows] for name in names})
    if not all(is_row(row) and not isinstance(row, Mapping) for row in rows):
        raise TableError("Every row must be a list of cells, or every row a dict.")
    # A row of Nones is a row of missing cells, not a blank line.
    spelt = (Row(line, [spell(cell) or "?" for cell in row]) for line, row in enumerate(rows, 1))
    return replace(sheet_of_rows(spelt, form), lines=None)


def is_row(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _is_x_and_y(source: Any) -> bool:
    if not isinstance(source, tuple) or len(source) != 2:
        return False
    x = source[0]
    return len(getattr(x, "shape", ())) == 2 or (isinstance(x, list) and bool(x) and is_row(x[0]))


def _sheet_of_x_and_y(x: Any, y: Any, form: Format) -> Sheet:
    sheet = sheet_in_memory(x, replace(form, header=False))
    labels = _sheet_of_columns({"": y}).columns[0]
    if len(labels) != len(sheet):
        raise TableError(f"X has {len(sheet):,} rows, but y has {len(labels):,}.")
    names = sheet.names and [*sheet.names, spell(getattr(y, "name", None)) or "y"]
    return replace(sheet, names=names, columns=[*sheet.columns, labels])


def _not_a_table(source: object) -> TableError:
    return TableError(
        f"Cannot read a table from {type(source).__name__}. "
        "Give a path, a data frame, a two-dimensional array or a list of rows."
    )


def _sheet_of_table(table: Table) -> Sheet:
    columns: list[Cells] = [
        Words(list(c.values), c.codes, True) if isinstance(c, Categorical) else c.numbers
        for c in table.columns
    ]
    domains = {
        position: column.values
        for position, column in enumerate(table.columns)
        if isinstance(column, Categorical) and column.declared
    }
    return Sheet([column.name for column in table.columns], columns, domains=domains)


def _sheet_of_array(array: Any, form: Format) -> Sheet:
    if array.dtype.names:
        return _sheet_of_columns({name: array[name] for name in array.dtype.names})
    if array.ndim != 2:
        raise TableError(f"An array needs two dimensions to be a table; this has {array.ndim}.")
    if array.dtype.kind in "biuf":
        return Sheet(
            None,
            [
                cells_of_array(column)
                for column in (array if hasattr(array, "mask") else np.asarray(array)).T
            ],
        )
    return sheet_in_memory(array.tolist(), form)


def _sheet_of_columns(columns: Mapping[Any, Any]) -> Sheet:
    if not all(map(is_row, columns.values())):
        raise TableError("A dict must hold a list for each column. Put a single row in a list.")
    cells = [
        cells_of_array(column) if isinstance(column, np.ndarray) else Words.of(column)
        for column in columns.values()
    ]
    if len({len(column) for column in cells}) > 1:
        lengths = ", ".join(f"{name} {len(c)}" for name, c in zip(columns, cells, strict=True))
        raise TableError(f"The columns must be equally long: {lengths}.")
    return Sheet([spell(name) for name in columns], cells)


def _sheet_of_frame(source: Any, form: Format) -> Sheet:
    if hasattr(type(source), "reset_index"):
        return _sheet_of_pandas(source, form)
    import narwhals as nw

    try:
        frame = nw.from_native(source)
    except TypeError:
        raise _not_a_table(source) from None
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    names = [spell(name) for name in frame.columns]
    columns = [_cells_of_series(series) for series in frame.iter_columns()]
    return Sheet(names, columns)


def _sheet_of_pandas(frame: Any, form: Format) -> Sheet:
    """pandas has its own index and its own codes. A named index is a column like any other."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    labels = frame.columns.tolist()
    by_position = form.expected and labels == list(range(len(labels))) and "0" not in form.expected
    columns = [_cells_of_pandas(series.array) for _, series in frame.items()]
    return Sheet(None if by_position else [spell(label) for label in labels], columns)


def _cells_of_pandas(array: Any) -> Cells:
    if hasattr(array, "categories"):
        return Words(
            [spell(value) for value in array.categories.tolist()], array.codes.copy(), True
        )
    if array.dtype.kind in "iuf":
        return cells_of_array(np.asarray(array))
    try:
        codes, distinct = _factorized(array)
    except TypeError:  # a cell that cannot be hashed, which Words.of will name
        return Words.of(array)
    return Words(
        [spell(v) for v in np.asarray(distinct, object)], codes.astype(code_type(len(distinct)))
    )


def _factorized(array: Any) -> Any:
    """Cells are mostly a few objects, whose addresses hash faster than their text."""
    holds_objects = getattr(array.dtype, "storage", "") == "python" or str(array.dtype) == "object"
    if not holds_objects or len(array) < _MANY_CELLS:
        return array.factorize()
    import pandas as pd

    codes, addresses = pd.factorize(np.frombuffer(np.asarray(array).tobytes(), np.intp))
    examples = np.empty(len(addresses), np.intp)
    examples[codes] = np.arange(len(codes))
    merged, distinct = array.take(examples).factorize()
    return merged.take(codes), distinct


def _cells_of_series(series: Any) -> Cells:
    import narwhals as nw

    if series.dtype.is_numeric():
        return cells_of_array(series.to_numpy())
    if series.dtype not in (nw.String, nw.Categorical, nw.Enum):
        return Words.of(series.to_list())
    text = series.cast(nw.String)
    known = series.dtype == nw.Enum
    values = list(
        series.dtype.categories if known else text.drop_nulls().unique(maintain_order=True)
    )
    codes = text.replace_strict(values, range(len(values)), return_dtype=nw.Int32).fill_null(ABSENT)
    return Words(values, codes.to_numpy(), series.dtype != nw.String)
