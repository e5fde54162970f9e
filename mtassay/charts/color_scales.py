"""Ordinal color scales for the segments of stacked bars."""

import numpy as np

_WORST_TO_BEST_COLORS = ("#b35806", "#f0a868", "#d9d9d9", "#74add1", "#2166ac")
PREFERENCE_COLORS = ("#2166ac", "#b5b8bd", "#e3e3e3", "#d9782d")
SEVERITY_COLORS = {"critical": "#7f2704", "major": "#d55e00", "minor": "#e6c35c", "neutral": "#74add1"}


def interpolate_colors(count: int, direction: int) -> list[str]:
    """Return `count` colors for a scale's points in ascending order, with orange for the worst and blue for
    the best.
    """
    stops = [bytes.fromhex(color[1:]) for color in _WORST_TO_BEST_COLORS[:: direction or 1]]
    positions = np.linspace(0, len(stops) - 1, count)
    channels = [np.interp(positions, range(len(stops)), channel) for channel in zip(*stops, strict=True)]
    return ["#" + bytes(map(round, color)).hex() for color in zip(*channels, strict=True)]
