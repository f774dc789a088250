"""Spreadsheets: xlsx, xls and ods."""

import io
import re
from typing import Any

from conceptlab.core.errors import ConceptLabError, TableError
from conceptlab.core.phrases import listed
from conceptlab.core.reading.extent import ODS_CONTENT, check_extent
from conceptlab.core.reading.gathering import sheet_of_values
from conceptlab.core.reading.options import Format
from conceptlab.core.reading.sheet import Sheet
from conceptlab.core.spelling import find_name

ZIP_MARK = b"PK\x03\x04"
WORKBOOK_MARKS = (ZIP_MARK, b"\xd0\xcf\x11\xe0")


def read_workbook(data: bytes, form: Format) -> Sheet:
    """Read the sheet that was asked for, or else the only one that holds a table."""
    pages = _pages(data, form.sheet)
    tables = [name for name, rows in pages.items() if _holds_a_table(rows)]
    if len(tables) > 1:
        raise TableError(f"Several sheets hold tables. Give --sheet one of: {listed(tables)}.")
    name = tables[0] if tables else max(pages, key=lambda name: len(pages[name]))
    sheet = sheet_of_values(pages[name], form, in_memory=False)
    return sheet.noting(f"sheet {name}") if len(pages) > 1 else sheet


def _pages(data: bytes, wanted: str | None) -> dict[str, list[list[Any]]]:
    import zipfile

    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    try:
        is_ods = False
        if data.startswith(ZIP_MARK):
            archive = zipfile.ZipFile(io.BytesIO(data))
            check_extent(archive)
            if is_ods := ODS_CONTENT in archive.namelist():
                _refuse_merged_rows(archive.read(ODS_CONTENT))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if wanted is not None or not names:
            names = [book.sheet_names[find_name(wanted, book.sheet_names, "sheet")]]
        return {
            name: _rows(book.get_sheet_by_name(name, load_merged_cells=not is_ods), not is_ods)
            for name in names
        }
    except (ConceptLabError, MemoryError, KeyboardInterrupt):
        raise
    except BaseException as error:  # zipfile has many kinds, and a panic in Rust is no Exception
        raise TableError(
            f"The file is not a workbook that can be read ({error}). "
            "If it is a zip archive, unpack it; otherwise save it again as xlsx or CSV."
        ) from None


def _refuse_merged_rows(content: bytes) -> None:
    """calamine cannot tell which ods cells are merged, so all but the top one would be gaps."""
    if any(int(rows) > 1 for rows in re.findall(rb'number-rows-spanned="(\d{1,9})', content)):
        raise TableError("The ods file has cells merged down several rows. Save it as xlsx.")


def _rows(page: Any, has_merges: bool) -> list[list[Any]]:
    """A sheet's cells. One that is merged down several rows belongs to each of them."""
    rows: list[list[Any]] = page.to_python(skip_empty_area=False, preserve_errors=True)
    merged = page.merged_cell_ranges if has_merges else None
    for (top, left), (bottom, right) in merged or ():
        if left == right and top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return rows


def _holds_a_table(rows: list[list[Any]]) -> bool:
    return sum(sum(cell != "" for cell in row) > 1 for row in rows[:100]) > 2
