"""A chart of any two columns of an SQL query result."""

import math

from mtassay.charts.palette import COLORS, build_legend
from mtassay.charts.theme import PRIMARY_COLOR, TOOLTIP_ENCODING, Chart, encode_category_axis, format_tooltips
from mtassay.charts.vega import build_layered_chart, encode_nominal, encode_quantitative, make_layer, make_mark
from mtassay.queries.core.table import Table

MAX_POINTS, MAX_CATEGORIES = 2000, 60


def select_plottable_rows(table: Table, label: str, value: str) -> Table:
    """Return the first rows of `table` with a `label` and a finite `value`, up to `MAX_POINTS` and `MAX_CATEGORIES`."""
    pairs = enumerate(zip(table[label], table[value], strict=True))
    row_indices = [
        index for index, (label_value, cell_value) in pairs if label_value is not None and cell_value is not None
    ]
    row_indices = [index for index in row_indices if math.isfinite(table[value][index])][:MAX_POINTS]
    if not table.is_numeric(label):
        categories = list(dict.fromkeys(str(table[label][index]) for index in row_indices))[:MAX_CATEGORIES]
        row_indices = [index for index in row_indices if str(table[label][index]) in categories]
    return table.select_rows(row_indices)


def choose_color_column(table: Table, label: str) -> str | None:
    """Return a text column with few enough distinct values to color rows by, or None if `label` is unique or none
    fits.
    """
    distinct_counts = {name: len(set(map(str, cells[:MAX_POINTS]))) for name, cells in table.data.items()}
    if distinct_counts[label] == min(len(table), MAX_POINTS):
        return None
    text_columns = (name for name in distinct_counts if name != label and not table.is_numeric(name))
    return max(
        (name for name in text_columns if 1 < distinct_counts[name] <= len(COLORS)),
        key=distinct_counts.__getitem__,
        default=None,
    )


def build_query_result_chart(table: Table, label: str, value: str, color_column: str | None) -> Chart:
    """Plot `value` by `label` as a dot plot in row order, or as a scatter plot if `label` is numeric."""
    is_scatter = table.is_numeric(label)
    cells = zip(table[label], table[value], table[color_column or label], format_tooltips(table), strict=True)
    rows = [
        {
            "label": label_value if is_scatter else str(label_value),
            "value": cell_value,
            "group": str(group),
            "about": tooltip[:300],
        }
        for label_value, cell_value, group, tooltip in cells
    ]
    color_encoding = encode_nominal("group", scale={"range": COLORS}, legend=build_legend())
    is_dense, scale = len(rows) > 200, {"zero": False, "padding": 20}
    value_encoding = encode_quantitative("value", title=value, scale=scale, axis={"grid": True, "tickCount": 8})
    points = make_layer(
        make_mark("point", filled=True, size=40 if is_dense else 110, opacity=0.6 if is_dense else 0.9),
        x=encode_quantitative("label", title=label, scale=scale) if is_scatter else value_encoding,
        y=value_encoding if is_scatter else encode_category_axis("label", map(str, table[label])),
        color=color_encoding if color_column else {"value": PRIMARY_COLOR},
        tooltip=TOOLTIP_ENCODING,
    )
    return build_layered_chart(rows, [points], 380 if is_scatter else None)
