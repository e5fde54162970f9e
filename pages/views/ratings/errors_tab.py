"""The Errors tab of the Ratings page."""

from dataclasses import replace

from streamlit.delta_generator import DeltaGenerator

from mtassay.charts.color_scales import SEVERITY_COLORS
from mtassay.charts.dot_plot import build_dot_chart
from mtassay.charts.palette import GRAY, Palette
from mtassay.charts.stacked_bar_plot import build_stacked_bar_chart
from mtassay.measures.criteria import ERROR_CLASSES
from mtassay.pages.components import display, url, widgets
from mtassay.pages.components.deferred_context import open_context
from mtassay.pages.components.rating_controls import (
    build_segments_link,
    get_shared_segment_notes,
    select_comparison_basis,
)
from mtassay.queries.core.context import UNLABELED_GROUP, QueryContext
from mtassay.queries.core.score_definitions import get_criteria
from mtassay.queries.core.table import Column, Row, Table
from mtassay.queries.human import error_analysis
from mtassay.queries.summaries.human_summary import summarize_errors


def render_tab(context: QueryContext, summary_container: DeltaGenerator) -> None:
    labels = {criterion_name: criterion.label for criterion_name, criterion in get_criteria(context).items()}
    with widgets.create_row():
        criterion_labels = {
            criterion_name: labels.get(criterion_name, criterion_name)
            for criterion_name in error_analysis.list_annotated_criteria(context)
        }
        criterion_name = widgets.select_one("Criterion", "criterion", criterion_labels, width=260)
        comparison_basis = (
            select_comparison_basis() if error_analysis.has_unshared_reviews(context, criterion_name) else "shared"
        )
    totals, categories, by_severity = (
        error_analysis.build_errors_table(context, criterion_name, grouping, comparison_basis)
        for grouping in ("system", "category", "severity")
    )
    with summary_container:
        display.render_summary(
            *summarize_errors(context, criterion_name, comparison_basis),
            *get_shared_segment_notes(totals),
        )
    highlight_parameters = {"marks": "errors"} if error_analysis.has_error_spans(context) else {}

    def build_row_link(row: Row) -> url.Link | None:
        segment_numbers = error_analysis.find_segments_with_errors(
            open_context(context.selection, row["system"]),
            criterion_name,
            row["system"],
            row["category"],
            row["severity"],
        )
        return build_segments_link(segment_numbers, [row["system"]], **highlight_parameters)

    rate_column = replace(error_analysis.RATE, decimals=2)
    is_weighted = any(penalty is not None for penalty in totals["penalty"])
    bar_column = error_analysis.PENALTY if is_weighted else rate_column
    severities = list(dict.fromkeys(by_severity["severity"]))
    if severities == [UNLABELED_GROUP]:
        chart = build_dot_chart(totals, rate_column, Palette(context.systems), baseline=0)
        display.render_chart(chart, totals.title, build_row_link, totals)
    elif severities:
        severity_columns = [
            Column(s, "no severity given" if s == UNLABELED_GROUP else s, decimals=2) for s in severities
        ]
        cells = {column: by_severity.filter_rows(severity=column.name)[bar_column.name] for column in severity_columns}
        colors = [SEVERITY_COLORS.get(severity, GRAY) for severity in severities]
        bars = build_stacked_bar_chart(
            Table.from_columns("", cells), severity_columns, bar_column.label, totals["system"], colors
        )
        display.render_chart(bars, by_severity.title, build_row_link, totals)
    if set(categories["category"]) - {UNLABELED_GROUP}:
        display.render_section_heading("By category")
        caption = "Errors per segment. The more orange a cell, the more errors."
        sorted_categories = error_analysis.sort_by_category_frequency(categories)
        shades = [-(error_rate**0.5) for error_rate in sorted_categories["per_segment"]]
        display.render_heat_map(
            sorted_categories, ("category", "system"), rate_column, caption, shades, build_row_link=build_row_link
        )
        display.render_notes(
            f"{key}: {description}"
            for key, description in ERROR_CLASSES.items()
            if key in sorted_categories["category"]
        )
    table = (
        error_analysis.build_errors_table(context, criterion_name, "both", comparison_basis)
        if set(severities) - {UNLABELED_GROUP}
        else categories
    )
    display.render_table(table.drop_columns("criterion", *([] if is_weighted else ["penalty"])), build_row_link)
