"""Ranking of metrics by agreement with human judgments, with significance tests."""

import math
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from mtassay.core.formatting import format_count, format_list
from mtassay.measures.arrays import BoolArray
from mtassay.measures.stats.resampling import ALPHA, ResamplingResult, assign_rank_groups, resample_scores
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.score_definitions import get_criteria
from mtassay.queries.core.table import METRIC, Column, Table
from mtassay.queries.meta_evaluation.data_points import (
    DEFAULT_BLOCK_SIZE,
    ScoreMatrix,
    get_shared_cell_mask,
    load_score_matrix,
)
from mtassay.queries.meta_evaluation.metric_correlation import (
    INTERVAL,
    STATISTIC_LABELS,
    compute_rater_ceilings,
    get_evaluable_metrics,
    get_gold_criteria,
)
from mtassay.queries.meta_evaluation.objectives import OBJECTIVES, compute_preference_statistics
from mtassay.queries.meta_evaluation.preference_accuracy import (
    PREFERENCE_ACCURACY_LABEL,
    PREFERENCES_CRITERION,
    compute_preference_ceiling,
)
from mtassay.queries.scores.ranking import P_ADJUSTED, P_VALUE

RANK_GROUP = Column("group", "Rank group", "No two metrics in a group differ significantly. Group 1 is the best.")
_MIN_RELATIVE_COVERAGE = 0.5


@dataclass(frozen=True)
class MetricRanking:
    """`names`, `labels` and `estimates` have one entry per metric, followed by one per entry of `baselines`."""

    names: list[str]
    labels: list[str]
    baselines: tuple[str, ...]
    estimates: ResamplingResult
    value_column: Column
    task: str
    translation_count: int
    ceiling: float
    notes: tuple[str, ...]

    @property
    def rank_order(self) -> list[int]:
        """The indices of the metrics with a defined estimate, best first."""
        order = np.argsort(-self.estimates.scores.round(12), kind="stable").tolist()
        return [index for index in order if not math.isnan(self.estimates.scores[index])]

    @property
    def ceiling_note(self) -> str:
        if math.isnan(self.ceiling):
            return "With translations rated twice, one rater's figure would be shown as the ceiling."
        note = f"The upright line is the ceiling: one rater predicts the others with {self.ceiling:.3f}."
        is_exceeded = np.nanmax(self.estimates.scores) > self.ceiling
        if is_exceeded:
            return f"{note} A metric past it predicts the raters better than a single one does."
        return note

    def is_significant(self, a: int, b: int) -> bool:
        return bool(self.estimates.p_adjusted[a, b] < ALPHA)


def _select_rankable_metrics(
    context: QueryContext, *human_matrices: ScoreMatrix
) -> tuple[list[ScoreMatrix], BoolArray, list[str]]:
    """Return the metrics that cover most judged translations, the mask of translations that all of them score, and
    notes on excluded metrics.
    """
    score_matrices = [load_score_matrix(context, definition) for definition in get_evaluable_metrics(context)]
    judged_mask = get_shared_cell_mask(context, *human_matrices)
    coverages = [
        np.count_nonzero(score_matrix.score_mask & judged_mask) if score_matrix.supports_level("segment") else 0
        for score_matrix in score_matrices
    ]
    rankable_matrices = [
        candidate
        for candidate, coverage in zip(score_matrices, coverages, strict=True)
        if coverage > _MIN_RELATIVE_COVERAGE * max(coverages)
    ]
    excluded_labels = [
        score_matrix.definition.label
        for score_matrix in score_matrices
        if not any(score_matrix is rankable_matrix for rankable_matrix in rankable_matrices)
    ]
    notes = [f"Too few segment scores to be ranked here: {format_list(excluded_labels)}."] if excluded_labels else []
    return rankable_matrices, get_shared_cell_mask(context, *human_matrices, *rankable_matrices), notes


