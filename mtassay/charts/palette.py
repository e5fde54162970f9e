"""The color and shape of each system, and legend specifications. This module does not import Altair."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from mtassay.db.repositories.catalog import ENGINE, System

Spec = dict[str, Any]

GRAY = "#85888f"  # legible on light and dark backgrounds


# The Okabe-Ito palette followed by Paul Tol's, excluding colors with low contrast on white or black.
COLORS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#999933", "#aa4499", "#44aa99", "#cc6677", "#7b6fd0", "#b08a5a"),
)


_SHAPES = ("circle", "square", "triangle-up")
_DASHES = ([1, 0], [2, 2], [8, 3, 2, 3])


@dataclass(frozen=True)
class Palette:
    """Assigns colors to engines in import order, so that adding an engine does not change the other colors.

    When the colors are exhausted, the shape changes. A human translation is a gray diamond.
    """

    systems: Sequence[System]

    def _get_engine_indices(self, names: Iterable[str]) -> dict[str, int | None]:
        engines = [s.name for s in sorted(self.systems, key=lambda s: s.id) if s.role == ENGINE]
        return {name: engines.index(name) if name in engines else None for name in names if name}

    def get_color(self, name: str) -> str:
        index = self._get_engine_indices([name])[name]
        return GRAY if index is None else COLORS[index % len(COLORS)]

    def encode_color(self, names: Iterable[str], has_legend: bool = False) -> Spec:
        system_names = list(self._get_engine_indices(names))
        return encode_categories(
            "system", system_names, map(self.get_color, system_names), build_legend() if has_legend else None
        )

    def encode_stroke_dash(self, names: Iterable[str]) -> Spec:
        """Return the dash pattern encoding, which distinguishes lines as `encode_shape` distinguishes points."""
        indices = self._get_engine_indices(names)
        dashes = (
            [4, 2] if index is None else _DASHES[index // len(COLORS) % len(_DASHES)] for index in indices.values()
        )
        return encode_categories("system", indices, dashes, build_legend())

    def encode_shape(self, names: Iterable[str], has_legend: bool = False) -> Spec:
        indices = self._get_engine_indices(names)
        shapes = (
            "diamond" if index is None else _SHAPES[index // len(COLORS) % len(_SHAPES)] for index in indices.values()
        )
        return encode_categories("system", indices, shapes, build_legend() if has_legend else None)


def encode_categories(
    field: str, values: Iterable[Any], styles: Iterable[Any], legend_spec: Spec | None = None
) -> Spec:
    """Map each of the `values` of `field` to one of `styles` (colors, shapes or sizes). `legend_spec` comes from
    `build_legend`.
    """
    return {
        "field": field,
        "type": "nominal",
        "scale": {"domain": list(values), "range": list(styles)},
        "legend": legend_spec,
    }


def build_label_truncation(max_length: int) -> Spec:
    """Return axis or legend options that make Vega truncate labels in the middle to `max_length` characters."""
    return {"labelExpr": f"truncate(datum.label, {max_length}, 'center')", "labelLimit": 0}


def build_legend(**options: Any) -> Spec:
    return {"title": None, "symbolOpacity": 1, **build_label_truncation(34), **options}
