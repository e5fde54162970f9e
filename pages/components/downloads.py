"""Download buttons for tables and charts. A file is generated only when its button is clicked."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from mtassay.exports.cells import to_file_stem
from mtassay.exports.formats import export_table_file
from mtassay.queries.core.table import Table

DownloadFiles = dict[str, tuple[str, Callable[[], Any]]]

_FORMATS = {
    "CSV": ("csv", "csv"),
    "Excel": ("xlsx", "xlsx"),
    "Markdown": ("markdown", "md"),
    "LaTeX": ("latex", "tex"),
}
_CAPTION_KEY = "_caption"


def set_caption(caption: str) -> None:
    """Set the `caption` that describes the selection in every download of the current script run."""
    st.session_state[_CAPTION_KEY] = caption


def build_table_files(table: Table) -> DownloadFiles:
    return build_lazy_table_files(lambda: table)


def build_lazy_table_files(build_table: Callable[[], Table]) -> DownloadFiles:
    """Return the download files for the result of `build_table`, which runs after the page and must not read the
    database.
    """
    caption = st.session_state.get(_CAPTION_KEY, "")
    return {
        label: (extension, partial(_export_table, build_table, caption, file_format))
        for label, (file_format, extension) in _FORMATS.items()
    }


def build_chart_files(spec: dict[str, Any], title: str, chart_caption: str) -> DownloadFiles:
    """Return the SVG and PNG files for `spec`. Each image includes `title`, `chart_caption` and the page's caption."""
    subtitle_lines = [chart_caption, st.session_state.get(_CAPTION_KEY, "")]
    return {
        file_format.upper(): (file_format, partial(_export_chart, spec, file_format, title, subtitle_lines))
        for file_format in ("svg", "png")
    }


def _export_table(build_table: Callable[[], Table], caption: str, file_format: str) -> bytes:
    return export_table_file(build_table().with_legend(caption), file_format)


def _export_chart(spec: dict[str, Any], file_format: str, title: str, subtitle_lines: list[str]) -> str | bytes:
    from mtassay.exports.images import add_title, render_png, render_svg

    return (render_svg if file_format == "svg" else render_png)(add_title(spec, title, subtitle_lines))


def render_buttons(key: str, title: str, files: DownloadFiles) -> None:
    with st.container(horizontal=True, key=f"downloads:{key}"):
        for label, (extension, build_file) in files.items():
            file_name = f"{to_file_stem(title)}.{extension}"
            st.download_button(
                label, build_file, file_name, key=f"{key}:{extension}", on_click="ignore", type="tertiary"
            )
