"""Parse CSV and TSV, detecting the separator and whether quotation marks are literal text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec, module_from_spec
from itertools import accumulate
from types import ModuleType

from mtassay.core.errors import InputError, make_file_error
from mtassay.ingest.parsers.decoding import check_record_count, normalize_newlines
from mtassay.ingest.parsers.table_limits import MAX_COLUMNS, MAX_ROW_LENGTH, check_column_count, make_row_length_error

Row = tuple[int, list[str]]

SEPARATORS = "\t;,|"
_SAMPLE_LINE_COUNT = 200
# The csv module ends a row at a lone CR. A surrogate, which never occurs in decoded text, replaces it.
_CR_PLACEHOLDER = "\ud800"


def _load_private_csv_module() -> ModuleType:
    """Return a new instance of `_csv`, the parser behind `csv`. The field size limit is state of the module instance,
    so raising it here leaves that of the process's `csv` module unchanged.
    """
    spec = find_spec("_csv")
    assert spec and spec.loader
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(MAX_ROW_LENGTH)
    return module


_csv = _load_private_csv_module()


def split_rows(text: str, origin: str) -> list[Row]:
    """Return the first line number and the cells of each row in `text`."""
    check_record_count(text.count("\n"), origin)
    lines = normalize_newlines(text).split("\n")
    if max(map(len, lines)) > MAX_ROW_LENGTH:
        raise make_row_length_error(origin, lines.index(max(lines, key=len)) + 1)
    if declaration_match := re.fullmatch(r'"?sep=(.)"?', lines[0]):
        separator, lines[0] = declaration_match[1], ""
    else:
        separator = _detect_separator(_select_sample_lines(lines), origin)
    if separator == "\t":
        return _split_tsv_rows(lines, origin)
    rows: list[Row] = []
    try:
        rows.extend(_check_row_widths(_iter_quoted_rows(lines, separator, origin), origin))
    except _csv.Error as error:
        line = rows[-1][0] + 1 + sum(cell.count("\n") for cell in rows[-1][1]) if rows else 1
        message = 'a cell opens with " and does not close with one. Inside a quoted cell, write "" for ".'
        raise make_file_error(origin, line, message) from error
    return rows


def _iter_quoted_rows(lines: Sequence[str], separator: str, origin: str, strict: bool = True) -> Iterator[Row]:
    line, row_length = 1, 0

    def iter_escaped_lines() -> Iterator[str]:
        nonlocal row_length
        for text in lines:
            if (row_length := row_length + len(text) + 1) > MAX_ROW_LENGTH:  # quoted cells can span lines
                raise make_row_length_error(origin, line)
            yield text.replace("\r", _CR_PLACEHOLDER) + "\n"

    reader = _csv.reader(iter_escaped_lines(), delimiter=separator, strict=strict, skipinitialspace=separator != "\t")
    for cells in reader:
        yield line, [cell.replace(_CR_PLACEHOLDER, "\r") for cell in cells]
        line, row_length = reader.line_num + 1, 0


def _iter_unquoted_rows(lines: Sequence[str]) -> Iterator[Row]:
    return ((line_number, line.split("\t")) for line_number, line in enumerate(lines, 1))


def _check_row_widths(rows: Iterator[Row], origin: str) -> Iterator[Row]:
    """Yield `rows`, raising `InputError` at the first with more than `MAX_COLUMNS` filled cells."""
    for row in rows:
        if len(cells := row[1]) > MAX_COLUMNS:
            check_column_count(len(cells) - cells.count(""), origin, row[0])
        yield row


def _select_sample_lines(lines: Sequence[str]) -> Sequence[str]:
    """Return the first lines, with fewer than `MAX_ROW_LENGTH` characters in total."""
    lengths = accumulate(len(line) + 1 for line in lines[:_SAMPLE_LINE_COUNT])
    return lines[: sum(length <= MAX_ROW_LENGTH for length in lengths)]


def _compute_width_consistency(rows: Iterable[Row]) -> float:
    """Return the fraction of `rows` that have the modal cell count, discounting title rows above the table."""
    widths = [len(cells) for _, cells in rows if any(cells)]
    most_common = Counter(width for width in widths if width > 1).most_common(1)
    if not most_common:
        return 0
    width, count = most_common[0]
    title_count = min(widths.index(width), count - 1, 10)
    return count / (len(widths) - 0.9 * title_count)


def _detect_separator(lines: Sequence[str], origin: str) -> str:
    consistency = {s: _compute_width_consistency(_iter_quoted_rows(lines, s, origin, strict=False)) for s in SEPARATORS}
    consistency["\t"] = max(consistency["\t"], _compute_width_consistency(_iter_unquoted_rows(lines)))
    first_line = next((line for line in lines if line.strip()), "")
    # Commas are common in text, so prefer tabs if most lines have them, unless another separator fits every line.
    if consistency["\t"] > 0.5 and ("\t" in first_line or max(consistency.values()) < 1):
        return "\t"
    candidates = [s for s in SEPARATORS if consistency[s] > 0.6 or (consistency[s] and s in first_line)]
    return max(candidates, key=consistency.__getitem__, default="\t")


def _split_tsv_rows(lines: Sequence[str], origin: str) -> list[Row]:
    """Split `lines` at tabs, detecting whether cells are quoted: spreadsheets quote TSV cells, and most scripts do
    not.
    """
    unquoted_rows = list(_check_row_widths(_iter_unquoted_rows(lines), origin))
    if not any(cell.startswith('"') for _, cells in unquoted_rows for cell in cells):
        return unquoted_rows
    try:
        parsed_rows = list(_iter_quoted_rows(lines, "\t", origin))
    except _csv.Error, InputError:  # a literal quotation mark opened a cell that never closes
        return unquoted_rows
    if [len(cells) for _, cells in parsed_rows if cells] != [len(cells) for _, cells in unquoted_rows if cells != [""]]:
        return (
            parsed_rows
            if _compute_width_consistency(parsed_rows) > _compute_width_consistency(unquoted_rows)
            else unquoted_rows
        )
    return parsed_rows if _has_csv_quoting([cells for _, cells in unquoted_rows if any(cells)]) else unquoted_rows


def _has_csv_quoting(rows: Sequence[Sequence[str]]) -> bool:
    """Return whether `rows` follow a quoting convention: doubled inner quotes, all cells quoted or, as in Excel,
    exactly the cells with a comma or semicolon.
    """
    cells = [cell for row in rows for cell in row]
    quoted_cells = [cell for cell in cells if cell.startswith('"')]
    return (
        any('""' in cell[1:-1] for cell in quoted_cells)
        or all(cell.startswith('"') for cell in rows[0] if cell)
        or any(all(cell.startswith('"') == (delimiter in cell) for cell in cells) for delimiter in ",;")
    )
