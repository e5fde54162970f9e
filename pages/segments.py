"""The Segments page: the source, the references and the outputs of each segment."""

import streamlit as st

from mtassay.core.errors import MissingDataError
from mtassay.core.formatting import format_count
from mtassay.db.repositories.translatability import count_source_words
from mtassay.exports.markup import HighlightMap, render_legend
from mtassay.pages.components import display, sidebar, url, widgets
from mtassay.queries.core.score_definitions import get_rankable_definitions
from mtassay.queries.human.error_analysis import ERROR_LEGEND, has_error_spans, load_error_spans
from mtassay.queries.segments.qa_issues import QA_ISSUE_COLUMNS
from mtassay.queries.segments.segment_search import ANY_QA_ISSUE, SORT_ORDER_LABELS, SegmentFilter, search_segments

TEXTS_PER_PAGE = 60

context = sidebar.select_context()
if not context.selected_systems and not count_source_words(context.db, context.testset):
    raise MissingDataError("This test set has figures, and no texts. Import its source or a translation.")
with st.container(horizontal=True):
    search_text = widgets.render_text_input("Search", "q", placeholder="Words in the source or a translation")
    can_rank = bool(get_rankable_definitions(context) and context.outputs)
    order_labels = SORT_ORDER_LABELS if can_rank else {key: SORT_ORDER_LABELS[key] for key in ("number", "longest")}
    order = widgets.select_one("Order", "order", order_labels)
    definition = sidebar.select_score_definition(context) if can_rank else None
with widgets.create_row():
    if visible_systems := widgets.select_multiple(
        "Systems shown", "show", [system.name for system in context.selected_systems]
    ):
        # Keep references in this list: selecting only a reference hides all outputs, but an empty list means all.
        context = context.with_selection(systems=visible_systems)
    qa_issue_labels = {ANY_QA_ISSUE: "Any QA issue"} | {kind: column.label for kind, column in QA_ISSUE_COLUMNS.items()}
    qa_issue = widgets.select_optional(
        "QA issue",
        "flag",
        qa_issue_labels,
        placeholder="All segments",
        help="An automatic check's finding, such as a changed number.",
    )
    error_option = {"errors": "Raters' errors"} if has_error_spans(context) else {}
    highlight_mode = widgets.select_segmented("Marks", "marks", {"diff": "Word diff", **error_option, "none": "None"})

segment_numbers = tuple(url.get_numbers("segment", int, 1, context.testset.segment_count))
matching_segments = search_segments(context, SegmentFilter(search_text, qa_issue, segment_numbers), order, definition)
if not len(matching_segments):
    display.render_summary("No segment matches.")
else:
    display.render_summary(
        format_count(len(matching_segments), "segment")
        + (" match." if len(matching_segments) > 1 and (search_text or qa_issue) else ".")
    )
if segment_numbers:
    st.button("Show all segments", on_click=url.remove_parameters, args=("segment",))
page_slice = widgets.render_pagination(
    len(matching_segments), min(20, max(3, TEXTS_PER_PAGE // (len(context.selected_systems) + 1)))
)
highlights: HighlightMap | None = None if highlight_mode == "diff" else {}
if highlight_mode == "errors":
    st.html(render_legend(ERROR_LEGEND))
    highlights = load_error_spans(context, matching_segments[page_slice])
display.render_segments(context, matching_segments[page_slice], definition, highlights, search_text)
display.render_method_note(
    "The word diff shows TER's edits from each output to its nearest reference (◆), ignoring letter case. "
    "Point at a mark for the reference's words."
)
