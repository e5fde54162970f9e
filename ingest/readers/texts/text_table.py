"""Read a table of texts: validate its header, select its language pair and report its column roles."""

import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mtassay.core.errors import make_file_error
from mtassay.core.languages import LanguagePair
from mtassay.core.system_roles import REFERENCE
from mtassay.ingest.detection.column_roles import (
    COLUMN_ROLE_LABELS,
    ID,
    IGNORE,
    SYSTEM,
    SYSTEM_NAME,
    ColumnLayout,
    infer_column_layout,
    is_header_for_role,
)
from mtassay.ingest.detection.languages import normalize_language_code
from mtassay.ingest.parsers.table_limits import check_cell_count, check_column_count
from mtassay.ingest.parsers.tables import TABLE_SUFFIXES, RawTable
from mtassay.ingest.readers.judgments.campaign_sheet import CODE_COLUMN
from mtassay.ingest.readers.reader import ImportFile
from mtassay.ingest.readers.texts.table_shapes import TYPED_TABLE_SUFFIXES, read_long_table, read_wide_table
from mtassay.ingest.records import SOURCE, TARGET, ImportBatch, ReaderOptions

_JSON_STRING_REGEX = r'"(?:[^"\\\x00-\x1f]|\\["\\bfnrt]|\\u00[01][0-9a-f])*"'
_STRING_LIST_PATTERN = re.compile(rf"\[({_JSON_STRING_REGEX}(, {_JSON_STRING_REGEX})*)?\]")


suffixes = TABLE_SUFFIXES


def matches_file(file: ImportFile) -> bool:
    """Match `file` by its suffix or by a tab-separated header, because Excel saves "Unicode Text" as .txt."""
    if file.suffix in suffixes:
        return file.path.is_file()
    lines = file.head[:2000].decode("ascii", "ignore").splitlines()[:5]
    headers = (cell for line in lines if "\t" in line for cell in line.split("\t"))
    return any(is_header_for_role(SOURCE, header) for header in headers)


def read_file(file: ImportFile) -> ImportBatch:
    return convert_table_to_batch(read_text_table(file), file.options)


def read_text_table(file: ImportFile) -> RawTable:
    return _expand_list_columns(file.table) if file.suffix in TYPED_TABLE_SUFFIXES else file.table


def _expand_list_columns(raw_table: RawTable) -> RawTable:
    """Expand a list-valued column such as `"references": ["…", "…"]` into one column for each list index."""
    header: list[str] = []
    columns: list[list[str | None]] = []
    for index, name in enumerate(raw_table.header):
        cells = raw_table.get_column(index)
        if not any(cells) or not all(_STRING_LIST_PATTERN.fullmatch(cell) for cell in cells if cell):
            header.append(name)
            columns.append(cells)
            continue
        lists = [json.loads(cell or "[]") for cell in cells]
        width = max(map(len, lists))
        check_column_count(len(header) + width, raw_table.origin)
        check_cell_count((len(header) + width) * len(lists), raw_table.origin)
        header += [f"{name} {item_index + 1}" if width > 1 else name for item_index in range(width)]
        columns += [
            [unicodedata.normalize("NFC", items[item_index]) if item_index < len(items) else None for items in lists]
            for item_index in range(width)
        ]
    return replace(raw_table, header=header, rows=[list(row) for row in zip(*columns, strict=True)])


