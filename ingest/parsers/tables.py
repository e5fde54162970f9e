"""Parse CSV, TSV, Excel, JSON Lines and Parquet tables into rows of text."""

import datetime
import json
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mtassay.core.errors import InputError, make_file_error
from mtassay.ingest.parsers.decoding import check_segment_length, decode_file, get_suffix
from mtassay.ingest.parsers.delimited import SEPARATORS, split_rows
from mtassay.ingest.parsers.json_lines import read_objects
from mtassay.ingest.parsers.table_limits import check_cell_count, check_column_count, check_encoded_size

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
BINARY_SUFFIXES = (*WORKBOOK_SUFFIXES, ".parquet")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", *JSON_SUFFIXES, *BINARY_SUFFIXES)

_MISSING_VALUES = {"", "none", "nan", "null", "na", "n/a", "#n/a", "-", "–", "—"}
_NUMBER_PATTERN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?")
_GROUPED_DIGITS_PATTERN = re.compile(r"[1-9]\d{0,2}([.,' ])\d{3}(\1\d{3})*")
_NumberedRows = Sequence[tuple[int, Sequence[Any]]]


@dataclass(frozen=True)
class RawTable:
    """A table of text cells. Every row is as wide as `header`. A blank cell is "", and an absent or null cell is
    None.
    """

    origin: str
    encoding: str
    header: list[str]
    rows: list[list[str | None]]
    line_numbers: list[int]
    sheet: str | None = None
    sheets: Sequence[str] = ()

    @property
    def encoding_notes(self) -> list[str]:
        """A note that names the encoding, except for a workbook, which has none."""
        return [] if self.sheets else [f"Read as {self.encoding}."]

    def find_column(self, *synonyms: str) -> int | None:
        """Return the index of the column that matches the earliest of `synonyms`, ignoring case, spaces and
        punctuation.
        """
        names = [normalize_name(name) for name in self.header]
        return next((names.index(name) for name in map(normalize_name, synonyms) if name in names), None)

    def get_column(self, index: int) -> list[str | None]:
        return [row[index] for row in self.rows]


def normalize_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold()) or name.strip()


def parse_number(cell: str | None, origin: str, line: int | None) -> float | None:
    """Parse `cell` as a number with a decimal point or comma. Return None for a blank, `None`, `nan` or similar
    value.
    """
    text = unicodedata.normalize("NFKC", cell or "").strip().lower()  # Chinese input methods produce ４．５
    if text in _MISSING_VALUES:
        return None
    text = text.removeprefix("'").replace("−", "-").replace(",", ".")
    if not _NUMBER_PATTERN.fullmatch(text) or math.isinf(float(text)):
        raise make_file_error(origin, line, f"expected a number, not {str(cell)[:60]!r}.")
    return float(text)


def parse_count(cell: str | None, origin: str, line: int | None) -> float | None:
    """Parse `cell` like `parse_number`, but with thousands separators: `1,000`, `1.000` and `1 000` are all 1000."""
    text = unicodedata.normalize("NFKC", cell or "").strip()
    return parse_number(re.sub(r"\D", "", text) if _GROUPED_DIGITS_PATTERN.fullmatch(text) else cell, origin, line)


def parse_nonnegative_integer(cell: str) -> int | None:
    """Return `cell` as an integer if `parse_count` gives a non-negative integer, and None otherwise."""
    try:
        value = parse_count(cell, "", None)
    except InputError:
        return None
    return int(value) if value is not None and value >= 0 and value.is_integer() else None


def read_raw_table(
    path: Path, encoding: str | None = None, sheet: str | None = None, has_header: bool = True
) -> RawTable:
    """Read `path` in the format that its suffix indicates. An unknown suffix means delimited text.

    If `has_header` is false, the column names are empty, except in JSON and Parquet, which always name their columns.
    """
    origin, suffix = str(path), get_suffix(path)
    if suffix == ".parquet":
        from mtassay.ingest.parsers.parquet import read_parquet

        return _build_table_from_records(origin, "utf-8", *read_parquet(path))
    if suffix in WORKBOOK_SUFFIXES:
        from mtassay.ingest.parsers.workbook import read_sheet

        rows, sheet, sheets = read_sheet(path, sheet)
        return replace(_build_table_from_cells(origin, "utf-8", rows, has_header), sheet=sheet, sheets=sheets)
    return parse_text_table(path, *decode_table_file(path, encoding), has_header)


def decode_table_file(path: Path, encoding: str | None) -> tuple[str, str]:
    """Return the text and the encoding of `path`, unless its bytes already show that it is over a limit."""
    if get_suffix(path) in JSON_SUFFIXES:
        check_encoded_size(path, b",\n", check_line_length=False)  # a JSON array may be a single line
    else:
        check_encoded_size(path, f"{SEPARATORS}\n".encode())
    return decode_file(path, encoding)


