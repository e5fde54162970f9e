"""The Overview's "Across test sets" tab: engines by language pair, and comparisons between releases."""

from dataclasses import replace
from difflib import get_close_matches

import streamlit as st

from mtassay.charts.dot_plot import build_dot_chart
from mtassay.db.repositories.catalog import list_testsets
from mtassay.measures.metrics.score_definition import ScoreDefinition
from mtassay.pages.components import display, downloads, sidebar, url, widgets
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import Table
from mtassay.queries.scores import cross_testset
from mtassay.queries.summaries import scores_summary
from mtassay.queries.summaries.scores_summary import describe_top_engines

METHOD = """
Engines are matched by name. A score depends on the text and the language, so scores of different test
sets are never averaged or compared. Each test set is ranked by itself, with paired tests. Two test sets
are compared only on the segments that have the same source and references in both. Changes have 95%
bootstrap intervals, and their p-values have Holm's correction for the number of rows.
"""
VIEW_LABELS = {
    "pairs": "Engine by language pair",
    "systems": "Release by system",
    "testsets": "Release by test set",
}


def render_tab(context: QueryContext) -> None:
    if len(list_testsets(context.db)) < 2:
        display.render_missing_data("This view follows engines by name over several test sets. Import a second one.")
        return
    downloads.set_caption("")  # these views include other test sets, so the caption does not apply
    left, right = st.columns([3, 1])
    with left:
        help_text = "A release may be a system of its own (acme-v2), or a new test set with the same engines' names."
        view = widgets.select_segmented("View", "across", VIEW_LABELS, help=help_text)
    with right:
        definition = sidebar.select_score_definition(context)
    view_renderers = {
        "pairs": _render_language_pairs,
        "systems": _render_system_comparison,
        "testsets": _render_testset_comparison,
    }
    view_renderers[view](context, definition)
    display.render_method_note(METHOD)


def _render_language_pairs(context: QueryContext, definition: ScoreDefinition) -> None:
    score_table = cross_testset.build_testset_scores_table(context, definition)
    display.render_summary(describe_top_engines(score_table, definition))
    if len(score_table):
        caption = (
            "Read down a column, not across: each whole test set is ranked by itself. "
            "Blue is the best or tied for best, and orange is further behind."
        )
        headings = [f"{pair} · {name}" for pair, name in zip(score_table["pair"], score_table["testset"], strict=True)]
        chart_table = replace(score_table, data={**score_table.data, "heading": headings})

        def build_row_link(row: dict) -> url.Link:
            return url.build_link(
                "segments", testset=row["testset"], show=row["system"], metric=definition.name, order="worst"
            )

        display.render_heat_map(
            chart_table,
            ("system", "heading"),
            score_table.get_column("score"),
            caption,
            score_table["shade"],
            1,
            build_row_link,
        )
        display.render_section_heading("By language pair")
        display.render_table(cross_testset.build_language_pair_table(score_table))
        display.render_section_heading("By engine")
        display.render_table(score_table.drop_columns("engines"), build_row_link)


def _render_system_comparison(context: QueryContext, definition: ScoreDefinition) -> None:
    names = cross_testset.list_engine_names(context)
    if len(names) < 2:
        display.render_missing_data("Comparing takes two engines. Import another.")
        return
    left, right = st.columns(2)
    with left:
        new_name = widgets.select_one("This release", "new", names)
    with right:
        other_names = [name for name in names if name != new_name]
        old_name = widgets.select_one(
            "The last release", "old", other_names, next(iter(get_close_matches(new_name, other_names)), None)
        )
    changes = cross_testset.build_system_changes_table(context, definition, new_name, old_name)
    display.render_summary(scores_summary.summarize_system_changes(changes, definition, new_name, old_name))
    if not len(changes):
        return
    display.render_notes(["Each test set counts whole, whatever the sidebar's filters."])
    _render_changes(
        changes,
        definition,
        "testset",
        lambda row: url.build_link("compare", testset=row["testset"], a=new_name, b=old_name, metric=definition.name),
    )


def _render_testset_comparison(context: QueryContext, definition: ScoreDefinition) -> None:
    comparable_testsets = {testset.name: testset for testset in cross_testset.find_comparable_testsets(context)}
    url.get_valid_values("earlier", list(comparable_testsets), "earlier test set")
    if not comparable_testsets:
        display.render_missing_data(
            f"No other {context.testset.pair} test set has an engine of the same name. Import one."
        )
        return
    with st.container(width=400):
        earlier_name = widgets.select_one("Earlier test set", "earlier", list(comparable_testsets))
    changes = cross_testset.build_testset_changes_table(context, definition, comparable_testsets[earlier_name])
    display.render_summary(*scores_summary.summarize_testset_changes(changes, definition, earlier_name))
    if not len(changes):
        return
    _render_changes(
        changes,
        definition,
        "system",
        lambda row: url.build_link("segments", show=row["system"], metric=definition.name),
    )


def _render_changes(
    changes: Table, definition: ScoreDefinition, label_column: str, build_row_link: display.RowLinkBuilder
) -> None:
    delta_column = replace(
        changes.get_column("delta"), label=f"Change in {definition.label}", direction=definition.direction
    )
    display.render_chart(
        build_dot_chart(changes, delta_column, label=label_column, baseline=0), changes.title, build_row_link, changes
    )
    display.render_table(changes, build_row_link, "Compare" if label_column == "testset" else "Segments")