def convert_table_to_batch(raw_table: RawTable, reader_options: ReaderOptions) -> ImportBatch:
    if not raw_table.rows:
        raise make_file_error(raw_table.origin, None, "the table has no rows below its header.")
    if raw_table.find_column(CODE_COLUMN) is not None:
        advice = "Its answers go in on the Import page's Scores tab, or with import-scores."
        raise make_file_error(raw_table.origin, None, f"this is a rater's sheet, and not a test set's texts. {advice}")
    raw_table, pair = _filter_rows_by_pair(raw_table, reader_options.pair)
    if reader_options.role and not reader_options.has_header and len(raw_table.header) == 1:
        reader_options = replace(reader_options, columns={"1": SOURCE if reader_options.role == SOURCE else TARGET})
    layout = infer_column_layout(raw_table, reader_options)
    has_known_header = any(
        is_header_for_role(role, header)
        for role in (SOURCE, ID, REFERENCE, TARGET, SYSTEM)
        for header in raw_table.header
    )
    if not (
        has_known_header
        or reader_options.columns
        or layout.find_columns(REFERENCE)
        or _has_plausible_header(raw_table, layout)
    ):
        message = f"no header names a source or a reference. The first row has: {_format_quoted_names(layout.labels)}."
        advice = "Give the columns their roles with --column. If that row is text, add --no-header."
        raise make_file_error(raw_table.origin, None, f"{message} {advice}")
    batch = (
        read_long_table(raw_table, layout) if layout.find_columns(SYSTEM_NAME) else read_wide_table(raw_table, layout)
    )
    batch.pair, batch.encoding = pair, None if raw_table.sheets else raw_table.encoding
    languages = (layout.get_language(SOURCE), layout.get_language(REFERENCE, TARGET))
    # A two-letter code in only one header may be a person's initials, so it does not override the user's pair.
    batch.languages = languages if all(languages) or not reader_options.pair else (None, None)
    batch.notes.append(_describe_column_roles(raw_table, layout))
    if len(raw_table.sheets) > 1:
        other_sheets = _format_quoted_names([sheet for sheet in raw_table.sheets if sheet != raw_table.sheet])
        batch.notes.append(f"Read the sheet '{raw_table.sheet}', and not {other_sheets}. Choose another with --sheet.")
    return batch


def _has_plausible_header(raw_table: RawTable, layout: ColumnLayout) -> bool:
    """Return whether a first row without known names is still a header: its cells are short and a source column
    exists.
    """
    return (
        bool(layout.find_columns(SOURCE))
        and all(len(header.split()) <= 2 for header in raw_table.header)
        and (any(layout.languages) or not any(header[-1:] in ".?!" for header in raw_table.header))
    )


def _format_quoted_names(names: Sequence[str]) -> str:
    return ", ".join(f"'{name[:40]}'" for name in names[:30])


def _describe_column_roles(raw_table: RawTable, layout: ColumnLayout) -> str:
    names_by_role = {role: [layout.labels[index] for index in layout.find_columns(role)] for role in COLUMN_ROLE_LABELS}
    labels = COLUMN_ROLE_LABELS | {IGNORE: "Left out"}
    description = "; ".join(
        f"{labels[role].lower()}: {_format_quoted_names(names)}" for role, names in names_by_role.items() if names
    )
    return f"{Path(raw_table.origin).name}: {description}."


def _filter_rows_by_pair(
    raw_table: RawTable, requested_pair: LanguagePair | None
) -> tuple[RawTable, LanguagePair | None]:
    """Return the rows of `raw_table` for one language pair, and that pair. A table with language columns can contain
    several pairs.
    """
    pair_column = raw_table.find_column("lp", "language pair", "lang pair", "pair")
    source_column, target_column = (
        raw_table.find_column(*(f"{side} {word}" for side in sides for word in ("lang", "language", "locale")))
        for sides in (("source", "src"), ("target", "tgt", "trg"))
    )
    if pair_column is not None:
        cells = (row[pair_column] or "" for row in raw_table.rows)
        codes = [cell if ":" in cell else cell.replace("-", ":", 1) for cell in cells]
    elif source_column is not None and target_column is not None:
        codes = [f"{row[source_column]}:{row[target_column]}" for row in raw_table.rows]
    else:
        return raw_table, None
    if any(len(code) > 40 for code in codes) or len(set(codes)) > 500:
        return raw_table, None
    sides = {code: [normalize_language_code(side) or "" for side in code.split(":")] for code in set(codes)}
    if not all(len(tags) == 2 and all(2 <= len(side.split("-")[0]) <= 3 for side in tags) for tags in sides.values()):
        return raw_table, None
    pairs = {code: LanguagePair(*tags) for code, tags in sides.items()}
    same_language_pairs = {
        pair for pair in pairs.values() if not requested_pair or pair.has_same_languages(requested_pair)
    }
    if len(matching_pairs := same_language_pairs & {requested_pair} or same_language_pairs) != 1:
        pair_list = ", ".join(sorted(set(map(str, pairs.values()))))
        raise make_file_error(raw_table.origin, None, f"its rows are {pair_list}. Choose the languages with --pair.")
    row_indices = [index for index, code in enumerate(codes) if pairs[code] in matching_pairs]
    rows, lines = (
        [raw_table.rows[index] for index in row_indices],
        [raw_table.line_numbers[index] for index in row_indices],
    )
    return replace(raw_table, rows=rows, line_numbers=lines), pairs[codes[row_indices[0]]]
