"""The objectives by which metrics are ranked.

Each objective is a formula over additive per-segment statistics, so metrics get the same significance tests as
systems. A source segment is resampled together with all of its translations.
"""

import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np

from mtassay.measures.arrays import BoolArray, FloatArray, safe_divide
from mtassay.measures.metrics.score_definition import compute_mean_score
from mtassay.measures.stats.correlation import MIN_DATA_POINTS, RankedVariable
from mtassay.measures.stats.pairwise import (
    approximate_soft_accuracies,
    compute_permutation_deviations,
    compute_tie_accuracy,
)
from mtassay.measures.stats.resampling import (
    MIN_BOOTSTRAP_UNITS,
    ScoreFunction,
    SignificanceTest,
    assign_blocks,
    sum_by_unit,
)
from mtassay.queries.core.context import QueryContext
from mtassay.queries.meta_evaluation.data_points import AggregationLevel, ScoreMatrix, filter_complete_segments
from mtassay.queries.meta_evaluation.preference_accuracy import load_preference_pairs

_CONSTANT_BASELINE, _RANDOM_BASELINE = "A constant metric", "A random baseline"


@dataclass(frozen=True)
class ObjectiveStatistics:
    """`block_sums` is indexed by statistic, metric and block of segments. The last metrics are the `baselines`."""

    block_sums: FloatArray
    segment_count: int
    formula: ScoreFunction = compute_mean_score
    baselines: tuple[str, ...] = ()
    test: SignificanceTest = "auto"


def sum_by_block(segment_sums: FloatArray) -> FloatArray:
    """Aggregate `segment_sums` (statistic x metric x segment) into the blocks that are resampled."""
    _, metric_count, segment_count = segment_sums.shape
    block_indices = assign_blocks(segment_count)
    return sum_by_unit(
        segment_sums, np.arange(metric_count), np.arange(segment_count), block_indices, int(block_indices.max()) + 1
    )


def _build_mean_statistics(rows: Sequence[np.ndarray], counts: np.ndarray, *baselines: str) -> ObjectiveStatistics:
    segment_sums = np.stack([rows, np.broadcast_to(counts, np.shape(rows))])
    return ObjectiveStatistics(sum_by_block(segment_sums), len(counts), baselines=baselines)


def _compute_tie_accuracy_statistics(
    score_matrices: Sequence[ScoreMatrix], human_matrix: ScoreMatrix, cell_mask: BoolArray
) -> ObjectiveStatistics | None:
    cell_mask = cell_mask & (cell_mask.sum(axis=0) > 1)
    if not cell_mask.any():
        return None
    human_scores = human_matrix.get_oriented_scores(cell_mask)
    with ThreadPoolExecutor(os.cpu_count()) as executor:
        results = list(
            executor.map(
                lambda score_matrix: compute_tie_accuracy(score_matrix.get_oriented_scores(cell_mask), human_scores),
                score_matrices,
            )
        )
    rows = [
        *(result.by_segment for result in results),
        results[0].all_ties_baseline,
        (1 - results[0].all_ties_baseline) / 2,
    ]
    return _build_mean_statistics(rows, np.ones(human_scores.shape[1]), _CONSTANT_BASELINE, _RANDOM_BASELINE)


def _compute_soft_accuracy_statistics(
    score_matrices: Sequence[ScoreMatrix], human_matrix: ScoreMatrix, cell_mask: BoolArray
) -> ObjectiveStatistics | None:
    cell_mask = filter_complete_segments(cell_mask)
    system_mask = cell_mask.any(axis=1)
    if system_mask.sum() < 2 or cell_mask.any(axis=0).sum() < MIN_BOOTSTRAP_UNITS:
        return None
    segment_count = int(cell_mask.any(axis=0).sum())

    def compute_sums_and_spreads(oriented_scores: FloatArray) -> tuple[FloatArray, FloatArray]:
        return sum_by_block(oriented_scores[None])[0], compute_permutation_deviations(oriented_scores)

    *metric_results, human_result = (
        compute_sums_and_spreads(score_matrix.get_oriented_scores(cell_mask)[system_mask])
        for score_matrix in (*score_matrices, human_matrix)
    )
    sums, spreads = zip(
        *metric_results,
        compute_sums_and_spreads(np.zeros((system_mask.sum(), segment_count))),
        human_result,
        strict=True,
    )
    formula = partial(approximate_soft_accuracies, standard_deviations=np.array(spreads))
    return ObjectiveStatistics(np.stack(sums, axis=1), segment_count, formula, (_CONSTANT_BASELINE,), "bootstrap")


def _compute_pearson_statistics(
    score_matrices: Sequence[ScoreMatrix], human_matrix: ScoreMatrix, cell_mask: BoolArray
) -> ObjectiveStatistics | None:
    def standardize_scores(score_matrix: ScoreMatrix) -> FloatArray:
        """Return z-scores, so that approximate randomization can swap two metrics' scores."""
        oriented_scores = score_matrix.get_oriented_scores(cell_mask)
        variable = RankedVariable(oriented_scores[~np.isnan(oriented_scores)])
        return np.nan_to_num(
            (oriented_scores - variable.values.mean()) / (math.inf if variable.is_constant else variable.values.std())
        )

    def compute_pearson_r(sums: FloatArray) -> FloatArray:
        n, x, y, xx, yy, xy = sums
        return safe_divide(n * xy - x * y, np.sqrt(((n * xx - x * x) * (n * yy - y * y)).clip(0)))

    if cell_mask.sum() < MIN_DATA_POINTS:
        return None
    y, n = standardize_scores(human_matrix), cell_mask.sum(axis=0)[cell_mask.any(axis=0)]
    moments = [
        [n, *(m.sum(axis=0) for m in (x, y, x * x, y * y, x * y))] for x in map(standardize_scores, score_matrices)
    ]
    return ObjectiveStatistics(sum_by_block(np.stack(moments, axis=1)), len(n), compute_pearson_r)


def compute_preference_statistics(
    context: QueryContext, score_matrices: Sequence[ScoreMatrix], cell_mask: BoolArray
) -> ObjectiveStatistics | None:
    preference_pairs = load_preference_pairs(context).filter_by_cells(cell_mask)
    if not len(preference_pairs):
        return None
    segment_indices = np.unique(preference_pairs.segments, return_inverse=True)[1]
    counts = np.bincount(segment_indices)
    correct_counts = [
        np.bincount(
            segment_indices,
            (1 + preference_pairs.compute_signs(score_matrix.definition.direction * score_matrix.scores)) / 2,
        )
        for score_matrix in score_matrices
    ]
    return _build_mean_statistics([*correct_counts, counts / 2], counts, _RANDOM_BASELINE)


@dataclass(frozen=True)
class Objective:
    """`compute_statistics` returns None if the ratings do not meet the condition that `requirement` describes."""

    label: str
    level: AggregationLevel
    requirement: str
    compute_statistics: Callable[[Sequence[ScoreMatrix], ScoreMatrix, BoolArray], ObjectiveStatistics | None]


OBJECTIVES = {
    "tie_accuracy": Objective(
        "Picking the better translation",
        "segment",
        "It needs segments with two rated translations.",
        _compute_tie_accuracy_statistics,
    ),
    "soft_accuracy": Objective(
        "Ranking the systems",
        "system",
        f"It needs {MIN_BOOTSTRAP_UNITS} segments that are rated for all of two or more systems.",
        _compute_soft_accuracy_statistics,
    ),
    "pearson": Objective(
        "Tracking segment scores",
        "segment",
        f"It needs {MIN_DATA_POINTS} segment scores that differ.",
        _compute_pearson_statistics,
    ),
}
