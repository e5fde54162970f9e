"""Dispatch a table to an export format, and implement CSV, JSON and Markdown. User text is escaped in each."""

import codecs
import csv
import io
import json
import math
import re
from collections.abc import Callable
from typing import Any

from mtassay.exports.cells import collect_export_notes, format_rows, get_visible_columns, to_single_line
from mtassay.exports.latex import format_latex
from mtassay.exports.plain_text import format_plain_text
from mtassay.exports.xlsx import format_xlsx
from mtassay.queries.core.table import Table

_FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|~$&#!]")


def format_csv(table: Table) -> str:
    """Return `table` as CSV, with an apostrophe before any text that a spreadsheet would evaluate as a formula."""

    def escape_formulas(cells: list[Any]) -> list[Any]:
        if str not in set(map(type, cells)):
            return cells
        return ["'" + c if isinstance(c, str) and c.startswith(_FORMULA_PREFIXES) else c for c in cells]

    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(escape_formulas([column.name for column in table.columns]))
    writer.writerows(zip(*map(escape_formulas, get_visible_columns(table)), strict=True))
    return buffer.getvalue()


def format_json(table: Table) -> str:
    def replace_non_finite(cell: Any) -> Any:
        return None if isinstance(cell, float) and not math.isfinite(cell) else cell

    column_names = [column.name for column in table.columns]
    rows = (
        dict(zip(column_names, map(replace_non_finite, row), strict=True))
        for row in zip(*get_visible_columns(table), strict=True)
    )
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    return "[" + ",\n ".join(map(encode, rows)) + "]\n"


def format_markdown(table: Table) -> str:
    def escape_markdown(text: str) -> str:
        return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", text)

    header, *rows = format_rows(table, escape_markdown)
    alignment_row = ["---:" if table.is_numeric(column.name) else "---" for column in table.columns]
    lines = [f"| {' | '.join(row)} |" for row in (header, alignment_row, *rows)]
    notes = [f"- {escape_markdown(to_single_line(note))}" for note in collect_export_notes(table)]
    return "\n".join(lines + (["", *notes] if notes else [])) + "\n"


_TEXT_FORMATTERS: dict[str, Callable[[Table], str]] = {
    "table": format_plain_text,
    "csv": format_csv,
    "json": format_json,
    "markdown": format_markdown,
    "latex": format_latex,
}


def export_table(table: Table, format: str) -> bytes:
    return format_xlsx([table]) if format == "xlsx" else _TEXT_FORMATTERS[format](table).encode()


def export_table_file(table: Table, format: str) -> bytes:
    """As `export_table`, with a byte order mark before CSV. Without it, Excel decodes with the local code page."""
    return (codecs.BOM_UTF8 if format == "csv" else b"") + export_table(table, format)
