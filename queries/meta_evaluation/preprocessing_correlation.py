"""Agreement of each metric with human judgments under each preprocessing setting."""

from dataclasses import replace

import numpy as np

from mtassay.measures.metrics.metric import Metric
from mtassay.measures.metrics.preprocessing import DEFAULT_SETTING, PREPROCESSING_SETTINGS, STUDY_METRICS
from mtassay.measures.stats.correlation import Correlation
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.score_definitions import get_criteria
from mtassay.queries.core.table import METRIC, Column, Table
from mtassay.queries.meta_evaluation.data_points import (
    DEFAULT_BLOCK_SIZE,
    AggregationLevel,
    ScoreMatrix,
    get_shared_cell_mask,
    load_score_matrix,
)
from mtassay.queries.meta_evaluation.metric_correlation import (
    INTERVAL,
    P_VALUE,
    POINT_COUNT,
    STATISTIC_LABELS,
    VALUE,
    MetricEvaluator,
)
from mtassay.queries.meta_evaluation.preference_accuracy import (
    PREFERENCE_ACCURACY_LABEL,
    PREFERENCES_CRITERION,
    load_preference_pairs,
)
from mtassay.queries.meta_evaluation.preprocessing import PreprocessingStatistics, compute_preprocessing_statistics

GAIN = Column("gain", "Gain", "The value minus that of the same metric on tokenised text.", 3)


@cache_by_judgment_revision
def build_setting_agreement_table(
    context: QueryContext,
    criterion_name: str,
    level: AggregationLevel,
    statistic: str,
    block_size: int = DEFAULT_BLOCK_SIZE,
    allow_sampling: bool = True,
) -> Table:
    """Return one row per metric and preprocessing setting, with its agreement with `criterion_name`."""
    if criterion_name == PREFERENCES_CRITERION:
        judged_mask = np.bincount(load_preference_pairs(context).segments, minlength=context.testset.segment_count) > 0
    else:
        evaluator = MetricEvaluator(
            context, load_score_matrix(context, get_criteria(context)[criterion_name]), level, block_size
        )
        judged_mask = get_shared_cell_mask(context, evaluator.human_scores).sum(axis=0) > 0

    def compute_agreement(score_matrix: ScoreMatrix) -> Correlation:
        return (
            load_preference_pairs(context).compute_accuracy(score_matrix)
            if criterion_name == PREFERENCES_CRITERION
            else next(evaluator.compute_statistics(score_matrix, [statistic]))[0]
        )

    statistics, rows = compute_preprocessing_statistics(context, allow_sampling, judged_mask), []
    notes = list(statistics.notes)
    for metric in STUDY_METRICS.values() if statistics.systems else ():
        result_by_setting = {
            setting: compute_agreement(_build_score_matrix(context, statistics, metric, setting_index))
            for setting_index, setting in enumerate(PREPROCESSING_SETTINGS)
        }
        for setting, result in result_by_setting.items():
            gain = result.value - result_by_setting[DEFAULT_SETTING].value
            rows.append(
                (metric.label, setting.label, result.value, result.low, result.high, gain, result.p_value, result.n)
            )
            if result.reason:
                notes.append(f"Undefined: {result.reason}.")
    value_column = replace(
        VALUE,
        label=PREFERENCE_ACCURACY_LABEL if criterion_name == PREFERENCES_CRITERION else STATISTIC_LABELS[statistic],
    )
    columns = (METRIC, Column("setting", "Setting"), value_column, *INTERVAL, GAIN, P_VALUE, POINT_COUNT)
    return Table.from_rows("Correlation with human judgments, by setting", columns, rows, notes)


def _build_score_matrix(
    context: QueryContext, statistics: PreprocessingStatistics, metric: Metric, setting_index: int
) -> ScoreMatrix:
    setting_statistics = np.ascontiguousarray(statistics.statistics[metric.name][setting_index])
    output_indices = np.array([context.outputs.index(system) for system in statistics.systems])
    scores, rows = (
        np.full((len(context.outputs), context.testset.segment_count), np.nan),
        np.zeros(len(context.outputs), int),
    )
    scores[np.ix_(output_indices, statistics.segments)], rows[output_indices] = (
        metric.score_segments(setting_statistics),
        range(len(output_indices)),
    )
    return ScoreMatrix(metric, setting_statistics, rows, scores, statistic_segments=statistics.segments)
