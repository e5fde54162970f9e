"""Length bias: whether a metric prefers the longer or shorter of two translations more often than human raters do."""

from typing import Any

import numpy as np

from mtassay.measures.arrays import BoolArray, FloatArray
from mtassay.measures.metrics.score_definition import compute_mean_score
from mtassay.measures.stats.pairwise import count_pairs
from mtassay.measures.stats.resampling import apply_holm_correction, resample_scores
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.score_definitions import get_criteria
from mtassay.queries.core.table import METRIC, Column, Table, build_interval_columns
from mtassay.queries.core.word_arrays import get_system_words
from mtassay.queries.meta_evaluation.data_points import ScoreMatrix, get_shared_cell_mask, load_score_matrix
from mtassay.queries.meta_evaluation.metric_correlation import get_evaluable_metrics
from mtassay.queries.meta_evaluation.objectives import sum_by_block
from mtassay.queries.meta_evaluation.preference_accuracy import PREFERENCES_CRITERION, load_preference_pairs
from mtassay.queries.scores.ranking import P_ADJUSTED

_WIN_RATE_HELP = "Of two translations of a segment that differ in length and in score, how often the longer one wins."
_COLUMNS: tuple[Column | str, ...] = (
    METRIC,
    Column("longer", "Metric picks the longer", _WIN_RATE_HELP, 1, is_share=True),
    Column("people", "Raters pick the longer", _WIN_RATE_HELP, 1, is_share=True),
    Column(
        "bias",
        "Length bias",
        "The metric's share minus the raters' share, or minus 50% without ratings.",
        1,
        is_share=True,
    ),
    *build_interval_columns(1, is_share=True),
    P_ADJUSTED,
    Column("n", "Pairs", "Sample size: the number of pairs behind the metric's share."),
    "name",
)


def _count_longer_wins(scores: ScoreMatrix, cell_mask: BoolArray, lengths: FloatArray) -> FloatArray:
    """Return, for each segment, the number of pairs that the longer translation wins and the number of untied pairs."""
    counts = count_pairs(scores.get_oriented_scores(cell_mask), lengths[:, cell_mask.any(axis=0)])
    return np.array([counts.concordant, counts.concordant + counts.discordant], float)


def _count_longer_wins_in_preferences(
    context: QueryContext, scores: ScoreMatrix, lengths: FloatArray
) -> list[FloatArray]:
    """Return the counts of `_count_longer_wins` for the metric and for the raters, on the pairs that have a
    preference judgment.
    """
    preference_pairs = load_preference_pairs(context).filter_by_cells(scores.score_mask)
    unit_indices, length_signs = (
        np.unique(preference_pairs.segments, return_inverse=True)[1],
        preference_pairs.compute_signs(lengths),
    )
    sign_arrays = (
        preference_pairs.compute_signs(scores.definition.direction * scores.scores) * length_signs,
        length_signs,
    )
    return [
        np.array([np.bincount(unit_indices, signs > 0), np.bincount(unit_indices, signs != 0)], float)
        for signs in sign_arrays
    ]


@cache_by_judgment_revision
def build_length_bias_table(context: QueryContext, criterion_name: str | None) -> Table:
    """Build a table of each metric's length bias. If `criterion_name` is None, the baseline is a win rate of 50%."""
    lengths = np.array([get_system_words(context, system).lengths for system in context.outputs], float)
    human_scores = (
        [load_score_matrix(context, get_criteria(context)[criterion_name])]
        if criterion_name and criterion_name != PREFERENCES_CRITERION
        else []
    )
    human_scores = [scores for scores in human_scores if scores.supports_level("segment")]
    rows: list[list[Any]] = []
    for scores in (
        load_score_matrix(context, definition)
        for definition in get_evaluable_metrics(context)
        if len(context.outputs) > 1
    ):
        if criterion_name == PREFERENCES_CRITERION:
            metric_counts, human_counts = _count_longer_wins_in_preferences(context, scores, lengths)
        else:
            cell_mask = get_shared_cell_mask(context, scores, *human_scores)
            metric_counts = _count_longer_wins(scores, cell_mask, lengths)
            human_counts = (
                _count_longer_wins(human_scores[0], cell_mask, lengths)
                if human_scores
                else np.array([metric_counts[1] / 2, metric_counts[1]])
            )
        if not (scores.supports_level("segment") and metric_counts[1].any() and human_counts[1].any()):
            continue
        estimates = resample_scores(sum_by_block(np.stack([metric_counts, human_counts], axis=1)), compute_mean_score)
        human_rate = estimates.scores[1] if human_scores or criterion_name == PREFERENCES_CRITERION else None
        delta_values = (
            matrix[0, 1] for matrix in (estimates.delta, estimates.delta_low, estimates.delta_high, estimates.p_value)
        )
        rows.append(
            [
                scores.definition.label,
                estimates.scores[0],
                human_rate,
                *delta_values,
                int(metric_counts[1].sum()),
                scores.definition.name,
            ]
        )
    for row, adjusted_p_value in zip(
        rows, apply_holm_correction(np.array([row[-3] for row in rows], float)), strict=True
    ):
        row[-3] = adjusted_p_value
    return Table.from_rows("Length bias", _COLUMNS, sorted(rows, key=lambda row: -row[3]))
