"""Components that the tabs of the Edits page share: stacked bars, and segments with highlighted edits."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from mtassay.charts.stacked_bar_plot import build_stacked_bar_chart
from mtassay.exports.markup import EDIT_LEGEND, HighlightMap, render_legend
from mtassay.measures.arrays import IntArray
from mtassay.measures.metrics import METRICS
from mtassay.pages.components import display, downloads, url, widgets
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import Row, Table
from mtassay.queries.edits.edit_counts import EDIT_TYPE_COLUMNS
from mtassay.queries.edits.edit_extraction import EditPair, get_edited_text
from mtassay.queries.edits.edit_words import EDIT_LIST_TITLE, build_edit_list_table

FORM_LABELS = {"rate": "Per 100 words", "share": "Shares", "count": "Counts"}
AXIS_TITLES = {"rate": "Edits per 100 words (lower is better)", "share": "Share of the edits", "count": "Edits"}
EDIT_TYPE_LABELS = {edit_type: column.label for edit_type, column in EDIT_TYPE_COLUMNS.items()}
SEGMENTS_PER_PAGE = 10


def render_merge_toggle(default: bool) -> bool:
    help_text = "Count edits that stand side by side as one, as a translator would."
    return widgets.render_toggle("Merge neighbouring edits", "merged", default, help=help_text)


def build_sentences_link(system: str, **parameters: object) -> url.Link:
    return url.build_link("edits", **{"tab": "sentences", "of": system, "kind": None, "segment": None} | parameters)


def render_edit_bars(
    table: Table, form: str, row_labels: list[str], build_link: Callable[..., url.Link] | None
) -> None:
    edit_type_columns = [c for c in table.columns if c.label in EDIT_TYPE_LABELS.values()]

    def build_point_link(point: Row) -> url.Link:
        assert build_link
        return build_link(table["system"][int(point["row"])], kind=list(EDIT_TYPE_COLUMNS)[int(point["part"])])

    display.render_chart(
        build_stacked_bar_chart(table, edit_type_columns, AXIS_TITLES[form], row_labels),
        table.title,
        build_point_link if build_link else None,
    )


def render_highlighted_segments(
    context: QueryContext,
    comparisons: list[EditPair],
    segments: IntArray,
    is_merged: bool,
    edit_type: str | None = None,
) -> None:
    page_segments, highlights = segments[widgets.render_pagination(len(segments), SEGMENTS_PER_PAGE)], HighlightMap()
    texts = {comparison: get_edited_text(context, comparison, is_merged) for comparison in comparisons}
    for comparison, text in texts.items():
        for number, span in text.get_output_spans(text.select_edits(page_segments)):
            if edit_type in (None, span.span_type):
                detail = f"{comparison.target_type.capitalize()}: {span.detail or '(nothing)'}"
                highlights.setdefault((number, comparison.system.id), []).append(replace(span, detail=detail))
    if highlights:
        st.html(render_legend(EDIT_LEGEND))
    definition = METRICS["bleu"] if len(comparisons) > 1 else None
    display.render_segments(
        context.with_selection(systems=tuple(e.system.name for e in comparisons)), page_segments, definition, highlights
    )
    if highlights:
        display.render_notes(["A download lists the edits of all these segments, and not of this page alone."])
        files = downloads.build_lazy_table_files(partial(build_edit_list_table, texts, segments, edit_type))
        downloads.render_buttons("listed-edits", EDIT_LIST_TITLE, files)
