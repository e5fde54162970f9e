"""The elements of the HTML report: the document, headings and tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from mtassay.core.formatting import format_count
from mtassay.exports.markup import TEXT_CSS, render_paragraphs
from mtassay.exports.templating import load_macros
from mtassay.queries.core.table import Column, Table

MAX_EXPANDED_ROWS, MAX_ROWS = 14, 500
_LONG_TEXT_LENGTH = 40


@dataclass(frozen=True)
class Introduction:
    metadata: Markup
    summary: Markup
    warnings: Sequence[str]


def render_document(title: str, introduction: Introduction, sections: Mapping[str, Markup]) -> Markup:
    """Return the HTML document. `sections` is keyed by title; empty sections are omitted."""
    style = Markup(TEXT_CSS + Path(__file__).with_name("report.css").read_text("utf-8"))
    non_empty_sections = {section_title: content for section_title, content in sections.items() if content}
    return load_macros("report.html").document(title, style, introduction, non_empty_sections)


def render_heading(text: str) -> Markup:
    return Markup("<h3>{}</h3>").format(text)


def render_collapsible(summary: str, content: Markup) -> Markup:
    return Markup("<details><summary>{}</summary>{}</details>").format(summary, content) if content else Markup()


def render_table(table: Table, max_rows: int = 60) -> Markup:
    """Return the first `max_rows` rows of `table` with significance markers and notes, or nothing if it is empty."""
    if not len(table):
        return Markup()
    visible_rows = table.select_rows(range(min(max_rows, len(table))))
    column_cells = [_build_cells(visible_rows, column) for column in table.columns]
    css_classes = [cells[0][0] for cells in column_cells]
    table_html = load_macros("report.html").table(
        zip(table.columns, css_classes, strict=True), zip(*column_cells, strict=True)
    )
    truncation_notes = (
        [f"The first {max_rows} of {len(table):,} rows. The workbook has all."] if len(table) > max_rows else []
    )
    legend_lines = [line for line in table.legend if "|" not in line]  # signatures appear once, under Method
    return table_html + render_paragraphs("note", [*truncation_notes, *legend_lines, *table.notes])


def _build_cells(table: Table, column: Column) -> list[tuple[str, str, str | None]]:
    """Return the CSS class, the text and the significance marker of each cell of `column`."""
    texts = list(map(column.format_value, table[column.name]))
    markers = table.data.get(f"{column.name}_mark", [None] * len(texts))
    css_class = (
        "number" if table.is_numeric(column.name) else "long" if max(map(len, texts)) > _LONG_TEXT_LENGTH else "name"
    )
    return [(css_class, text, marker) for text, marker in zip(texts, markers, strict=True)]


def render_collapsible_table(table: Table, max_expanded_rows: int) -> Markup:
    table_html = render_table(table, MAX_ROWS)
    if len(table) <= max_expanded_rows:
        return table_html
    return render_collapsible(f"Show the table “{table.title}” ({format_count(len(table), 'row')})", table_html)


def render_titled_table(table: Table, max_expanded_rows: int = MAX_EXPANDED_ROWS) -> Markup:
    return render_heading(table.title) + render_collapsible_table(table, max_expanded_rows) if len(table) else Markup()
