"""Rendering of text, tables and charts. Strings are escaped, so they are displayed literally."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from html import escape
from typing import Any

import streamlit as st
from markupsafe import Markup

from mtassay.charts.heatmap import build_heatmap_chart
from mtassay.charts.palette import Spec
from mtassay.charts.theme import Chart, to_vega_lite_spec
from mtassay.charts.vega import SELECTION_NAME
from mtassay.core.errors import MTAssayError
from mtassay.exports.markup import HighlightMap, render_paragraphs, render_segment_cards
from mtassay.measures.arrays import IntArray
from mtassay.measures.metrics.score_definition import ScoreDefinition
from mtassay.pages.components import data_grid, downloads, url
from mtassay.pages.components.markup import escape_markdown
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import Column, Row, Table

# Called in a callback, after the page's snapshot was released. It must use plain data or `open_context`.
RowLinkBuilder = Callable[[Row], url.Link | None]


def render_summary(headline: str, *details: str) -> None:
    """Render the `headline` that opens a page, followed by any `details`."""
    st.html(render_paragraphs("answer", [headline]) + render_paragraphs("aside", details))


def render_section_heading(title: str, description: str = "") -> None:
    st.html(Markup('<h2 class="section">{}</h2>').format(title) + render_paragraphs("note", [description]))


def render_notes(sentences: Iterable[str]) -> None:
    if html := render_paragraphs("note", sentences):
        st.html(html)


def render_segments(
    context: QueryContext,
    segments: IntArray,
    definition: ScoreDefinition | None = None,
    highlights: HighlightMap | None = None,
    search_text: str = "",
) -> None:
    """Render the full texts of `segments` as cards."""
    if html := render_segment_cards(context, segments, definition, highlights, search_text):
        st.html(html)


def _render_message_box(level: str, *lines: str) -> None:
    if lines:
        st.html(f'<div class="box {level}" role="status">{"<br>".join(map(escape, lines))}</div>')


render_info, render_success, render_warning, render_error = (
    partial(_render_message_box, level) for level in ("info", "success", "warning", "problem")
)


def render_missing_data(message: str, tab: str | None = None) -> None:
    """Render `message`, which says what to import, and a link to `tab` of the Import page."""
    render_info(message)
    render_link_button("Go to Import", url.build_link("import", tab=tab), key=f"lacking:{message}")


def render_link_button(label: str, link: url.Link, **button_options: Any) -> None:
    st.button(escape_markdown(label), on_click=url.follow_link, args=(link,), **button_options)


def render_method_note(markdown: str, sentences: Iterable[str] = ()) -> None:
    """Render the collapsed note that ends a page. `markdown` must not contain user-supplied text; `sentences` may."""
    with st.expander("Method"):
        st.markdown(markdown)
        render_notes(sentences)


def render_table(
    table: Table,
    build_row_link: RowLinkBuilder | None = None,
    button_label: str = "Segments",
    with_notes: bool = True,
    key: str = "",
) -> None:
    """Render `table` with its download buttons.

    If `build_row_link` is given, each row has a button. Tables with the same title need distinct `key` values.
    """
    if not len(table):
        return render_notes(["There are none.", *(table.notes if with_notes else ())])
    key = f"table:{key or table.title}"
    overflow_notes = data_grid.render_grid(
        table, key, button_label, partial(_follow_row_link, build_row_link) if build_row_link else None
    )
    downloads.render_buttons(key, table.title, downloads.build_table_files(table))
    return render_notes([*overflow_notes, *(table.notes if with_notes else ())])


def render_chart(
    chart: Chart, title: str, build_row_link: RowLinkBuilder | None = None, source_table: Table | None = None
) -> None:
    """Render `chart` with its download buttons.

    On a click, `build_row_link` receives the selected point's fields or, if `source_table` is given, that table's row
    at the point's `row` index. `title` names the files, and must be unique among the page's charts.
    """
    spec = to_vega_lite_spec(chart)
    _render_vega_chart(spec, title, build_row_link, source_table)
    downloads.render_buttons(f"chart:{title}", title, downloads.build_chart_files(spec, title, ""))


def render_heat_map(
    table: Table,
    axes: tuple[str, str],
    value_column: Column,
    caption: str,
    shades: Sequence[float | None] | None = None,
    shade_limit: float | None = None,
    build_row_link: RowLinkBuilder | None = None,
) -> None:
    """Render `caption` above a heat map of `table`, whose rows and columns are given by `axes`.

    The downloads are images and the pivoted table.
    """
    render_notes([caption])
    spec = to_vega_lite_spec(build_heatmap_chart(table, *axes, value_column, shades, shade_limit))
    _render_vega_chart(spec, table.title, build_row_link, table)
    files = downloads.build_chart_files(spec, table.title, caption)
    files |= downloads.build_lazy_table_files(partial(table.pivot_wide, *axes, value_column))
    downloads.render_buttons(f"chart:{table.title}", table.title, files)


def _render_vega_chart(
    spec: Spec, title: str, build_row_link: RowLinkBuilder | None, source_table: Table | None
) -> None:
    key = f"chart:{title}"

    def handle_point_click() -> None:
        if build_row_link and (points := st.session_state[key].selection.get(SELECTION_NAME, [])):
            point = points[0]
            _follow_row_link(build_row_link, source_table.get_row(int(point["row"])) if source_table else dict(point))

    st.vega_lite_chart(
        spec=spec, width="stretch", key=key, on_select=handle_point_click if build_row_link else "ignore"
    )


def _follow_row_link(build_row_link: RowLinkBuilder, row: Row) -> None:
    try:
        if link := build_row_link(row):
            url.follow_link(link)
    except MTAssayError as error:  # the data changed after the page was rendered
        st.toast(escape_markdown(str(error)), icon=":material/error:")
