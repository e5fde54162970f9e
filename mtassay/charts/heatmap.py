"""A heatmap with a value printed in each cell."""

from collections.abc import Sequence
from dataclasses import replace

from mtassay.charts.palette import Spec, build_label_truncation
from mtassay.charts.theme import TEXT_COLOR, TOOLTIP_ENCODING, Chart, encode_category_axis, format_tooltips
from mtassay.charts.vega import (
    build_layered_chart,
    encode_nominal,
    encode_quantitative,
    make_clickable,
    make_layer,
    make_mark,
)
from mtassay.queries.core.table import Column, Table

# The colors are translucent, so that the page's text color is legible on them in both themes.
_WORSE_COLOR, _BETTER_COLOR = "rgba(235, 120, 20, {})", "rgba(20, 130, 205, {})"
_DENSE_COLUMN_COUNT = 16
_COLOR_STOPS = {
    -1: _WORSE_COLOR.format(0.6),
    -0.15: _WORSE_COLOR.format(0.18),
    0: "rgba(133, 136, 143, 0.1)",
    0.15: _BETTER_COLOR.format(0.2),
    1: _BETTER_COLOR.format(0.6),
}


def build_heatmap_chart(
    table: Table,
    y_column: str,
    x_column: str,
    value: Column,
    color_values: Sequence[float | None] | None = None,
    color_limit: float | None = None,
) -> Chart:
    """Plot one cell for each row of `table`, in row order.

    Cells are colored by `color_values`, or by `value` if that is None: blue above zero and orange below, saturating
    at `color_limit`. A click reports `row`, the row index in `table`.
    """
    color_values = table[value.name] if color_values is None else color_values
    columns = list(dict.fromkeys(map(str, table[x_column])))
    cells = zip(table[y_column], table[x_column], table[value.name], color_values, format_tooltips(table), strict=True)
    rows = [
        {
            "row": index,
            "y": str(y),
            "x": str(x),
            "text": _format_cell_label(value, cell_value, len(columns)),
            "shade": color_value or 0,
            "about": tooltip,
        }
        for index, (y, x, cell_value, color_value, tooltip) in enumerate(cells)
    ]
    color_limit = color_limit or max((abs(color_value or 0) for color_value in color_values), default=0) or 1
    angle = _choose_label_angle(columns)
    label_options = {
        "labelAngle": angle,
        "labelOverlap": False,
        "labelFlush": False,
        **build_label_truncation(34 if angle else 90),
    }
    axis = {"title": None, "orient": "top", "ticks": False, "domain": False, **label_options}
    position: Spec = {
        "x": encode_nominal("x", scale={"domain": columns, "paddingInner": 0.02}, axis=axis),
        "y": encode_category_axis("y", map(str, table[y_column])),
        "tooltip": TOOLTIP_ENCODING,
    }
    stops = [color_limit * fraction for fraction in _COLOR_STOPS]
    scale = {"domain": stops, "range": list(_COLOR_STOPS.values()), "interpolate": "rgb", "clamp": True}
    tiles = make_layer(
        make_mark("rect", height={"band": 0.95}),
        color=encode_quantitative("shade", scale=scale, legend=None),
        **position,
    )
    text_mark = make_mark(
        "text", color=TEXT_COLOR, fontSize=12 if len(columns) < _DENSE_COLUMN_COUNT else 9, cursor="pointer"
    )
    return build_layered_chart(
        rows, (make_clickable(tiles), make_layer(text_mark, text=encode_nominal("text"), **position))
    )


def _choose_label_angle(columns: Sequence[str]) -> int:
    if len(columns) * max(map(len, columns), default=0) < 90:
        return 0
    return -40 if len(columns) < _DENSE_COLUMN_COUNT else -90


def _format_cell_label(value: Column, cell_value: float | None, column_count: int) -> str:
    """Format `cell_value`, dropping decimals to fit four characters in a dense heatmap. The tooltip has the full
    value.
    """
    text = value.format_value(cell_value)
    if column_count < _DENSE_COLUMN_COUNT or len(text) <= 4:
        return text
    return replace(value, decimals=max((value.decimals or 0) - (len(text) - 4), 0)).format_value(cell_value)
