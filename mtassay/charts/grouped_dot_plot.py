"""A dot plot with intervals that has, for each system, one dot per subset of the test set."""

from typing import Any

from mtassay.charts.palette import COLORS, GRAY, Palette, build_legend, encode_categories
from mtassay.charts.theme import (
    PRIMARY_COLOR,
    SECONDARY_COLOR,
    TOOLTIP_ENCODING,
    Chart,
    encode_category_axis,
    encode_value_axis,
    format_tooltips,
)
from mtassay.charts.vega import (
    build_layered_chart,
    encode_nominal,
    encode_quantitative,
    make_clickable,
    make_layer,
    make_mark,
)
from mtassay.queries.core.table import Column, Table

_SHAPES = ("circle", "square", "triangle-up", "diamond", "cross", "triangle-down")


def build_grouped_dot_chart(
    table: Table,
    value: Column,
    subset_column: str = "part",
    interval_columns: tuple[str, str] = ("low", "high"),
    palette: Palette | None = None,
) -> Chart:
    """Plot `value` for each system and each value of `subset_column`, in row order.

    With a single subset, colors come from `palette`. A click reports `row`, the row index in `table`.
    """
    columns = (table[column_name] for column_name in ("system", subset_column, value.name, *interval_columns))
    fields = ("system", "part", "value", "low", "high", "about")
    rows = [
        dict(zip(fields, cells, strict=True), row=index)
        for index, cells in enumerate(zip(*columns, format_tooltips(table), strict=True))
    ]
    subsets = list(dict.fromkeys(table[subset_column]))
    colors = [
        GRAY if subset == "Mixed" else color
        for subset, color in zip(subsets, (PRIMARY_COLOR, SECONDARY_COLOR, *COLORS[2:] * len(subsets)), strict=False)
    ]
    legend_spec = build_legend(orient="top", columns=4) if len(subsets) > 1 else None
    system_names = list(dict.fromkeys(table["system"]))
    y_encoding = encode_category_axis("system", system_names)
    shared_encoding: dict[str, Any] = {
        "y": y_encoding,
        "yOffset": encode_nominal("part", scale={"domain": subsets, "padding": 0.6}),
        "color": palette.encode_color(system_names)
        if palette and not legend_spec
        else encode_categories("part", subsets, colors, legend_spec),
    }
    dots = make_layer(
        make_mark("point", filled=True, size=90, opacity=1),
        x=encode_value_axis("value", value, 30),
        shape=encode_categories("part", subsets, _SHAPES, legend_spec),
        tooltip=TOOLTIP_ENCODING,
        **shared_encoding,
    )
    intervals = make_layer(
        make_mark("rule", strokeWidth=2), x=encode_quantitative("low"), x2={"field": "high"}, **shared_encoding
    )
    bands = make_layer(
        make_mark("rect", color=GRAY, opacity=0.11),
        [{"system": system_name} for system_name in system_names[::2]],
        y=y_encoding,
    )
    height = (140 if legend_spec else 85) + len(system_names) * (10 + 14 * len(subsets))
    return build_layered_chart(rows, (bands, intervals, make_clickable(dots)), height)
