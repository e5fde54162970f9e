"""Read wide tables, with a column for each system, and long tables, with a row for each translation."""

import re
import unicodedata
from collections import Counter
from dataclasses import replace
from pathlib import Path

from mtassay.core.errors import make_file_error
from mtassay.core.system_roles import ENGINE, POST_EDIT, REFERENCE
from mtassay.ingest.detection.column_roles import (
    DOCUMENT,
    DOMAIN,
    ID,
    IGNORE,
    ORIGLANG,
    POST_EDIT_PATTERN,
    SYSTEM,
    SYSTEM_NAME,
    ColumnLayout,
    is_header_for_role,
)
from mtassay.ingest.detection.languages import normalize_language_code
from mtassay.ingest.parsers.decoding import get_suffix
from mtassay.ingest.parsers.tables import JSON_SUFFIXES, RawTable, normalize_name
from mtassay.ingest.readers.batch_builder import BatchBuilder
from mtassay.ingest.records import SOURCE, TARGET, ImportBatch, format_post_edit_name

TYPED_TABLE_SUFFIXES = (*JSON_SUFFIXES, ".parquet")
_FLOAT_INTEGER_PATTERN = re.compile(r"^(\d+)\.0$")
_SEGMENT_ROLES = (SOURCE, ID, DOCUMENT, DOMAIN, ORIGLANG)


def read_wide_table(raw_table: RawTable, layout: ColumnLayout) -> ImportBatch:
    builder = BatchBuilder(raw_table.origin)
    columns = {
        index: _read_column_texts(raw_table, index)
        for index in layout.find_columns(REFERENCE, SYSTEM, TARGET, POST_EDIT)
    }
    # Target columns are system outputs if the table has a reference or several target columns.
    targets_are_outputs = layout.find_columns(REFERENCE) or len(layout.find_columns(TARGET)) > 1
    output_columns = layout.find_columns(SYSTEM, *([TARGET] if targets_are_outputs else []))
    output_columns = output_columns or (layout.find_columns(TARGET) if layout.find_columns(POST_EDIT) else [])
    edited_systems = {
        index: _find_edited_system(raw_table, layout, index, output_columns) for index in layout.find_columns(POST_EDIT)
    }
    for row_index, segment in enumerate(_read_segment_fields(raw_table, layout)):
        # Skip a totals row, which has neither a source nor a translation.
        if segment[0] or any(texts[row_index] for texts in columns.values()):
            segment_index = builder.add_segment(*segment)
            for index, texts in columns.items():
                if (text := texts[row_index]) or (text == "" and index not in edited_systems):
                    role = ENGINE if index in output_columns else layout.roles[index]
                    builder.add_translation(
                        segment_index, role, edited_systems.get(index) or layout.labels[index], text
                    )
    return _rename_post_edits(builder.build_batch())


def _find_edited_system(raw_table: RawTable, layout: ColumnLayout, index: int, output_columns: list[int]) -> str:
    """Return the system that the header of post-edit column `index` names, or else the nearest system to its left."""
    system_name = normalize_name(POST_EDIT_PATTERN.sub("", layout.labels[index]))
    matching_columns = [
        column
        for column in output_columns
        if normalize_name(layout.labels[column]) in (system_name, system_name.removeprefix("of"))
    ]
    if not (
        candidates := matching_columns or [column for column in output_columns if column < index] or output_columns[:1]
    ):
        message = f"the post-edit '{layout.labels[index]}' has no system's column beside it."
        raise make_file_error(raw_table.origin, None, f"{message} Give the columns their roles with --column.")
    return layout.labels[candidates[-1]]


def read_long_table(raw_table: RawTable, layout: ColumnLayout) -> ImportBatch:
    output_columns = layout.find_columns(SYSTEM, TARGET)
    recognized_columns = [
        index
        for index in output_columns
        if any(is_header_for_role(role, raw_table.header[index]) for role in (SYSTEM, TARGET))
    ]
    if len(translation_columns := recognized_columns or output_columns) != 1:
        message = (
            "beside the systems' names, one column of translations is needed, "
            f"and there are {len(translation_columns)}."
        )
        raise make_file_error(raw_table.origin, None, f"{message} Give the columns their roles with --column.")
    for index in set(output_columns) - set(translation_columns):
        layout.roles[index] = IGNORE
    names, texts = (
        _unify_spellings(_read_column_texts(raw_table, layout.find_columns(SYSTEM_NAME)[0])),
        _read_column_texts(raw_table, translation_columns[0]),
    )
    for line, name in zip(raw_table.line_numbers, names, strict=True):
        if not name:
            raise make_file_error(raw_table.origin, line, "the row names no system.")
    role_column = raw_table.find_column("role")
    extra_columns = {index: _read_column_texts(raw_table, index) for index in layout.find_columns(REFERENCE, POST_EDIT)}
    is_human = {name: is_header_for_role(REFERENCE, name or "") for name in set(names)}
    builder = BatchBuilder(raw_table.origin)
    for row_index, segment_index in enumerate(
        _group_rows_into_segments(builder, raw_table, _read_segment_fields(raw_table, layout), names)
    ):
        name, line = names[row_index] or "", raw_table.line_numbers[row_index]
        is_reference = (
            is_human[name]
            if role_column is None
            else normalize_name(raw_table.rows[row_index][role_column] or "") == REFERENCE
        )
        if (text := texts[row_index]) is not None:
            builder.add_translation(segment_index, REFERENCE if is_reference else ENGINE, name, text, line)
        for index, cells in extra_columns.items():
            if text := cells[row_index]:
                role = layout.roles[index]
                builder.add_translation(
                    segment_index, role, name if role == POST_EDIT else layout.labels[index], text, line
                )
    return _rename_post_edits(builder.build_batch())


