"""Verification of stored scores against the sacrebleu and lexical-diversity packages."""

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any
from unittest import mock

import numpy as np
from sacrebleu.metrics import BLEU, CHRF, TER

from mtassay.core.errors import MissingDataError
from mtassay.db.repositories.catalog import System, load_translations
from mtassay.measures.arrays import IntArray
from mtassay.measures.diversity import compute_diversity
from mtassay.measures.metrics import METRICS
from mtassay.measures.metrics.ter import MAX_NARROW_SEARCH_WORDS
from mtassay.measures.stats.resampling import SEED
from mtassay.measures.text.tokenizers import get_tokenizer_name
from mtassay.measures.text.tokens import Texts
from mtassay.measures.text.words import tokenize_words
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.segment_statistics import get_segment_statistics, get_statistics_array
from mtassay.queries.core.table import METRIC, SAMPLE_SIZE, SYSTEM, Column, Table
from mtassay.queries.core.word_arrays import get_system_words

TOLERANCE = 1e-6
_DIVERSITY_FUNCTION_NAMES = {
    "ttr": "ttr",
    "sttr": "msttr",
    "mattr": "mattr",
    "mtld": "mtld",
    "hdd": "hdd",
    "maas": "maas_ttr",
}
_COLUMNS = (
    SYSTEM,
    METRIC,
    SAMPLE_SIZE,
    Column("ours", "MT Assay", decimals=4),
    Column("theirs", "Standard tool", decimals=4),
    Column("differing", "Differences", "Figures, of a segment or of all together, that differ."),
)


def import_lexical_diversity() -> ModuleType:
    """Import `lex_div` with a stub for `pkg_resources`, which it uses to locate its word list and setuptools no
    longer provides.
    """

    def resource_filename(package: str, name: str) -> str:
        return str(Path(find_spec(package).origin).with_name(name))  # type: ignore[arg-type, union-attr]

    with mock.patch.dict(sys.modules, pkg_resources=SimpleNamespace(resource_filename=resource_filename)):
        from lexical_diversity import lex_div
    return lex_div


def build_verification_table(
    context: QueryContext, sample_size: int | None, report_progress: Callable[[str, float], None]
) -> Table:
    """Recompute each system's scores on a seeded sample of `sample_size` segments, or on all segments if it is None."""
    if not context.selected_systems:
        raise MissingDataError(f"'{context.testset.name}' has no translation, so there is nothing to verify.")
    references = [load_translations(context.db, context.testset, system) for system in context.references]
    rows: list[tuple[Any, ...]] = []
    for system_index, system in enumerate(context.selected_systems):
        report_progress("Recomputing with the standard tools", system_index / len(context.selected_systems))
        lines = load_translations(context.db, context.testset, system)
        shuffled_segments = np.random.default_rng([SEED, system_index]).permutation(
            np.flatnonzero(context.get_translation_mask(system))
        )
        segments = np.sort(shuffled_segments[:sample_size])
        if references and system in context.outputs:
            rows += _iter_metric_rows(context.with_selection(systems=(system.name,)), segments, lines, references)
        rows += _iter_diversity_rows(context, system, segments, lines)
    notes = []
    if references and len(long_segments := _find_long_segments(context)):
        notes.append(
            f"TER is not checked on segments of over {MAX_NARROW_SEARCH_WORDS} reference words: "
            f"{len(long_segments):,}. They use a wider search than sacrebleu's, which can count more edits there."
        )
    return Table.from_rows("Verification", _COLUMNS, rows, notes)


def _find_long_segments(context: QueryContext) -> IntArray:
    reference_lengths = get_statistics_array(context, METRICS["ter"])[1]
    return np.flatnonzero((reference_lengths > MAX_NARROW_SEARCH_WORDS).any(axis=0))


def _is_mismatch(actual: float, expected: float) -> bool:
    return not math.isclose(actual, expected, rel_tol=TOLERANCE, abs_tol=TOLERANCE)


def _iter_metric_rows(
    context: QueryContext, segments: IntArray, lines: Sequence[str | None], references: Sequence[Sequence[str | None]]
) -> Iterator[tuple[Any, ...]]:
    tokenizer = get_tokenizer_name(context.testset.pair.target)
    bleu = BLEU(tokenize=tokenizer, force=True)
    scorers = {"bleu": bleu, "chrf": CHRF(), "chrf_pp": CHRF(word_order=2), "ter": TER()}
    for name, scorer in scorers.items():
        checked_segments = np.setdiff1d(segments, _find_long_segments(context)) if name == "ter" else segments
        stored_statistics = get_segment_statistics(context, METRICS[name]).select_segments(checked_segments)
        if not stored_statistics:
            continue
        # sacrebleu's TER splits on spaces only, so pass it pre-tokenized text.
        tokenize = bleu.tokenizer if name == "ter" and tokenizer != "13a" else str
        outputs = [tokenize(lines[segment] or "") for segment in stored_statistics.segments]
        reference_texts = ([entry[segment] or "" for segment in stored_statistics.segments] for entry in references)
        tokenized_references = [
            [tokenize(text) if text.strip() else None for text in entry] for entry in reference_texts
        ]
        # Extract each segment's statistics only once, since TER is slow.
        statistics = scorer._extract_corpus_statistics(outputs, tokenized_references)  # type: ignore[arg-type]
        expected_corpus_score = scorer._aggregate_and_compute(statistics).score
        segment_scorer = BLEU(tokenize=tokenizer, effective_order=True) if scorer is bleu else scorer
        expected_segment_scores = [segment_scorer._aggregate_and_compute([entry]).score for entry in statistics]
        mismatch_count = sum(
            map(
                _is_mismatch,
                [*stored_statistics.compute_segment_scores()[0], stored_statistics.compute_corpus_scores()[0]],
                [*expected_segment_scores, expected_corpus_score],
                strict=False,
            )
        )
        yield (
            context.outputs[0].name,
            name,
            len(outputs),
            stored_statistics.compute_corpus_scores()[0],
            expected_corpus_score,
            mismatch_count,
        )


def _iter_diversity_rows(
    context: QueryContext, system: System, segments: IntArray, lines: Sequence[str | None]
) -> Iterator[tuple[Any, ...]]:
    actual_scores = compute_diversity(get_system_words(context, system).select_segments(segments).ids)._asdict()
    tokens = tokenize_words(Texts([lines[segment] or "" for segment in segments], context.testset.pair.target))
    token_strings, package = tokens.get_strings(np.arange(len(tokens.ids))), import_lexical_diversity()
    for name, function_name in _DIVERSITY_FUNCTION_NAMES.items():
        if not math.isnan(actual_scores[name]):
            expected = getattr(package, function_name)(token_strings)
            yield (
                system.name,
                name,
                len(segments),
                actual_scores[name],
                expected,
                int(_is_mismatch(actual_scores[name], expected)),
            )
