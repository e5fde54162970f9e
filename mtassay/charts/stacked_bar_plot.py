"""A stacked bar chart with one bar per table row."""

from collections.abc import Sequence

from mtassay.charts.palette import build_legend, encode_categories
from mtassay.charts.theme import TOOLTIP_ENCODING, Chart, encode_category_axis
from mtassay.charts.vega import build_layered_chart, encode_quantitative, make_clickable, make_layer, make_mark
from mtassay.queries.core.table import Column, Table

# The same colors as the text highlights for insertion, deletion, substitution and shift.
EDIT_COLORS = ("#d55e00", "#56b4e9", "#e6c35c", "#009e73")


def build_stacked_bar_chart(
    table: Table,
    parts: Sequence[Column],
    title: str,
    names: Sequence[str],
    colors: Sequence[str] = EDIT_COLORS,
) -> Chart:
    """Stack the columns `parts` for each row of `table`, in row order.

    A click reports `row` and `part`, the indices in `table` and in `parts`.
    """
    rows = [
        {
            "row": row_index,
            "part": part_index,
            "name": name,
            "label": column.label,
            "value": value,
            "about": f"{name} · {column.label}: {column.format_value(value)}",
        }
        for part_index, column in enumerate(parts)
        for row_index, (name, value) in enumerate(zip(names, table[column.name], strict=True))
        if value is not None
    ]
    legend_spec = build_legend(orient="top", symbolType="square")
    axis = {"title": title, "grid": True, "tickCount": 8, "format": "~%" if parts[0].is_share else ",~r"}
    bars = make_layer(
        make_mark("bar"),
        x=encode_quantitative("value", stack="zero", axis=axis),
        y=encode_category_axis("name", names),
        color=encode_categories("label", (column.label for column in parts), colors[: len(parts)], legend_spec),
        order=encode_quantitative("part"),
        tooltip=TOOLTIP_ENCODING,
    )
    return build_layered_chart(rows, [make_clickable(bars)], selection_fields=("row", "part"))