@cache_by_judgment_revision
def rank_metrics(context: QueryContext, criterion_name: str, statistic: str) -> MetricRanking | None:
    """Rank the metrics by `OBJECTIVES[statistic]`, or by preference accuracy if `criterion_name` is
    `PREFERENCES_CRITERION`. Return None if the data are insufficient.
    """
    if criterion_name == PREFERENCES_CRITERION:
        score_matrices, cell_mask, notes = _select_rankable_metrics(context)
        sums = compute_preference_statistics(context, score_matrices, cell_mask) if score_matrices else None
        label, task = PREFERENCE_ACCURACY_LABEL, "choosing between two translations"
        ceiling = compute_preference_ceiling(context)
    else:
        criterion, objective = get_criteria(context)[criterion_name], OBJECTIVES[statistic]
        human_matrix = load_score_matrix(context, criterion)
        score_matrices, cell_mask, notes = _select_rankable_metrics(context, human_matrix)
        sums = (
            objective.compute_statistics(score_matrices, human_matrix, cell_mask)
            if score_matrices and human_matrix.supports_level("segment")
            else None
        )
        label, task = STATISTIC_LABELS[statistic], objective.label.lower()
        ceiling = compute_rater_ceilings(context, criterion, objective.level, DEFAULT_BLOCK_SIZE, (statistic,))[0]
    if sums is None:
        return None
    estimates = resample_scores(sums.block_sums, sums.formula, sums.test)
    if np.isnan(estimates.scores).all():
        return None
    test_name = "paired bootstrap" if estimates.test == "bootstrap" else "approximate randomisation"
    notes.append(
        f"Tested by {test_name} over {format_count(sums.segment_count, 'source segment')}, with Holm's correction."
    )
    baseline_names = list(sums.baselines)
    names = [score_matrix.definition.name for score_matrix in score_matrices] + baseline_names
    labels = [score_matrix.definition.label for score_matrix in score_matrices] + baseline_names
    if undefined_labels := [label for label, score in zip(labels, estimates.scores, strict=True) if math.isnan(score)]:
        notes.append(f"Undefined, since the score never varies: {format_list(undefined_labels)}.")
    value_column = Column("value", label, "Higher is better agreement with human judgments.", 3, 1)
    return MetricRanking(
        names, labels, sums.baselines, estimates, value_column, task, int(cell_mask.sum()), ceiling, tuple(notes)
    )


def build_metric_ranking_table(ranking: MetricRanking, criterion_label: str) -> Table:
    order, estimates = ranking.rank_order, ranking.estimates
    groups = assign_rank_groups(np.arange(len(order)), estimates.p_adjusted[np.ix_(order, order)])
    cell_mask = {
        RANK_GROUP: groups,
        METRIC: [ranking.labels[index] for index in order],
        ranking.value_column: estimates.scores[order],
        INTERVAL[0]: estimates.low[order],
        INTERVAL[1]: estimates.high[order],
        replace(P_ADJUSTED, label="p against the best (Holm)"): [
            None,
            *estimates.p_adjusted[order[0], order[1:]],
        ],
        "name": [ranking.names[index] for index in order],
    }
    return Table.from_columns(f"Ranking of the metrics against {criterion_label}", cell_mask, ranking.notes)


def build_metric_significance_table(ranking: MetricRanking) -> Table:
    """Return the paired significance test for every pair of metrics in `ranking`."""
    estimates = ranking.estimates
    matrices = (estimates.delta, estimates.delta_low, estimates.delta_high, estimates.p_value, estimates.p_adjusted)
    rows = [
        (ranking.labels[a], ranking.labels[b], *(matrix[a, b] for matrix in matrices))
        for a, b in combinations(ranking.rank_order, 2)
    ]
    difference_column = Column("lead", "A − B", "Metric A's value minus metric B's.", 3)
    p_value_column = replace(P_VALUE, help="p-value: the probability of so large a lead between equally good metrics.")
    columns = (
        Column("metric_a", "Metric A"),
        Column("metric_b", "Metric B"),
        difference_column,
        *INTERVAL,
        p_value_column,
        P_ADJUSTED,
    )
    return Table.from_rows("Metric against metric", columns, rows)


@cache_by_judgment_revision
def get_default_objective(context: QueryContext, criterion_name: str) -> str:
    """Return `tie_accuracy`, or `pearson` if most rated translations are the only rated one of their segment."""
    if criterion_name == PREFERENCES_CRITERION:
        return "tie_accuracy"
    rated_counts = get_shared_cell_mask(context, load_score_matrix(context, get_criteria(context)[criterion_name])).sum(
        axis=0
    )
    return "tie_accuracy" if 2 * rated_counts[rated_counts > 1].sum() >= rated_counts.sum() else "pearson"


@cache_by_judgment_revision
def get_default_criterion(context: QueryContext) -> str | None:
    """Return MQM if present, as at WMT, or else the criterion with the most rated translations."""

    def get_priority(name: str) -> tuple[bool, int]:
        rated_count = (
            0
            if name == PREFERENCES_CRITERION
            else get_shared_cell_mask(context, load_score_matrix(context, get_criteria(context)[name])).sum()
        )
        return name.lower() == "mqm", int(rated_count)

    return max(get_gold_criteria(context), key=get_priority, default=None)
