"""Read the directory layout of mt-metrics-eval, in which WMT publishes outputs with their scores."""

import math
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from mtassay.core.errors import InputError, make_file_error
from mtassay.core.languages import LanguagePair
from mtassay.core.system_roles import REFERENCE
from mtassay.ingest.readers.judgments.span_ratings import add_span_ratings
from mtassay.ingest.readers.reader import ImportFile
from mtassay.ingest.readers.texts.plain_text import describe_encodings, get_segment_count, parse_documents, read_lines
from mtassay.ingest.records import ImportBatch, Score, ScoreSet, SystemRecord
from mtassay.measures.metrics.imported import is_corpus_level

_MISSING_VALUES = ("none", "nan", "")


suffixes = ()


def matches_file(file: ImportFile) -> bool:
    has_sources = not file.options.role and (file.path / "sources").is_dir()
    return has_sources and any((file.path / name).is_dir() for name in ("system-outputs", "references"))


def read_file(file: ImportFile) -> ImportBatch:
    directory, encoding = file.path, file.options.encoding
    pair_code, pair = _select_pair(directory, file.options.pair)
    source = read_lines(directory / "sources" / f"{pair_code}.txt", encoding)
    references = {
        path.stem.removeprefix(f"{pair_code}."): read_lines(path, encoding)
        for path in sorted(directory.glob(f"references/{pair_code}.*.txt"))
    }
    outputs = {
        path.stem: read_lines(path, encoding)
        for path in sorted(directory.glob(f"system-outputs/{pair_code}/*.txt"))
        if path.stem not in references
    }
    documents = [read_lines(path, encoding) for path in directory.glob(f"documents/{pair_code}.docs")]
    files = [source, *references.values(), *outputs.values(), *documents]
    size = get_segment_count(files)
    batch = ImportBatch(size, pair, sources=source.lines[:size], notes=[describe_encodings(files)])
    if documents:
        batch.domains, batch.documents, batch.origlangs = parse_documents(documents[0], size)
    batch.systems += [SystemRecord(n, f.lines[:size], f.origin, REFERENCE) for n, f in references.items()]
    batch.systems += [SystemRecord(name, output.lines[:size], output.origin) for name, output in outputs.items()]
    _add_scores(batch, directory, pair_code, encoding)
    return batch


def _select_pair(directory: Path, requested_pair: LanguagePair | None) -> tuple[str, LanguagePair]:
    pairs = {path.stem: LanguagePair.parse(path.stem) for path in sorted(directory.glob("sources/*-*.txt"))}
    matching_codes = [
        pair_code
        for pair_code, pair in pairs.items()
        if requested_pair is None or pair.has_same_languages(requested_pair)
    ]
    exact_codes = [pair_code for pair_code in matching_codes if pairs[pair_code] == requested_pair]
    if len(exact_codes or matching_codes) != 1:
        raise InputError(
            f"{directory} has sources for {', '.join(pairs) or 'no language pair'}. Choose one with --pair."
        )
    pair_code = (exact_codes or matching_codes)[0]
    return pair_code, requested_pair or pairs[pair_code]


def _add_scores(batch: ImportBatch, directory: Path, pair_code: str, encoding: str | None) -> None:
    """Add segment-level scores to `batch` where they exist, and system-level scores otherwise. A corpus-level
    metric gets both. Domain scores are skipped.
    """
    known_systems, skipped_systems = {system.name for system in batch.systems}, set()
    for pattern, is_human in (
        (f"human-scores/{pair_code}.*.score", True),
        (f"metric-scores/{pair_code}/*.score", False),
    ):
        for path in sorted(directory.glob(pattern)):
            name, _, level = path.stem.removeprefix(f"{pair_code}.").rpartition(".")
            if level != "seg" and (level != "sys" or path.with_name(path.stem[:-3] + "seg.score").exists()):
                continue
            scores = _read_scores(path, batch.size if level == "seg" else None, encoding)
            system_score_path = path.with_name(path.stem[:-3] + "sys.score")
            has_both_levels = level == "seg" and not is_human and system_score_path.exists()
            if has_both_levels and is_corpus_level(name):
                scores += _read_scores(system_score_path, None, encoding)
            skipped_systems |= {score.system for score in scores} - known_systems
            scores = [score for score in scores if score.system in known_systems]
            # The layout negates MQM so that higher is better. Everywhere else it is a penalty.
            is_penalty = is_human and "mqm" in name.lower() and all(score.value <= 0 for score in scores)
            if is_penalty:
                scores = [replace(score, value=abs(score.value)) for score in scores]
            if (
                has_both_levels
                and not is_corpus_level(name)
                and _differ_from_means(system_score_path, scores, encoding)
            ):
                batch.notes.append(
                    f"A system's {name} is shown as the mean of its segments' scores, and differs from the "
                    f"corpus score in {name}.sys.score."
                )
            if scores:
                batch.score_sets.append(ScoreSet(name, is_human, scores, str(path), -1 if is_penalty else 1))
    skipped_systems |= add_span_ratings(batch, directory, pair_code, encoding)
    if skipped_systems:
        batch.notes.append(f"Skipped the scores of {', '.join(sorted(skipped_systems))}: the folder has no such text.")


def _differ_from_means(system_score_path: Path, scores: list[Score], encoding: str | None) -> bool:
    """Return whether the scores in `system_score_path` differ from the means of the segment-level `scores`."""
    values_by_system = defaultdict(list)
    for score in scores:
        values_by_system[score.system].append(score.value)
    return any(
        not math.isclose(fmean(values_by_system[system_score.system]), system_score.value, rel_tol=0.01)
        for system_score in _read_scores(system_score_path, None, encoding)
        if system_score.system in values_by_system
    )


def _read_scores(path: Path, size: int | None, encoding: str | None) -> list[Score]:
    """Read lines of a system name and a score. A system's nth line is its nth segment, unless `size` is None."""
    scores, line_counts = [], Counter[str]()
    for line_number, line in enumerate(read_lines(path, encoding).lines, 1):
        if not line.strip():
            continue
        system, _, cell = line.rpartition("\t" if "\t" in line else " ")
        system, cell = system.strip(), cell.strip()
        line_counts[system] += 1
        try:
            value = math.nan if cell.lower() in _MISSING_VALUES else float(cell)
        except ValueError:
            value = math.inf
        if not system or math.isinf(value):
            raise make_file_error(str(path), line_number, f"expected a system and a score, not {line[:60]!r}.")
        if not math.isnan(value):
            scores.append(Score(system, value, line_counts[system] if size else None, line=line_number))
    for system, count in line_counts.items():
        if count != (size or 1):
            raise make_file_error(str(path), None, f"{system} has {count} lines, where {size or 1} are expected.")
    return scores
