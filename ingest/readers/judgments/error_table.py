"""Read error annotations from a table with a row for each error or error count, or a column for each error class."""

from collections import defaultdict

from mtassay.core.errors import make_file_error
from mtassay.ingest.judgment_records import ErrorAnnotation, ErrorAnnotationSet, Judgments
from mtassay.ingest.parsers.tables import normalize_name, parse_count
from mtassay.ingest.readers.judgments.judgment_table import JudgmentTable, build_table_reader, parse_boolean
from mtassay.ingest.readers.judgments.score_sets import resolve_score_name
from mtassay.measures.criteria import ERROR_CLASSES, ERRORS, MQM, SEVERITIES

CATEGORY_HEADERS = ("category", "error category", "error type", "error class", "error", "issue type", "issue")
SEVERITY_HEADERS = ("severity", "error severity")
SPAN_START_HEADERS, SPAN_END_HEADERS = ("span start", "start", "from"), ("span end", "end", "to")
SPAN_TEXT_HEADERS = ("words", "span", "marked words", "marked text", "error span")
_COUNT_HEADERS = ("count", "errors", "error count", "number of errors", "n")
_NO_ERROR_VALUES = {"", "noerror", "noerrors", "none", "ok", "correct", "-", "na"}
_CLASS_HEADER_PREFIXES = {
    "omitted": ("omitt", "omiss", "missing", "nottranslated", "untranslated"),
    "surplus": ("surplus", "extra", "addition"),
    "morphological": ("morpholog",),
    "lexical": ("lexic",),
    "syntactic": ("synta", "wordorder"),
    "punctuation": ("punctuation",),
}


def parse_severity(cell: str, origin: str, line: int | None) -> str | None:
    """Return the severity in `cell`, or None if it is blank or denotes no error."""
    if (name := normalize_name(cell)) in SEVERITIES:
        return name
    if name not in _NO_ERROR_VALUES:
        raise make_file_error(origin, line, f"the severity {cell[:60]!r} is none of {', '.join(SEVERITIES)}.")
    return None


def _match_error_class(column_name: str) -> str | None:
    return next(
        (name for name in ERROR_CLASSES if normalize_name(column_name).startswith(_CLASS_HEADER_PREFIXES[name])), None
    )


def has_class_columns(table: JudgmentTable) -> bool:
    """Return whether at least three headers are built-in error classes, so that a single criterion named
    `punctuation` is not read as error counts.
    """
    if table.options.wide:
        return table.options.wide == "errors"
    return len(set(map(_match_error_class, table.raw_table.header)) - {None}) >= 3


def has_error_annotations(table: JudgmentTable) -> bool:
    """Return whether `table` lists errors. A `category` column next to score columns describes the text, not an
    error.
    """
    if table.options.wide or table.options.scale:
        return False
    if table.raw_table.find_column(*SEVERITY_HEADERS) is not None:
        return True
    annotation_columns = {
        table.raw_table.find_column(*names)
        for names in (_COUNT_HEADERS, SPAN_START_HEADERS, SPAN_END_HEADERS, SPAN_TEXT_HEADERS)
    }
    other_columns = (column_index for column_index in table.value_columns if column_index not in annotation_columns)
    return table.raw_table.find_column(*CATEGORY_HEADERS) is not None and not any(
        map(table.is_numeric_column, other_columns)
    )


def read_class_counts(table: JudgmentTable) -> Judgments:
    """Read one error count for each class column. A blank cell is 0 if its row has any count; a row with none is
    unrated.
    """
    header, annotations = table.raw_table.header, []
    candidate_columns = [
        column_index
        for column_index in table.value_columns
        if normalize_name(header[column_index]) not in ("total", "sum")
    ]
    classes = {
        column_index: _match_error_class(header[column_index]) or header[column_index]
        for column_index in candidate_columns
        if _match_error_class(header[column_index])
        or (table.options.wide == "errors" and table.is_numeric_column(column_index))
    }
    for row_index, cells in enumerate(table.raw_table.rows):
        counts = {column_index: _parse_integer_cell(table, row_index, cells[column_index]) for column_index in classes}
        if any(count is not None for count in counts.values()):
            empty_annotation = _build_empty_annotation(table, row_index)
            row_annotations = [
                empty_annotation._replace(error_count=n, category=classes[column_index])
                for column_index, n in counts.items()
                if n
            ]
            annotations += row_annotations or [empty_annotation]
    if unused_headers := [
        header[column_index]
        for column_index in candidate_columns
        if column_index not in classes and table.is_numeric_column(column_index)
    ]:
        table.notes.append(f"Columns that were not taken for error counts: {', '.join(unused_headers)}.")
    return _build_judgments(table, {table.options.criterion or ERRORS.name: annotations}, is_weighted=False)


