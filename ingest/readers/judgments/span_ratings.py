"""Read the `*.seg.rating` files of an mt-metrics-eval directory: the error annotations behind its MQM scores."""

import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, repeat
from pathlib import Path

from mtassay.core.errors import make_file_error
from mtassay.ingest.judgment_records import ErrorAnnotation, ErrorAnnotationSet, Judgments
from mtassay.ingest.parsers.decoding import decode_file, normalize_newlines
from mtassay.ingest.records import UNNAMED_RATER, ImportBatch, validate_name
from mtassay.measures.criteria import SEVERITIES

# Texts by system name. The key None holds the source.
_TextsBySystem = dict[str | None, list[str]]


def add_span_ratings(batch: ImportBatch, directory: Path, pair_code: str, encoding: str | None) -> set[str]:
    """Add the error annotations to `batch`, which must already have its texts and scores. Return the annotated
    systems that are missing from it.
    """
    files: dict[str, dict[str, Path]] = defaultdict(dict)
    for path in sorted(directory.glob(f"human-scores/{pair_code}.*.seg.rating")):
        name = path.name.removeprefix(f"{pair_code}.").removesuffix(".seg.rating")
        name_match = re.fullmatch(r"(.+)\.(merged|rater\w*)", name)
        criterion, rater = name_match.groups() if name_match else (name, "merged")
        files[criterion][rater] = path
    missing_systems: set[str] = set()
    texts: _TextsBySystem = {
        None: _read_unnormalized_lines(batch.sources or [], directory / f"sources/{pair_code}.txt")
    }
    if files:
        for system in batch.systems:
            relative_paths = (
                f"references/{pair_code}.{system.name}.txt",
                f"system-outputs/{pair_code}/{system.name}.txt",
            )
            texts[system.name] = _read_unnormalized_lines(
                system.lines, *(directory / relative_path for relative_path in relative_paths)
            )
    for criterion, paths_by_rater in files.items():
        if len(paths_by_rater) > 1:  # the merged file duplicates the per-rater files
            paths_by_rater.pop("merged", None)
        annotations = [
            annotation
            for rater, path in paths_by_rater.items()
            for annotation in _iter_annotations(
                path, UNNAMED_RATER if rater == "merged" else rater, texts, encoding, missing_systems
            )
        ]
        annotation_set = ErrorAnnotationSet(criterion, annotations, origin := str(next(iter(paths_by_rater.values()))))
        is_scored = any(scores.is_human and scores.name == criterion for scores in batch.score_sets)
        score_sets = [annotation_set.compute_scores(is_weighted=True)] if annotations and not is_scored else []
        batch.judgments.append(Judgments(origin, score_sets, [annotation_set]))
    return missing_systems


def _iter_annotations(
    path: Path, rater: str, texts: _TextsBySystem, encoding: str | None, missing_systems: set[str]
) -> Iterator[ErrorAnnotation]:
    """Parse lines of a system name, JSON or `None`, and an optional rater. A system's nth line is its nth segment."""
    line_counts, size = Counter[str](), len(texts[None])
    for line, text in enumerate(normalize_newlines(decode_file(path, encoding)[0]).split("\n"), 1):
        if not text.strip():
            continue
        system, rating, line_rater, *_ = [*text.strip().split("\t"), "", ""]
        line_counts[system] += 1
        if system not in texts:
            missing_systems.add(system)
        elif rating != "None" and line_counts[system] <= size:
            empty_annotation = ErrorAnnotation(
                system, line_counts[system], validate_name(line_rater or rater, "rater"), error_count=0
            )
            try:
                yield from [
                    _parse_annotation(empty_annotation, error, texts) for error in json.loads(rating)["errors"]
                ] or [empty_annotation]
            except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError) as error:
                message = f"expected a system and its errors, not {text[:60]!r}."
                raise make_file_error(str(path), line, message) from error
    for system, count in line_counts.items():
        if count != size:
            raise make_file_error(str(path), None, f"{system} has {count} lines, where {size} are expected.")


def _read_unnormalized_lines(normalized_lines: Sequence[str | None], *paths: Path) -> list[str]:
    """Return `normalized_lines` as they appear in the first existing file of `paths`. Span offsets count a BOM and
    decomposed characters, which normalization removes.
    """
    path = next((path for path in paths if path.is_file()), None)
    raw_lines = normalize_newlines(path.read_bytes().decode(errors="replace")).split("\n") if path else []
    pairs = zip(normalized_lines, chain(raw_lines, repeat("")), strict=False)
    return [raw_line if _normalize_line(raw_line) == line else line or "" for line, raw_line in pairs]


def _normalize_line(text: str) -> str:
    return unicodedata.normalize("NFC", text.removeprefix("\ufeff"))


def _parse_annotation(empty_annotation: ErrorAnnotation, error: dict, texts: _TextsBySystem) -> ErrorAnnotation:
    in_source, severity = bool(error.get("is_source_error")), str(error.get("severity")).lower()
    text = texts[None if in_source else empty_annotation.system][empty_annotation.segment - 1]
    start, end = (len(_normalize_line(text[: max(int(error[key]), 0)])) for key in ("start", "end"))
    category = str(error["category"]) if error.get("category") else None
    valid_severity = severity if severity in SEVERITIES else None
    return ErrorAnnotation(*empty_annotation[:3], 1, category, valid_severity, start, max(start, end), in_source)
