"""The Agreement page: inter-annotator agreement overall, by system, by type and by rater."""

import streamlit as st

from mtassay.core.errors import MissingDataError
from mtassay.pages.components import display, sidebar, widgets
from mtassay.pages.components.rating_controls import select_raters
from mtassay.pages.views.agreement import tabs
from mtassay.queries.agreement.rater_panels import (
    get_multi_rater_questions,
    get_questions,
    get_rater_panel,
    has_type_breakdown,
)
from mtassay.queries.human.judgment_arrays import EDITS
from mtassay.queries.summaries.agreement_summary import summarize_agreement

METHOD = """
Only items with two answers or more count, and nobody need have rated everything. **Raw agreement** is how
often two raters of an item give the same answer. The others discount what chance would give: 0 is chance,
and 1 is full agreement. **Cohen's kappa** is for two raters; with weights, a near miss costs less than a
far one. **Light's kappa** is the mean of Cohen's over the pairs of raters who share five items or more.
**Fleiss's kappa** treats raters as
interchangeable. **WMT's kappa** takes chance from the rate of ties. **Krippendorff's alpha** allows for
gaps and for the scale's level. Confidence intervals and p-values come from one jackknife over segments.
The words are Landis and
Koch's: up to 0.2 is slight, 0.4 fair, 0.6 moderate and 0.8 substantial.
"""

TAB_RENDERERS = {
    "overall": tabs.render_overall_tab,
    "systems": tabs.render_systems_tab,
    "types": tabs.render_types_tab,
    "raters": tabs.render_raters_tab,
    "items": tabs.render_items_tab,
}

context = sidebar.select_context()
if not (multi_rater_questions := get_multi_rater_questions(context)):
    raise MissingDataError(
        "Agreement needs two raters who judged the same items. Import their scores, or collect some on the Rate page.",
        "scores",
    )
summary_container, questions_by_name = st.container(), multi_rater_questions | get_questions(context)
with widgets.create_row():
    question = questions_by_name[
        widgets.select_one("Agreement on", "criterion", {n: q.label for n, q in questions_by_name.items()}, width=330)
    ]
    raters = select_raters(context, question.name)
with summary_container:
    display.render_summary(*summarize_agreement(context, question, raters))
if len(get_rater_panel(context, question.name, raters).design.ratings_per_item):
    tab_labels = {"overall": "Coefficients", "systems": "By system"}
    if has_type_breakdown(context, question):
        tab_labels["types"] = "By kind of edit" if question.name == EDITS else "By type of error"
    tab = widgets.select_tab(tab_labels | {"raters": "Raters", "items": "Disputed items"})
    TAB_RENDERERS[tab](context, question, raters)
display.render_method_note(METHOD)
