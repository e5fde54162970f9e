"""A box plot for each system, from precomputed quartiles."""

from mtassay.charts.palette import Palette, Spec
from mtassay.charts.theme import (
    TEXT_COLOR,
    TOOLTIP_ENCODING,
    Chart,
    encode_category_axis,
    format_axis_title,
    format_tooltips,
)
from mtassay.charts.vega import build_layered_chart, encode_quantitative, make_clickable, make_layer, make_mark
from mtassay.queries.core.table import Column, Table

_QUARTILE_COLUMNS = ("least", "lower", "median", "upper", "most")
_CROSS_SVG_PATH = "M-1,-1L1,1M-1,1L1,-1"


def build_box_chart(table: Table, mean: Column, palette: Palette) -> Chart:
    """Plot the `_QUARTILE_COLUMNS` of a proportion in `table`, with `mean` drawn as a cross.

    A click reports `row`, the row index in `table`.
    """
    rows = [
        {name: row[name] for name in (*_QUARTILE_COLUMNS, "system")}
        | {"row": index, "mean": row[mean.name], "about": f"{tooltip} · Median: {mean.format_value(row['median'])}"}
        for index, (row, tooltip) in enumerate(zip(table.to_rows(), format_tooltips(table), strict=True))
    ]
    shared_encoding: Spec = {"y": encode_category_axis("system", table["system"]), "tooltip": TOOLTIP_ENCODING}
    color_encoding = shared_encoding | {"color": palette.encode_color(table["system"])}
    axis = {"title": format_axis_title(mean), "grid": True, "format": "~%", "tickCount": 5}
    x_encoding = encode_quantitative("least", scale={"domain": [0, 1], "padding": 8, "nice": False}, axis=axis)
    mean_mark = make_mark(
        "point", shape=_CROSS_SVG_PATH, size=90, color=TEXT_COLOR, strokeWidth=2, fill="transparent", opacity=0.85
    )
    layers = (
        make_layer(make_mark("rule"), x=x_encoding, x2={"field": "most"}, **color_encoding),
        make_layer(
            make_mark("bar", size=14, opacity=0.45),
            x=encode_quantitative("lower"),
            x2={"field": "upper"},
            **color_encoding,
        ),
        make_layer(
            make_mark("tick", size=18, thickness=3, opacity=1), x=encode_quantitative("median"), **color_encoding
        ),
        make_clickable(make_layer(mean_mark, x=encode_quantitative("mean"), **shared_encoding)),
    )
    return build_layered_chart(rows, layers)
