"""Large, regular files, split by polars.

Anything irregular makes read_bulk decline, and the row-by-row reader then reads the file or
names the line at fault. Columns of plain numbers are parsed here only where that reader would
find the same numbers.
"""

import csv
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, repeat

import numpy as np
import polars as pl
from numpy.typing import NDArray

from conceptlab.core.reading.layout import Layout, Row
from conceptlab.core.reading.numerals import digit_code_among, evident_mark, parse_numbers
from conceptlab.core.reading.options import Format
from conceptlab.core.reading.sheet import LONGEST_NUMBER, Cells, Sheet, Words, is_blank
from conceptlab.core.table import ABSENT, code_type, recode

_GAPS = ("", "?", "NA")


def read_bulk(
    data: bytes, separator: str, layout: Layout, head: Sequence[Row], form: Format
) -> Sheet | None:
    """Read the rows below the header, or return None if they need care."""
    sample = [row.cells for row in head if row.line >= layout.first_line]
    width = len(sample[0]) if sample else 0
    if not separator.isascii() or width < layout.width or any(len(r) != width for r in sample):
        return None
    if any("\n" in cell for cells in sample for cell in cells):
        return None
    if b"\r" in data and data.count(b"\r") != data.count(b"\r\n"):
        return None
    mark = form.decimal or evident_mark(map(str.strip, chain.from_iterable(sample)))
    tops = zip(*sample, strict=True)
    measured = [not form.as_text and _is_measured(cells, mark or ".") for cells in tops]
    frame = _parse(data, separator, layout.first_line - 1, measured)
    if frame is None or frame.height < len(sample):
        return None
    lines = np.arange(frame.height) + layout.first_line
    if separator == " " and any(frame.null_count().row(0)):
        return None
    # polars fills a short row with nulls, so rows that end in one are looked at again.
    suspects = frame.to_series(width - 1).is_null().arg_true().to_numpy()
    with ThreadPoolExecutor(pl.thread_pool_size()) as threads:
        columns = list(threads.map(_cells_of_series, frame, repeat(mark)))
    if not all(map(_is_regular, columns, repeat(separator))) or not all(
        map(is_blank, columns[layout.width :])
    ):
        return None
    fillers = _fillers_among(data, separator, lines[suspects], layout)
    sheet = Sheet(layout.names, columns[: layout.width], lines, layout.notes, decimal=mark or ".")
    return sheet.without(np.isin(lines, fillers)) if fillers else sheet


def _is_measured(cells: Sequence[str], mark: str) -> bool:
    """Whether a column has so many different plain numbers that parsing beats a dictionary."""
    texts = [text for text in dict.fromkeys(map(str.strip, cells)) if text not in _GAPS]
    return (
        len(texts) > len(cells) // 4
        and not "".join(texts).strip(f"-+0123456789eE{mark}")
        and (mark not in "".join(texts) or evident_mark(texts) == mark)
        and not np.isnan(parse_numbers(texts, mark)).any()
        and not digit_code_among(texts)
    )


def _parse(data: bytes, separator: str, skip: int, measured: list[bool]) -> pl.DataFrame | None:
    schema: dict[str, pl.DataType] = {
        str(position): pl.String() if numbers else pl.Categorical(pl.Categories.random())
        for position, numbers in enumerate(measured)
    }
    try:
        return pl.read_csv(
            data, has_header=False, separator=separator, skip_lines=skip, schema=schema
        )
    except pl.exceptions.PolarsError:
        return None


def _cells_of_series(series: pl.Series, mark: str | None) -> Cells:
    if series.dtype == pl.String:
        pointed = series.str.replace_many([",", "."], [".", ","]) if mark == "," else series
        numbers = pointed.str.strip_chars(" ").cast(pl.Float64, strict=False)
        failed = series.filter(numbers.is_null()).str.strip_chars(" ").drop_nulls()
        are_codes = (numbers % 1 == 0).all() and series.str.contains(r"^ *0\d").any()
        are_long = (numbers.abs() >= LONGEST_NUMBER).any()
        is_doubtful = mark is None and series.str.contains(".", literal=True).any()
        if failed.is_in(_GAPS).all() and not (are_codes or are_long or is_doubtful):
            return numbers.to_numpy()
        series = series.cast(pl.Categorical(pl.Categories.random()))
    distinct = series.unique(maintain_order=True).drop_nulls()
    ranks = np.argsort(distinct.to_physical().to_numpy())
    codes = series.to_physical().cast(pl.Int32).fill_null(ABSENT).to_numpy()
    return Words(distinct.to_list(), recode(codes.astype(code_type(len(ranks))), ranks))


def _is_regular(cells: Cells, separator: str) -> bool:
    """Line breaks in cells upset line numbers, and polars reads a quote after a space as text."""
    if not isinstance(cells, Words):
        return True
    if max(map(len, cells.spellings), default=0) > csv.field_size_limit():
        return False
    joined = "\0" + "\0".join(cells.spellings)
    if separator == " " and (joined.split() != [joined] or '"' in joined or "#" in cells.spellings):
        return False
    return not any(mark in joined for mark in ("\n", "\r", ' "', "\0---", "\0+--", "\0:-", "\0==="))


def _fillers_among(
    data: bytes, separator: str, suspects: NDArray[np.int_], layout: Layout
) -> list[int]:
    """Check the length of the rows on these lines, and return the lines that hold no row."""
    if not len(suspects):
        return []
    ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
    starts = np.concatenate([[0], ends + 1, [len(data)]])
    spans = zip(starts[suspects - 1].tolist(), starts[suspects].tolist(), strict=True)
    texts = (data[start:end].decode() for start, end in spans)
    rows = csv.reader(texts, delimiter=separator, skipinitialspace=True)
    fillers = []
    for line, cells in zip(suspects.tolist(), rows, strict=True):
        if layout.skips(cells):
            fillers.append(line)
        else:
            layout.fitted(Row(line, cells))
    return fillers
