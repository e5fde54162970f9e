"""The Overview page: the recommendation, the evidence for it, and the ranking of the systems."""

import streamlit as st

from mtassay.pages.components import display, sidebar, widgets
from mtassay.pages.views.overview import across_testsets_tab, recommendation_panel, report_downloads, tabs
from mtassay.queries.core.metric_signatures import get_metric_signatures
from mtassay.queries.core.score_definitions import get_rankable_definitions
from mtassay.queries.scores.ranking import SignificanceOptions
from mtassay.queries.segments.qa_issues import get_output_warnings

METHOD = """
The **recommendation** rests on the best evidence that scores two systems on 30 shared segments: human judgments,
else an LLM judge, else a trained metric, else chrF. **Rank by** changes the ranking, not the recommendation.

Each score is computed over all selected segments together, never as a mean of segment scores. A line
is a 95% confidence interval. Systems are compared in pairs on the same resamples, with Holm's correction
for the number of pairs, so two lines may overlap and the systems still differ. Going down the ranking, a
new **rank group** starts at the first system that is significantly worse than one in the current group.
"""
TABS = {
    "ranking": "Ranking",
    "domains": "By domain",
    "pairs": "All pairs",
    "checks": "QA issues and counts",
    "across": "Across test sets",
}
SCORE_TAB_RENDERERS = {
    "ranking": tabs.render_ranking_tab,
    "domains": tabs.render_domains_tab,
    "pairs": tabs.render_pairs_tab,
}

context = sidebar.select_context()
summary_container = st.container()
display.render_warning(*get_output_warnings(context))
metric_name, significance_options = None, SignificanceOptions()
if not context.outputs or not get_rankable_definitions(context):
    tabs.render_unranked_overview(context)
else:
    significance_options = sidebar.select_significance_options(context)
    controls = st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="bottom")
    with controls:
        tab = widgets.select_tab(TABS)
    if tab == "across":
        across_testsets_tab.render_tab(context)
    else:
        grid_container = st.container()
        if tab == "ranking":
            controls = st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="bottom")
            with controls:
                display.render_section_heading("Ranking")
        with controls, st.container(width=200):
            definition = sidebar.select_score_definition(context, "Rank by")
        metric_name = definition.name  # selected first, so that an invalid link shows only its error
        with summary_container:
            recommendation_panel.render_panel(context, significance_options)
        if tab == "ranking":
            with grid_container:
                recommendation_panel.render_grid(context, significance_options)
        if tab == "checks":
            tabs.render_checks_tab(context)
        else:
            SCORE_TAB_RENDERERS[tab](context, definition, significance_options)
        display.render_method_note(METHOD, get_metric_signatures(context))
with st.sidebar:
    report_downloads.render_buttons(context, metric_name, significance_options)
