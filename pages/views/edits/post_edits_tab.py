"""The Post-edits tab of the Edits page."""

from functools import partial

from streamlit.delta_generator import DeltaGenerator

from mtassay.charts.dot_plot import build_dot_chart
from mtassay.charts.palette import Palette
from mtassay.pages.components import display, url
from mtassay.pages.views.edits.edit_display import build_sentences_link, render_edit_bars
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import Row
from mtassay.queries.edits.edit_counts import EDIT_TERMINOLOGY_NOTE, build_edits_table, select_edit_columns
from mtassay.queries.edits.post_edit_distance import build_hter_table
from mtassay.queries.summaries.edits_summary import summarize_post_edit_effort


def render_tab(context: QueryContext, summary_container: DeltaGenerator) -> None:
    if not context.post_edits:
        display.render_missing_data("Post-edit distance (HTER) counts translators' edits. Import a system's post-edit.")
        return
    table = build_hter_table(context)
    post_edited_system_count = sum(map(bool, table["n"]))
    with summary_container:
        display.render_summary(*summarize_post_edit_effort(context) or ["No selected segment is post-edited."])

    def build_row_link(row: Row) -> url.Link:
        return build_sentences_link(row["system"], against="post-edit")

    if post_edited_system_count > 1:
        display.render_chart(
            build_dot_chart(table, table.get_column("hter"), Palette(context.systems)), "HTER", build_row_link, table
        )
    display.render_table(table, build_row_link, "Sentences")
    if post_edited_system_count:
        table = select_edit_columns(build_edits_table(context, False, "post-edit"), "rate")
        display.render_section_heading(table.title, EDIT_TERMINOLOGY_NOTE)
        render_edit_bars(table, "rate", table["system"], partial(build_sentences_link, against="post-edit"))