def parse_text_table(path: Path, text: str, encoding: str, has_header: bool = True) -> RawTable:
    """Parse `text`, the decoded content of `path`, as JSON or as delimited text."""
    origin = str(path)
    if get_suffix(path) not in JSON_SUFFIXES:
        return _build_table_from_cells(origin, encoding, split_rows(text, origin), has_header)
    names, objects = read_objects(text, origin)
    return _build_table_from_records(
        origin, encoding, names, [(n, [*map(members.get, names)]) for n, members in objects]
    )


def _format_cell(value: Any) -> str | None:
    """Format `value` as a spreadsheet displays it."""
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value.removeprefix("\ufeff").replace("\r\n", "\n"))
    match value:
        case None:
            return None
        case float():
            return None if math.isnan(value) else repr(value).removesuffix(".0")
        case bytes():
            return _format_cell(value.decode(errors="replace"))
        case list() | dict():
            return json.dumps(value, ensure_ascii=False, default=str)
        case datetime.date() | datetime.time():
            return str(value)
    return str(getattr(value, "value", value))  # an error such as #N/A has a value


def _collect_nonblank_rows(rows: _NumberedRows, origin: str) -> list[tuple[int, list[str | None]]]:
    nonblank_rows = []
    for line, values in rows:
        cells = list(map(_format_cell, values))
        if (texts := list(filter(None, cells))) and not all(map(str.isspace, texts)):
            check_segment_length(max(texts, key=len), origin, line)
            nonblank_rows.append((line, cells))
    if not nonblank_rows:
        raise make_file_error(origin, None, "the table is empty.")
    return nonblank_rows


def _build_table_from_records(origin: str, encoding: str, names: list[str], rows: _NumberedRows) -> RawTable:
    nonblank_rows = _collect_nonblank_rows(rows, origin)
    header = [unicodedata.normalize("NFC", name).strip() for name in names]
    return RawTable(
        origin, encoding, header, [cells for _, cells in nonblank_rows], [line for line, _ in nonblank_rows]
    )


def _build_table_from_cells(origin: str, encoding: str, rows: _NumberedRows, has_header: bool) -> RawTable:
    """Build a table from `rows`, omitting title rows, empty rows and columns, and repeated headers."""
    nonblank_rows = _collect_nonblank_rows(rows, origin)
    header_index = _find_header_index(nonblank_rows) if has_header else 0
    nonblank_columns = _find_nonblank_columns([cells for _, cells in nonblank_rows[header_index:]])
    check_column_count(len(nonblank_columns), origin)
    names = nonblank_rows[header_index][1] if has_header else [""] * (max(nonblank_columns) + 1)
    body = [(line, cells) for line, cells in nonblank_rows[header_index:] if cells != names]
    if max(nonblank_columns) >= len(names):
        for line, cells in body:
            if any(cell and cell.strip() for cell in cells[len(names) :]):
                message = f"the row has {len(cells)} cells and the header has {len(names)}."
                raise make_file_error(origin, line, f"{message} Put quotation marks around a text with a separator.")
    columns = sorted(nonblank_columns) if has_header else range(len(names))
    check_cell_count(len(body) * len(columns), origin)
    header = [" ".join((names[n] or "").split()) for n in columns]
    table = [
        cells if len(cells) == len(columns) == len(names) else [cells[n] if n < len(cells) else None for n in columns]
        for _, cells in body
    ]
    return RawTable(origin, encoding, header, table, [line for line, _ in body])


def _find_nonblank_columns(rows: Sequence[list[str | None]]) -> set[int]:
    width, columns = max(map(len, rows)), set[int]()
    for cells in rows:
        columns.update(n for n, cell in enumerate(cells) if cell and cell.strip())
        if len(columns) == width:
            break
    return columns


def _find_header_index(rows: Sequence[tuple[int, list[str | None]]]) -> int:
    """Return the index of the header in `rows`. A title row is narrower than the table, and has few cells or an empty
    row below it.
    """
    nonblank_columns = [[n for n, cell in enumerate(cells) if cell and cell.strip()] for _, cells in rows[:200]]
    width_counts = Counter(columns[-1] + 1 for columns in nonblank_columns if len(columns) > 1)
    if not width_counts:
        return 0
    modal_width = max(width_counts, key=lambda width: (width_counts[width], width))
    first_full_index = next(
        n for n, columns in enumerate(nonblank_columns) if len(columns) > 1 and columns[-1] + 1 >= modal_width
    )
    for index in range(first_full_index):
        has_blank_row_below = rows[first_full_index][0] - rows[index][0] > first_full_index - index
        if len(nonblank_columns[index]) > max(1, modal_width // 2) and not has_blank_row_below:
            return index
    return first_full_index
