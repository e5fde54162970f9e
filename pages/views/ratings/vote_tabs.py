"""The tabs of the Ratings page that count votes: "Preferences" and "Edits to fix"."""

from dataclasses import replace
from typing import cast

from streamlit.delta_generator import DeltaGenerator

from mtassay.charts.color_scales import PREFERENCE_COLORS
from mtassay.charts.dot_plot import build_dot_chart
from mtassay.charts.palette import Palette
from mtassay.charts.stacked_bar_plot import build_stacked_bar_chart
from mtassay.pages.components import display, url, widgets
from mtassay.pages.components.deferred_context import open_context
from mtassay.pages.components.rating_controls import MAX_CHART_BARS, build_segments_link, select_raters
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import Column, Row
from mtassay.queries.human import edit_verdicts, pairwise_preferences
from mtassay.queries.human.judgment_arrays import EDITS, PREFERENCE
from mtassay.queries.summaries.human_summary import summarize_edit_verdicts, summarize_preferences


def render_preferences_tab(context: QueryContext, summary_container: DeltaGenerator) -> None:
    with widgets.create_row():
        raters = select_raters(context, PREFERENCE)
        count_unit = widgets.select_segmented("Count", "count", {"segments": "Segments", "judgments": "Judgments"})
    with summary_container:
        display.render_summary(*summarize_preferences(context, raters))
    if not len(
        table := pairwise_preferences.build_preference_table(
            context, cast(pairwise_preferences.CountUnit, count_unit), raters
        )
    ):
        return

    def build_row_link(row: Row, outcome: Column | None = None) -> url.Link | None:
        pair = row["system_a"], row["system_b"]
        current_context = open_context(context.selection, *pair)
        segment_numbers = pairwise_preferences.list_compared_segments(current_context, *pair, outcome, raters)
        return build_segments_link(segment_numbers, pair)

    def build_point_link(point: Row) -> url.Link | None:
        return build_row_link(table.get_row(int(point["row"])), pairwise_preferences.OUTCOMES[int(point["part"])])

    chart_table = table.select_rows(range(min(len(table), MAX_CHART_BARS)))
    row_labels = [f"A: {a}  ·  B: {b}" for a, b in zip(chart_table["system_a"], chart_table["system_b"], strict=True)]
    display.render_chart(
        build_stacked_bar_chart(
            chart_table, pairwise_preferences.OUTCOMES, count_unit.title(), row_labels, PREFERENCE_COLORS
        ),
        table.title,
        build_point_link,
    )
    if len(table) > MAX_CHART_BARS:
        display.render_notes([f"The chart has the {MAX_CHART_BARS} clearest pairs."])
    display.render_table(table, build_row_link)


def render_verdicts_tab(context: QueryContext, summary_container: DeltaGenerator) -> None:
    raters = select_raters(context, EDITS)
    with summary_container:
        display.render_summary(*summarize_edit_verdicts(context, raters))
    if not len(table := edit_verdicts.build_edit_verdict_table(context, raters)):
        return

    def build_row_link(row: Row) -> url.Link | None:
        current_context = open_context(context.selection, row["system"])
        segment_numbers = edit_verdicts.list_judged_segments(current_context, row["system"], row["kind"], raters)
        return build_segments_link(segment_numbers, [row["system"]])

    overall_table = table.filter_rows(kind=edit_verdicts.ALL_EDIT_TYPES)
    overall_table = overall_table.select_rows(
        sorted(range(len(overall_table)), key=overall_table["share_fixed"].__getitem__)
    )
    display.render_chart(
        build_dot_chart(overall_table, edit_verdicts.FIXED_SHARE, Palette(context.systems)),
        table.title,
        build_row_link,
        overall_table,
    )
    display.render_section_heading("By kind of edit")
    shades = [-(share or 0) for share in table["share_fixed"]]
    caption = "The share that most raters would fix. The more orange a cell, the more."
    display.render_heat_map(
        replace(table, title=f"{table.title}, by kind"),
        ("system", "kind"),
        edit_verdicts.FIXED_SHARE,
        caption,
        shades,
        1,
        build_row_link,
    )
    display.render_table(table, build_row_link)
