"""The Overview's recommendation, with links to the next step and to the leader's risks, and the evidence grid."""

import streamlit as st

from mtassay.exports.html_recommendation import render_evidence_grid, render_recommendation
from mtassay.pages.components import display, url
from mtassay.queries.core.context import QueryContext
from mtassay.queries.recommendation.recommendation import get_leader_risks, get_recommendation
from mtassay.queries.scores.ranking import SignificanceOptions
from mtassay.queries.segments.segment_search import ANY_QA_ISSUE
from mtassay.queries.summaries.recommendation_summary import summarize_recommendation


def render_panel(context: QueryContext, significance_options: SignificanceOptions) -> None:
    summary = summarize_recommendation(context, significance_options)
    st.html(render_recommendation(summary))
    links = _build_risk_links(context, significance_options)
    if summary.next_step or links:
        with st.container(horizontal=True):
            if summary.next_step:
                render_next_step_buttons()
            for label, link in links.items():
                display.render_link_button(label, link)


def render_next_step_buttons() -> None:
    display.render_link_button("Start a rating campaign", url.build_link("rate", tab="new"), type="primary")
    display.render_link_button("Import scores", url.build_link("import", tab="scores"))


def render_grid(context: QueryContext, significance_options: SignificanceOptions) -> None:
    if grid_html := render_evidence_grid(context, significance_options):
        display.render_section_heading("Systems by evidence")
        st.html(grid_html)


def _build_risk_links(context: QueryContext, significance_options: SignificanceOptions) -> dict[str, url.Link]:
    recommendation = get_recommendation(context, significance_options)
    risks = get_leader_risks(context, significance_options)
    if not recommendation or not risks:
        return {}
    leader, metric, links = recommendation.leader_name, recommendation.basis.column.name, {}
    if risks.critical_issue_counts:
        links["See the QA issues"] = url.build_link("segments", show=leader, flag=ANY_QA_ISSUE)
    if risks.glossary_violation_count:
        links["See the glossary violations"] = url.build_link("terms", tab="glossary", of=leader)
    for loss in risks.domain_losses[:3]:
        links[f"Compare in {loss.domain}"] = url.build_link(
            "compare", a=leader, b=loss.winner_name, metric=metric, domain=loss.domain
        )
    return links
