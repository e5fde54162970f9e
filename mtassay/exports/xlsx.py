"""Write tables as Excel sheets. User text is always written as a string, never as a formula."""

import io
import re
from collections.abc import Sequence
from typing import Any

from mtassay.core.errors import InputError
from mtassay.exports.cells import collect_export_notes, get_visible_columns
from mtassay.queries.core.table import Column, Table

MAX_EXCEL_ROWS, MAX_EXCEL_CELL_LENGTH = 1_048_575, 32_767


def format_xlsx(tables: Sequence[Table]) -> bytes:
    """Return a workbook with one sheet for each of `tables` and one for their notes."""
    import xlsxwriter

    buffer = io.BytesIO()
    options = {"strings_to_urls": False, "nan_inf_to_errors": True, "constant_memory": True}
    notes = [(table.title, note) for table in tables for note in collect_export_notes(table)]
    columns = (Column("table", "Table"), Column("note", "Note"))
    with xlsxwriter.Workbook(buffer, options) as workbook:
        for table in [*tables, *([Table.from_rows("Notes", columns, notes)] if notes else [])]:
            _write_sheet(workbook, table)
    return buffer.getvalue()


def _write_sheet(workbook: Any, table: Table) -> None:
    if len(table) > MAX_EXCEL_ROWS:
        raise InputError(f"'{table.title}' has {len(table):,} rows, more than Excel holds. Use CSV.")
    name = re.sub(r"[\[\]:*?/\\']", " ", table.title).strip()[:27] or "Table"
    is_duplicate_name = any(sheet.name.lower() == name.lower() for sheet in workbook.worksheets())
    sheet = workbook.add_worksheet(f"{name} {len(workbook.worksheets())}" if is_duplicate_name else name)
    sheet.freeze_panes(1, 0)
    header_format = workbook.add_format({"bold": True})
    for column_index, column in enumerate(table.columns):
        number_format = f"{0:.{column.decimals or 0}{'%' if column.is_share else 'f'}}"
        style = None if column.decimals is None else workbook.add_format({"num_format": number_format})
        max_length = max(len(text) for text in (column.name, *map(column.format_value, table[column.name][:100])))
        sheet.set_column(column_index, column_index, min(max_length + 2, 70), style)
        write_text(sheet, 0, column_index, column.name, header_format)
        if column.help or column.label.lower() != column.name.lower():
            sheet.write_comment(0, column_index, f"{column.heading}\n{column.help}".strip(), {"x_scale": 2})
    sheet.autofilter(0, 0, len(table), len(table.columns) - 1)
    for row_number, row in enumerate(zip(*get_visible_columns(table), strict=True), 1):
        for column_index, cell in enumerate(row):
            if isinstance(cell, int | float):
                sheet.write(row_number, column_index, cell)
            elif cell is not None and write_text(sheet, row_number, column_index, str(cell)):
                limit = f"{MAX_EXCEL_CELL_LENGTH:,} characters"
                raise InputError(f"Row {row_number} of '{table.title}' has a cell over Excel's {limit}. Use CSV.")


def write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> int:
    """Write `text` to a cell, and return XlsxWriter's status code, which is nonzero if `text` is too long."""
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would parse it as rich-text XML
        return sheet.write_rich_string(row, column, "<", "r", text[2:], *style)
    return sheet.write_string(row, column, text, *style)
