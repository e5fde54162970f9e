"""Read MQM files in Google's format: one row for each error, with the texts and the span in `<v>…</v>`."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from mtassay.core.errors import make_file_error
from mtassay.core.languages import LanguagePair
from mtassay.core.system_roles import ENGINE, REFERENCE
from mtassay.ingest.detection.languages import detect_language
from mtassay.ingest.judgment_records import ErrorAnnotation, ErrorAnnotationSet, Judgments, ScoreOptions
from mtassay.ingest.parsers.decoding import TAR_SUFFIXES
from mtassay.ingest.parsers.tables import BINARY_SUFFIXES, TABLE_SUFFIXES, RawTable, normalize_name
from mtassay.ingest.readers.judgments.error_table import drop_redundant_empty_annotations, parse_severity
from mtassay.ingest.readers.judgments.judgment_table import apply_column_roles
from mtassay.ingest.readers.reader import FunctionReader, ImportFile
from mtassay.ingest.readers.testset_lookup import TestSetLookup
from mtassay.ingest.records import ImportBatch, SystemRecord, validate_name
from mtassay.measures.criteria import MQM

_REQUIRED_HEADERS = ("system", "rater", "source", "target", "category", "severity")
_SEGMENT_HEADERS = ("globalSegId", "seg_id")
_REFERENCE_NAME_PATTERN = re.compile(r"(ref(erence)?|human)([-._ ]?[a-z])?(\.\d+)?", re.I)
_SPAN_TAG_PATTERN = re.compile(r"</?v>")
_SUFFIXES = (*TABLE_SUFFIXES, ".txt", *TAR_SUFFIXES)  # the larger files are published as tar archives


@dataclass(frozen=True)
class _MqmRow:
    """One row of an MQM file. `key` identifies the segment within the file; `annotation.segment` is not yet
    resolved.
    """

    key: tuple[str, str]
    source: str
    target: str
    annotation: ErrorAnnotation
    line: int


def is_mqm_table(raw_table: RawTable) -> bool:
    return (
        all(raw_table.find_column(name) is not None for name in _REQUIRED_HEADERS)
        and raw_table.find_column(*_SEGMENT_HEADERS) is not None
    )


def _has_mqm_texts(file: ImportFile) -> bool:
    if file.options.role or file.suffix not in _SUFFIXES or not file.path.is_file():
        return False
    if file.suffix in BINARY_SUFFIXES:
        return is_mqm_table(file.table)
    lines = file.head[:4096].lower().splitlines()[:8]
    return any(all(name.encode() in line for name in _REQUIRED_HEADERS) and b"seg" in line for line in lines)


def _has_mqm_judgments(file: ImportFile) -> bool:
    return file.score_options.metric is None and is_mqm_table(apply_column_roles(file))


def _read_score_file(file: ImportFile) -> Judgments | ImportBatch:
    """Read the annotations for the test set or, if it does not exist yet, the texts as well."""
    if file.testset is None:
        return _read_texts(file)
    return _read_judgments(apply_column_roles(file), file.testset, file.score_options)


def _read_texts(file: ImportFile) -> ImportBatch:
    """Read the texts and annotations in `file`. A system with a name such as `ref` or `Human-A` is a reference."""
    raw_table, origin = file.table, file.origin
    if not is_mqm_table(raw_table):
        raise make_file_error(origin, None, f"an MQM file has the columns seg_id, {', '.join(_REQUIRED_HEADERS)}.")
    rows, notes = _parse_rows(raw_table)
    keys = _sort_segment_keys(rows)
    segment_numbers = {key: number for number, key in enumerate(keys, 1)}
    sources, outputs = _collect_texts(rows, segment_numbers, origin)
    annotations = [row.annotation._replace(segment=segment_numbers[row.key]) for row in rows]
    batch = ImportBatch(len(keys), file.options.pair or _infer_pair_from_name(file.path, rows), sources=sources)
    batch.documents, batch.keys = [document or None for document, _ in keys], [key for _, key in keys]
    batch.systems = [
        SystemRecord(name, lines, origin, REFERENCE if _REFERENCE_NAME_PATTERN.fullmatch(name) else ENGINE)
        for name, lines in sorted(outputs.items())
    ]
    batch.notes += raw_table.encoding_notes
    batch.judgments.append(_build_judgments(MQM.name, annotations, origin, notes))
    return batch


def _read_judgments(raw_table: RawTable, lookup: TestSetLookup, options: ScoreOptions) -> Judgments:
    """Read annotations for an existing test set. Segments are matched by source text, because the file's ids can
    differ.
    """
    rows, notes = _parse_rows(raw_table)
    sources = {row.key: row.source for row in rows}
    segment_numbers: dict[tuple[str, str], int] = {}
    assigned_segments: set[int] = set()
    for key in _sort_segment_keys(rows):
        matching_segments = lookup.find_segments_by_source(
            sources[key], key[0].partition(":")[0] if ":" in key[0] else key[0]
        )
        id_matches = [lookup.segments_by_key[key[1]]] if lookup.segments_by_key.get(key[1]) in matching_segments else []
        segment_numbers[key] = next(
            iter(
                id_matches
                or [n for n in matching_segments if len(matching_segments) == 1 or n not in assigned_segments]
            ),
            0,
        )
        assigned_segments.add(segment_numbers[key])
    annotations, unmatched_counts = [], Counter[str]()
    for row in rows:
        system, segment = lookup.find_system(row.annotation.system), segment_numbers[row.key]
        stored_translation = lookup.translations[system][segment - 1] if system and segment else None
        if not system or stored_translation is None or stored_translation.strip() != row.target:
            unmatched_counts[row.annotation.system] += 1
            continue
        annotation = row.annotation._replace(
            system=system, segment=segment, rater=lookup.resolve_rater(row.annotation.rater, raw_table.origin, row.line)
        )
        if annotation.start is not None and annotation.end is not None:
            text, row_text = (
                (lookup.sources[segment - 1], row.source) if annotation.in_source else (stored_translation, row.target)
            )
            offset = text.find(row_text)
            annotation = (
                annotation._replace(start=annotation.start + offset, end=annotation.end + offset)
                if offset >= 0
                else annotation._replace(start=None, end=None)
            )
        annotations.append(annotation)
    if not annotations:
        message = "the test set has none of the texts that it marks. Import it as a test set of its own."
        raise make_file_error(raw_table.origin, None, message)
    if unmatched_counts:
        count_list = ", ".join(f"{count:,} of {name}" for name, count in sorted(unmatched_counts.items()))
        notes.append(f"Rows left out, since the test set does not have the text that they mark: {count_list}.")
    return _build_judgments(options.criterion or MQM.name, annotations, raw_table.origin, notes)


def _build_judgments(criterion: str, annotations: list[ErrorAnnotation], origin: str, notes: list[str]) -> Judgments:
    annotation_set = ErrorAnnotationSet(criterion, drop_redundant_empty_annotations(annotations), origin)
    return Judgments(origin, [annotation_set.compute_scores(is_weighted=True)], [annotation_set], notes=notes)


def _parse_rows(raw_table: RawTable) -> tuple[list[_MqmRow], list[str]]:
    column_indices = [raw_table.find_column(name) for name in (*_REQUIRED_HEADERS, "doc")] + [
        raw_table.find_column(*_SEGMENT_HEADERS)
    ]
    rows, control_count = [], 0
    for cells, line in zip(raw_table.rows, raw_table.line_numbers, strict=True):
        system, rater, source, target, category, severity_text, document, key = (
            "" if column_index is None else cells[column_index] or "" for column_index in column_indices
        )
        if normalize_name(severity_text) == "hotwtest":  # an artificial error for rater quality control
            control_count += 1
            continue
        if not (system.strip() and rater.strip() and key.strip()):
            raise make_file_error(raw_table.origin, line, "the row needs a system, a segment and a rater.")
        annotation = ErrorAnnotation(validate_name(system, "system"), 0, validate_name(rater, "rater"), error_count=0)
        (source, source_span), (target, target_span) = _strip_span_tags(source), _strip_span_tags(target)
        if severity := parse_severity(severity_text, raw_table.origin, line):
            start, end = target_span or source_span or (None, None)
            annotation = ErrorAnnotation(
                *annotation[:3],
                1,
                category.strip() or None,
                severity,
                start,
                end,
                bool(source_span and not target_span),
            )
        rows.append(_MqmRow((document.strip(), key.strip()), source, target, annotation, line))
    if not rows:
        raise make_file_error(raw_table.origin, None, "it holds no ratings.")
    return rows, [f"Rows that only check on the raters, left out: {control_count:,}."] if control_count else []


def _strip_span_tags(cell: str) -> tuple[str, tuple[int, int] | None]:
    """Return the text of `cell` without tags and outer whitespace, and its span. An unclosed span extends
    to the end.
    """
    text = _SPAN_TAG_PATTERN.sub("", cell)
    if (start := cell.find("<v>")) < 0:
        return text.strip(), None
    end = cell.find("</v>", start) - len("<v>") if "</v>" in cell[start:] else len(text)
    indent, text = len(text) - len(text.lstrip()), text.strip()
    return text, (min(max(start - indent, 0), len(text)), min(max(end - indent, 0), len(text)))


def _sort_segment_keys(rows: list[_MqmRow]) -> list[tuple[str, str]]:
    """Return the segment keys of `rows` sorted by id, or by document and id if the ids restart in each document."""
    keys = {row.key for row in rows}
    has_global_ids = len({key for _, key in keys}) == len(keys)
    return sorted(keys, key=lambda key: ("" if has_global_ids else key[0], len(key[1]), key[1]))


def _collect_texts(
    rows: list[_MqmRow], segment_numbers: dict[tuple[str, str], int], origin: str
) -> tuple[list[str], dict[str, list[str | None]]]:
    sources = {row.key: row.source for row in reversed(rows)}
    outputs: dict[str, list[str | None]] = {
        name: [None] * len(segment_numbers) for name in {r.annotation.system for r in rows}
    }
    for row in rows:
        lines, index = outputs[row.annotation.system], segment_numbers[row.key] - 1
        if lines[index] is None:
            lines[index] = row.target
        for text_type, first_text, text in (
            ("source", sources[row.key], row.source),
            ("translation", lines[index], row.target),
        ):
            if first_text != text and "".join((first_text or "").split()) != "".join(text.split()):
                raise make_file_error(
                    origin, row.line, f"an earlier row of segment {row.key[1]} has another {text_type}."
                )
    return [sources[key] for key in segment_numbers], outputs


def _infer_pair_from_name(path: Path, rows: list[_MqmRow]) -> LanguagePair | None:
    """Return the language pair in a file name such as `mqm_ted_ende.tsv`, if it matches the languages detected in
    `rows`.
    """
    source, target = (detect_language([getattr(row, side) for row in rows]) for side in ("source", "target"))
    name_match = re.search(rf"(?<![a-z]){source}[-_]?{target}(?![a-z])", path.name.lower())
    return LanguagePair(source, target) if source and target and name_match else None


TEXTS_READER = FunctionReader(TABLE_SUFFIXES, _has_mqm_texts, _read_texts)
SCORES_READER = FunctionReader(_SUFFIXES, _has_mqm_judgments, _read_score_file)
