"""How far a workbook's sheets reach, found before it is opened.

calamine allocates a sheet's whole rectangle, so one far-off cell would end the process.
"""

import re
from typing import TYPE_CHECKING

from conceptlab.core.files import check_size
from conceptlab.core.reading.sheet import check_cells

if TYPE_CHECKING:
    from zipfile import ZipFile

ODS_CONTENT = "content.xml"
_ADVICE = "Delete stray cells, or save it as CSV."
_FILLED_XLSX_CELL = re.compile(rb' r="([A-Za-z]{1,9})(\d{1,18})"[^>/]*+>')
_ODS_TAG = re.compile(rb"<table:(table-row|table-cell|covered-table-cell|table)([\s/>][^<>]*+)")
_REPEATS = re.compile(rb'-repeated="(\d{1,18})')


def check_extent(archive: "ZipFile") -> None:
    check_size(sum(part.file_size for part in archive.filelist))
    for name in archive.namelist():
        if name == ODS_CONTENT:
            _check_ods(archive.read(name))
        elif name.lower().endswith(".xml"):
            _check_xlsx(archive.read(name))


def _check_xlsx(part: bytes) -> None:
    if cells := _FILLED_XLSX_CELL.findall(part):
        columns, rows = map(set, zip(*cells, strict=True))
        last = max(map(bytes.upper, columns), key=lambda letters: (len(letters), letters))
        width = sum((letter - 64) * 26**n for n, letter in enumerate(reversed(last)))
        what = f"A sheet that reaches column {last.decode()}"
        check_cells(max(map(int, rows)), width, what, _ADVICE)


def _check_ods(content: bytes) -> None:
    """Here a row or a cell has no address, but may say that it is repeated."""
    row = column = width = 0
    for kind, attributes in map(re.Match.groups, _ODS_TAG.finditer(content)):
        times = int(repeats[1]) if (repeats := _REPEATS.search(attributes)) else 1
        if kind == b"table":
            row = width = 0
        elif kind == b"table-row":
            row, column = row + times, 0
        else:
            column += times
            if b"value" in attributes or b"formula" in attributes:
                width = max(width, column)
                check_cells(row, width, "A sheet", _ADVICE)
