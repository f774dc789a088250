"""Tables as CSV that a spreadsheet will not run as formulas."""

import gzip
import re
from collections.abc import Iterator

import numpy as np

from conceptlab.core.errors import FileError
from conceptlab.core.files import PathLike, check_output, write_file
from conceptlab.core.table import Table

_FORMULA = re.compile(r"(?![-+]?[\d.]*(e[-+]?\d+)?\Z)\s*[=+\-@]")
_BATCH_CELLS = 1_000_000


def csv_cell(text: str) -> str:
    """Guard a would-be formula with an apostrophe, which the reader's matching passes over.

    >>> [csv_cell(text) for text in ("=1+1", "-2.5", "+", "a, b")]
    ["'=1+1", '-2.5', '+', '"a, b"']
    """
    text = "'" + text if _FORMULA.match(text) else text
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text


def csv_chunks(table: Table) -> Iterator[str]:
    """The header and then batches of rows; a missing cell is `?`."""
    columns = [column.categorical() for column in table.columns]
    texts = [np.array([*map(csv_cell, column.values), "?"], object) for column in columns]
    yield ",".join(csv_cell(column.name) for column in columns) + "\n"
    batch = max(1, _BATCH_CELLS // len(columns))
    for start in range(0, len(table), batch):
        cells = (
            text[c.codes[start : start + batch]].tolist()
            for text, c in zip(texts, columns, strict=True)
        )
        yield "\n".join(map(",".join, zip(*cells, strict=True))) + "\n"


def check_table_name(path: PathLike) -> None:
    if not str(path).lower().removesuffix(".gz").endswith((".csv", ".txt")):
        raise FileError(f"Cannot write a table to {path}. End the name with .csv or .csv.gz.")
    check_output(path)


def write_csv(table: Table, path: PathLike) -> None:
    """Write UTF-8, gzipped if the name ends in .gz."""
    check_table_name(path)
    name = str(path).lower()
    chunks = (chunk.encode() for chunk in csv_chunks(table))
    write_file(
        path, (gzip.compress(c, 3, mtime=0) for c in chunks) if name.endswith(".gz") else chunks
    )
