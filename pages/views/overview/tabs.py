"""The tabs of the Overview page."""

from dataclasses import replace
from functools import partial
from math import copysign

import streamlit as st

from mtassay.charts.dot_plot import build_dot_chart
from mtassay.charts.palette import Palette
from mtassay.core.errors import MissingDataError
from mtassay.exports.markup import render_paragraphs
from mtassay.measures.metrics.score_definition import ScoreDefinition
from mtassay.pages.components import display, url, widgets
from mtassay.pages.views.overview import recommendation_panel
from mtassay.queries.agreement.rater_panels import get_questions
from mtassay.queries.core.context import UNLABELED_GROUP, QueryContext
from mtassay.queries.core.table import Row, Table
from mtassay.queries.human.judgment_arrays import PREFERENCE
from mtassay.queries.recommendation.recommendation import get_evidence
from mtassay.queries.scores.corpus_scores import build_grouped_score_table
from mtassay.queries.scores.leaderboard import build_leaderboard_table, list_output_names_by_score
from mtassay.queries.scores.ranking import SignificanceOptions, get_ranking
from mtassay.queries.scores.significance import build_significance_table
from mtassay.queries.segments.qa_issues import build_qa_issue_counts_table
from mtassay.queries.segments.segment_search import ANY_QA_ISSUE
from mtassay.queries.segments.text_counts import build_counts_table
from mtassay.queries.summaries.overview_summary import build_overview_summary
from mtassay.queries.summaries.scores_summary import describe_power
from mtassay.queries.summaries.translationese_summary import describe_mixed_directions

_MAIN_SCORE_COUNT = 4


def _build_worst_segments_link(definition: ScoreDefinition, row: Row) -> url.Link:
    domain_parameters = {"domain": row["domain"]} if "domain" in row else {}
    return url.build_link("segments", show=row["system"], metric=definition.name, order="worst", **domain_parameters)


def render_unranked_overview(context: QueryContext) -> None:
    """Render the Overview for a test set that has no metric or criterion to rank by."""
    missing_data = "a reference or human scores" if context.outputs else "a system's output"
    if sentences := build_overview_summary(context, None, SignificanceOptions()):
        display.render_summary(*sentences)
        recommendation_panel.render_grid(context, SignificanceOptions())
        with st.container(horizontal=True):
            if PREFERENCE in get_questions(context):
                display.render_link_button("See the preferences", url.build_link("ratings", tab="preferences"))
            if context.post_edits:
                display.render_link_button("See the post-edits", url.build_link("edits", tab="hter"))
        display.render_missing_data(f"For a ranking by score, import {missing_data}.")
    else:
        display.render_missing_data(f"There is nothing to rank yet. Import {missing_data}.")
    if context.outputs:
        with st.container(horizontal=True):
            recommendation_panel.render_next_step_buttons()
    render_checks_tab(context)


def render_ranking_tab(
    context: QueryContext, definition: ScoreDefinition, significance_options: SignificanceOptions
) -> None:
    ranking_sentence, *other_sentences = build_overview_summary(context, definition, significance_options)
    st.html(render_paragraphs("aside", [ranking_sentence]))
    if ranking := get_ranking(context, definition, significance_options):
        display.render_notes([*ranking.notes, describe_mixed_directions(context) or ""])
    leaderboard_table = build_leaderboard_table(
        context, definition.name, significance_options.unit, significance_options.test
    )
    build_row_link = partial(_build_worst_segments_link, definition)
    if system_ranking := get_ranking(context, definition, significance_options, with_references=True):
        chart_table = leaderboard_table.select_columns("system", definition.name, "low", "high", "group")
        display.render_chart(
            build_dot_chart(chart_table, leaderboard_table.get_column(definition.name), Palette(context.systems)),
            leaderboard_table.title,
            build_row_link,
            leaderboard_table,
        )
        if min_detectable_difference := system_ranking.get_min_detectable_difference():
            caption = "Lines are 95% confidence intervals. There is no significant difference within a rank group."
            display.render_notes([f"{caption} {describe_power(system_ranking, min_detectable_difference)}"])
    if not widgets.render_toggle("Show all scores", "all_scores"):
        main_names = {"group", "system", definition.name, "low", "high"}
        main_names |= {
            evidence.column.name for evidence in get_evidence(context, significance_options)[:_MAIN_SCORE_COUNT]
        }
        leaderboard_table = leaderboard_table.select_columns(
            *(c.name for c in leaderboard_table.columns if c.name in main_names)
        )
    display.render_table(leaderboard_table, build_row_link)
    if other_sentences:
        with st.expander("Results by source of evidence"):
            st.html(render_paragraphs("aside", other_sentences))


