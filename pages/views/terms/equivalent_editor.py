"""Forms that merge a term's equivalents and correct the alignment of one occurrence."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import streamlit as st

from mtassay.core.errors import MTAssayError
from mtassay.core.formatting import is_right_to_left
from mtassay.ingest import term_corrections
from mtassay.measures.alignment.units import has_letter, tokenize_units
from mtassay.pages.components import access, display, url, widgets
from mtassay.pages.components.markup import escape_markdown
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import Table
from mtassay.queries.terms.term_concordance import NO_EQUIVALENT_LABEL, ConcordanceLine, list_equivalent_merges
from mtassay.server.settings import get_workspace

_OPEN_FORM_KEY = "term:correcting"
_MAX_WORD_OPTIONS = 400
_WORD_JOINER = "\u2060"


def _apply_change(context: QueryContext, change: Callable[..., None], *arguments: Any) -> None:
    """Call `change` with `arguments`. Use this as a callback, so that the page renders the updated results."""
    try:
        if access.can_edit():
            change(get_workspace(), context.testset, *arguments)
    except MTAssayError as error:
        st.toast(escape_markdown(str(error)), icon=":material/error:")
    st.session_state.pop(_OPEN_FORM_KEY, None)
    url.update_parameters(page=st.query_params.get("page"))  # the equivalent in the URL may no longer exist


def render_merge_form(context: QueryContext, term: str, equivalents: Table) -> None:
    forms = dict(zip(equivalents["lemma"], equivalents["equivalent"], strict=True)) | {"": NO_EQUIVALENT_LABEL}
    existing_merges, key = list_equivalent_merges(context, term), f"merge:{context.testset.id}:{term}"

    def merge_equivalents() -> None:
        selected_lemmas, merge_target = st.session_state[f"{key}:these"], st.session_state[f"{key}:into"]
        if selected_lemmas and merge_target is not None:
            _apply_change(
                context,
                term_corrections.merge_equivalents,
                term,
                {lemma: forms[lemma] for lemma in (*selected_lemmas, merge_target)},
                merge_target,
            )

    with st.expander("Merge equivalents"):
        with (
            st.form(key, clear_on_submit=True, border=False),
            widgets.create_row(),
        ):
            lemmas = [lemma for lemma in forms if lemma]
            st.multiselect("Count these", lemmas, format_func=forms.__getitem__, key=f"{key}:these")
            st.selectbox("as this one", list(forms), None, forms.__getitem__, key=f"{key}:into", required=True)
            st.form_submit_button("Merge", on_click=merge_equivalents)
        for lemma, form, merge_target in existing_merges:
            with st.container(horizontal=True, vertical_alignment="center"):
                display.render_notes([f"“{form}” counts as “{merge_target or NO_EQUIVALENT_LABEL}”."])
                arguments = (context, term_corrections.undo_merge, term, lemma)
                st.button("Undo", f"{key}:undo:{lemma}", on_click=_apply_change, args=arguments, type="tertiary")


def render_correction_controls(context: QueryContext, line: ConcordanceLine, text: str) -> None:
    occurrence = term_corrections.TermLocation(line.system.id, line.segment, line.start, line.end)
    key = "-".join(map(str, occurrence))
    if st.session_state.get(_OPEN_FORM_KEY) == occurrence:
        _render_correction_form(context, occurrence, line, text, f"correct:{key}")
        return
    # The key prefix applies the CSS of download buttons: small, and directly below the card.
    with st.container(horizontal=True, horizontal_alignment="right", key=f"downloads:{key}"):
        if line.is_corrected:
            arguments = (context, term_corrections.undo_correction, occurrence)
            st.button("Undo the correction", f"undo:{key}", on_click=_apply_change, args=arguments, type="tertiary")
        st.button(
            "Correct this",
            f"open:{key}",
            on_click=st.session_state.__setitem__,
            args=(_OPEN_FORM_KEY, occurrence),
            type="tertiary",
        )


def _render_correction_form(
    context: QueryContext, occurrence: term_corrections.TermLocation, line: ConcordanceLine, text: str, key: str
) -> None:
    tokens = tokenize_units([text], context.testset.pair.strip_regions().target, split_hyphens=True)
    word_spans = [
        (a, b) for a, b in zip(tokens.starts.tolist(), tokens.ends.tolist(), strict=True) if has_letter(text[a:b])
    ]
    center_offset = line.spans[0][0] if line.spans else line.start
    ends_by_start = dict(sorted(sorted(word_spans, key=lambda word: abs(word[0] - center_offset))[:_MAX_WORD_OPTIONS]))
    selected_starts = [
        start for start, end in ends_by_start.items() if any(a < end and b > start for a, b in line.spans)
    ]

    labels, label_counts = {}, Counter[str]()
    for start, end in ends_by_start.items():  # the widget identifies options by label, so labels must be unique
        labels[start] = escape_markdown(text[start:end]) + _WORD_JOINER * label_counts[text[start:end]]
        label_counts[text[start:end]] += 1

    def save_correction() -> None:
        _apply_change(
            context,
            term_corrections.correct_equivalent,
            occurrence,
            [(start, ends_by_start[start]) for start in st.session_state[f"{key}:words"]],
        )

    direction = "right-to-left" if is_right_to_left(text) else "left-to-right"
    with st.form(key):
        st.container(key=f"{direction}:{key}").pills(
            "Choose the words that translate the term. With none chosen, it has no equivalent.",
            list(ends_by_start),
            selection_mode="multi",
            default=selected_starts,
            format_func=labels.__getitem__,
            key=f"{key}:words",
        )
        with st.container(horizontal=True):
            st.form_submit_button("Save", on_click=save_correction, type="primary")
            st.form_submit_button("Cancel", on_click=st.session_state.pop, args=(_OPEN_FORM_KEY, None))
