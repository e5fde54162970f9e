"""Read scores from a long table, or from a wide table with a column for each rater, criterion or system."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from mtassay.core.errors import make_file_error
from mtassay.ingest.judgment_records import Judgments
from mtassay.ingest.parsers.tables import TABLE_SUFFIXES, normalize_name, parse_number
from mtassay.ingest.readers.judgments.judgment_table import JudgmentTable
from mtassay.ingest.readers.judgments.score_sets import build_score_set, infer_criterion_from_filename
from mtassay.ingest.readers.reader import ImportFile
from mtassay.ingest.records import Score
from mtassay.measures.criteria import BUILT_IN_RUBRICS

_SCORE_HEADERS = ("score", "rating", "value", "grade", "points", "raw score", "judgment", "judgement", "mark")
_CRITERION_HEADERS = ("criterion", "criteria", "aspect", "dimension", "question", "measure")
_NON_SCORE_HEADER_PATTERN = re.compile(
    r"(mean|average|avg|median|total|sum|std|sd|num|count|time|duration|seconds|date|length|words|comment)"
    r"(?:$|s$|score|rating|annot|rater|stamp|taken|spent)|^n$|(?:word|char)count$|^(?:start|end)(?:time)?$"
)
_RATER_HEADER_PATTERN = re.compile(r"(rater|annotator|judge|evaluator|reviewer|assessor|linguist|coder).+|[raej]\d+")

suffixes = TABLE_SUFFIXES


class ScoreColumn(NamedTuple):
    """A column of scores, with the attributes that its header specifies. The remaining attributes come from
    each row.
    """

    column_index: int
    name: str | None = None
    rater: str | None = None
    system: str | None = None


def matches_file(file: ImportFile) -> bool:
    """Match any file, so that the error for an unknown format names the columns that it lacks."""
    return True


def read_file(file: ImportFile) -> Judgments:
    return read_score_table(JudgmentTable.from_file(file))


def read_score_table(table: JudgmentTable) -> Judgments:
    raw_table, options = table.raw_table, table.options
    name_column = raw_table.find_column(
        *(_CRITERION_HEADERS if options.metric is None else ["metric"]), "metric name", "criterion name"
    )
    if options.metric is None and name_column is None:
        name_column = raw_table.find_column("metric")
    columns = _find_score_columns(table, name_column)
    requested_name, row_score_names = options.metric or options.criterion, table.get_cells(name_column)
    default_name = requested_name or infer_criterion_from_filename(table.origin) or "score"
    scores_by_name: dict[str, list[Score]] = defaultdict(list)
    spellings: dict[str, str] = {}
    for column in columns:
        segment_numbers = _infer_segments_from_order(table, column, row_score_names)
        for row_index, (cells, line) in enumerate(zip(raw_table.rows, raw_table.line_numbers, strict=True)):
            if (value := parse_number(cells[column.column_index], table.origin, line)) is None:
                continue
            if name_column is not None and not (row_score_names[row_index] or requested_name):
                raise table.build_error(row_index, "the criterion is blank.")
            system = column.system or table.resolve_system(row_index)
            segment, document = (
                (segment_numbers[row_index], None) if segment_numbers else table.resolve_item(row_index, system)
            )
            if segment_numbers:
                table.lookup.check_translated(system, segment_numbers[row_index], table.origin, line)
            if document and options.metric is not None:
                raise table.build_error(
                    row_index, "a metric's scores are for segments or whole systems, not documents."
                )
            name = column.name or row_score_names[row_index] or default_name
            score = Score(system, value, segment, document, table.resolve_rater(row_index, column.rater), line)
            scores_by_name[spellings.setdefault(name.casefold(), name)].append(score)
    if requested_name and scores_by_name:
        scores_by_name = _select_requested_scores(scores_by_name, requested_name, table)
    score_sets = [
        build_score_set(name, scores_by_name[name], table.origin, table.lookup, options, table.notes)
        for name in sorted(scores_by_name)
    ]
    return Judgments(table.origin, score_sets, model_raters=table.model_raters, notes=table.notes)


def _select_requested_scores(
    scores_by_name: dict[str, list[Score]], requested_name: str, table: JudgmentTable
) -> dict[str, list[Score]]:
    """Select the scores named `requested_name`, or rename the only entry of `scores_by_name` to it."""
    matching_names = [name for name in scores_by_name if normalize_name(name) == normalize_name(requested_name)]
    if not matching_names and len(scores_by_name) > 1:
        raise make_file_error(
            table.origin, None, f"it has scores of {', '.join(scores_by_name)}, and none of '{requested_name}'."
        )
    selected_name = (matching_names or list(scores_by_name))[0]
    if skipped_names := [name for name in scores_by_name if name != selected_name]:
        table.notes.append(f"Only {requested_name} was asked for. Left out: {', '.join(skipped_names)}.")
    return {requested_name: scores_by_name[selected_name]}


def _infer_segments_from_order(
    table: JudgmentTable, column: ScoreColumn, row_score_names: list[str]
) -> list[int] | None:
    """Return each row's segment number from the row order. Return None if a column identifies the segments, or if the
    scores are system-level.
    """
    if table.columns.keys() & {"segment", "document", "source"}:
        return None
    systems, raters = (table.get_cells(table.columns.get(role)) for role in ("system", "rater"))
    row_counts, segment_numbers = Counter[tuple[str, ...]](), []
    for key in zip(systems, raters, row_score_names, strict=True):
        row_counts[key] += 1
        segment_numbers.append(row_counts[key])
    distinct_counts = set(row_counts.values())
    if distinct_counts == {1} and table.lookup.size > 1:
        return None
    if distinct_counts != {table.lookup.size}:
        (system, *_), count = next(entry for entry in row_counts.items() if entry[1] != table.lookup.size)
        message = f"{system or 'it'} has {count:,} rows for {table.lookup.size:,} segments"
        raise make_file_error(table.origin, None, f"{message}, and no column is named segment or document. Add one.")
    return segment_numbers


def _find_score_columns(table: JudgmentTable, name_column: int | None) -> list[ScoreColumn]:
    names = {
        column_index: normalize_name(table.raw_table.header[column_index])
        for column_index in table.value_columns
        if column_index != name_column
    }
    numeric_columns = [column_index for column_index in names if table.is_numeric_column(column_index)]
    recognized_columns = [
        column_index
        for column_index, name in names.items()
        if _RATER_HEADER_PATTERN.fullmatch(name) or name in BUILT_IN_RUBRICS
    ]
    has_requested_column = normalize_name(table.options.metric or table.options.criterion or "-") in names.values()
    generic_column = table.raw_table.find_column(*_SCORE_HEADERS)
    if (
        generic_column is not None
        and (names.get(generic_column) == "score" or not recognized_columns)
        and not has_requested_column
    ):
        columns = [ScoreColumn(generic_column)]
    elif column_indices := sorted(
        {column_index for column_index in numeric_columns if not _NON_SCORE_HEADER_PATTERN.match(names[column_index])}
        | {*recognized_columns}
    ):
        columns = _classify_score_columns(table, column_indices, name_column)
    else:
        name_list = ", ".join(table.raw_table.header[:20])
        raise make_file_error(table.origin, None, f"no column holds scores. Its columns: {name_list}.")
    if raters := dict.fromkeys(column.rater for column in columns if column.rater):
        table.notes.append(f"Columns that were taken for raters: {', '.join(raters)}.")
    if unused_headers := [
        table.raw_table.header[index]
        for index in numeric_columns
        if index not in {column.column_index for column in columns}
    ]:
        table.notes.append(f"Columns that were not taken for scores: {', '.join(unused_headers)}.")
    return columns


def _classify_score_columns(
    table: JudgmentTable, column_indices: list[int], name_column: int | None
) -> list[ScoreColumn]:
    header, options, lookup = table.raw_table.header, table.options, table.lookup
    rater_columns = [ScoreColumn(column_index, rater=header[column_index]) for column_index in column_indices]
    criterion_columns = [ScoreColumn(column_index, header[column_index]) for column_index in column_indices]
    if options.wide:
        return rater_columns if options.wide == "raters" else criterion_columns
    system_columns = [
        ScoreColumn(column_index, system=lookup.find_system(header[column_index])) for column_index in column_indices
    ]
    if "system" not in table.columns and not options.system and any(column.system for column in system_columns):
        return [
            ScoreColumn(index, system=lookup.require_system(header[index], table.origin, None))
            for index in column_indices
        ]
    if options.metric is not None or "rater" in table.columns or options.rater:
        return criterion_columns
    combined_columns = [_parse_combined_header(column_index, header[column_index]) for column_index in column_indices]
    if len(column_indices) > 1 and all(column.name and column.rater for column in combined_columns):
        return combined_columns
    if named_rater_columns := [
        column for column in rater_columns if _RATER_HEADER_PATTERN.fullmatch(normalize_name(column.rater or ""))
    ]:
        return named_rater_columns
    known_score_names = {
        *BUILT_IN_RUBRICS,
        *(name for _, name in lookup.score_definitions),
        normalize_name(options.criterion or "-"),
    }
    if any(
        normalize_name(header[index]) in known_score_names or header[index].casefold() in known_score_names
        for index in column_indices
    ):
        return criterion_columns
    if options.criterion or name_column is not None or infer_criterion_from_filename(table.origin):
        return rater_columns
    if len(column_indices) > 1:
        message = (
            f"the columns {', '.join(header[column_index] for column_index in column_indices[:8])} "
            "may be raters or criteria."
        )
        raise make_file_error(
            table.origin, None, f"{message} For raters, name what they judged with --criterion; else set --wide."
        )
    return criterion_columns


def _parse_combined_header(column_index: int, column_name: str) -> ScoreColumn:
    """Parse the criterion and the rater from a `column_name` such as `fluency_Ana` or `Rater 1 (adequacy)`."""
    match = re.search(rf"(?<![^\W_])({'|'.join(BUILT_IN_RUBRICS)})(?![^\W_])", column_name, re.I)
    rater = re.sub(r"^[\W_]+|[\W_]+$", "", column_name.replace(match[1], "")) if match else ""
    is_rater_name = match and normalize_name(rater) not in map(normalize_name, _SCORE_HEADERS)
    return (
        ScoreColumn(column_index, match[1].casefold(), rater) if match and is_rater_name else ScoreColumn(column_index)
    )
