"""The tabs of the Translatability page that analyze a test set's source text."""

from dataclasses import dataclass, replace
from typing import cast

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mtassay.charts.dot_plot import build_dot_chart
from mtassay.charts.thresholds import add_thresholds
from mtassay.core.errors import MissingDataError
from mtassay.core.formatting import format_count
from mtassay.exports.markup import render_card, render_highlighted_text, render_legend
from mtassay.measures.translatability.scoring import CONDITIONAL_THRESHOLD, SUITABLE_THRESHOLD
from mtassay.measures.translatability.vocabulary import has_word_list
from mtassay.pages.components import display, url, widgets
from mtassay.queries.core.context import UNLABELED_GROUP, QueryContext
from mtassay.queries.core.table import Row
from mtassay.queries.segments.segment_search import load_segment_details
from mtassay.queries.summaries.ti_validity_summary import describe_ti_validity
from mtassay.queries.summaries.translatability_summary import (
    summarize_reasons,
    summarize_translatability,
    summarize_unknown_words,
)
from mtassay.queries.translatability import data_sources as sources
from mtassay.queries.translatability.index_tables import (
    IndexType,
    build_translatability_table,
    get_rule_weights,
    resolve_index_type,
)
from mtassay.queries.translatability.rule_highlights import LEGEND, find_violating_segments, find_violation_spans
from mtassay.queries.translatability.table_columns import COST, TI, build_language_notes

VERDICT_THRESHOLD_LABELS = {CONDITIONAL_THRESHOLD: "1994: conditional", SUITABLE_THRESHOLD: "1994: suitable"}
_MAX_CHART_DOCUMENTS, _MAX_CHART_REASONS, _SEGMENTS_PER_PAGE = 20, 10, 15


@dataclass(frozen=True)
class TranslatabilityView:
    """The state of the Translatability page. `summary_container` is above the tabs."""

    context: QueryContext
    summary_container: DeltaGenerator
    controls: DeltaGenerator

    def render_summary(self, *sentences: str) -> None:
        with self.summary_container:
            display.render_summary(*sentences)

    def select_criterion(self, show_selector: bool = True) -> str:
        """Return the name of the criterion that measures quality, or "qi" if the test set has none."""
        labels = sources.get_quality_criterion_labels(self.context)
        if len(labels) < 2 or not show_selector:
            return next(iter(url.get_valid_values("criterion", labels, "criterion") or labels), "qi")
        with self.controls:
            help_text = "Any human criterion can stand in for the QI. It is averaged over the chosen engines."
            return widgets.select_one("Quality", "criterion", labels, help=help_text, width=260)

    def select_index_type(self, with_imported: bool = True, with_calibrated: bool = True) -> IndexType:
        """Return the selected type of index.

        The calibrated index may not exist, so it is an option only after the Calibration tab's button has put it in
        the URL.
        """
        index_labels = (
            {"imported": "Imported"} if resolve_index_type(self.context) == "imported" and with_imported else {}
        )
        if sources.count_source_words(self.context) or not index_labels:
            index_labels["built-in"] = "Built in"
        requested_type = st.query_params.get("index")
        if requested_type == "calibrated" and with_calibrated:
            index_labels["calibrated"] = "Calibrated"
        if len(index_labels) == 1 or requested_type not in (None, *index_labels):
            return cast(IndexType, next(iter(index_labels)))
        with self.controls:
            return cast(IndexType, widgets.select_segmented("Index", "index", index_labels))

    def require_source(self) -> None:
        if not sources.count_source_words(self.context):
            raise MissingDataError("This test set has no source text to examine. Import it, or try “Your text”.")


def build_reasons_link(row: Row) -> url.Link:
    document = None if row["document"] == UNLABELED_GROUP else row["document"]
    return url.build_link("translatability", tab="reasons", doc=document, rule=None)


