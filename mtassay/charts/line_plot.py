"""A line chart with one line per system."""

from mtassay.charts.palette import Palette, encode_categories
from mtassay.charts.theme import Chart, format_axis_title
from mtassay.charts.vega import build_layered_chart, encode_nominal, encode_quantitative, make_layer, make_mark
from mtassay.queries.core.table import Column, Table


def build_line_chart(table: Table, x: Column, y: Column, palette: Palette, reference_names: list[str]) -> Chart:
    """Plot `y` against `x` for each system, with thick lines for the systems in `reference_names`."""
    cells = zip(table["system"], table[x.name], table[y.name], strict=True)
    rows = [
        {"system": system, "x": x_value, "y": y_value, "is_human": system in reference_names}
        for system, x_value, y_value in cells
    ]
    lines = make_layer(
        make_mark("line"),
        x=encode_quantitative("x", title=format_axis_title(x)),
        y=encode_quantitative("y", title=format_axis_title(y)),
        color=palette.encode_color(table["system"], has_legend=True),
        strokeDash=palette.encode_stroke_dash(table["system"]),
        size=encode_categories("is_human", (False, True), (1.5, 3.5)),
        tooltip=[
            encode_nominal("system"),
            encode_quantitative("x", title=x.label),
            encode_quantitative("y", title=y.label),
        ],
    )
    return build_layered_chart(rows, [lines], max(380, 22 * len(set(table["system"]))))
