"""The tabs of the Translationese page."""

from dataclasses import replace
from typing import cast

import streamlit as st

from mtassay.charts.grouped_dot_plot import build_grouped_dot_chart
from mtassay.charts.palette import Palette
from mtassay.core.errors import MissingDataError
from mtassay.db.repositories.catalog import require_system
from mtassay.measures.metrics.score_definition import ScoreDefinition
from mtassay.pages.components import display, url, widgets
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import Row
from mtassay.queries.scores.ranking import SignificanceOptions
from mtassay.queries.summaries.translationese_summary import describe_length_ratios
from mtassay.queries.translationese.direction_scores import (
    build_rank_reversal_table,
    build_subset_score_table,
    build_translationese_table,
)
from mtassay.queries.translationese.original_languages import has_original_languages, split_by_direction
from mtassay.queries.translationese.system_groups import (
    GroupingMode,
    build_group_comparison_table,
    build_system_group_table,
    list_grouping_modes,
)
from mtassay.queries.translationese.text_comparison import build_length_ratio_table, build_text_comparison_table


def _build_segments_link(row: Row, system_column: str = "system") -> url.Link:
    system_name = row[system_column] if row[system_column] != "(source)" else None
    return url.build_link("segments", show=system_name, origlang=row["origlangs"])


def render_scores_tab(
    context: QueryContext, definition: ScoreDefinition, significance_options: SignificanceOptions
) -> None:
    if len(chart_table := build_subset_score_table(context, definition, significance_options)):
        display.render_chart(
            build_grouped_dot_chart(chart_table, chart_table.get_column("score"), palette=Palette(context.systems)),
            chart_table.title,
            _build_segments_link,
            chart_table,
        )
        display.render_notes(["Lines are 95% confidence intervals."])
    if len(pair_table := build_rank_reversal_table(context, definition, significance_options)):
        display.render_section_heading("Does the order flip?", "A lead below zero means that system B is ahead.")
        display.render_table(
            pair_table,
            lambda row: url.build_link("compare", a=row["system_a"], b=row["system_b"], metric=definition.name),
            "Compare",
        )
    display.render_section_heading("Every score in each part")
    display.render_table(build_translationese_table(context), _build_segments_link)


def render_lengths_tab(context: QueryContext) -> None:
    if not len(table := build_length_ratio_table(context)):
        raise MissingDataError("The length ratio needs the source and a translation. Import both.")
    display.render_section_heading(table.title, describe_length_ratios(context))
    # A system's last row covers all of its text.
    overall_ratios = dict(zip(table["system"], table["ratio"], strict=True))
    chart_table = table.select_rows(
        sorted(range(len(table)), key=lambda row: -(overall_ratios[table["system"][row]] or 0))
    )
    display.render_chart(
        build_grouped_dot_chart(chart_table, table.get_column("ratio"), palette=Palette(context.systems)),
        table.title,
        _build_segments_link,
        chart_table,
    )
    display.render_notes(["Lines are 95% confidence intervals. Words are counted without punctuation."])
    display.render_table(table, _build_segments_link)


def render_texts_tab(context: QueryContext) -> None:
    if not has_original_languages(context):
        display.render_info("This needs the documents' original language.")
        display.render_link_button("Label the documents", url.build_link("translationese", tab="labels"))
        return
    names = [system.name for system in context.outputs]
    name = widgets.select_optional("Add a system", "of", names, placeholder="None", width=280) if names else None
    table, findings = build_text_comparison_table(context, require_system(context.outputs, name) if name else None)
    if not len(table):
        raise MissingDataError("There is no source and no reference to measure. Import one.")
    display.render_info(*findings)
    row_labels = [f"{row['language']}: {row['system']}" for row in table.to_rows()]
    for container, measure in zip(st.columns(2), ("sentence", "mattr"), strict=True):
        low, high = zip(*table[f"{measure}_interval"], strict=True)
        chart_table = replace(table, data={**table.data, "system": row_labels, "low": list(low), "high": list(high)})
        with container:
            column = table.get_column(measure)
            display.render_chart(
                build_grouped_dot_chart(chart_table, column, "kind"),
                f"{column.label} by origin",
                _build_segments_link,
                table,
            )
    display.render_notes(
        ["Lines are 95% confidence intervals, over documents. Compare within a language, never between two."]
    )
    display.render_table(table, _build_segments_link)


def render_groups_tab(
    context: QueryContext, definition: ScoreDefinition, significance_options: SignificanceOptions
) -> None:
    if not (grouping_labels := list_grouping_modes(context)):
        display.render_info(
            "No system has a family, and none is named as a run.",
            "Runs are named alike: tuned-run1, tuned-run2.",
        )
        display.render_link_button("Put engines in families", url.build_link("translationese", tab="labels"))
        return
    grouping = cast(
        GroupingMode,
        widgets.select_segmented("Group by", "by", grouping_labels)
        if len(grouping_labels) > 1
        else next(iter(grouping_labels)),
    )
    table = build_system_group_table(context, (definition.name,), grouping)
    mean_column = replace(table.get_column("mean"), label=f"Mean {definition.label}", direction=definition.direction)

    def build_median_run_link(row: Row) -> url.Link:
        return _build_segments_link(row, "median_run")

    if len(table):
        display.render_chart(
            build_grouped_dot_chart(table, mean_column, "part label", ("min", "max")),
            table.title,
            build_median_run_link,
            table,
        )
        display.render_notes(["A dot is a group's mean, and its line runs from the lowest member to the highest."])
    display.render_table(table.drop_columns("metric", "part"), build_median_run_link)
    if len(gaps := build_group_comparison_table(context, definition, grouping)):
        direction_note = "In each direction, and in both together. " if split_by_direction(context) else ""
        display.render_section_heading(
            gaps.title, f"{direction_note}The test is of these members: new ones may fall elsewhere."
        )
        display.render_table(gaps)
