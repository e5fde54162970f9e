"""Colors, axes and tooltips shared by all charts."""

from collections.abc import Iterable
from typing import Any

import altair as alt

from mtassay.charts import vega
from mtassay.charts.palette import Spec, build_label_truncation
from mtassay.queries.core.table import Column, Table

Chart = alt.LayerChart

TEXT_COLOR = "currentColor"  # the page's text color, in both themes
PRIMARY_COLOR = "#2b83ba"
SECONDARY_COLOR = "#d9782d"
TOOLTIP_ENCODING = vega.encode_nominal("about")


def encode_category_axis(field: str, names: Iterable[str]) -> Spec:
    """Return a nominal axis encoding that lists `names` in the given order."""
    axis_options = {"title": None, "ticks": False, "domain": False}
    label_options = {"labelOverlap": False, "labelPadding": 8, "labelFlush": False, **build_label_truncation(42)}
    return vega.encode_nominal(field, scale={"domain": list(dict.fromkeys(names))}, axis=axis_options | label_options)


def encode_value_axis(field: str, column: Column, padding: int, **axis_options: Any) -> Spec:
    """Return a quantitative axis encoding that spans the data plus `padding` pixels and need not include zero."""
    axis = {
        "title": format_axis_title(column),
        "grid": True,
        "tickCount": 8,
        "format": "~%" if column.is_share else "~r",
    }
    return vega.encode_quantitative(
        field, scale={"zero": False, "padding": padding, "nice": False}, axis=axis | axis_options
    )


def make_label_mark(**style: Any) -> Spec:
    """Return the mark for a text label next to a point or a line."""
    return vega.make_mark("text", align="left", color=TEXT_COLOR, opacity=0.7, **style)


def format_axis_title(column: Column) -> str:
    return column.label + {1: " (higher is better)", -1: " (lower is better)", 0: ""}[column.direction]


def format_tooltips(table: Table, *columns: Column) -> list[str]:
    """Return a one-line tooltip for each row of `table`, from `columns` or by default from all of its columns."""
    tooltip_columns = columns or table.columns
    cells = zip(*(map(column.format_value, table[column.name]) for column in tooltip_columns), strict=True)
    return [" · ".join(f"{c.label}: {text}" for c, text in zip(tooltip_columns, row, strict=True)) for row in cells]


def to_vega_lite_spec(chart: Chart) -> Spec:
    """Return the Vega-Lite specification of `chart`, for display and export."""
    # The datasets are already JSON-serializable, and Altair would traverse every cell.
    spec = chart.to_dict(validate=False, ignore=["datasets"])
    return spec | {"datasets": chart.datasets, "config": {"view": {"stroke": None}}}
