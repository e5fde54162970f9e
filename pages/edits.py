"""The Edits page: the edits from each output to its reference or its post-edit."""

from typing import cast

import streamlit as st

from mtassay.core.errors import MissingDataError
from mtassay.pages.components import display, sidebar, widgets
from mtassay.pages.views.edits import pairwise_tabs, post_edits_tab, tabs
from mtassay.queries.edits.edit_extraction import EditTargetType

METHOD = """
Edits are TER's: the words to insert, delete, replace or move to get from an output to its nearest
reference, ignoring letter case. They are named from the output's side, so an **insertion** is an extra
word and a **deletion** is a missing one. An edit is a difference and need not be an error: a campaign on
the Rate page asks translators which ones they would fix. **Merged**, edits with only spaces between them
count as one, and a run of mixed kinds is a substitution. **HTER** is TER against the system's own post-edit.
"""
TABS = {
    "kinds": "Kinds",
    "pair": "Head to head",
    "divergent": "Divergent segments",
    "words": "Commonest edits",
    "sentences": "In their sentences",
    "hter": "Post-edits",
}

context = sidebar.select_context()
target_labels = {"reference": "Reference"} if context.references else {}
target_labels |= {"post-edit": "Post-edit"} if context.post_edits else {}
if not context.outputs or not target_labels:
    missing_data = "one" if context.outputs else "an output" if target_labels else "both"
    raise MissingDataError(f"Edits lead from a system's output to a reference or a post-edit. Import {missing_data}.")
summary_container = st.container()
tab = widgets.select_tab(TABS)
if tab == "hter":
    post_edits_tab.render_tab(context, summary_container)
elif tab in ("pair", "divergent"):
    pairwise_tabs.render_tab(context, summary_container, is_divergent=tab == "divergent")
else:
    controls = widgets.create_row()
    with controls:
        edit_target = (
            widgets.select_segmented("Edits to reach the", "against", target_labels)
            if len(target_labels) > 1
            else min(target_labels)
        )
    render_tab = {
        "kinds": tabs.render_types_tab,
        "words": tabs.render_words_tab,
        "sentences": tabs.render_sentences_tab,
    }[tab]
    render_tab(context, cast(EditTargetType, edit_target), summary_container, controls)
display.render_method_note(METHOD)
