"""Text with a separator between cells: CSV, TSV and columns set off by spaces."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from conceptlab.core.errors import TableError
from conceptlab.core.reading.gathering import HEAD_ROWS, content_rows, head_of, sheet_of_rows
from conceptlab.core.reading.layout import Row, find_layout, is_filler, usual_width
from conceptlab.core.reading.numerals import is_not_available, is_number
from conceptlab.core.reading.options import Format
from conceptlab.core.reading.sheet import Sheet
from conceptlab.core.spelling import Names

BULK_BYTES, BULK_ROWS = 1_000_000, 1000  # polars is slow to import, and to start on each column
SPACES = " "
# In order of preference: commas also occur inside numbers and sentences.
_SEPARATORS = ("\t", ";", "|", ",", "，")
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": SPACES}
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[\r\n]')
_QUOTED = re.compile(r'"[^"]*"')
_SPACED_CELL = re.compile(r'"([^"]*)"(?!\S)|(\S+)')


def read_delimited(data: bytes, form: Format) -> Sheet:
    """Read separated UTF-8 text, in bulk where it is large and regular."""
    if hint := _EXCEL_HINT.match(next(_lines(data), "")):
        form = replace(form, separator=form.separator or hint[1], skip=max(form.skip, 1))
    separator = _given_separator(form.separator)
    if separator is None and _is_one_column_of_decimals(
        islice(_lines(data), form.skip, None), form
    ):
        separator = ";"
    separator = separator or find_separator(islice(_lines(data), form.skip, None))
    sheet = None
    if len(data) > BULK_BYTES and _likely_lines(data) > BULK_ROWS:
        from conceptlab.core.reading.bulk import read_bulk

        head = head_of(content_rows(split_rows(_lines(data), separator), form))
        sheet = read_bulk(data, separator, find_layout(head, form), head, form)
    if sheet is None:
        sheet = sheet_of_rows(split_rows(_lines(data), separator), form)
    return replace(sheet, separator=separator)


def _likely_lines(data: bytes) -> float:
    top = data[: 2**20]
    return (top.count(b"\n") + 1) * len(data) / len(top)


def _is_one_column_of_decimals(text: Iterable[str], form: Format) -> bool:
    """Under the one name that is expected, 2,75 is a number and not two cells."""
    lines = (line.strip() for line in islice(text, HEAD_ROWS) if not is_filler([line]))
    if not form.expected or Names(form.expected).find(next(lines, "").strip('"')) is None:
        return False
    return all(is_number(line) or is_not_available(line) for line in lines)


def _lines(data: bytes) -> Iterator[str]:
    with io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="") as lines:
        yield from lines


def _given_separator(separator: str | None) -> str | None:
    separator = _SEPARATOR_NAMES.get(separator or "", separator)
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise TableError(f"--separator takes one character, tab or space, not {separator!r}.")
    return separator


def split_rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    """Split lines into cells; a quoted cell may run over several lines."""
    if separator == SPACES:
        return (Row(number, _split_at_spaces(line)) for number, line in enumerate(lines, 1))
    return _split_quoted(lines, separator)


def _split_at_spaces(line: str) -> list[str]:
    if line.startswith("# "):
        return [line]
    return line.split() if '"' not in line else [a or b for a, b in _SPACED_CELL.findall(line)]


def _split_quoted(lines: Iterable[str], separator: str) -> Iterator[Row]:
    exhausted = False
    spanned: list[str] = []

    def watched() -> Iterator[str]:
        nonlocal exhausted
        for text in lines:
            spanned.append(text)
            yield text
        exhausted = True

    reader = csv.reader(watched(), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            # The reader looks past the last line only while it is inside quotes.
            if exhausted:
                raise csv.Error
            if len(spanned) > 1 and {text.count(separator) for text in spanned} == {len(cells) - 1}:
                raise TableError(
                    f"A quote joins lines {line} to {reader.line_num}, though each looks like a "
                    "row. Remove the stray quotes, or the line break inside the cell."
                )
            yield Row(line, cells if spanned[0].strip(" \r\n") else [])
            spanned.clear()
            line = reader.line_num + 1
    except csv.Error:
        raise TableError(
            f"Line {line} opens a quote that is never closed, or has a cell of more than "
            f"{csv.field_size_limit():,} characters. Close the quote, or shorten the cell."
        ) from None


def find_separator(text: Iterable[str]) -> str:
    """Choose the separator that gives the most lines of one width.

    >>> find_separator(["x;y", "0,5;1,5"]), find_separator(["x y", "1 2"])
    (';', ' ')
    """
    lines = list(islice((line for line in text if not is_filler([line])), HEAD_ROWS))
    fit = {separator: _regularity(lines, separator) for separator in (*_SEPARATORS, SPACES)}
    best = max(_SEPARATORS, key=fit.__getitem__)
    if fit[best] < min(0.4, fit[SPACES]):
        return SPACES
    # Tabs also line up columns, and commas also sit inside numbers.
    decimal_commas = best == "," and all(
        re.fullmatch(r"[^,]*|-?\d+,\d+", cell) for line in lines for cell in line.split()
    )
    if (best == "\t" or decimal_commas) and fit[SPACES] > fit[best] - decimal_commas / 1000:
        return SPACES
    return best if fit[best] else ","


def _regularity(lines: list[str], separator: str) -> float:
    """The share of lines that this separator cuts into the usual number of cells."""
    if separator == SPACES:
        widths = [len(_split_at_spaces(line)) for line in lines]
    else:
        bare = (_QUOTED.sub("", line) for line in lines)
        # A tab after a comma is only spacing.
        widths = [line.replace(",\t", ",").count(separator) + 1 for line in bare]
    split = [width for width in widths if width > 1]
    share = split.count(usual_width(split)) / len(widths) if split else 0.0
    return share if separator != SPACES or share > 0.5 else 0.0
