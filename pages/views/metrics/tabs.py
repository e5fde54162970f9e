"""The tabs of the Metrics page."""

from dataclasses import replace

import numpy as np

from mtassay.charts.dot_plot import build_dot_chart
from mtassay.charts.palette import Palette
from mtassay.charts.scatter_plot import build_scatter_chart
from mtassay.measures.stats.correlation import COEFFICIENT_LABELS
from mtassay.pages.components import display, url, widgets
from mtassay.pages.views.metrics.view_state import MetricsView
from mtassay.queries.core.score_definitions import get_criteria
from mtassay.queries.core.table import Row
from mtassay.queries.meta_evaluation import correlation_matrices, length_bias, metric_ranking, metric_scatter
from mtassay.queries.meta_evaluation.data_points import load_score_matrix
from mtassay.queries.meta_evaluation.metric_correlation import (
    build_correlation_table,
    format_correlation_table,
    get_evaluable_metrics,
    get_gold_criteria,
)
from mtassay.queries.meta_evaluation.objectives import OBJECTIVES
from mtassay.queries.meta_evaluation.preference_accuracy import PREFERENCES_CRITERION
from mtassay.queries.summaries.meta_evaluation_summary import summarize_correlation, summarize_length_bias


def _create_scatter_link_builder(view: MetricsView) -> display.RowLinkBuilder | None:
    """Return a builder of links to the Scatter tab, or None for preferences, which have no scores to plot."""
    if view.criterion_name == PREFERENCES_CRITERION:
        return None
    metric_names = {definition.name for definition in get_evaluable_metrics(view.context)}

    def build_scatter_link(row: Row) -> url.Link | None:
        return url.build_link("metrics", tab="scatter", metric=row["name"]) if row["name"] in metric_names else None

    return build_scatter_link


def render_ranking_tab(view: MetricsView) -> None:
    criterion_name = view.require_criterion_name()
    statistic = metric_ranking.get_default_objective(view.context, criterion_name)
    if criterion_name != PREFERENCES_CRITERION:
        with view.controls:
            objective_labels = {name: objective.label for name, objective in OBJECTIVES.items()}
            statistic = widgets.select_one("The metric's task", "task", objective_labels, statistic, width=280)
    if not (ranking_result := metric_ranking.rank_metrics(view.context, criterion_name, statistic)):
        display.render_info(f"There is too little to rank by. {OBJECTIVES[statistic].requirement} See Correlations.")
        return
    table = metric_ranking.build_metric_ranking_table(ranking_result, get_gold_criteria(view.context)[criterion_name])
    ceiling = None if np.isnan(ranking_result.ceiling) else ranking_result.ceiling
    build_row_link = _create_scatter_link_builder(view)
    display.render_chart(
        build_dot_chart(table, ranking_result.value_column, label="metric", baseline=ceiling),
        table.title,
        build_row_link,
        table,
    )
    display.render_notes(
        [
            "Lines are 95% confidence intervals. Metrics in one group do not differ significantly. "
            + ranking_result.ceiling_note
        ]
    )
    display.render_table(table, build_row_link, "Scatter")
    if len(pair_table := metric_ranking.build_metric_significance_table(ranking_result)):
        display.render_section_heading(
            "Is one metric significantly better than another?", "It is where p (Holm) is under 0.05."
        )
        display.render_table(pair_table)


def render_correlations_tab(view: MetricsView) -> None:
    if view.require_criterion_name() == PREFERENCES_CRITERION:
        table = build_correlation_table(view.context, (), (PREFERENCES_CRITERION,))
    else:
        level, block_size = view.select_level(view.require_criterion())
        statistic = view.select_statistic(level)
        table = build_correlation_table(
            view.context, (), (view.require_criterion().name,), (level,), (statistic,), block_size
        )
    table = format_correlation_table(view.context, table)
    build_row_link = _create_scatter_link_builder(view)
    if any(value is not None for value in table["value"]):
        baseline = next((v for v in (*table["ceiling"], *table["baseline"]) if v is not None), None)
        display.render_chart(
            build_dot_chart(table, table.get_column("value"), label="metric", baseline=baseline),
            table.title,
            build_row_link,
            table,
        )
        if baseline is not None:
            baseline_description = (
                "one rater against the others" if baseline in table["ceiling"] else "a metric that ties everything"
            )
            display.render_notes([f"The upright line is {baseline_description}."])
    display.render_table(table, build_row_link, "Scatter")