def render_documents_tab(view: TranslatabilityView) -> None:
    if resolve_index_type(view.context) != "imported":
        view.require_source()
    criterion, index_type = view.select_criterion(show_selector=False), view.select_index_type()
    table = build_translatability_table(view.context, "document", criterion, index_type)
    # Calibrated weights were fitted to these ratings, so their in-sample correlation would be optimistic.
    validity_text = describe_ti_validity(
        view.context, criterion, "built-in" if index_type == "calibrated" else index_type
    )
    if index_type == "calibrated":
        validity_text = f"With the default weights: {validity_text}"
    caveats = [note for note in build_language_notes(sources.get_source_language(view.context)) if note in table.notes]
    view.render_summary(*summarize_translatability(table), validity_text, *caveats)
    table = replace(table, notes=tuple(note for note in table.notes if note not in caveats))
    build_row_link = build_reasons_link if sources.count_source_words(view.context) else None
    scored_rows = [row for row, ti in enumerate(table["ti"]) if ti is not None]
    if len(scored_rows) > 1:
        if len(scored_rows) > _MAX_CHART_DOCUMENTS:
            scored_rows = scored_rows[::-1][:_MAX_CHART_DOCUMENTS]
            display.render_section_heading(f"The {len(scored_rows)} hardest documents")
        chart_table = table.select_rows(scored_rows).select_columns("document", "ti", "verdict", "words_per_sentence")
        chart = add_thresholds(build_dot_chart(chart_table, TI, label="document"), "x", VERDICT_THRESHOLD_LABELS)
        display.render_chart(chart, "Translatability", build_row_link, chart_table)
    leading_columns = ["document", "ti"]
    if "reasons" in table.data:
        leading_columns.append("reasons")
    if any(qi is not None for qi in table["qi"]):
        leading_columns.append("qi")
    other_columns = table.drop_columns(*leading_columns, "closeness", "qi").columns
    display.render_table(
        table.select_columns(*leading_columns, *(column.name for column in other_columns)), build_row_link, "Why"
    )


def _select_document(view: TranslatabilityView) -> tuple[QueryContext, str | None]:
    view.require_source()
    labels = view.context.get_grouping("document").select_segments(view.context.filter_mask.nonzero()[0]).labels
    with view.controls:
        document = widgets.select_optional("Document", "doc", labels, placeholder="All", width=320)
    return view.context.with_selection(documents=(document,)) if document else view.context, document


def render_reasons_tab(view: TranslatabilityView) -> None:
    context, document = _select_document(view)
    criterion, index_type = view.select_criterion(show_selector=False), view.select_index_type(with_imported=False)
    table = build_translatability_table(context, "reason", criterion, index_type)
    if not len(table):
        return view.render_summary(*summarize_reasons(table, document))
    view.render_summary(
        *summarize_reasons(table, document), *build_language_notes(sources.get_source_language(context))
    )

    def build_rule_link(row: Row) -> url.Link:
        return url.build_link("translatability", rule=row["rule"])

    chart_table = table.select_rows(range(min(len(table), _MAX_CHART_REASONS))).drop_columns("advice")
    cost_column = replace(COST, label="Points of the TI that it costs")
    display.render_chart(
        build_dot_chart(chart_table, cost_column, label="reason", baseline=0), "Reasons", build_rule_link, chart_table
    )
    with st.expander(f"All {format_count(len(table), 'reason')}, and what to change"):
        display.render_table(table, build_rule_link, "Mark")
    display.render_section_heading("The offending words", "Point at a mark for its reason and what to change.")
    with widgets.create_row():
        labels = dict(zip(table["rule"], table["reason"], strict=True))
        rule = widgets.select_optional("Mark", "rule", labels, placeholder="All reasons", width=320)
        if document:
            display.render_link_button("Edit this text", url.build_link("translatability", tab="text", edit=document))
    display.render_notes(table.filter_rows(rule=rule)["advice"])
    matching_segments, segment_scores = find_violating_segments(
        context, get_rule_weights(context, index_type, criterion), rule, keep_source_order=bool(document)
    )
    language, glossary_words, cards = sources.get_source_language(context), sources.get_known_words(context), []
    for passage in load_segment_details(
        context, matching_segments[widgets.render_pagination(len(matching_segments), _SEGMENTS_PER_PAGE)]
    ):
        body = render_highlighted_text(
            passage.source, find_violation_spans(passage.source, language, glossary_words, rule)
        )
        cards.append((f"Segment {passage.number}\nTI {segment_scores[passage.number - 1]:.1f}", body))
    st.html(render_legend(LEGEND) + render_card(document or "The costliest segments first", cards))
    return None


def render_words_tab(view: TranslatabilityView) -> None:
    context, document = _select_document(view)
    if not has_word_list(sources.get_source_language(context)):
        view.render_summary("There is no word list for this language, so no word is checked.")
        return
    table = build_translatability_table(context, "word")
    view.render_summary(
        *summarize_unknown_words(table, document), *build_language_notes(sources.get_source_language(context))
    )
    if len(table):
        document_parameters = {"document": document} if document else {}
        display.render_table(table, lambda row: url.build_link("segments", q=row["word"], **document_parameters))
