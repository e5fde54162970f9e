"""The tabs of the Edits page that count and list each output's edits."""

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mtassay.measures.metrics.ter_search import EDIT_KINDS
from mtassay.pages.components import display, url, widgets
from mtassay.pages.views.edits.edit_display import (
    EDIT_TYPE_LABELS,
    FORM_LABELS,
    build_sentences_link,
    render_edit_bars,
    render_highlighted_segments,
    render_merge_toggle,
)
from mtassay.queries.core.context import QueryContext
from mtassay.queries.edits.edit_counts import EDIT_TERMINOLOGY_NOTE, build_edits_table, select_edit_columns
from mtassay.queries.edits.edit_extraction import EditPair, EditTargetType, get_edit_pairs, get_edit_type_counts
from mtassay.queries.edits.edit_words import build_frequent_edits_table, build_substitutions_table
from mtassay.queries.summaries.edits_summary import (
    describe_edited_segments,
    describe_largest_rate_difference,
    describe_most_frequent_edit,
    summarize_edit_types,
)

_BLANK_COLUMNS = {
    "insertion": ("target", "nature"),
    "deletion": ("output", "nature"),
    "substitution": (),
    "shift": ("target", "nature"),
}


def _select_output(context: QueryContext, edit_target: EditTargetType) -> EditPair:
    comparisons_by_system = {comparison.system.name: comparison for comparison in get_edit_pairs(context, edit_target)}
    return comparisons_by_system[widgets.select_one("System", "of", list(comparisons_by_system))]


def render_types_tab(
    context: QueryContext, edit_target: EditTargetType, summary_container: DeltaGenerator, controls: DeltaGenerator
) -> None:
    with controls:
        form, is_merged = widgets.select_segmented("Show", "form", FORM_LABELS), render_merge_toggle(False)
    table = select_edit_columns(build_edits_table(context, is_merged, edit_target), form)
    table = table.select_rows(np.argsort(np.array(table["rate"], float), kind="stable"))
    with summary_container:
        display.render_summary(summarize_edit_types(table), describe_largest_rate_difference(table))
    render_edit_bars(table, form, table["system"], build_sentences_link)
    display.render_notes([EDIT_TERMINOLOGY_NOTE])
    display.render_table(table, lambda row: build_sentences_link(row["system"]), "Sentences")


def render_words_tab(
    context: QueryContext, edit_target: EditTargetType, summary_container: DeltaGenerator, controls: DeltaGenerator
) -> None:
    with controls:
        comparison = _select_output(context, edit_target)
        edit_type = widgets.select_one("Kind", "common", EDIT_TYPE_LABELS, "substitution")
        is_merged = render_merge_toggle(True)
    table, system_name = build_frequent_edits_table(context, comparison, is_merged, edit_type), comparison.system.name
    with summary_container:
        display.render_summary(describe_most_frequent_edit(table, comparison, edit_type))
    table = table.drop_columns("kind", *_BLANK_COLUMNS[edit_type])
    if len(table):
        display.render_section_heading(table.title)
        display.render_table(
            table,
            lambda row: build_sentences_link(
                system_name, kind=row["kind"], segment=row["segments"][: url.MAX_LINKED_SEGMENTS]
            ),
            "Sentences",
        )
    table = build_substitutions_table(context, edit_target)
    display.render_section_heading(
        table.title, "Of one-word substitutions. Inflection and punctuation are quick to mend."
    )
    display.render_table(table, lambda row: build_sentences_link(row["system"], kind="substitution"), "Sentences")


def render_sentences_tab(
    context: QueryContext, edit_target: EditTargetType, summary_container: DeltaGenerator, controls: DeltaGenerator
) -> None:
    with controls:
        comparison = _select_output(context, edit_target)
        edit_type = widgets.select_optional("Kind", "kind", EDIT_TYPE_LABELS, placeholder="All")
        is_merged = render_merge_toggle(True)
    counts = get_edit_type_counts(context, comparison, is_merged)
    counts = counts[:, EDIT_KINDS.index(edit_type)] if edit_type else counts.sum(axis=1)
    segments = context.segments[counts[context.segments] > 0]
    with summary_container:
        display.render_summary(
            describe_edited_segments(comparison.system.name, edit_type, len(segments), len(context.segments))
        )
    if segment_numbers := url.get_numbers("segment", int, 1, context.testset.segment_count):
        segments = segments[np.isin(segments + 1, segment_numbers)]
        st.button(f"Showing {len(segments):,}. Show all", on_click=url.remove_parameters, args=("segment",))
    render_highlighted_segments(context, [comparison], segments, is_merged, edit_type)
