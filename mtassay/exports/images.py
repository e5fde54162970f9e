"""Render a chart as an SVG or PNG image, without a browser or network access."""

import textwrap
from collections.abc import Iterable
from typing import Any

import vl_convert

_DEFAULT_SIZE = {"width": 720}  # an exported chart has no container to take its width from


def render_svg(spec: dict[str, Any]) -> str:
    return vl_convert.vegalite_to_svg(_DEFAULT_SIZE | spec, allowed_base_urls=[])


def render_png(spec: dict[str, Any]) -> bytes:
    return vl_convert.vegalite_to_png(_DEFAULT_SIZE | spec, scale=2, allowed_base_urls=[])


def add_title(spec: dict[str, Any], title: str, subtitle_lines: Iterable[str]) -> dict[str, Any]:
    subtitle = [part for line in subtitle_lines for part in textwrap.wrap(line, 130)]
    return spec | {"title": {"text": title, "subtitle": subtitle, "anchor": "start", "offset": 12}}
