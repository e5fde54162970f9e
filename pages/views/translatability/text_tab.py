"""The "Your text" tab: the translatability of a pasted or uploaded text, before and after the user edits it."""

import unicodedata

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mtassay.core.errors import InputError
from mtassay.core.languages import get_base_language, normalize_language_tag
from mtassay.db.repositories.catalog import load_sources
from mtassay.exports.markup import render_highlighted_text, render_legend
from mtassay.ingest.parsers.decoding import check_segment_length
from mtassay.ingest.readers.texts.source_documents import DOCUMENT_SUFFIXES, read_document_lines
from mtassay.measures.text.sentences import unwrap_lines
from mtassay.pages.components import display, uploads, url, widgets
from mtassay.pages.views.translatability.source_tabs import TranslatabilityView
from mtassay.queries.summaries.translatability_summary import describe_ti_change
from mtassay.queries.translatability import data_sources as sources
from mtassay.queries.translatability.index_tables import get_rule_weights
from mtassay.queries.translatability.rule_highlights import LEGEND, find_violation_spans
from mtassay.queries.translatability.table_columns import VALIDITY_NOTE, build_language_notes
from mtassay.queries.translatability.text_scoring import ScoredDocuments, build_penalty_change_table, score_texts

MAX_CHARACTERS = 1_000_000
_MAX_HIGHLIGHTED_CHARACTERS = 20_000
_LANGUAGE_LABELS = {"en": "English", "de": "German", "other": "Other"}
# The texts are stored in the session state and not in the URL, because they may be long and are private.
_BEFORE_KEY, _AFTER_KEY, _TEXT_AREA_KEY, _LOADED_FILE_KEY = (
    f"translatability:{name}" for name in ("before", "after", "box", "loaded")
)


def _reset_text(text: str) -> None:
    st.session_state[_BEFORE_KEY] = st.session_state[_AFTER_KEY] = text


def _handle_text_change() -> None:
    state = st.session_state
    state[_AFTER_KEY] = state[_TEXT_AREA_KEY]
    if not state.get(_BEFORE_KEY, "").strip() or not state[_AFTER_KEY].strip():
        _reset_text(state[_AFTER_KEY])


def _select_language(default: str) -> str:
    default_option = default if default in _LANGUAGE_LABELS else "other"
    selected_option = widgets.select_segmented(
        "Language", "lang", {default_option: _LANGUAGE_LABELS[default_option]} | _LANGUAGE_LABELS
    )
    if selected_option != "other":
        return selected_option
    code = widgets.render_text_input("Its code", "code", default if default_option == "other" else "fr", width=120)
    return get_base_language(normalize_language_tag(code))


def _load_text(view: TranslatabilityView | None) -> None:
    if view and (document_name := st.query_params.get("edit")):
        url.pin_parameter("edit", None)  # load a document or file only once, or it would overwrite the user's edits
        lines, documents = load_sources(view.context.db, view.context.testset), view.context.get_grouping("document")
        indexed_lines = zip(lines, documents.label_indices.tolist(), strict=True)
        _reset_text(
            "\n".join(
                line for line, document_index in indexed_lines if documents.labels[document_index] == document_name
            )
        )
    with st.popover("Upload a file"):
        upload = st.file_uploader("Plain text or Word", [suffix[1:] for suffix in DOCUMENT_SUFFIXES])
    if upload and st.session_state.get(_LOADED_FILE_KEY) != upload.file_id:
        st.session_state[_LOADED_FILE_KEY] = upload.file_id
        with uploads.catch_input_errors():
            _reset_text("\n".join(read_document_lines(uploads.save_upload(upload))))


def _split_lines(text: str) -> list[str]:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The text is over this page's limit of {MAX_CHARACTERS:,} characters.")
    lines = unicodedata.normalize("NFC", text).split("\n")
    return unwrap_lines([check_segment_length(line, "The text", number) for number, line in enumerate(lines, 1)])


def _render_highlighted_text(title: str, scored_text: ScoredDocuments, glossary_words: frozenset[str]) -> None:
    (row,), (lines,) = scored_text.build_table().to_rows(), scored_text.documents.values()
    if row["ti"] is None:
        return display.render_section_heading(title)
    length_note = f"Sentences: {row['sentences']:,}. Words per sentence: {row['words_per_sentence']:.1f}."
    display.render_section_heading(f"{title}: TI {row['ti']:.2f}", length_note)
    html_lines, remaining_characters = [], _MAX_HIGHLIGHTED_CHARACTERS
    for line in filter(str.strip, lines):
        if remaining_characters <= 0:
            display.render_notes(["Only the beginning is shown here. All of the text is scored."])
            break
        html_lines.append(
            render_highlighted_text(line, find_violation_spans(line, scored_text.findings.language, glossary_words))
        )
        remaining_characters -= len(line)
    st.container(
        height=420 if remaining_characters < _MAX_HIGHLIGHTED_CHARACTERS - 1200 else "content", border=True
    ).html("".join(html_lines))
    return None


def render_editor(
    view: TranslatabilityView | None, summary_container: DeltaGenerator, controls: DeltaGenerator
) -> None:
    """Render the text editor. If the test set of `view` has the text's language, use its glossary and any selected
    calibration.
    """
    state, glossary_words, weights = st.session_state, frozenset[str](), None
    with controls:
        language = _select_language(sources.get_source_language(view.context) if view else "en")
        _load_text(view)
    if view and language == sources.get_source_language(view.context):
        glossary_words = sources.get_known_words(view.context)
        if view.select_index_type(with_imported=False) == "calibrated" and sources.is_index_ready(view.context):
            weights = get_rule_weights(view.context, "calibrated", view.select_criterion(show_selector=False))
    state[_TEXT_AREA_KEY] = state.get(_AFTER_KEY, "")
    placeholder = "Paste a source text here."
    st.text_area("Text", key=_TEXT_AREA_KEY, on_change=_handle_text_change, height=180, placeholder=placeholder)
    with st.container(horizontal=True):
        st.button("Score", type="primary")  # needs no callback: the text area submits when it loses focus
        if state[_TEXT_AREA_KEY] != state.get(_BEFORE_KEY, ""):
            st.button("Make this the “before”", on_click=_reset_text, args=(state[_TEXT_AREA_KEY],))
        if state[_TEXT_AREA_KEY]:
            st.button("Clear", on_click=_reset_text, args=("",))
    texts = (state.get(key, "") for key in (_BEFORE_KEY, _AFTER_KEY))
    before, after = (score_texts({"text": _split_lines(text)}, language, glossary_words, weights) for text in texts)
    with summary_container:
        if not after.document_index.sentence_counts[0]:
            return display.render_summary("Paste or upload a text to see how well it suits machine translation.")
        display.render_summary(
            describe_ti_change(before, after),
            f"Edit the text, and score it again. {VALIDITY_NOTE}",
            *build_language_notes(language),
        )
    is_edited = before.documents != after.documents
    panels = {"Before": before, "After": after} if is_edited else {"Your text": after}
    for column, (title, scored_text) in zip(st.columns(len(panels)), panels.items(), strict=True):
        with column:
            _render_highlighted_text(title, scored_text, glossary_words)
    st.html(render_legend(LEGEND))
    if len(reason_table := build_penalty_change_table(before, after) if is_edited else after.build_table("reason")):
        display.render_section_heading("Reasons, in order of cost")
        display.render_table(reason_table)
    if len(unknown_word_table := after.build_table("word")):
        display.render_section_heading("Unknown words")
        display.render_table(unknown_word_table)
    return None
