"""Read headerless scores: one number per line, or one system and number per line."""

import re
from pathlib import Path

from mtassay.core.errors import make_file_error
from mtassay.ingest.judgment_records import Judgments
from mtassay.ingest.parsers.decoding import check_record_count, normalize_newlines
from mtassay.ingest.parsers.tables import RawTable, normalize_name, parse_number
from mtassay.ingest.readers.judgments.judgment_table import HEADERS_BY_ROLE, JudgmentTable
from mtassay.ingest.readers.judgments.score_sets import build_score_set, infer_criterion_from_filename
from mtassay.ingest.readers.judgments.score_table import read_score_table
from mtassay.ingest.readers.reader import FunctionReader, ImportFile
from mtassay.ingest.records import UNNAMED_RATER, Score

_NUMBER_REGEX = r"(?:[-+−]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?|none|nan|null|n/?a)"
_NUMBER_LINE_PATTERN = re.compile(rf"\s*{_NUMBER_REGEX}\s*", re.I)
_ITEM_HEADERS = {normalize_name(name) for role in ("segment", "document") for name in HEADERS_BY_ROLE[role]}
_SYSTEM_SCORE_PATTERN = re.compile(rf"(\S[^\t]*?)[ \t]+({_NUMBER_REGEX})\s*", re.I)


def _split_lines(file: ImportFile) -> list[str]:
    check_record_count(file.text.count("\n"), file.origin)
    return normalize_newlines(file.text).removesuffix("\n").split("\n")


def is_number_list(file: ImportFile) -> bool:
    """Return whether most of the first lines are single numbers, after an optional one-column header."""
    nonblank_lines = [line for line in file.text_head.split("\n")[:50] if line.strip()]
    headers = {normalize_name(cell) for line in nonblank_lines[:1] if "," in line for cell in line.split(",")}
    if headers & _ITEM_HEADERS:  # under `segment,score`, the comma in `1,3` is a separator
        return False
    body = (
        nonblank_lines[1:]
        if len(nonblank_lines) > 1 and not re.search(r"[,;\t]", nonblank_lines[0])
        else nonblank_lines
    )
    return sum(bool(_NUMBER_LINE_PATTERN.fullmatch(line)) for line in body) > len(body) / 2


def read_number_list(file: ImportFile) -> Judgments:
    """Read one score for each segment. A blank line is a segment without a score."""
    lines, origin, lookup, options = _split_lines(file), file.origin, file.require_testset(), file.score_options
    header_line_count = int(not _NUMBER_LINE_PATTERN.fullmatch(lines[0]) and bool(lines[0].strip()))
    if len(lines) > 2 and all(
        text.startswith(f"{n},") for n, text in enumerate(lines[header_line_count : header_line_count + 20], 1)
    ):
        raise make_file_error(origin, None, "it looks like two columns. Put the header segment,score above them.")
    values = [
        parse_number(text, origin, line) for line, text in enumerate(lines[header_line_count:], header_line_count + 1)
    ]
    content_line_count = max(position for position, text in enumerate(lines[header_line_count:], 1) if text.strip())
    if not content_line_count <= lookup.size <= len(values):
        raise make_file_error(
            origin, None, f"it has {content_line_count:,} lines of scores, and the test set {lookup.size:,} segments."
        )
    system = (not options.system and lookup.find_system(Path(origin).name)) or lookup.resolve_default_system(
        options.system, origin
    )
    rater = lookup.resolve_rater(options.rater or UNNAMED_RATER, origin, None)
    scores = [
        Score(system, value, segment, None, rater, segment + header_line_count)
        for segment, value in enumerate(values, 1)
        if value is not None and lookup.translations[system][segment - 1] is not None
    ]
    name = (
        options.metric
        or options.criterion
        or (header_line_count and lines[0].strip())
        or infer_criterion_from_filename(origin)
    )
    if not name:
        raise make_file_error(
            origin, None, "it does not say what its numbers are. Name them with --metric or --criterion."
        )
    notes: list[str] = []
    return Judgments(origin, [build_score_set(name, scores, origin, lookup, options, notes)], notes=notes)


def is_system_score_list(file: ImportFile) -> bool:
    """Return whether `file` starts like a `.seg.score` or `.sys.score` file of mt-metrics-eval."""
    first_line = next((line for line in file.text_head.split("\n") if line.strip()), "")
    match = _SYSTEM_SCORE_PATTERN.fullmatch(first_line)
    return bool(match and (file.suffix == ".score" or (file.testset and file.testset.find_system(match[1]))))


def read_system_scores(file: ImportFile) -> Judgments:
    origin = file.origin
    nonblank_lines = [(line, text) for line, text in enumerate(_split_lines(file), 1) if text.strip()]
    rows: list[list[str | None]] = []
    for line, text in nonblank_lines:
        if not (match := _SYSTEM_SCORE_PATTERN.fullmatch(text)):
            raise make_file_error(origin, line, f"expected a system and a score, not {text[:60]!r}.")
        rows.append([match[1], match[2]])
    name = re.sub(r"^[a-z]{2,3}-[a-z]{2,3}\.|(\.(seg|sys))?\.\w+$", "", Path(origin).name)
    header, line_numbers = ["system", "score", "metric"], [line for line, _ in nonblank_lines]
    raw_table = RawTable(origin, str(file.detected_encoding), header, [[*row, name] for row in rows], line_numbers)
    return read_score_table(JudgmentTable(raw_table, file.require_testset(), file.score_options))


NUMBER_LIST_READER = FunctionReader((".txt",), is_number_list, read_number_list)
SYSTEM_SCORES_READER = FunctionReader((".score",), is_system_score_list, read_system_scores)
