"""Metric scores under each preprocessing setting (tokenization and casing)."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from mtassay.core.errors import MissingDataError
from mtassay.db.repositories.catalog import (
    System,
    load_references,
    load_translations,
    make_not_found_error,
    require_system,
)
from mtassay.measures.arrays import BoolArray, FloatArray, IntArray
from mtassay.measures.metrics.metric import Metric, References
from mtassay.measures.metrics.preprocessing import (
    PREPROCESSING_SETTINGS,
    STUDY_METRICS,
    TOKENIZATION_LABELS,
    PreprocessingScorer,
    PreprocessingSetting,
)
from mtassay.measures.stats.correlation import compute_correlation
from mtassay.queries.core.cache import cache_by_text_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.segment_statistics import get_segment_statistics
from mtassay.queries.core.table import METRIC, SYSTEM, Column, Table
from mtassay.queries.core.word_arrays import get_system_words
from mtassay.queries.meta_evaluation.correlation_matrices import build_heatmap_table
from mtassay.queries.meta_evaluation.data_points import load_score_matrix

# Maximum number of output words that a page scores synchronously, which takes about half a second.
MAX_OUTPUT_WORDS = 600_000
_CHUNK_SIZE = 4000

TOKENIZATION = Column("tokenisation", "Tokenisation", "none, tokenised or no_punctuation.")
LOWERCASE = Column("lowercase", "Lower case")
SCORE = Column("score", "Score", decimals=2)


@dataclass(frozen=True)
class PreprocessingStatistics:
    """Each metric's statistics, indexed by setting, statistic, system and segment, for the 0-based `segments`."""

    systems: tuple[System, ...]
    segments: IntArray
    statistics: dict[str, FloatArray]
    notes: tuple[str, ...]

    def compute_scores(self, metric: Metric) -> FloatArray:
        """Return the corpus scores of `metric`, indexed by setting and system."""
        return metric.compute_score(self.statistics[metric.name].sum(axis=-1).swapaxes(0, 1))


def _count_output_words(context: QueryContext, segments: IntArray) -> int:
    return sum(int(get_system_words(context, system).lengths[segments].sum()) for system in context.outputs)


def needs_sampling(context: QueryContext) -> bool:
    return _count_output_words(context, context.segments) > MAX_OUTPUT_WORDS


@cache_by_text_revision
def _compute_statistics(
    context: QueryContext, systems: tuple[System, ...], segment_bytes: bytes, is_sample: bool, totals_only: bool
) -> dict[str, FloatArray]:
    """Return each metric's statistics under every setting.

    `segment_bytes` is a serialized int64 array of segments that have a reference. `totals_only` keeps only the sums
    that corpus scores need.
    """
    segments = np.frombuffer(segment_bytes, np.int64).copy()
    references, reference_indices = load_references(context.db, context.testset, context.references), segments
    if is_sample:
        size = context.testset.segment_count
        lines = [
            [references.lines[reference_index * size + segment_index] for segment_index in segments.tolist()]
            for reference_index in range(references.count)
        ]
        references, reference_indices = References(lines, references.language), np.arange(len(segments))
    scorer = PreprocessingScorer(references)

    def score_lines(lines: list[str | None]) -> dict[str, FloatArray]:
        chunk_results = []
        for start in range(0, len(segments), _CHUNK_SIZE):
            chunk = slice(start, start + _CHUNK_SIZE)
            statistics = scorer.compute_statistics([line or "" for line in lines[chunk]], reference_indices[chunk])
            chunk_results.append(
                {
                    metric_name: values.sum(axis=-1, keepdims=True) if totals_only else values
                    for metric_name, values in statistics.items()
                }
            )
        return {
            name: np.concatenate([chunk_result[name] for chunk_result in chunk_results], axis=-1)
            for name in STUDY_METRICS
        }

    def load_lines(system: System) -> list[str | None]:
        if not is_sample:
            lines = load_translations(context.db, context.testset, system)
            return [lines[segment] for segment in segments.tolist()]
        sample_sql = f"""SELECT segment - 1, text FROM translation
            WHERE system_id = $system AND segment IN ({", ".join(map(str, (segments + 1).tolist()))})"""
        return list(map(dict(context.fetch_rows(sample_sql, system=system.id)).get, segments.tolist()))

    with ThreadPoolExecutor(os.cpu_count()) as executor:
        system_statistics = list(executor.map(score_lines, map(load_lines, systems)))
    return {name: np.stack([statistics[name] for statistics in system_statistics], axis=2) for name in STUDY_METRICS}