def read_error_annotations(table: JudgmentTable) -> Judgments:
    raw_table = table.raw_table
    categories, severities, starts, ends, words, in_source, criteria = (
        table.get_cells(raw_table.find_column(*names))
        for names in (
            CATEGORY_HEADERS,
            SEVERITY_HEADERS,
            SPAN_START_HEADERS,
            SPAN_END_HEADERS,
            SPAN_TEXT_HEADERS,
            ("in source",),
            ("criterion",),
        )
    )
    counts = table.get_cells(count_column := raw_table.find_column(*_COUNT_HEADERS))
    is_weighted = any(severities) and (table.options.criterion or "").casefold() != ERRORS.name
    default_criterion = MQM.name if is_weighted else ERRORS.name
    annotations_by_criterion: dict[str, list[ErrorAnnotation]] = defaultdict(list)
    spellings = {name: name for name in ERROR_CLASSES}
    for row_index, line in enumerate(raw_table.line_numbers):
        annotation, severity = (
            _build_empty_annotation(table, row_index),
            parse_severity(severities[row_index], table.origin, line),
        )
        category = None if normalize_name(categories[row_index]) in _NO_ERROR_VALUES else categories[row_index]
        count = _parse_integer_cell(table, row_index, counts[row_index]) if count_column is not None else None
        if (count := int(bool(category or severity)) if count is None else count) > 0:
            if is_weighted and not severity:
                raise table.build_error(row_index, f"the error needs a severity: {', '.join(SEVERITIES)}.")
            is_in_source = bool(in_source[row_index]) and parse_boolean(in_source[row_index], table.origin, line)
            texts = table.lookup.sources if is_in_source else table.lookup.translations[annotation.system]
            start, end = resolve_span(
                texts[annotation.segment - 1] or "",
                starts[row_index],
                ends[row_index],
                words[row_index],
                table,
                row_index,
            )
            category = category and spellings.setdefault(category.casefold(), category)
            annotation = ErrorAnnotation(*annotation[:3], count, category, severity, start, end, is_in_source)
        annotations_by_criterion[table.options.criterion or criteria[row_index] or default_criterion].append(annotation)
    return _build_judgments(
        table,
        {name: _add_unlisted_segments(table, annotations) for name, annotations in annotations_by_criterion.items()},
        is_weighted,
    )


def resolve_span(
    text: str, start: str, end: str, words: str, table: JudgmentTable, row_index: int
) -> tuple[int, int] | tuple[None, None]:
    """Return the span in `text` from the offsets `start` and `end`, or else from `words` if they occur exactly once."""
    if not (start or end):
        return (text.index(words), text.index(words) + len(words)) if words and text.count(words) == 1 else (None, None)
    start_offset, end_offset = _parse_integer_cell(table, row_index, start), _parse_integer_cell(table, row_index, end)
    if start_offset is None or end_offset is None or not start_offset <= end_offset <= len(text):
        raise table.build_error(
            row_index, f"the span {start}-{end} does not lie in the text, which has {len(text)} characters."
        )
    return start_offset, end_offset


def _build_empty_annotation(table: JudgmentTable, row_index: int) -> ErrorAnnotation:
    system = table.resolve_system(row_index)
    return ErrorAnnotation(
        system, table.resolve_segment(row_index, system), table.resolve_rater(row_index), error_count=0
    )


def _parse_integer_cell(table: JudgmentTable, row_index: int, cell: str | None) -> int | None:
    value = parse_count(cell, table.origin, table.raw_table.line_numbers[row_index])
    if value is not None and not (value.is_integer() and 0 <= value < 10**6):
        raise table.build_error(row_index, f"expected a whole number from 0 up, not {str(cell)[:60]!r}.")
    return None if value is None else int(value)


def _add_unlisted_segments(table: JudgmentTable, annotations: list[ErrorAnnotation]) -> list[ErrorAnnotation]:
    """Add an empty annotation for each unlisted translation, as the `unlisted` option directs.

    A list of errors alone does not show whether the other segments are error-free or unrated. Treating them as
    unrated would exclude a system's best segments from its mean.
    """
    if table.options.unlisted == "unrated" or (
        not table.options.unlisted and not all(m.error_count for m in annotations)
    ):
        return annotations
    annotated_keys = {annotation[:3] for annotation in annotations}
    empty_annotations = [
        ErrorAnnotation(system, segment, rater, error_count=0)
        for system, rater in sorted({(annotation.system, annotation.rater) for annotation in annotations})
        for segment, text in enumerate(table.lookup.translations[system], 1)
        if text is not None and (system, segment, rater) not in annotated_keys
    ]
    if empty_annotations and not table.options.unlisted:
        message = "it lists errors only, so the other segments may be clean or may not have been read."
        raise make_file_error(table.origin, None, f"{message} Say which with --unlisted.")
    return annotations + empty_annotations


def drop_redundant_empty_annotations(annotations: list[ErrorAnnotation]) -> list[ErrorAnnotation]:
    """Keep one empty annotation for a translation and rater, and only if that rater annotated no error in it."""
    keys_with_errors = {annotation[:3] for annotation in annotations if annotation.error_count}
    return [m for m in annotations if m.error_count] + list(
        dict.fromkeys(m for m in annotations if m[:3] not in keys_with_errors)
    )


def _build_judgments(
    table: JudgmentTable, annotations_by_criterion: dict[str, list[ErrorAnnotation]], is_weighted: bool
) -> Judgments:
    annotation_sets = [
        ErrorAnnotationSet(
            resolve_score_name(name, True, table.lookup), drop_redundant_empty_annotations(annotations), table.origin
        )
        for name, annotations in sorted(annotations_by_criterion.items())
        if annotations
    ]
    score_sets = [
        annotations.compute_scores(is_weighted and annotations.criterion != ERRORS.name)
        for annotations in annotation_sets
    ]
    return Judgments(table.origin, score_sets, annotation_sets, model_raters=table.model_raters, notes=table.notes)


COUNTS_READER = build_table_reader(has_class_columns, read_class_counts)
ANNOTATIONS_READER = build_table_reader(has_error_annotations, read_error_annotations)
