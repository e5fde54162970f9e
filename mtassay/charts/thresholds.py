"""Labeled threshold lines on a chart."""

from collections.abc import Mapping

from mtassay.charts.palette import GRAY, Spec
from mtassay.charts.theme import Chart, make_label_mark
from mtassay.charts.vega import encode_nominal, encode_quantitative, make_layer, make_mark, to_unit_spec


def add_thresholds(chart: Chart, axis: str, labels_by_value: Mapping[float, str]) -> Chart:
    """Return a copy of `chart` with a labeled line at each key of `labels_by_value`. `axis` is "x" or "y"."""
    rows = [{"at": value, "name": label} for value, label in labels_by_value.items()]
    position: Spec = {axis: encode_quantitative("at")}
    edge_position: Spec = {"y" if axis == "x" else "x": {"value": 0}}
    lines = make_layer(make_mark("rule", color=GRAY, opacity=0.7), rows, **position)
    labels = make_layer(make_label_mark(dx=4, dy=-7), rows, text=encode_nominal("name"), **position, **edge_position)
    annotated_chart = chart.copy(deep=False)
    annotated_chart["layer"] = [*chart.layer, to_unit_spec(lines), to_unit_spec(labels)]
    return annotated_chart
