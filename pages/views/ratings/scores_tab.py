"""The Scores tab of the Ratings page."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mtassay.charts.color_scales import interpolate_colors
from mtassay.charts.dot_plot import build_dot_chart
from mtassay.charts.palette import Palette
from mtassay.charts.stacked_bar_plot import build_stacked_bar_chart
from mtassay.measures.criteria import BUILT_IN_RUBRICS
from mtassay.pages.components import display, sidebar, url, widgets
from mtassay.pages.components.rating_controls import get_shared_segment_notes, select_comparison_basis
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.score_definitions import Criterion, get_criteria
from mtassay.queries.core.table import Row
from mtassay.queries.human import error_analysis
from mtassay.queries.human.judgment_arrays import load_all_judgments
from mtassay.queries.human.rating_means import build_score_distribution_table, compute_rating_means

_FORM_LABELS = {"raw": "Raw", "z": "Standardised by rater"}


def render_tab(context: QueryContext, summary_container: DeltaGenerator) -> None:
    criteria_by_name, significance_options = get_criteria(context), sidebar.select_significance_options(context)
    with (controls := widgets.create_row()):
        criterion = criteria_by_name[
            widgets.select_one("Criterion", "criterion", {n: c.label for n, c in criteria_by_name.items()}, width=260)
        ]
        raters = load_all_judgments(context.unfiltered, criterion.name).get_active_raters()
        is_standardized = len(raters) > 1 and widgets.select_segmented("Scores", "form", _FORM_LABELS) == "z"
    means = compute_rating_means(context, criterion, is_standardized, "shared", significance_options)
    if means.has_unshared_items:
        with controls:
            means = compute_rating_means(
                context, criterion, is_standardized, select_comparison_basis(), significance_options
            )
    with summary_container:
        display.render_summary(means.summary, *get_shared_segment_notes(means.table))
    if not len(table := means.table):
        return
    highlight_parameters = {"marks": "errors"} if error_analysis.has_error_spans(context) else {}

    def build_row_link(row: Row) -> url.Link:
        return url.build_link(
            "segments", show=row["system"], metric=criterion.name, order="worst", **highlight_parameters
        )

    display.render_chart(
        build_dot_chart(table, means.value_column, Palette(context.systems)), table.title, build_row_link, table
    )
    display.render_notes(["Lines are 95% confidence intervals. Systems in one group do not differ significantly."])
    display.render_table(table if is_standardized or len(raters) > 1 else table.drop_columns("z"), build_row_link)
    distribution_table = build_score_distribution_table(context, criterion, tuple(table["system"]))
    bin_columns = distribution_table.columns[1:-1]
    display.render_section_heading(
        "Distribution of scores", "All of each system's scores. Blue is better, and orange worse."
    )
    colors = interpolate_colors(len(bin_columns), criterion.direction)
    display.render_chart(
        build_stacked_bar_chart(
            distribution_table, bin_columns, "Share of scores", distribution_table["system"], colors
        ),
        distribution_table.title,
        build_row_link,
        distribution_table,
    )
    with st.expander("The figures, and what the scale means"):
        display.render_table(distribution_table)
        display.render_notes(_describe_scale(criterion))


def _describe_scale(criterion: Criterion) -> list[str]:
    rubric = BUILT_IN_RUBRICS.get(criterion.name)
    levels = rubric.levels if rubric and (rubric.low, rubric.high) == (criterion.low, criterion.high) else {}
    return [criterion.description, *(f"{score}: {description}" for score, description in levels.items())]
