"""Build Altair charts from layers. Channels are plain dictionaries, because `encode` takes 45 ms per chart.

Field names are fixed and never derived from user text, in which Vega would parse dots and brackets as paths.
"""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

import altair as alt

from mtassay.charts.palette import Spec

Rows = Sequence[dict[str, Any]]

SELECTION_NAME = "pick"
ROW_HEIGHT = 25
_CLICKABLE_LAYER_NAME = "picked"


class _Unvalidated:
    """Skip schema validation on construction, which takes longer than the rest of a page run. The tests validate."""

    _class_is_valid_at_instantiation: ClassVar[bool] = False


class _UnitSpec(_Unvalidated, alt.UnitSpec): ...


class _Encoding(_Unvalidated, alt.Encoding): ...


class _NamedData(_Unvalidated, alt.NamedData): ...


class _SelectionParameter(_Unvalidated, alt.TopLevelSelectionParameter): ...


def encode_quantitative(field: str, **options: Any) -> Spec:
    return {"field": field, "type": "quantitative", **options}


def encode_nominal(field: str, **options: Any) -> Spec:
    return {"field": field, "type": "nominal", **options}


def make_mark(mark_type: str, **style: Any) -> Spec:
    return {"type": mark_type, **style}


def make_layer(mark_spec: Spec, rows: Rows | None = None, /, **encoding: Any) -> Spec:
    """Return a layer that draws `rows`, or the chart's data if `rows` is None."""
    return {"mark": mark_spec, "encoding": encoding} | ({} if rows is None else {"data": {"values": list(rows)}})


def make_clickable(layer_spec: Spec) -> Spec:
    """Return `layer_spec` as the layer that receives clicks. A chart has at most one such layer."""
    return layer_spec | {"name": _CLICKABLE_LAYER_NAME, "mark": layer_spec["mark"] | {"cursor": "pointer"}}


def to_unit_spec(layer_spec: Spec) -> alt.UnitSpec:
    properties: Spec = layer_spec | {"encoding": _Encoding(**layer_spec["encoding"])}
    return _UnitSpec(**properties)


def build_layered_chart(
    rows: Rows, layers: Iterable[Spec], height: int | None = None, selection_fields: Sequence[str] = ("row",)
) -> alt.LayerChart:
    """Combine `layers` over `rows`. A click reports `selection_fields`.

    If `height` is None, each category on the y axis gets `ROW_HEIGHT` pixels.
    """
    # Streamlit redraws a chart in full only if its data has a new name.
    dataset_name = hashlib.sha256(repr(rows).encode()).hexdigest()[:16]
    layers = list(layers)
    selection_config = {"type": "point", "fields": list(selection_fields)}
    selection_parameter = _SelectionParameter(
        name=SELECTION_NAME, select=selection_config, views=[_CLICKABLE_LAYER_NAME]
    )
    return alt.LayerChart(
        data=_NamedData(dataset_name),
        layer=list(map(to_unit_spec, layers)),
        datasets={dataset_name: list(rows)},
        height=height or {"step": ROW_HEIGHT},
        params=[selection_parameter] if any("name" in layer_spec for layer_spec in layers) else alt.Undefined,
    )
