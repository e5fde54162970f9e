"""The Translatability page: what makes source documents hard to translate, and what to change."""

import streamlit as st

from mtassay.db.repositories.catalog import list_testsets
from mtassay.pages.components import display, sidebar, widgets
from mtassay.pages.components.job_progress import render_job_progress
from mtassay.pages.views.translatability import source_tabs, validation_tabs
from mtassay.pages.views.translatability.text_tab import render_editor
from mtassay.queries.translatability.data_sources import count_source_words, is_index_ready
from mtassay.server.settings import get_workspace

METHOD = """
The translatability index (TI) follows Claudia Gdaniec's *The Logos Translatability Index* (1994). A sentence
starts at 7 and loses points for each property that makes it hard, down to 1. An English document gets the
mean of its sentences, and a German one the mean of that and a score for the text as a whole. Glossary terms
count as known words. The bands' names are the 1994 study's, for the rule-based Logos system, and are no
forecast for today's systems. Its cut-off is 5; the one at 4 is ours.

The paper gives no weights. Ours were fitted to human ratings of English source text, and German borrows
them. On rated sets left out of the fit, the TI did **a little better than sentence length alone, or no
better**, so length always stands beside it. **The index is relative, and speaks for documents**: it does not
reliably single out problem sentences, and a high TI does not promise a good translation.
"""
TABS = {
    "documents": ("Documents", source_tabs.render_documents_tab),
    "reasons": ("Reasons", source_tabs.render_reasons_tab),
    "words": ("Unknown words", source_tabs.render_words_tab),
    "quality": ("QI against TI", validation_tabs.render_quality_tab),
    "calibration": ("Calibration", validation_tabs.render_calibration_tab),
    "disagreement": ("Disagreement", validation_tabs.render_disagreement_tab),
    "text": ("Your text", lambda view: render_editor(view, view.summary_container, view.controls)),
}


if not list_testsets(get_workspace().open_snapshot()):
    render_editor(None, st.container(), widgets.create_row())
else:
    context, summary_container = sidebar.select_context(), st.container()
    tab = widgets.select_tab({key: label for key, (label, _) in TABS.items()})
    if tab == "text" or is_index_ready(context):
        _, render_tab = TABS[tab]
        render_tab(source_tabs.TranslatabilityView(context, summary_container, widgets.create_row()))
    else:
        render_job_progress(
            context.testset,
            ("translatability",),
            f"The source's {count_source_words(context):,} words are being examined.",
            "This happens once, at half a minute a million words, and the result appears here by itself.",
        )
display.render_method_note(METHOD)