def render_scatter_tab(view: MetricsView) -> None:
    criterion, metric, context = view.require_criterion(), view.select_metric(), view.context
    level, block_size = view.select_level(criterion)
    table = metric_scatter.build_scatter_table(context, metric, criterion, level, block_size)
    palette = Palette(context.systems)

    def build_row_link(row: Row) -> url.Link:
        filter_parameters = (
            {"document": row["document"]}
            if "document" in row
            else {"segment": row["segments"][: url.MAX_LINKED_SEGMENTS]}
        )
        return url.build_link("segments", show=row["system"], metric=metric.name, **filter_parameters)

    correlation_table = build_correlation_table(
        context, (metric.name,), (criterion.name,), (level,), ("pearson", "spearman", "kendall"), block_size
    )
    display.render_section_heading(table.title, summarize_correlation(correlation_table))
    if len(table):
        x, y = table.get_column("metric_score"), table.get_column("human_score")
        display.render_chart(
            build_scatter_chart(table, x, y, palette, "system" if level == "system" else None),
            table.title,
            build_row_link,
            table,
        )
        display.render_notes(["Click a point to read its segments.", *table.notes])
    if level == "system" and len(ranks := metric_scatter.build_rank_comparison_table(context, metric, criterion)) > 1:
        display.render_section_heading(ranks.title, "Systems on the dashed line have the same rank for both.")
        chart = build_scatter_chart(
            ranks, ranks.get_column("human_rank"), ranks.get_column("metric_rank"), palette, "system", "diagonal"
        )
        display.render_chart(chart, ranks.title, build_row_link, ranks)
        display.render_table(ranks, build_row_link, with_notes=False)


def render_disagreements_tab(view: MetricsView) -> None:
    criterion, metric = view.require_criterion(), view.select_metric()
    with view.controls:
        bias_direction = widgets.select_segmented("The metric is", "side", {"kind": "Too kind", "harsh": "Too harsh"})
    table = metric_scatter.build_metric_disagreement_table(view.context, metric, criterion, bias_direction == "kind")
    if not len(table):
        display.render_info(
            f"{metric.label} is too {bias_direction} to no translation that has a segment score on both."
        )
        return
    display.render_section_heading(table.title, "The widest gap between the two percentiles comes first.")
    display.render_table(
        table,
        lambda row: url.build_link("segments", show=row["system"], segment=row["segment"], metric=metric.name),
    )
    display.render_section_heading("The first three in full")
    for row in table.to_rows()[:3]:
        display.render_segments(
            view.context.with_selection(systems=(row["system"],)), np.array([row["segment"] - 1]), metric
        )


def render_heat_maps_tab(view: MetricsView) -> None:
    context, heat_map_labels = view.context, {"metrics": "Metric with metric"}
    if (
        sum(
            bool(c.direction) and load_score_matrix(context, c).score_mask.any() for c in get_criteria(context).values()
        )
        > 1
    ):
        heat_map_labels["criteria"] = "Criterion with criterion"
    if correlation_matrices.has_error_annotations(context):
        heat_map_labels |= {"errors": "Metric with error class", "subclasses": "Metric with error subclass"}
    heat_map_type = view.select_option("Show", "grid", heat_map_labels, 240)
    level, block_size = view.select_level()
    coefficient = view.select_option("Coefficient", "coefficient", COEFFICIENT_LABELS, 150)
    if heat_map_type in ("metrics", "criteria"):
        table = correlation_matrices.build_correlation_matrix_table(
            context, heat_map_type == "criteria", level, coefficient, block_size
        )
        color_note = "Blue means that the two agree on what is better, and orange that they disagree."
    else:
        table = correlation_matrices.build_error_class_table(
            context, level, coefficient, block_size, heat_map_type == "subclasses"
        )
        color_note = "Blue means that the metric scores a translation worse the more such errors it has."
    display.render_section_heading(table.title)
    shade_limit = max([0.5, *(abs(value or 0) for value in table["value"])])
    if len(table):
        value = replace(table.get_column("value"), decimals=2)
        display.render_heat_map(
            table, ("down", "across"), value, f"{value.label}. {color_note}", shade_limit=shade_limit
        )
    display.render_table(table)


def render_length_bias_tab(view: MetricsView) -> None:
    table = length_bias.build_length_bias_table(view.context, view.criterion_name)
    if not len(table):
        display.render_info("This needs two scored translations of one segment that differ in length.")
        return
    display.render_section_heading("Does a metric favour long or short translations?", summarize_length_bias(table))
    display.render_chart(build_dot_chart(table, table.get_column("bias"), label="metric", baseline=0), table.title)
    display.render_notes(
        ["Lines are 95% confidence intervals. Left of zero, a metric favours the shorter translation."]
    )
    display_table = table if any(share is not None for share in table["people"]) else table.drop_columns("people")
    display.render_table(display_table, lambda row: url.build_link("segments", metric=row["name"], order="spread"))
