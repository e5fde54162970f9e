"""A scatter plot with one point per table row."""

from collections.abc import Sequence

import numpy as np

from mtassay.charts.palette import GRAY, Palette, Spec
from mtassay.charts.theme import (
    PRIMARY_COLOR,
    TOOLTIP_ENCODING,
    Chart,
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
from mtassay.core.formatting import truncate_middle
from mtassay.queries.core.table import Column, Table

MAX_LABELED_POINTS = 30
_MAX_LABEL_LENGTH = 24
_MIN_LABELED_FRACTION = 0.6


def build_scatter_chart(
    table: Table,
    x: Column,
    y: Column,
    palette: Palette | None = None,
    label: str | None = None,
    line: str | None = "fit",
) -> Chart:
    """Plot `y` against `x` for a `table` of at most a few thousand rows.

    With a `palette`, points are colored by the `system` column. Up to `MAX_LABELED_POINTS` points are labeled by the
    `label` column. `line` is "fit" for a least-squares line, "diagonal" for x = y, or None. A click reports `row`,
    the row index in `table`.
    """
    systems = table["system"] if palette else [""] * len(table)
    names = table[label] if label else systems
    cells = zip(table[x.name], table[y.name], systems, names, format_tooltips(table), strict=True)
    rows = [
        {
            "row": index,
            "x": x_value,
            "y": y_value,
            "system": system,
            "name": truncate_middle(str(point_name), _MAX_LABEL_LENGTH),
            "about": tooltip,
        }
        for index, (x_value, y_value, system, point_name, tooltip) in enumerate(cells)
        if x_value is not None and y_value is not None
    ]
    is_sparse = len(rows) <= MAX_LABELED_POINTS
    has_labels = is_sparse and label is not None
    endpoints = _compute_line_endpoints(line, [row["x"] for row in rows], [row["y"] for row in rows])
    labeled_rows = _select_non_overlapping_labels(rows, endpoints) if has_labels else []
    if label == "system" and len(labeled_rows) < len(rows) * _MIN_LABELED_FRACTION:
        labeled_rows = []  # labeling only a minority of points is misleading, and the legend lists all systems
    has_legend = label != "system" or len(labeled_rows) < len(rows)
    points = make_layer(
        make_mark("point", filled=True, size=110 if is_sparse else 36, opacity=1 if is_sparse else 0.6),
        x=_encode_axis("x", x),
        y=_encode_axis("y", y),
        color=palette.encode_color(systems, has_legend) if palette else {"value": PRIMARY_COLOR},
        shape=palette.encode_shape(systems, has_legend) if palette else {"value": "circle"},
        tooltip=TOOLTIP_ENCODING,
    )
    layers = [make_clickable(points)]
    if endpoints:
        layers.insert(
            0,
            make_layer(
                make_mark("line", color=GRAY, strokeDash=[5, 4]),
                endpoints,
                x=encode_quantitative("x"),
                y=encode_quantitative("y"),
            ),
        )
    if labeled_rows:
        label_mark = make_label_mark(dx=8, dy=7)
        layers.append(
            make_layer(
                label_mark,
                labeled_rows,
                x=encode_quantitative("x"),
                y=encode_quantitative("y"),
                text=encode_nominal("name"),
            )
        )
    legend_height = 31 * len(set(systems)) if has_legend else 0
    return build_layered_chart(rows, layers, max(420, legend_height))


def _encode_axis(field: str, column: Column) -> Spec:
    return encode_value_axis(field, column, 30, **({"tickMinStep": 1} if column.decimals is None else {}))


def _compute_line_endpoints(line_type: str | None, xs: Sequence[float], ys: Sequence[float]) -> list[dict[str, float]]:
    if line_type is None or len(set(xs)) < 2:
        return []
    slope, intercept = np.polyfit(xs, ys, 1) if line_type == "fit" else (1, 0)
    return [{"x": x, "y": float(intercept + slope * x)} for x in (min(xs), max(xs))]


def _select_non_overlapping_labels(rows: list[dict], endpoints: list[dict]) -> list[dict]:
    """Return the `rows` whose labels do not overlap an earlier label. The line's `endpoints` count toward the axis
    ranges.
    """
    width, height = (np.ptp([row[axis] for row in rows + endpoints] or [0]) for axis in "xy")
    labeled_rows: list[dict] = []
    for row in rows:
        if not any(_has_label_overlap(row, labeled_row, width / 110, height / 26) for labeled_row in labeled_rows):
            labeled_rows.append(row)
    return labeled_rows


def _has_label_overlap(first: dict, second: dict, character_width: float, line_height: float) -> bool:
    left, right = sorted((first, second), key=lambda row: row["x"])
    return abs(first["y"] - second["y"]) <= line_height and right["x"] - left["x"] <= character_width * len(
        left["name"]
    )
