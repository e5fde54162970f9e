"""Rendering of a `Table` in Streamlit's data grid, with the same rounding as in the other outputs."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pyarrow as pa
import streamlit as st
from rich.cells import cell_len

from mtassay.core.formatting import truncate_middle
from mtassay.pages.components.markup import escape_markdown
from mtassay.queries.core.table import Column, Row, Table

_MAX_ROWS = 5000
_MAX_ROWS_WITHOUT_SCROLLING = 27
_SYSTEM_NAME_COLUMNS = ("system", "system_a", "system_b", "better", "winner", "other")
_MAX_HEADING_LENGTH, _TRUNCATED_HEADING_LENGTH = 32, 22
_CHARACTER_WIDTH, _PADDING = 7, 22
_WIDE_CHARACTER_PATTERN, _NARROW_CHARACTER_PATTERN = re.compile("[mwA-HK-Z%]"), re.compile("[ .,:ijlI]")
# In pixels. The page width is that of a 1280-pixel window minus the sidebar.
_PAGE_WIDTH, _BUTTON_WIDTH, _MIN_WIDTH_LIMIT, _DEFAULT_WIDTH_LIMIT, _MAX_WIDTH_LIMIT = 880, 110, 160, 300, 420


def render_grid(table: Table, key: str, button_label: str, on_row_click: Callable[[Row], None] | None) -> list[str]:
    """Render the first `_MAX_ROWS` rows of `table`, and return notes about hidden rows and columns.

    If `on_row_click` is given, each row has a button labeled `button_label`.
    """
    cells = {f"c{index}": _build_cell_array(c, table[c.name][:_MAX_ROWS]) for index, c in enumerate(table.columns)}
    button_width = _BUTTON_WIDTH if on_row_click else 0
    widths = _compute_column_widths(table, button_width)
    for name, column, width in zip(cells, table.columns, widths, strict=True):
        if column.name in _SYSTEM_NAME_COLUMNS and cells[name].type == pa.string():
            truncated_names = [
                text
                and (
                    truncate_middle(text, _count_fitting_characters(width))
                    if _estimate_text_width(text) + _PADDING > width
                    else text
                )
                for text in cells[name].to_pylist()
            ]
            cells[name] = pa.array(truncated_names, pa.string())
    column_config: dict[str, Any] = {
        name: _build_column_config(column, cells[name], width)
        for name, column, width in zip(cells, table.columns, widths, strict=True)
    }
    if on_row_click:

        def handle_row_click() -> None:
            on_row_click(table.get_row(st.session_state[key].row))

        cells = {"open": pa.array([f"{button_label} ›"] * min(len(table), _MAX_ROWS), pa.string()), **cells}
        column_config["open"] = st.column_config.ButtonColumn(
            "", type="tertiary", on_click=handle_row_click, key=key, pinned=True
        )
    height: Any = "content" if len(table) <= _MAX_ROWS_WITHOUT_SCROLLING else 500
    st.dataframe(
        pa.table(cells),
        column_config=column_config,
        width="content",
        height=height,
        row_height=30,
        placeholder="–",
        key=f"grid:{key}",
    )
    notes = []
    if len(table) > _MAX_ROWS:
        notes.append(f"The first {_MAX_ROWS:,} of {len(table):,} rows. The downloads have all.")
    if sum(widths) + button_width > _PAGE_WIDTH + _PADDING:
        notes.append("In a narrow window, the table scrolls sideways.")
    return notes


def _build_cell_array(column: Column, values: list[Any]) -> pa.Array:
    value_types = set(map(type, values)) - {type(None)}
    # A p-value below the column's display minimum needs text: as a number it would appear equal to that minimum.
    if value_types <= {int, float} and all(v is None or v >= column.min_displayed_value for v in values):
        return pa.array(
            [_to_display_number(column, v) if v is not None else v for v in values],
            None if value_types else pa.float64(),
        )
    return pa.array([None if value is None else column.format_value(value) for value in values], pa.string())


def _to_display_number(column: Column, value: float) -> float:
    """Return `value`, as a percentage if `column` is a share, and without its sign if it would be displayed as -0."""
    scaled_value = value * (100 if column.is_share else 1)
    return scaled_value if column.decimals is None or round(scaled_value, column.decimals) else abs(scaled_value)


def _count_fitting_characters(width: int) -> int:
    return (width - _PADDING) // _CHARACTER_WIDTH


def _estimate_text_width(text: str) -> int:
    """Estimate the width of `text` in pixels. Only the first 70 characters count, because no more can be displayed."""
    text = text[:70]
    return (
        _CHARACTER_WIDTH * cell_len(text)
        + 3 * len(_WIDE_CHARACTER_PATTERN.findall(text))
        - 3 * len(_NARROW_CHARACTER_PATTERN.findall(text))
    )


def _get_heading(column: Column) -> str:
    """Return the heading of `column`, truncated if it is long, as a system's name can be."""
    is_long = len(column.label) > _MAX_HEADING_LENGTH
    return replace(
        column, label=truncate_middle(column.label, _TRUNCATED_HEADING_LENGTH) if is_long else column.label
    ).heading


def _compute_column_widths(table: Table, reserved_width: int) -> list[int]:
    """Return each column's width in pixels, and narrow the widest columns if that makes all of them visible.

    The grid's automatic widths would truncate long names, or persist from the previous table.
    """
    content_widths = []
    for column in table.columns:
        values = table[column.name]
        texts = (_get_heading(column), *map(column.format_value, values[:200]), column.format_value(values[-1]))
        content_widths.append(max(map(_estimate_text_width, texts)) + _PADDING)
    width_limits = range(_MAX_WIDTH_LIMIT, _MIN_WIDTH_LIMIT - 1, -10)
    width_limit = next(
        (
            width_limit
            for width_limit in width_limits
            if reserved_width + sum(min(w, width_limit) for w in content_widths) <= _PAGE_WIDTH
        ),
        _DEFAULT_WIDTH_LIMIT,
    )
    return [min(width, width_limit) for width in content_widths]


def _build_column_config(column: Column, cells: pa.Array, width: int) -> Any:
    heading = _get_heading(column)
    full_label = f"{column.label}. " if heading != column.heading else ""
    help_text = escape_markdown(full_label + column.help).strip() or None
    if cells.type == pa.string():
        alignment: Any = None if column.decimals is None else "right"  # "left" would clip right-to-left text
        return st.column_config.TextColumn(heading, help=help_text, width=width, alignment=alignment)
    percent_sign = "%%" if column.is_share else ""
    number_format = None if column.decimals is None else f"%.{column.decimals}f{percent_sign}"
    number_format = number_format or ("%d" if cells.type == pa.int64() else None)
    return st.column_config.NumberColumn(heading, help=help_text, format=number_format, width=width)
