"""Read a table of existing QI and TI values, with a row for each sentence or document."""

import math
import re
from dataclasses import dataclass

from mtassay.core.errors import InputError, make_file_error
from mtassay.core.languages import LanguagePair, normalize_language_tag
from mtassay.ingest.parsers.decoding import MAX_SEGMENTS
from mtassay.ingest.parsers.tables import BINARY_SUFFIXES, TABLE_SUFFIXES, RawTable, parse_count, parse_number
from mtassay.ingest.readers.reader import FunctionReader, ImportFile
from mtassay.ingest.records import UNNAMED_RATER

HEADER_SYNONYMS = {
    "ti": ("ti", "translatability index", "translatability", "text ti"),
    "qi": ("qi", "quality index"),
    "sentences": ("sentences", "number of sentences", "sentence count", "n sentences"),
    "words_per_sentence": ("words per sentence", "average words in sentence", "sentence length"),
    "document": ("document", "doc", "document id", "doc id", "document name", "file"),
    "segment": (
        "segment",
        "seg",
        "segment id",
        "seg id",
        "sentence",
        "sentence id",
        "sentence number",
        "line",
    ),
    "source": ("source", "src", "source text"),
    "source_language": ("source language", "source lang", "src lang"),
    "target_language": ("target language", "target lang", "tgt lang"),
    "pair": ("pair", "language pair", "lp"),
    "system": ("system", "engine"),
    "rater": ("rater", "evaluator", "annotator"),
}
_TEXT_COLUMNS = ("source", "src", "target", "tgt", "reference", "ref", "translation", "output", "text", "mt")
_INDEX_NAME_PATTERN = re.compile(rb"(?<![a-z])[qt]\W?i(?![a-z])|textti|translatability|quality\W?_?index", re.I)
_VALUE_RANGES = {"ti": (1, 7), "qi": (1, 7), "sentences": (1, MAX_SEGMENTS), "words_per_sentence": (1, math.inf)}


@dataclass(frozen=True)
class IndexRow:
    line: int
    pair: LanguagePair | None
    document: str | None
    segment: int | None
    source: str | None
    system: str | None
    rater: str
    values: dict[str, float]


@dataclass(frozen=True)
class IndexTable:
    origin: str
    rows: list[IndexRow]
    notes: list[str]


def _has_only_indices(file: ImportFile) -> bool:
    """Return whether `file` is a table with QI or TI values and no text columns."""
    if file.options.role or file.suffix not in TABLE_SUFFIXES or not file.path.is_file():
        return False
    if file.suffix not in BINARY_SUFFIXES and not _INDEX_NAME_PATTERN.search(file.head):
        return False
    roles = find_index_columns(file.table).keys()
    # `ti` is also the language code of Tigrinya, so a table with unrecognized columns must also have `qi`.
    is_unambiguous = {"qi", "ti"} <= roles or len(roles) == len(file.table.header)
    return is_unambiguous and bool({"qi", "ti"} & roles) and file.table.find_column(*_TEXT_COLUMNS) is None


def has_index_values(raw_table: RawTable, has_systems: bool) -> bool:
    """Return whether `raw_table` must be imported as indices. QI alone is an ordinary rating if `has_systems`."""
    roles = find_index_columns(raw_table)
    return "ti" in roles or ("qi" in roles and not has_systems)


def _has_index_scores(file: ImportFile) -> bool:
    has_systems = bool(file.testset and file.testset.roles)
    return file.score_options.metric is None and has_index_values(file.table, has_systems)


def find_index_columns(raw_table: RawTable) -> dict[str, int]:
    """Return the column index of each role that `raw_table` has."""
    return {
        role: column_index
        for role, names in HEADER_SYNONYMS.items()
        if (column_index := raw_table.find_column(*names)) is not None
    }


def read_index_table(file: ImportFile) -> IndexTable:
    raw_table = file.table
    columns = find_index_columns(raw_table)
    if not {"document", "segment", "source"} & set(columns):
        raise make_file_error(raw_table.origin, None, "QI and TI values need a column named document or segment.")
    rows = [
        _parse_index_row(
            {role: (cells[column_index] or "").strip() for role, column_index in columns.items()},
            raw_table.origin,
            line,
        )
        for line, cells in zip(raw_table.line_numbers, raw_table.rows, strict=True)
    ]
    if not any({"qi", "ti"} & set(row.values) for row in rows):
        raise make_file_error(raw_table.origin, None, "the table has no QI or TI value.")
    notes = raw_table.encoding_notes
    if unused_columns := [title for index, title in enumerate(raw_table.header) if index not in columns.values()]:
        notes.append(f"Columns left out: {', '.join(unused_columns)}.")
    return IndexTable(file.origin, rows, notes)


def _parse_index_row(cells: dict[str, str], origin: str, line: int) -> IndexRow:
    values = {}
    for name, (low, high) in _VALUE_RANGES.items():
        parse_value = parse_count if name == "sentences" else parse_number
        if (value := parse_value(cells.get(name), origin, line)) is not None:
            if not low <= value <= high:
                raise make_file_error(origin, line, f"{name} runs from {low} to {high:,}, so it cannot be {value:g}.")
            values[name] = value
    segment = parse_count(cells.get("segment"), origin, line)
    if segment is not None and not (segment.is_integer() and 1 <= segment <= MAX_SEGMENTS):
        raise make_file_error(origin, line, f"segments are numbered from 1, so there is no segment {segment:g}.")
    if segment is None and not cells.get("document") and not cells.get("source"):
        raise make_file_error(origin, line, "the row names neither a document nor a segment.")
    try:
        pair = LanguagePair.parse(cells["pair"]) if "pair" in cells else None
        if "source_language" in cells and "target_language" in cells:
            pair = LanguagePair(
                normalize_language_tag(cells["source_language"]), normalize_language_tag(cells["target_language"])
            )
    except InputError as error:
        raise make_file_error(origin, line, str(error)) from error
    document, source, system = (cells.get(role) or None for role in ("document", "source", "system"))
    rater = cells.get("rater") or UNNAMED_RATER
    return IndexRow(line, pair, document, int(segment) if segment else None, source, system, rater, values)


TEXTS_READER = FunctionReader(TABLE_SUFFIXES, _has_only_indices, read_index_table)
SCORES_READER = FunctionReader(TABLE_SUFFIXES, _has_index_scores, read_index_table)