def render_domains_tab(
    context: QueryContext, definition: ScoreDefinition, significance_options: SignificanceOptions
) -> None:
    if context.get_grouping("domain").labels == [UNLABELED_GROUP]:
        raise MissingDataError("This test set has no domains. Import a documents file or a domain column.")
    domain_scores = build_grouped_score_table(context, definition, "domain")
    build_row_link = partial(_build_worst_segments_link, definition)
    caption = f"{definition.label} in each domain. Blue is better than the domain's mean, and orange worse."
    display.render_heat_map(
        domain_scores,
        ("system", "domain"),
        domain_scores.get_column("score"),
        caption,
        domain_scores["lead"],
        build_row_link=build_row_link,
    )
    display.render_table(domain_scores, build_row_link)


def render_pairs_tab(
    context: QueryContext, definition: ScoreDefinition, significance_options: SignificanceOptions
) -> None:
    def build_compare_link(row: Row) -> url.Link | None:
        link = url.build_link("compare", a=row["system_a"], b=row["system_b"], metric=definition.name)
        return None if row["delta"] is None else link

    if len(context.outputs) < 2:
        raise MissingDataError("A pair takes two systems. Choose more in the sidebar, or import another.")
    table = build_significance_table(context, (definition.name,), significance_options.unit, significance_options.test)
    if len(table) > 1:
        matrix = _build_pairwise_matrix(table, list_output_names_by_score(context, definition), definition)
        caption = "Blue where the row's system is significantly better, and orange where it is worse."
        caption = f"{definition.label} of the row's system less that of the column's. {caption}"
        display.render_heat_map(
            matrix,
            ("system_a", "system_b"),
            matrix.get_column("delta"),
            caption,
            matrix["shade"],
            1,
            build_compare_link,
        )
    display.render_table(table.drop_columns("metric"), build_compare_link, "Compare")


def _build_pairwise_matrix(table: Table, ranked_names: list[str], definition: ScoreDefinition) -> Table:
    """Return a row for each ordered pair of systems in `table`, in the order of `ranked_names`."""
    cells = {}
    for row in table.to_rows():
        a, b, delta = row["system_a"], row["system_b"], row["delta"]
        shade = copysign(1, delta) * definition.direction if row["delta_mark"] else 0
        cells[a, b], cells[b, a] = (delta, shade), (-delta if delta else delta, -shade)
    names = [name for name in ranked_names if name in {*table["system_a"], *table["system_b"]}]
    delta_column = replace(table.get_column("delta"), decimals=definition.decimals)
    columns = (table.get_column("system_a"), table.get_column("system_b"), delta_column, "shade")
    rows = [(a, b, *cells.get((a, b), (None, 0))) for a in names for b in names]
    return Table.from_rows(table.title, columns, rows)


def render_checks_tab(context: QueryContext) -> None:
    display.render_section_heading("Segments with QA issues", "An issue that a reference also has is not counted.")
    if len(qa_issue_counts := build_qa_issue_counts_table(context)):
        display.render_table(
            qa_issue_counts, lambda row: url.build_link("segments", show=row["system"], flag=ANY_QA_ISSUE)
        )
    else:
        display.render_success("No output is empty or copied, and none loses a number, a URL or a placeholder.")
    display.render_section_heading("Word and segment counts")
    display.render_table(build_counts_table(context))
