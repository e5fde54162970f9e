"""A dot plot in static HTML. Offsets and margins are percentages of the axis's width."""

import math
from dataclasses import dataclass, replace

from markupsafe import Markup

from mtassay.charts.palette import GRAY, Palette
from mtassay.exports.templating import load_macros
from mtassay.queries.core.table import Column, Table

_TARGET_TICK_COUNT = 7


@dataclass(frozen=True)
class _Tick:
    offset: float
    label: str
    is_baseline: bool


@dataclass(frozen=True)
class _Dot:
    label: str
    group_label: str
    color: str
    css_classes: str
    offset: float
    value_text: str
    interval_text: str = ""
    left_margin: float = 0
    right_margin: float = 0


def render_dot_plot(
    table: Table, value: Column, label: str = "system", palette: Palette | None = None, include_zero: bool = False
) -> Markup:
    """Plot `value` for each row of `table` with its rank group, and its interval if `low` and `high` exist."""
    rows = [row for row in table.to_rows() if row[value.name] is not None]
    if not rows:
        return Markup()
    axis_values = [row[name] for row in rows for name in (value.name, "low", "high") if row.get(name) is not None]
    if include_zero:
        axis_values.append(0)
    tick_values = _compute_ticks(min(axis_values), max(axis_values))

    def to_offset(number: float) -> float:
        return round(100 * (number - tick_values[0]) / (tick_values[-1] - tick_values[0]), 2)

    dots, previous_group = [], None
    for row in rows:
        low, high, group = row.get("low"), row.get("high"), row.get("group")
        color = palette.get_color(row[label]) if palette else "initial"
        dot = _Dot(
            label=str(row[label]),
            group_label=f"Group {group}" if group and group != previous_group else "",
            color=color,
            css_classes=("odd " if group and group % 2 else "") + ("human" if color == GRAY else ""),
            offset=to_offset(row[value.name]),
            value_text=value.format_value(row[value.name]),
        )
        if low is not None and high is not None:
            dot = replace(
                dot,
                interval_text=f"{value.format_value(low)} to {value.format_value(high)}",
                left_margin=to_offset(low),
                right_margin=round(100 - to_offset(high), 2),
            )
        dots.append(dot)
        previous_group = group
    factor, unit = (100, "%") if value.is_share else (1, "")
    ticks = [_Tick(to_offset(tick), f"{tick * factor:g}{unit}", include_zero and tick == 0) for tick in tick_values]
    return load_macros("report.html").dot_plot(dots, ticks, value.heading)


def _compute_ticks(low: float, high: float) -> list[float]:
    """Return evenly spaced round tick values that cover the range from `low` to `high`."""
    if math.isclose(low, high):
        low, high = low - 1, high + 1
    magnitude = 10 ** math.floor(math.log10((high - low) / _TARGET_TICK_COUNT))
    step = next(
        multiplier * magnitude
        for multiplier in (1, 2, 5, 10, 20)
        if multiplier * magnitude * _TARGET_TICK_COUNT >= high - low
    )
    return [index * step for index in range(math.floor(low / step), math.ceil(high / step) + 1)]
