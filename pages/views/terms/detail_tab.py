"""The "One term" tab of the Terms page: a term's equivalents, its concordance, and widgets to correct both."""

from collections.abc import Sequence

import streamlit as st
from markupsafe import Markup

from mtassay.db.repositories.catalog import System, require_system
from mtassay.exports import markup
from mtassay.pages.components import access, display, url, widgets
from mtassay.pages.views.terms import equivalent_editor
from mtassay.pages.views.terms.tabs import TermsView
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import Table
from mtassay.queries.segments.word_diff import Span
from mtassay.queries.summaries.terms_summary import summarize_term
from mtassay.queries.terms.term_concordance import (
    NO_EQUIVALENT_LABEL,
    ConcordanceLine,
    build_equivalent_table,
    load_concordance,
    load_segment_texts,
)
from mtassay.queries.terms.term_selection import resolve_custom_term, select_terms

_LINES_PER_PAGE = 10
_CONTEXT_CHARACTERS = 110  # on each side of the highlighted spans
_EMPTY_LEMMA_VALUE = "-"  # represents the empty lemma, which a query parameter cannot hold


def render_tab(view: TermsView) -> None:
    context, requested_term = view.context, st.query_params.get("term")
    term_names = [term.name for term in select_terms(context, view.term_options)]
    if requested_term and requested_term not in term_names and resolve_custom_term(context, requested_term).occurrences:
        term_names.append(requested_term)
    if not term_names:
        view.render_summary("There is no term to show.", "Add your own in the sidebar.")
        return
    with st.container(horizontal=True):
        term = resolve_custom_term(context, widgets.select_one("Term", "term", term_names, width=300)).name
        system_name = widgets.select_optional(
            "System", "of", [s.name for s in context.selected_systems], placeholder="All", width=300
        )
    system = require_system(context.selected_systems, system_name) if system_name else None
    all_equivalents = build_equivalent_table(context, term)
    table = _filter_to_system_and_references(context, all_equivalents, system)
    view.render_summary(*summarize_term(context, term, system))
    display.render_table(
        table,
        lambda row: url.build_link("terms", equivalent=row["lemma"] or _EMPTY_LEMMA_VALUE),
        "Concordance",
        key="equivalents",
    )
    if access.can_edit():
        equivalent_editor.render_merge_form(context, term, all_equivalents)
    display.render_section_heading("Concordance")
    options = {
        lemma or _EMPTY_LEMMA_VALUE: form for lemma, form in zip(table["lemma"], table["equivalent"], strict=True)
    }
    lemma = widgets.select_optional("Equivalent", "equivalent", options, placeholder="All", width=300)
    lines = load_concordance(context, term, "" if lemma == _EMPTY_LEMMA_VALUE else lemma, system)
    if not lines:
        display.render_notes([f"{system_name} does not use this equivalent."])
    _render_concordance_cards(context, term, lines[widgets.render_pagination(len(lines), _LINES_PER_PAGE)])


def _filter_to_system_and_references(context: QueryContext, table: Table, system: System | None) -> Table:
    marker_columns = ["mark"] if any(table["mark"]) else []
    count_columns = [f"n{s.id}" for s in context.selected_systems if system in (None, s) or s in context.references]
    table = table.select_rows(row for row in range(len(table)) if any(table[name][row] for name in count_columns))
    return table.select_columns("equivalent", *marker_columns, *count_columns)


def format_excerpt(text: str, spans: Sequence[tuple[int, int]], css_class: str = "found") -> Markup:
    """Return HTML for the part of `text` around `spans`, or for all of `text` if `spans` is empty."""
    excerpt_start = text.rfind(" ", 0, max(spans[0][0] - _CONTEXT_CHARACTERS, 0)) + 1 if spans else 0
    excerpt_end = text.find(" ", spans[-1][1] + _CONTEXT_CHARACTERS) if spans else -1
    prefix = "… " if excerpt_start > 0 else ""
    suffix = " …" if excerpt_end >= 0 else ""
    offset = len(prefix) - excerpt_start
    highlights = [Span(start + offset, end + offset, css_class) for start, end in spans]
    excerpt_text = prefix + text[excerpt_start : excerpt_end if excerpt_end >= 0 else None] + suffix
    return markup.render_highlighted_text(excerpt_text, highlights) if text.strip() else markup.EMPTY_TEXT_NOTE


def _render_concordance_cards(context: QueryContext, term: str, lines: Sequence[ConcordanceLine]) -> None:
    texts = load_segment_texts(context, [line.segment for line in lines])
    reference = next(iter(context.references), None)
    reference_lines = (
        {
            (reference_line.segment, reference_line.start): reference_line
            for reference_line in load_concordance(context, term, None, reference)
        }
        if reference
        else {}
    )
    for line in lines:
        text = texts[line.segment, line.system.id]
        rows = [("Source", format_excerpt(texts[line.segment, None], [(line.start, line.end)]))]
        rows.append(
            (
                f"◆ {line.system.name}" if line.system in context.references else line.system.name,
                format_excerpt(text, line.spans),
            )
        )
        if line.system != reference and (reference_line := reference_lines.get((line.segment, line.start))):
            rows.append(
                (
                    f"◆ {reference_line.system.name}",
                    format_excerpt(texts[reference_line.segment, reference_line.system.id], reference_line.spans),
                )
            )
        heading = f"Segment {line.segment} · {line.form or NO_EQUIVALENT_LABEL}"
        if line.is_corrected:
            heading += " · corrected"
        st.html(markup.render_card(heading, rows))
        if access.can_edit():
            equivalent_editor.render_correction_controls(context, line, text)
