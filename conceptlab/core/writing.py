"""Tables as CSV that a spreadsheet will not run as formulas."""

import gzip
import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from conceptlab.core.errors import FileError
from conceptlab.core.files import PathLike
from conceptlab.core.outputs import check_output, write_file
from conceptlab.core.table import Categorical, Column, Numeric, Table

_FORMULA = re.compile(r"(?![-+]?[\d.]*(e[-+]?\d+)?\Z)\s*[=+\-@]")
_BATCH_CELLS, _FEWEST_ROWS = 1_000_000, 100


def csv_cell(text: str) -> str:
    """Guard a would-be formula with an apostrophe, which the reader's matching passes over.

    >>> [csv_cell(text) for text in ("=1+1", "-2.5", "+", "a, b")]
    ["'=1+1", '-2.5', '+', '"a, b"']
    """
    text = "'" + text if _FORMULA.match(text) else text
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text


def csv_chunks(table: Table) -> Iterator[str]:
    """The header and then batches of rows; a missing cell is `?`."""
    yield ",".join(csv_cell(column.name) for column in table.columns) + "\n"
    spellers = list(map(_speller, table.columns))
    batch = max(_FEWEST_ROWS, _BATCH_CELLS // len(spellers))
    for start in range(0, len(table), batch):
        cells = (speller(slice(start, start + batch)) for speller in spellers)
        yield "\n".join(map(",".join, zip(*cells, strict=True))) + "\n"


def _speller(column: Column) -> Callable[[slice], list[str]]:
    """Categories are spelt once. Numbers may all differ, so are spelt a batch at a time."""
    if isinstance(column, Numeric):
        return lambda rows: _cells(column.take(rows).categorical())
    guarded = replace(column, values=tuple(map(csv_cell, column.values)))
    return lambda rows: _cells(guarded.take(rows))


def _cells(column: Categorical) -> list[str]:
    return list(map((*column.values, "?").__getitem__, column.codes.tolist()))


def check_table_name(path: PathLike) -> None:
    if not str(path).lower().removesuffix(".gz").endswith((".csv", ".txt")):
        raise FileError(f"Cannot write a table to {path}. End the name with .csv or .csv.gz.")
    check_output(path)


def write_csv(table: Table, path: PathLike) -> None:
    """Write UTF-8, gzipped if the name ends in .gz."""
    check_table_name(path)
    name = str(path).lower()
    chunks = (chunk.encode(errors="backslashreplace") for chunk in csv_chunks(table))
    write_file(
        path, (gzip.compress(c, 3, mtime=0) for c in chunks) if name.endswith(".gz") else chunks
    )