def _group_rows_into_segments(
    builder: BatchBuilder, raw_table: RawTable, segments: list[tuple[str, ...]], names: list[str | None]
) -> list[int]:
    """Add the distinct `segments` to `builder`, and return the segment index of each row.

    Rows are grouped by document and id. If the ids are only row numbers, each system's nth row with a given source is
    grouped with the other systems' nth.
    """
    ids = [(document, key) for _, key, document, *_ in segments]
    has_ids = all(key for _, key in ids) and (len(set(ids)) < len(ids) or len(set(names)) == 1)
    occurrence_counts = Counter[tuple[str | None, ...]]()
    identities: list[tuple[object, ...]] = [*ids]
    if not has_ids:
        for row_index, (source, _, document, *_) in enumerate(segments):
            occurrence_counts[names[row_index], document, source] += 1
            identities[row_index] = (document, source, occurrence_counts[names[row_index], document, source])
        if not any(segment[0] for segment in segments) and len(set(Counter(names).values())) > 1:
            message = "the systems have different numbers of rows, and no source or segment id to join them by."
            raise make_file_error(raw_table.origin, None, message)
    first_rows: dict[tuple[object, ...], int] = {}
    for row_index, identity in enumerate(identities):
        source, first_source = segments[row_index][0], segments[first_rows.setdefault(identity, row_index)][0]
        if source and not first_source:
            first_rows[identity] = row_index
        elif source and source.split() != first_source.split():
            message = (
                f"segment {segments[row_index][1]!r} has another source "
                f"on line {raw_table.line_numbers[first_rows[identity]]}."
            )
            raise make_file_error(raw_table.origin, raw_table.line_numbers[row_index], message)
    row_indices = list(first_rows.values())
    if has_ids and all(ids[row_index][1].isdecimal() and len(ids[row_index][1]) < 19 for row_index in row_indices):
        # Sort the segments by number, regardless of the row order.
        document_ranks = {
            document: rank
            for rank, document in enumerate(dict.fromkeys(ids[row_index][0] for row_index in row_indices))
        }
        has_global_ids = len({ids[row_index][1] for row_index in row_indices}) == len(row_indices)
        row_indices.sort(
            key=lambda row_index: (0 if has_global_ids else document_ranks[ids[row_index][0]], int(ids[row_index][1]))
        )
    segment_indices = {
        identities[row_index]: builder.add_segment(
            segments[row_index][0], segments[row_index][1] if has_ids else "", *segments[row_index][2:]
        )
        for row_index in row_indices
    }
    return [segment_indices[identity] for identity in identities]


def _rename_post_edits(batch: ImportBatch) -> ImportBatch:
    """Give each post-edit in `batch`, which so far has the name of the edited system, its final name."""
    batch.systems = [
        replace(record, name=format_post_edit_name(record.name), post_edit_of=record.name)
        if record.role == POST_EDIT
        else record
        for record in batch.systems
    ]
    return batch


def _read_column_texts(raw_table: RawTable, index: int) -> list[str | None]:
    """Return the stripped cells of column `index`. Only JSON and Parquet distinguish missing from empty
    translations.
    """
    missing_value = None if get_suffix(Path(raw_table.origin)) in TYPED_TABLE_SUFFIXES else ""
    return [missing_value if cell is None else cell.strip() for cell in raw_table.get_column(index)]


def _read_segment_fields(raw_table: RawTable, layout: ColumnLayout) -> list[tuple[str, ...]]:
    """Return each row's source, id, document, domain and original language."""
    cells_by_role = {
        role: _read_column_texts(raw_table, index) for role in _SEGMENT_ROLES for index in layout.find_columns(role)
    }
    if ORIGLANG in cells_by_role:
        cells_by_role[ORIGLANG] = [normalize_language_code(cell) for cell in cells_by_role[ORIGLANG]]
    if ID in cells_by_role:  # an integer column with a missing value is saved as 1.0, 2.0
        cells_by_role[ID] = [
            _FLOAT_INTEGER_PATTERN.sub(r"\1", unicodedata.normalize("NFKC", cell or "")) for cell in cells_by_role[ID]
        ]
    if DOMAIN in cells_by_role:
        cells_by_role[DOMAIN] = _unify_spellings(cells_by_role[DOMAIN])
    columns = [cells_by_role.get(role, [""] * len(raw_table.rows)) for role in _SEGMENT_ROLES]
    return list(zip(*([cell or "" for cell in cells] for cells in columns), strict=True))


def _unify_spellings(labels: list[str | None]) -> list[str | None]:
    """Replace `labels` that differ only in case or a trailing period with their most frequent spelling."""
    canonical_labels: dict[str, str] = {}
    spellings = {
        label: canonical_labels.setdefault(unicodedata.normalize("NFKC", label).casefold().rstrip(". "), label)
        for label, _ in Counter(filter(None, labels)).most_common()
    }
    return [label and spellings[label] for label in labels]
