"""Read the cells of one sheet of an Excel or OpenDocument workbook."""

import io
import zipfile
import zlib
from functools import partial
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from mtassay.core.errors import make_file_error
from mtassay.ingest.parsers.decoding import check_uncompressed_size, get_suffix, open_binary
from mtassay.ingest.parsers.table_limits import check_cell_count
from mtassay.ingest.parsers.workbook_limits import check_workbook_size


def read_sheet(path: Path, name: str | None) -> tuple[list[tuple[int, list[Any]]], str, list[str]]:
    """Return the numbered rows of sheet `name`, its name, and all sheet names. The default is the first sheet with a
    table.
    """
    with open_binary(path) as file:
        data = io.BytesIO(file.read())
    try:
        if zipfile.is_zipfile(data):
            check_workbook_size(path, zipfile.ZipFile(data))
        data.seek(0)
        book = CalamineWorkbook.from_filelike(data)
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible or s.name == name]
        if not names or (name and name not in names):
            raise make_file_error(str(path), None, f"it has no sheet '{name}'. It has: {', '.join(names)}.")
        has_merged_cells = get_suffix(path) != ".ods"  # calamine does not report those of ODS
        load_sheet = partial(book.get_sheet_by_name, load_merged_cells=has_merged_cells)
        table_sheets = (s for s in map(load_sheet, names) if s.height > 1 and s.width > 1)
        sheet = load_sheet(name) if name else next(table_sheets, None) or load_sheet(names[0])
        return list(enumerate(_read_cells(path, sheet, has_merged_cells), 1)), sheet.name, names
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, ExpatError, ValueError) as error:
        message = f"it does not open as a workbook ({error}). Save it again, without a password."
        raise make_file_error(str(path), None, message) from error


def _read_cells(path: Path, sheet: CalamineSheet, has_merged_cells: bool) -> list[list[Any]]:
    """Return the rows of `sheet`, repeating a vertically merged cell, such as a document name, in each of its rows."""
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    cell_count = character_count = 0
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if has_merged_cells else ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = cells = rows[top][left : left + 1]
            check_cell_count(cell_count := cell_count + 1, str(path))
            check_uncompressed_size(path, character_count := character_count + len(str(cells[0]) if cells else ""))
    return rows
