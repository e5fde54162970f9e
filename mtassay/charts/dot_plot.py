"""A dot plot with one dot per table row, and intervals if the table has `low` and `high` columns."""

from mtassay.charts.palette import GRAY, Palette, Spec
from mtassay.charts.theme import (
    PRIMARY_COLOR,
    TOOLTIP_ENCODING,
    Chart,
    encode_category_axis,
    encode_value_axis,
    format_tooltips,
    make_label_mark,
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


def build_dot_chart(
    table: Table,
    value: Column,
    palette: Palette | None = None,
    label: str = "system",
    baseline: float | None = None,
) -> Chart:
    """Plot `value` for each row of `table` in row order, colored by the `system` column.

    A `group` column is drawn as bands. A click reports `row`, the row index in `table`.
    """
    rows = [
        {
            "row": index,
            "name": str(row[label]),
            "system": row.get("system") or "–",
            "value": row[value.name],
            "low": row.get("low"),
            "high": row.get("high"),
            "end": max(row[value.name], row[value.name] if row.get("high") is None else row["high"]),
            "text": value.format_value(row[value.name]),
            "group": row.get("group"),
            "about": tooltip,
        }
        for index, (row, tooltip) in enumerate(zip(table.to_rows(), format_tooltips(table), strict=True))
        if row[value.name] is not None
    ]
    systems = [row["system"] for row in rows]
    y_encoding = encode_category_axis("name", (row["name"] for row in rows))
    color = palette.encode_color(systems) if palette else {"value": PRIMARY_COLOR}
    dots = make_layer(
        make_mark("point", filled=True, size=120, opacity=1),
        x=encode_value_axis("value", value, 60),
        y=y_encoding,
        color=color,
        shape=palette.encode_shape(systems) if palette else {"value": "circle"},
        tooltip=TOOLTIP_ENCODING,
    )
    layers = _build_group_bands(rows, y_encoding) if len(rows) > 1 and any(row["group"] for row in rows) else []
    if baseline is not None:
        layers.append(make_layer(make_mark("rule", color=GRAY), [{"value": baseline}], x=encode_quantitative("value")))
    layers += [
        make_layer(
            make_mark("rule", strokeWidth=2),
            x=encode_quantitative("low"),
            x2={"field": "high"},
            y=y_encoding,
            color=color,
        ),
        make_layer(make_label_mark(dx=10), x=encode_quantitative("end"), y=y_encoding, text=encode_nominal("text")),
        make_clickable(dots),
    ]
    return build_layered_chart(rows, layers)


def _build_group_bands(rows: list[dict], y_encoding: Spec) -> list[Spec]:
    odd_group_rows = [{"name": row["name"]} for row in rows if (row["group"] or 0) % 2]
    first_name_by_group = {row["group"]: row["name"] for row in reversed(rows) if row["group"]}
    label_rows = [{"name": first_name, "band": f"Group {group}"} for group, first_name in first_name_by_group.items()]
    return [
        make_layer(make_mark("rect", color=GRAY, opacity=0.11), odd_group_rows, y=y_encoding),
        make_layer(make_label_mark(), label_rows, x={"value": 6}, y=y_encoding, text=encode_nominal("band")),
    ]
