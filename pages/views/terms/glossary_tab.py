"""The Glossary tab of the Terms page."""

import streamlit as st

from mtassay.charts.dot_plot import build_dot_chart
from mtassay.charts.palette import Palette
from mtassay.core.formatting import format_count
from mtassay.exports import markup
from mtassay.pages.components import display, url, widgets
from mtassay.pages.views.terms.detail_tab import format_excerpt
from mtassay.pages.views.terms.tabs import TermsView
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import Row, Table
from mtassay.queries.summaries.terms_summary import summarize_glossary_adherence
from mtassay.queries.terms.glossary_adherence import (
    ADHERENCE,
    build_glossary_table,
    build_violated_terms_table,
    build_violations_table,
)
from mtassay.queries.terms.term_concordance import load_segment_texts
from mtassay.queries.terms.term_selection import count_glossary_terms
from mtassay.queries.terms.word_alignments import find_aligned_spans

METHOD = """
Each occurrence of a glossary term in the source asks for one of its prescribed translations, in any
inflection and also as part of a compound. A term that a segment has twice must be there twice, so a pronoun
in its place counts as a violation. Where terms overlap, the longest counts. Adherence does not rest on the
word alignment, which only marks what a translation seems to have instead. Lines are 95% Wilson confidence intervals.
"""
_VIOLATIONS_PER_PAGE = 10


def render_tab(view: TermsView) -> None:
    context = view.context
    if not count_glossary_terms(context.unfiltered):
        display.render_missing_data(
            "This test set has no glossary. Import one, as a table or a TBX file, to see who follows it.",
            "glossary",
        )
        return
    if not len(table := build_glossary_table(context)):
        view.render_summary(*table.notes)
        return

    def build_system_link(row: Row) -> url.Link:
        return url.build_link("terms", of=row["system"], broken=None)

    view.render_summary(*summarize_glossary_adherence(context))
    display.render_chart(
        build_dot_chart(table, ADHERENCE, Palette(context.systems)), table.title, build_system_link, table
    )
    display.render_table(table, build_system_link, "Violations")
    display.render_section_heading("Violations")
    controls = widgets.create_row()
    with controls:
        system = widgets.select_optional(
            "System", "of", [s.name for s in context.selected_systems], placeholder="All", width=300
        )
    if not len(violated_terms := build_violated_terms_table(context, system)):
        display.render_notes(["There are none."])
        return
    with controls:
        term = widgets.select_optional(
            "Term", "broken", list(dict.fromkeys(violated_terms["term"])), placeholder="All", width=300
        )
        if term:
            display.render_link_button(
                "See its equivalents", url.build_link("terms", tab="term", term=term, equivalent=None)
            )
    filtered_terms = violated_terms.filter_rows(term=term) if term else violated_terms
    display.render_table(filtered_terms, lambda row: url.build_link("terms", broken=row["term"]), "Violations")
    violation_count = sum(filtered_terms["violations"])
    display.render_notes(
        [f"{format_count(violation_count, 'violation')}. Marked in each translation is what it seems to have instead."]
    )
    page_slice = widgets.render_pagination(violation_count, _VIOLATIONS_PER_PAGE)
    _render_violation_cards(context, build_violations_table(context, system, term, (page_slice.start, page_slice.stop)))


def _render_violation_cards(context: QueryContext, table: Table) -> None:
    rows, texts, cards = table.to_rows(), load_segment_texts(context, table["segment"]), []
    occurrences = [(row["system_id"], row["segment"], row["source_start"], row["source_end"]) for row in rows]
    for row, (system_id, segment, start, end), spans in zip(
        rows, occurrences, find_aligned_spans(context, occurrences), strict=True
    ):
        source = format_excerpt(texts[segment, None], [(start, end)])
        translation = format_excerpt(texts[segment, system_id], spans, "minor")
        heading = f"Segment {segment} · {row['term']} should be {row['prescribed']}"
        cards.append(markup.render_card(heading, [("Source", source), (row["system"], translation)]))
    st.html(markup.join_markup(cards))
