"""The Translationese page: the effect of the documents' original language on scores and text statistics."""

import streamlit as st

from mtassay.core.errors import MissingDataError
from mtassay.pages.components import display, sidebar, widgets
from mtassay.pages.views.translationese import labels_tab, tabs
from mtassay.queries.core.score_definitions import get_rankable_definitions
from mtassay.queries.summaries.translationese_summary import summarize_directions

METHOD = """
A document is **source-original** if it was first written in the source language, as real work is. Otherwise
its source is itself a translation, and the reference may be the original. The method is that of Stymne, *The
Effect of Translationese on Tuning for Statistical Machine Translation*. Each part is scored as a test set of
its own. A pair of systems **flips** only if each is significantly ahead in one part, after Holm's correction.
The parts are different documents, so their subjects may differ too: narrow the domain in the sidebar to see.
"""
TABS = {
    "scores": "Scores",
    "lengths": "Length ratio",
    "texts": "Original or translated",
    "groups": "Families and runs",
    "labels": "Label and derive",
}
UNSCORED_TAB_RENDERERS = {
    "lengths": tabs.render_lengths_tab,
    "texts": tabs.render_texts_tab,
    "labels": labels_tab.render_tab,
}
SCORE_TAB_RENDERERS = {"scores": tabs.render_scores_tab, "groups": tabs.render_groups_tab}

context = sidebar.select_context()
summary_container = st.container()
with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="bottom"):
    tab = widgets.select_tab(TABS)
    with st.container(width=190):
        definition = (
            sidebar.select_score_definition(context) if context.outputs and get_rankable_definitions(context) else None
        )
significance_options = sidebar.select_significance_options(context)
with summary_container:
    display.render_summary(*summarize_directions(context, definition, significance_options))
if tab in UNSCORED_TAB_RENDERERS:
    UNSCORED_TAB_RENDERERS[tab](context)
elif not definition:
    raise MissingDataError("There is nothing to score yet. Import an output, and a reference or human scores.")
else:
    SCORE_TAB_RENDERERS[tab](context, definition, significance_options)
display.render_method_note(METHOD)
