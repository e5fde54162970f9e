"""Read Appraise exports of direct assessment (DA) and error span annotation (ESA).

An export has no header. Its columns are user, system, item, item type, source language, target language and score;
for document-level tasks, the document and whether the score covers all of it; for ESA, the spans; and two timestamps.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mtassay.core.errors import make_file_error
from mtassay.ingest.judgment_records import ErrorAnnotation, ErrorAnnotationSet, Judgments
from mtassay.ingest.parsers.decoding import decode_file
from mtassay.ingest.parsers.tables import RawTable, parse_nonnegative_integer, parse_number
from mtassay.ingest.readers.judgments.score_sets import build_score_set
from mtassay.ingest.readers.reader import ImportFile
from mtassay.ingest.readers.testset_lookup import TestSetLookup
from mtassay.ingest.records import Score
from mtassay.measures.criteria import DA, ESA, SEVERITIES

_ROW_PATTERN = re.compile(r'^(?:[^,;\t\n]*[,;\t] ?){2}"?\d+"?[,;\t] ?"?(?:TGT|BAD|REF|CHK)"?[,;\t]', re.M)
_CONTROL_ITEM_PATTERN = re.compile(r"tutorial|#(?:bad|dup|incomplete)", re.I)
_BATCH_SIZE = 100

suffixes = (".csv",)


@dataclass(frozen=True)
class _ExportRow:
    user: str
    system: str
    item: int
    score: float
    document: str  # as exported, optionally with a `#system` suffix
    is_document_level: bool
    spans: str | None
    line: int

    @property
    def document_name(self) -> str:
        return self.document.partition("#")[0]


def is_batch_file(file: ImportFile) -> bool:
    return file.suffix == ".json" and b'"items"' in file.head and b'"itemID"' in file.head


def matches_file(file: ImportFile) -> bool:
    return is_batch_file(file) or bool(_ROW_PATTERN.search(file.text_head[:5000]))


def read_file(file: ImportFile) -> Judgments:
    if is_batch_file(file):
        raise make_file_error(file.origin, None, "this is Appraise's batch file. Import it together with the export.")
    raw_table, lookup = file.read_table(has_header=False), file.require_testset()
    options = replace(file.score_options, metric=None)
    rows, notes = _parse_rows(raw_table, lookup)
    origin, scores, annotations = raw_table.origin, [], []
    resolve_segment = (
        _build_batch_resolver(options.batches, rows, lookup, origin)
        if options.batches
        else _build_item_resolver(rows, lookup, origin)
    )
    latest_rows = {}
    for row in rows:
        if row.is_document_level and row.document_name not in lookup.segments_by_document:
            raise make_file_error(origin, row.line, f"the test set has no document '{row.document_name[:80]}'.")
        latest_rows[row.user, row.system, row.document_name if row.is_document_level else resolve_segment(row)] = row
    if duplicate_count := len(rows) - len(latest_rows):
        notes.append(f"Where a rater scored an item again, the last score counts: {duplicate_count:,} times.")
    for (user, system, segment_or_document), row in latest_rows.items():
        rater = lookup.resolve_rater(user, origin, row.line)
        if isinstance(segment_or_document, str):
            scores.append(Score(system, row.score, None, segment_or_document, rater, row.line))
            continue
        lookup.check_translated(system, segment_or_document, origin, row.line)
        scores.append(Score(system, row.score, segment_or_document, None, rater, row.line))
        if row.spans is not None:
            annotations += _parse_error_spans(
                row,
                ErrorAnnotation(system, segment_or_document, rater, 0),
                lookup.translations[system][segment_or_document - 1] or "",
                origin,
            )
    criterion_scores = build_score_set(
        options.criterion or (ESA if annotations else DA).name, scores, origin, lookup, options, notes
    )
    return Judgments(
        origin,
        [criterion_scores],
        [ErrorAnnotationSet(criterion_scores.name, annotations, origin)] if annotations else [],
        notes=notes,
    )


def _parse_rows(raw_table: RawTable, lookup: TestSetLookup) -> tuple[list[_ExportRow], list[str]]:
    """Return the non-control rows for the test set's language pair, sorted by end time, and notes on the skipped
    rows.
    """
    timestamped_rows, skipped_counts = [], Counter[str]()
    table = [
        ([(cell or "").strip() for cell in cells], line)
        for cells, line in zip(raw_table.rows, raw_table.line_numbers, strict=True)
    ]
    table = [
        (cells, line) for cells, line in table if len(cells) > 6 and parse_nonnegative_integer(cells[2]) is not None
    ]
    pairs = {(cells[4], cells[5]) for cells, _ in table}
    matching_pairs = {pair for pair in pairs if lookup.matches_pair(*pair)}
    if not matching_pairs:
        pair_list = ", ".join(sorted(map("-".join, pairs))[:20])
        raise make_file_error(raw_table.origin, None, f"it rates {pair_list}, and the test set is {lookup.pair}.")
    for cells, line in table:
        user, system, item, item_type, source, target, score, *extra_cells = cells
        has_document = len(extra_cells) > 1 and extra_cells[1].lower() in ("true", "false")
        document, is_document_level, extra_cells = (
            (extra_cells[0], extra_cells[1].lower() == "true", extra_cells[2:])
            if has_document
            else ("", False, extra_cells)
        )
        spans, timestamps = (
            (extra_cells[0], extra_cells[1:])
            if extra_cells and extra_cells[0].startswith(("[", "{"))
            else (None, extra_cells)
        )
        if (source, target) not in matching_pairs:
            skipped_counts["of other language pairs"] += 1
        elif item_type.upper() != "TGT" or _CONTROL_ITEM_PATTERN.search(f"{system} {document}"):
            skipped_counts["from the tutorial or for quality control"] += 1
        elif (value := parse_number(score, raw_table.origin, line)) is not None:
            end_time = parse_number(timestamps[1], raw_table.origin, line) if len(timestamps) > 1 else None
            for name in [system] if system in lookup.roles else system.split("+"):
                system_name = lookup.require_system(name, raw_table.origin, line)
                timestamped_rows.append(
                    (
                        end_time or 0,
                        _ExportRow(
                            user,
                            system_name,
                            parse_nonnegative_integer(item) or 0,
                            value,
                            document,
                            is_document_level,
                            spans,
                            line,
                        ),
                    )
                )
    notes = [f"Rows {reason}, left out: {count:,}." for reason, count in skipped_counts.items()]
    return [row for _, row in sorted(timestamped_rows, key=lambda entry: entry[0])], notes


def _build_item_resolver(rows: list[_ExportRow], lookup: TestSetLookup, origin: str) -> Callable[[_ExportRow], int]:
    """Return a function that maps a row to its segment number by its item number.

    Campaigns number items within the test set or within each document, from 0 or from 1, or else within their batch.
    A numbering is accepted only if it is the only one that maps every item into its document.
    """
    rows = [row for row in rows if not row.is_document_level]

    def try_numbering(first_number: int, within_document: bool) -> dict[_ExportRow, int] | None:
        segments_by_row = {}
        for row in rows:
            segment_numbers = (
                lookup.segments_by_document.get(row.document_name, []) if within_document else range(1, lookup.size + 1)
            )
            if not 0 <= row.item - first_number < len(segment_numbers):
                return None
            segments_by_row[row] = segment_numbers[row.item - first_number]
            if row.document and lookup.documents[segments_by_row[row] - 1] != row.document_name:
                return None
        return segments_by_row

    valid_numberings = [
        segments_by_row
        for first_number in (1, 0)
        for is_per_document in (False, True)
        if (segments_by_row := try_numbering(first_number, is_per_document)) is not None
    ]
    if not any(row.document for row in rows):
        is_batch_numbering = max((row.item for row in rows), default=0) <= _BATCH_SIZE < lookup.size
        valid_numberings = [] if is_batch_numbering else valid_numberings[:1]
    if not valid_numberings or any(segments_by_row != valid_numberings[0] for segments_by_row in valid_numberings):
        message = "its item numbers do not tell which segments were rated, so it needs the campaign's batch file."
        raise make_file_error(origin, None, f"{message} Name that JSON file with --batches.")
    return valid_numberings[0].__getitem__


def _build_batch_resolver(
    path: Path, rows: list[_ExportRow], lookup: TestSetLookup, origin: str
) -> Callable[[_ExportRow], int]:
    """Return a function that maps a row to its segment number through the batch file at `path`.

    An item's number is its position in a batch, and the batch file has its text. If two batches have an item with the
    same key, the batch that contains more of the user's items is used.
    """
    items: dict[tuple[str, int, str | None], dict[int, dict[str, Any]]] = defaultdict(dict)
    try:
        for batch_index, content in enumerate(json.loads(decode_file(path)[0])):
            for item in content["items"]:
                for name in str(item["targetID"]).split("+"):
                    key = str(item.get("documentID", "")), int(item["itemID"]), lookup.find_system(name)
                    items[key][batch_index] = item | {name: str(item[name]) for name in ("sourceText", "targetText")}
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise make_file_error(str(path), None, "this is not a batch file of Appraise.") from error
    item_counts = Counter(
        (row.user, batch_index) for row in rows for batch_index in items[row.document, row.item, row.system]
    )

    def resolve_segment(row: _ExportRow) -> int:
        items_by_batch = items[row.document, row.item, row.system]
        if not items_by_batch:
            raise make_file_error(origin, row.line, f"item {row.item} of {row.system} is not in {path.name}.")
        item = items_by_batch[max(items_by_batch, key=lambda batch_index: item_counts[row.user, batch_index])]
        matching_segments = [
            segment
            for segment in lookup.find_segments_by_source(item["sourceText"], row.document_name)
            if (lookup.translations[row.system][segment - 1] or "").split()
            == item["targetText"].lstrip("\ufeff").split()
        ]
        if not matching_segments:
            message = f"the test set does not have the text of this item: {item['targetText'][:60]!r}."
            raise make_file_error(origin, row.line, message)
        index_match = re.search(r" \| (\d+) \| ", str(item.get("_item", "")))
        return (
            int(index_match[1]) + 1
            if index_match and int(index_match[1]) + 1 in matching_segments
            else matching_segments[0]
        )

    return resolve_segment


def _parse_error_spans(
    row: _ExportRow, empty_annotation: ErrorAnnotation, text: str, origin: str
) -> list[ErrorAnnotation]:
    """Parse the error spans of `row`. The end offset is inclusive, and the offset `missing` denotes an omission."""
    annotations = []
    try:
        for span in json.loads(row.spans or "[]"):
            severity, error_type = str(span["severity"]).lower(), span.get("error_type")
            category = "/".join(error_type) if isinstance(error_type, list) else error_type and str(error_type)
            annotation = empty_annotation._replace(
                error_count=1, category=category or None, severity=severity if severity in SEVERITIES else None
            )
            if span["start_i"] == "missing":
                annotations.append(annotation._replace(category=category or "omission"))
            else:
                start, end = (
                    min(max(offset, 0), len(text)) for offset in (int(span["start_i"]), int(span["end_i"]) + 1)
                )
                annotations.append(annotation._replace(start=start, end=max(start, end)))
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise make_file_error(origin, row.line, f"these are not error spans: {str(row.spans)[:60]!r}.") from error
    return annotations or [empty_annotation]