def compute_preprocessing_statistics(
    context: QueryContext,
    allow_sampling: bool,
    segment_mask: BoolArray | None = None,
    only_system: System | None = None,
) -> PreprocessingStatistics:
    """Return totals over the selected segments that have a reference, or per-segment statistics for those in
    `segment_mask`.

    `only_system` skips the other systems without changing the set of segments.
    """
    if not context.references:
        raise MissingDataError(f"The test set '{context.testset.name}' has no reference to score against.")
    wer_statistics = get_segment_statistics(context, STUDY_METRICS["wer"])
    systems, notes = (
        tuple(system for system in wer_statistics.systems if only_system in (None, system)),
        wer_statistics.notes,
    )
    segments = (
        wer_statistics.segments
        if segment_mask is None
        else wer_statistics.segments[segment_mask[wer_statistics.segments]]
    )
    if not systems or not len(segments):
        empty_statistics: dict[str, FloatArray] = {
            name: np.empty((len(PREPROCESSING_SETTINGS), metric.statistic_count, 0, 0))
            for name, metric in STUDY_METRICS.items()
        }
        return PreprocessingStatistics((), segments[:0], empty_statistics, notes)
    reference_context = context.unfiltered_with_references
    if _count_output_words(reference_context, np.arange(context.testset.segment_count)) <= MAX_OUTPUT_WORDS:
        # Score all segments of a small test set, so that every selection shares the cached result.
        scored_segments = np.flatnonzero(
            load_score_matrix(reference_context, STUDY_METRICS["wer"]).score_mask.any(axis=0)
        )
        full_statistics = _compute_statistics(
            reference_context, systems, scored_segments.tobytes(), is_sample=False, totals_only=False
        )
        columns = scored_segments.searchsorted(segments)
        return PreprocessingStatistics(
            systems, segments, {name: values[..., columns] for name, values in full_statistics.items()}, notes
        )
    sample_fraction = MAX_OUTPUT_WORDS / max(_count_output_words(context, segments), 1)
    if is_sample := allow_sampling and sample_fraction < 1:
        total_count, sample_size = len(segments), max(1, int(sample_fraction * len(segments)))
        segments = np.sort(np.random.default_rng(0).choice(segments, sample_size, replace=False))
        notes += (f"This rests on a fixed sample: {sample_size:,} of {total_count:,} segments.",)
    statistics = _compute_statistics(
        reference_context, systems, segments.tobytes(), is_sample, totals_only=segment_mask is None
    )
    return PreprocessingStatistics(systems, segments, statistics, notes)


def require_preprocessing_metric(name: str) -> Metric:
    if name not in STUDY_METRICS:
        raise make_not_found_error("metric", name, list(STUDY_METRICS))
    return STUDY_METRICS[name]


@cache_by_text_revision
def build_preprocessing_table(
    context: QueryContext, metric_names: tuple[str, ...] = (), use_sample: bool = False
) -> Table:
    """Return one row per system, metric and setting. `use_sample` limits a large test set to a seeded sample."""
    selected_metrics = list(map(require_preprocessing_metric, metric_names or STUDY_METRICS))
    statistics = compute_preprocessing_statistics(context, use_sample)
    scores = {selected_metric.name: statistics.compute_scores(selected_metric) for selected_metric in selected_metrics}
    rows = [
        (system.name, name, setting.tokenization, setting.lowercase, values[setting_index, row])
        for row, system in enumerate(statistics.systems)
        for name, values in scores.items()
        for setting_index, setting in enumerate(PREPROCESSING_SETTINGS)
    ]
    return Table.from_rows("Preprocessing", (SYSTEM, METRIC, TOKENIZATION, LOWERCASE, SCORE), rows, statistics.notes)


def _compute_system_scores(
    context: QueryContext, system_name: str, allow_sampling: bool
) -> tuple[dict[Metric, FloatArray], tuple[str, ...]]:
    """Return each metric's scores of `system_name` under every setting (empty if it has none), and notes."""
    statistics = compute_preprocessing_statistics(
        context, allow_sampling, only_system=require_system(context.outputs, system_name)
    )
    return {metric: statistics.compute_scores(metric).ravel() for metric in STUDY_METRICS.values()}, statistics.notes


def build_system_preprocessing_table(context: QueryContext, system_name: str, allow_sampling: bool) -> Table:
    """Return the scores of `system_name` in the study's layout: one row per metric and casing, one column per
    tokenization.
    """
    scores, notes = _compute_system_scores(context, system_name, allow_sampling)
    rows = [
        (
            metric.label,
            lowercase,
            *(
                setting_scores[PREPROCESSING_SETTINGS.index(PreprocessingSetting(name, lowercase))]
                for name in TOKENIZATION_LABELS
            ),
        )
        for (metric, setting_scores), lowercase in product(scores.items(), (False, True))
        if len(setting_scores)
    ]
    columns = (METRIC, LOWERCASE, *(Column(name, label, decimals=2) for name, label in TOKENIZATION_LABELS.items()))
    return Table.from_rows(f"{system_name} under each preprocessing", columns, rows, notes)


def build_setting_correlation_table(context: QueryContext, system_name: str, allow_sampling: bool) -> Table:
    """Correlate each pair of metrics across the six preprocessing settings for `system_name`."""
    oriented_scores = {
        metric.label: metric.direction * setting_scores
        for metric, setting_scores in _compute_system_scores(context, system_name, allow_sampling)[0].items()
    }
    cells = [
        (a, b, compute_correlation(oriented_scores[a], oriented_scores[b], "pearson", "settings"))
        for a, b in combinations(oriented_scores, 2)
    ]
    return build_heatmap_table(f"Metrics across the settings, for {system_name}", ("Metric", "With"), "pearson", cells)
