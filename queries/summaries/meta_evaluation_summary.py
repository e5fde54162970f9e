"""The summary sentences about metrics: their correlation with human judgments, their bias and their preprocessing."""

from mtassay.core.formatting import format_count, format_list
from mtassay.measures.metrics.metric import Metric
from mtassay.measures.metrics.preprocessing import DEFAULT_SETTING
from mtassay.measures.stats.correlation import compute_r_p_value
from mtassay.measures.stats.resampling import ALPHA
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.score_definitions import get_metrics
from mtassay.queries.core.table import Table
from mtassay.queries.meta_evaluation.metric_correlation import STATISTIC_LABELS, build_correlation_table
from mtassay.queries.meta_evaluation.metric_ranking import MetricRanking, get_default_objective, rank_metrics
from mtassay.queries.meta_evaluation.preference_accuracy import PREFERENCES_CRITERION


def summarize_length_bias(table: Table) -> str:
    baseline_text = (
        "more than raters do" if any(share is not None for share in table["people"]) else "more often than not"
    )
    significant_rows = [row for row in table.to_rows() if row["p_adjusted"] is not None and row["p_adjusted"] < ALPHA]
    metrics_by_direction = {
        "longer": [row["metric"] for row in significant_rows if row["bias"] > 0],
        "shorter": [row["metric"] for row in reversed(significant_rows) if row["bias"] < 0],
    }
    sentences = [
        f"{format_list(names)} favour{'s' if len(names) == 1 else ''} the {direction} translation {baseline_text}."
        for direction, names in metrics_by_direction.items()
        if names
    ]
    return " ".join(sentences) or f"No metric significantly favours longer or shorter translations {baseline_text}."


def summarize_correlation(table: Table) -> str:
    """Return a sentence that summarizes `table`, which has the rows of one metric, criterion and level."""
    if reason := table["reason"][0]:
        return f"The correlation is undefined: {reason}."
    clauses = (
        f"{STATISTIC_LABELS[row['statistic']]} {row['value']:z.2f}"
        + (f" ({row['low']:z.2f} to {row['high']:z.2f})" if row["low"] is not None else "")
        for row in table.to_rows()
    )
    return f"{', '.join(clauses)}; n = {table['n'][0]:,}. Higher is better agreement."


def describe_metric_ranking(ranking: MetricRanking, criterion_label: str) -> str:
    """Return a sentence that names a best metric only if it significantly beats the other metrics and every
    baseline.
    """
    scores, labels = ranking.estimates.scores, ranking.labels
    baseline_indices = [index for index in ranking.rank_order if index >= len(labels) - len(ranking.baselines)]
    best_index, *other_indices = (index for index in ranking.rank_order if index not in baseline_indices)
    is_pearson = ranking.value_column.label == STATISTIC_LABELS["pearson"]
    score_text = (
        f"{ranking.value_column.label if is_pearson else ranking.value_column.label.lower()} {scores[best_index]:.3f}"
    )
    inconclusive_text = (
        f"No metric correlates significantly with {criterion_label} at {ranking.task}: "
        f"{labels[best_index]} leads with {score_text}"
    )
    for baseline_index in baseline_indices:
        if not (ranking.is_significant(best_index, baseline_index) and scores[best_index] > scores[baseline_index]):
            return f"{inconclusive_text}, and {labels[baseline_index].lower()} gets {scores[baseline_index]:.3f}."
    if is_pearson and not (
        ranking.estimates.low[best_index] > 0
        and compute_r_p_value(scores[best_index], ranking.translation_count) < ALPHA
    ):
        return f"{inconclusive_text}, which is not statistically significant."
    if not other_indices:
        return (
            f"{labels[best_index]}, the only metric, correlates with {criterion_label} at {ranking.task} "
            f"({score_text})."
        )
    if tied_labels := [labels[index] for index in other_indices if not ranking.is_significant(best_index, index)]:
        significance_text = f"its lead over {format_list(tied_labels, 3)} is not statistically significant"
        return (
            f"{labels[best_index]} correlates best with {criterion_label} at "
            f"{ranking.task} ({score_text}), but {significance_text}."
        )
    significance_text = (
        f"its lead over {labels[other_indices[0]]} ({scores[other_indices[0]]:.3f}) is statistically significant"
    )
    return (
        f"{labels[best_index]} correlates best with {criterion_label} at "
        f"{ranking.task} ({score_text}), and {significance_text}."
    )


def summarize_metric_rankings(context: QueryContext, criterion_name: str, criterion_label: str) -> list[str]:
    """Return the segment-level conclusion, followed by the system-level conclusion."""
    statistics = [get_default_objective(context, criterion_name)]
    if criterion_name != PREFERENCES_CRITERION:
        statistics.append("soft_accuracy")
    sentences = [
        describe_metric_ranking(ranking, criterion_label)
        for statistic in statistics
        if (ranking := rank_metrics(context, criterion_name, statistic))
    ]
    return sentences or [_describe_system_level_correlation(context, criterion_name, criterion_label)]


def _describe_system_level_correlation(context: QueryContext, criterion_name: str, criterion_label: str) -> str:
    rows = build_correlation_table(
        context, criterion_names=(criterion_name,), levels=("system",), statistic_names=("pearson",)
    ).to_rows()
    if not (defined_rows := [row for row in rows if row["value"] is not None]):
        return f"There are too few ratings of {criterion_label} to say which metric correlates best with them."
    best_row = max(defined_rows, key=lambda row: row["value"])
    correlation_text = f"Pearson r {best_row['value']:.3f} over {best_row['n']} systems"
    metric_label = get_metrics(context)[best_row["metric"]].label
    return (
        f"{metric_label} correlates best with {criterion_label} ({correlation_text}). "
        "Without segment scores, its lead cannot be tested."
    )


def describe_best_setting(table: Table) -> str:
    """Describe the best setting in `table`, and whether the default setting's value lies within its confidence
    interval.
    """
    if not (rows := [row for row in table.to_rows() if row["value"] is not None and row["gain"] is not None]):
        return "There are too few rated translations to tell."
    best_row = max(rows, key=lambda row: (round(row["value"], 10), row["setting"] == DEFAULT_SETTING.label))
    sentence = f"{best_row['metric']} correlates best under “{best_row['setting']}”, at {best_row['value']:.3f}."
    if best_row["setting"] == DEFAULT_SETTING.label:
        return f"{sentence} That is the usual setting."
    default_value = best_row["value"] - best_row["gain"]
    interval_text = (
        ", which lies within its 95% confidence interval"
        if best_row["low"] is not None and default_value >= best_row["low"]
        else ""
    )
    return f"{sentence} The usual setting gives {default_value:.3f}{interval_text}."


def describe_rank_changes(change_table: Table, metric: Metric, variant_label: str, system_count: int) -> str:
    if not any(change_table["swapped"]):
        return f"The order of the systems by {metric.label} is the same under every {variant_label}."
    swap_count_text = (
        f"up to {max(change_table['swapped'])} of "
        f"{format_count(system_count * (system_count - 1) // 2, 'pair')} of systems"
    )
    significance_text = (
        "some that differ significantly" if any(change_table["clear"]) else "none that differs significantly"
    )
    top_systems = list(dict.fromkeys(change_table["best"]))
    top_systems_text = (
        f"{top_systems[0]} stays first." if len(top_systems) == 1 else f"First is {' or '.join(top_systems)}."
    )
    return (
        f"The {variant_label} swaps {swap_count_text} by {metric.label}, "
        f"among them {significance_text}. {top_systems_text}"
    )
