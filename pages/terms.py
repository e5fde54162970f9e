"""The Terms page: how each system translates the source's terms, compared with the reference and the glossary."""

import streamlit as st

from mtassay.core.errors import MissingDataError
from mtassay.db.repositories.terms import EQUIVALENTS_JOB, GLOSSARY_CHECK_JOB
from mtassay.measures.terms.keyness import (
    DEFAULT_EXPRESSION_COUNT,
    DEFAULT_KEYWORD_COUNT,
    DEFAULT_MIN_OCCURRENCES,
    MIN_CANDIDATE_OCCURRENCES,
)
from mtassay.pages.components import display, selectors, sidebar, widgets
from mtassay.pages.components.job_progress import render_job_progress
from mtassay.pages.views.terms import detail_tab, glossary_tab, tabs
from mtassay.queries.summaries.terms_summary import summarize_terms
from mtassay.queries.terms.term_selection import MAX_TERMS, TermOptions, has_pending_term_jobs
from mtassay.queries.terms.term_statistics import build_term_statistics_table

METHOD = """
This is the method of Brglez and Vintar (2022). **Terms** are the words and phrases of the selected source
text that are most frequent there in comparison with general language, without names and numerals. Choose a
domain in the sidebar for that domain's terms. An **equivalent** is what a term became in a translation. It
is found by a word alignment that is learned from this test set alone, and its inflections count as one.

The alignment is wrong for about one word in ten, and more often in free human translation than in machine
output. Errors tend to add equivalents, so open a term and correct it before you quote its figures. *No
equivalent found* may be an omission or a miss. It counts as one equivalent, as ellipsis does in the study,
but never as the commonest one. Means give each term the same weight, and confidence intervals are over terms.
"""
TABS = {
    "equivalents": "Equivalents",
    "agreement": "Agreement",
    "consistency": "Consistency",
    "term": "One term",
    "list": "Terms by domain",
    "glossary": "Glossary",
}
TERM_LIST_TAB_RENDERERS = {
    "equivalents": tabs.render_equivalents_tab,
    "agreement": tabs.render_agreement_tab,
    "consistency": tabs.render_consistency_tab,
    "list": tabs.render_term_list_tab,
}


def select_term_options() -> TermOptions:
    with st.sidebar.expander("Terms", expanded=True):
        left, right = st.columns(2)
        with left:
            keyword_count = widgets.render_number_input("Keywords", "keywords", DEFAULT_KEYWORD_COUNT, 0, MAX_TERMS)
        with right:
            expression_count = widgets.render_number_input(
                "Expressions", "expressions", DEFAULT_EXPRESSION_COUNT, 0, MAX_TERMS
            )
        min_occurrences = widgets.render_number_input(
            "Fewest occurrences", "least", DEFAULT_MIN_OCCURRENCES, MIN_CANDIDATE_OCCURRENCES, 10_000
        )
        help_text = "Separate them with commas. Their inflections are found too."
        custom_terms_text = widgets.render_text_input(
            "Your own terms", "own", placeholder="ink, paper jam", help=help_text
        )
    return TermOptions(
        keyword_count,
        expression_count,
        min_occurrences,
        tuple(filter(None, map(str.strip, custom_terms_text.split(",")))),
    )


context = sidebar.select_context()
if not context.selected_systems:
    raise MissingDataError("There is no translation to look into. Import a system's output or a reference.")
if not context.source_lengths.any():
    raise MissingDataError("Terms are found in the source text, and this test set has none. Import it.")
term_options = select_term_options()
if has_pending_term_jobs(context):
    render_job_progress(
        context.testset,
        (EQUIVALENTS_JOB, GLOSSARY_CHECK_JOB),
        "The terms of this test set are pending.",
        "The other pages work meanwhile, and this one fills in when the words are aligned.",
    )
else:
    summary_container = st.container()
    tab = widgets.select_tab(TABS)
    reference = (
        selectors.select_reference(context)
        if tab in ("equivalents", "consistency")
        else next(iter(context.references), None)
    )
    view = tabs.TermsView(context, term_options, reference, summary_container)
    if tab == "glossary":
        glossary_tab.render_tab(view)
    elif tab == "term":
        detail_tab.render_tab(view)
    elif tab != "list" and not len(build_term_statistics_table(context, term_options)):
        with summary_container:
            display.render_summary(
                "There is no term to show.", *build_term_statistics_table(context, term_options).notes
            )
        display.render_info("In the sidebar, lower “Fewest occurrences” or add your own terms.")
    else:
        if tab == "equivalents":
            view.render_summary(*summarize_terms(context, term_options, reference))
        TERM_LIST_TAB_RENDERERS[tab](view)
    display.render_method_note(glossary_tab.METHOD if tab == "glossary" else METHOD)
