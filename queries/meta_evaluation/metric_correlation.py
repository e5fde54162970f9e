"""The correlation of each metric with each human criterion."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from mtassay.core.errors import InputError
from mtassay.db.repositories.catalog import make_not_found_error
from mtassay.measures.arrays import BoolArray, safe_divide
from mtassay.measures.metrics.score_definition import ScoreDefinition
from mtassay.measures.stats.correlation import COEFFICIENT_LABELS, Correlation, compute_correlation
from mtassay.measures.stats.pairwise import compute_pairwise_accuracy, compute_soft_accuracy, compute_tie_accuracy
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import UNLABELED_GROUP, QueryContext
from mtassay.queries.core.imported_metrics import describe_imported_metrics
from mtassay.queries.core.score_definitions import get_criteria, get_metrics
from mtassay.queries.core.table import CRITERION, METRIC, Column, Table, build_interval_columns
from mtassay.queries.meta_evaluation.data_points import (
    DEFAULT_BLOCK_SIZE,
    LEVEL_LABELS,
    AggregationLevel,
    ScoreMatrix,
    build_data_points,
    filter_complete_segments,
    get_shared_cell_mask,
    load_score_matrix,
)
from mtassay.queries.meta_evaluation.preference_accuracy import (
    PREFERENCE_ACCURACY_LABEL,
    PREFERENCES_CRITERION,
    compute_preference_ceiling,
    get_model_rater_suffix,
    load_preference_pairs,
)
from mtassay.queries.meta_evaluation.rater_ceiling import iter_held_out_folds

Statistic = Literal["pearson", "spearman", "kendall", "accuracy", "soft_accuracy", "tie_accuracy"]
STATISTIC_LABELS = COEFFICIENT_LABELS | {
    "accuracy": "Pairwise accuracy",
    "soft_accuracy": "Soft pairwise accuracy",
    "tie_accuracy": "Tie-calibrated accuracy",
}
_REQUIRED_LEVELS = {"accuracy": "system", "soft_accuracy": "system", "tie_accuracy": "segment"}

_SIGN_NOTE = "Figures are signed so that higher is better agreement, also where a lower score is better."
VALUE = Column("value", "Value", "Signed so that higher is better agreement.", 3, 1)
INTERVAL = build_interval_columns(3)
P_VALUE = Column(
    "p_value", "p", "Two-tailed p-value: the probability of so strong a correlation if there were none.", 4
)
POINT_COUNT = Column("n", "n", "Sample size, in systems, documents, blocks or translations.")
BASELINE = Column("baseline", "Constant baseline", "The value for a metric that ties all translations.", 3)
CEILING = Column("ceiling", "Human ceiling", "The same figure for one rater against the mean of the others.", 3)
LEVEL, STATISTIC = (
    Column("level", "Level", "The unit that is correlated: a system, a document, a block or a segment."),
    Column("statistic", "Statistic", "The measure of agreement between the metric and human judgments."),
)


def get_evaluable_metrics(context: QueryContext, names: Sequence[str] = ()) -> list[ScoreDefinition]:
    """Return the metrics that have a direction: those in `names`, or all of them if `names` is empty."""
    definitions_by_name = {
        name: definition for name, definition in get_metrics(context).items() if definition.direction
    }
    if unknown_names := [name for name in names if name not in definitions_by_name]:
        raise make_not_found_error("metric", unknown_names[0], list(definitions_by_name))
    return [definitions_by_name[name] for name in names or definitions_by_name]


@cache_by_judgment_revision
def get_gold_criteria(context: QueryContext) -> dict[str, str]:
    """Return the names and labels of the human judgments of the outputs against which a metric can be evaluated."""
    criterion_labels = {
        name: criterion.label
        for name, criterion in get_criteria(context).items()
        if criterion.direction and load_score_matrix(context, criterion).score_mask.any()
    }
    return criterion_labels | (
        {PREFERENCES_CRITERION: f"preferences{get_model_rater_suffix(context, 'preference')}"}
        if len(load_preference_pairs(context))
        else {}
    )


def list_available_levels(context: QueryContext, scores: ScoreMatrix | None = None) -> list[AggregationLevel]:
    """Return the aggregation levels that the test set has and that `scores`, if given, support."""
    has_documents = context.get_grouping("document").labels != [UNLABELED_GROUP]
    return [
        level
        for level in LEVEL_LABELS
        if (level != "document" or has_documents) and (not scores or scores.supports_level(level))
    ]


def get_statistics_for_level(level: AggregationLevel) -> dict[str, str]:
    return {name: label for name, label in STATISTIC_LABELS.items() if _REQUIRED_LEVELS.get(name, level) == level}


class MetricEvaluator:
    """Evaluates metrics against one set of human scores. Metrics that score the same translations reuse its data
    points.
    """

    def __init__(
        self,
        context: QueryContext,
        human_scores: ScoreMatrix,
        level: AggregationLevel,
        block_size: int = DEFAULT_BLOCK_SIZE,
    ) -> None:
        self.context, self.human_scores, self.level, self.block_size = context, human_scores, level, block_size
        self.cell_mask: BoolArray | None = None
        self.notes: list[str] = []

    def compute_statistics(
        self, metric_scores: ScoreMatrix, statistic_names: Sequence[str]
    ) -> Iterator[tuple[Correlation, float]]:
        """Yield, for each of `statistic_names`, its result and the value for a constant metric (NaN if undefined)."""
        cell_mask = get_shared_cell_mask(self.context, metric_scores, self.human_scores)
        if self.cell_mask is None or not np.array_equal(cell_mask, self.cell_mask):
            self.cell_mask, self.points = (
                cell_mask,
                build_data_points(self.context, cell_mask, self.level, self.block_size),
            )
            self.human_values = self.points.build_oriented_variable(self.human_scores)
            self.notes += self.points.notes
        metric_values, point_count = self.points.build_oriented_variable(metric_scores), len(self.points)
        for statistic in statistic_names:
            required_level: AggregationLevel = "segment" if statistic == "soft_accuracy" else self.level
            if coarser_scores := next(
                (s for s in (metric_scores, self.human_scores) if not s.supports_level(required_level)), None
            ):
                yield (
                    Correlation(
                        0, reason=f"{coarser_scores.definition.label} has scores by {coarser_scores.finest_level} only"
                    ),
                    math.nan,
                )
            elif statistic in COEFFICIENT_LABELS:
                unit = "translations" if self.level == "segment" else f"{self.level}s"
                yield compute_correlation(metric_values, self.human_values, statistic, unit), math.nan
            elif statistic == "tie_accuracy":
                yield _compute_tie_accuracy(metric_scores, self.human_scores, cell_mask)
            elif point_count < 2:
                yield Correlation(point_count, reason="an accuracy needs at least 2 systems"), math.nan
            elif statistic == "accuracy":
                yield (
                    Correlation(point_count, compute_pairwise_accuracy(metric_values.ranks, self.human_values.ranks)),
                    math.nan,
                )
            else:
                yield _compute_soft_accuracy(metric_scores, self.human_scores, cell_mask), math.nan


def _compute_tie_accuracy(
    metric_scores: ScoreMatrix, human_scores: ScoreMatrix, cell_mask: BoolArray
) -> tuple[Correlation, float]:
    cell_mask = cell_mask & (cell_mask.sum(axis=0) > 1)
    if not cell_mask.any():
        return Correlation(0, reason="no segment has two scored translations"), math.nan
    result = compute_tie_accuracy(
        metric_scores.get_oriented_scores(cell_mask), human_scores.get_oriented_scores(cell_mask)
    )
    return Correlation(int(cell_mask.sum()), float(result.by_segment.mean())), float(result.all_ties_baseline.mean())


def _compute_soft_accuracy(metric_scores: ScoreMatrix, human_scores: ScoreMatrix, cell_mask: BoolArray) -> Correlation:
    cell_mask = filter_complete_segments(cell_mask)
    if not (has_scores := cell_mask.any(axis=1)).any():
        return Correlation(0, reason="soft accuracy needs segments that are scored for all systems")
    return Correlation(
        int(has_scores.sum()),
        compute_soft_accuracy(
            metric_scores.get_oriented_scores(cell_mask)[has_scores],
            human_scores.get_oriented_scores(cell_mask)[has_scores],
        ),
    )


@cache_by_judgment_revision
def compute_rater_ceilings(
    context: QueryContext,
    criterion: ScoreDefinition,
    level: AggregationLevel,
    block_size: int,
    statistic_names: tuple[str, ...],
) -> list[float]:
    """Return each statistic for one held-out rater against the other raters.

    The value is the mean over the folds, weighted by their translation counts. It is NaN if no item was rated twice.
    """
    values, weights = [], []
    for held_out_scores, remaining_scores in iter_held_out_folds(context, criterion):
        values.append(
            [
                result.value
                for result, _ in MetricEvaluator(context, remaining_scores, level, block_size).compute_statistics(
                    held_out_scores, statistic_names
                )
            ]
        )
        weights.append(get_shared_cell_mask(context, held_out_scores).sum())
    if not sum(weights):
        return [math.nan] * len(statistic_names)
    return safe_divide(weights @ np.nan_to_num(values), weights @ ~np.isnan(values)).tolist()


@cache_by_judgment_revision
def build_correlation_table(
    context: QueryContext,
    metric_names: tuple[str, ...] = (),
    criterion_names: tuple[str, ...] = (),
    levels: tuple[AggregationLevel, ...] = (),
    statistic_names: tuple[Statistic, ...] = (),
    block_size: int = DEFAULT_BLOCK_SIZE,
) -> Table:
    """Build a table with one row for each criterion, level, metric and statistic. `block_size` is the number of
    segments of one system in a block.
    """
    if block_size < 1:
        raise InputError(f"A block needs at least 1 segment, not {block_size}.")
    criterion_labels, all_metric_scores = (
        get_gold_criteria(context),
        [load_score_matrix(context, definition) for definition in get_evaluable_metrics(context, metric_names)],
    )
    if unknown_names := [name for name in criterion_names if name not in criterion_labels]:
        raise make_not_found_error("criterion", unknown_names[0], list(criterion_labels))
    rows: list[tuple[object, ...]] = []
    notes = (
        []
        if criterion_labels and all_metric_scores
        else ["A correlation needs a metric and human scores of the same outputs."]
    )
    for name in criterion_names or criterion_labels:
        if name == PREFERENCES_CRITERION:
            if "segment" in (levels or LEVEL_LABELS) and "accuracy" in (statistic_names or STATISTIC_LABELS):
                rows += [_build_preference_row(context, metric_scores) for metric_scores in all_metric_scores]
            continue
        human_scores = load_score_matrix(context, get_criteria(context)[name])
        for level in levels or list_available_levels(context, human_scores):
            level_statistics = tuple(
                s for s in get_statistics_for_level(level) if s in (statistic_names or STATISTIC_LABELS)
            )
            evaluator, rater_ceilings = (
                MetricEvaluator(context, human_scores, level, block_size),
                compute_rater_ceilings(context, human_scores.definition, level, block_size, level_statistics),
            )
            for metric_scores in all_metric_scores:
                for statistic_name, (result, constant_baseline), ceiling in zip(
                    level_statistics,
                    evaluator.compute_statistics(metric_scores, level_statistics),
                    rater_ceilings,
                    strict=True,
                ):
                    values = (
                        result.value,
                        result.low,
                        result.high,
                        result.p_value,
                        result.n,
                        constant_baseline,
                        ceiling,
                    )
                    rows.append((metric_scores.definition.name, name, level, statistic_name, *values, result.reason))
                    if result.reason:
                        notes.append(f"Undefined by {level}: {result.reason}.")
            notes += evaluator.notes
    notes += [
        f"The judgments are {criterion_labels[name]}."
        for name in criterion_names or criterion_labels
        if "model-labelled" in criterion_labels[name]
    ]
    notes += [
        f"{s.definition.label} scores whole systems, also on segments that nobody rated."
        for s in all_metric_scores
        if s.finest_level == "system"
    ]
    notes += describe_imported_metrics(context)
    columns = (
        METRIC,
        CRITERION,
        LEVEL,
        STATISTIC,
        VALUE,
        *INTERVAL,
        P_VALUE,
        POINT_COUNT,
        BASELINE,
        CEILING,
        "reason",
    )
    table = Table.from_rows("Correlation with human judgments", columns, rows, notes).with_legend(_SIGN_NOTE)
    return _add_constant_values_to_title(table, criterion_labels)


def _add_constant_values_to_title(table: Table, criterion_labels: dict[str, str]) -> Table:
    """Put the values that all rows of `table` share into its title and heading, so they stay visible if their columns
    are hidden.
    """
    criterion_names, level_names, statistic_names = (set(table[name]) for name in ("criterion", "level", "statistic"))
    gold_label = criterion_labels[criterion_names.pop()] if len(criterion_names) == 1 else "human judgments"
    title = f"Correlation with {gold_label}"
    table = replace(table, title=title + (f", by {level_names.pop()}" if len(level_names) == 1 else ""))
    return table.with_labels(value=STATISTIC_LABELS[statistic_names.pop()]) if len(statistic_names) == 1 else table


def _build_preference_row(context: QueryContext, metric_scores: ScoreMatrix) -> tuple[object, ...]:
    result = load_preference_pairs(context).compute_accuracy(metric_scores)
    values = (result.value, None, None, None, result.n, 0.5, compute_preference_ceiling(context))
    return (metric_scores.definition.name, PREFERENCES_CRITERION, "segment", "accuracy", *values, result.reason)


def format_correlation_table(context: QueryContext, table: Table) -> Table:
    """Sort `table` (one criterion, level and statistic) by descending value, and hide its empty columns."""
    table = table.select_rows(np.argsort(-np.array(table["value"], float).round(12), kind="stable").tolist())
    labels = [get_metrics(context)[name].label for name in table["metric"]]
    is_preference = table["criterion"][0] == PREFERENCES_CRITERION
    value_column = replace(
        VALUE, label=PREFERENCE_ACCURACY_LABEL if is_preference else STATISTIC_LABELS[table["statistic"][0]]
    )
    nonempty_columns = [c for c in table.columns[5:] if any(cell is not None for cell in table[c.name])]
    data = {**table.data, "metric": labels, "name": table["metric"]}
    return replace(table, columns=(METRIC, value_column, *nonempty_columns), data=data)
