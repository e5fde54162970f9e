"""Storage of uploaded files, and imports that are started from the browser."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from mtassay.api.completion import complete_import
from mtassay.core.errors import MTAssayError
from mtassay.core.progress import ProgressCallback
from mtassay.ingest.import_summary import ImportSummary
from mtassay.pages.components import display
from mtassay.pages.components.markup import escape_markdown
from mtassay.server.settings import get_workspace

# Replacements for the sentences of error messages that mention a command-line flag.
_BROWSER_HINTS_BY_FLAG = {
    "--replace": "To change what is stored, tick “Replace what is stored”.",
    "--encoding": "Choose its encoding on this page.",
    "--pair": "Choose the languages on this page.",
    "--sheet": "Choose the sheet on this page.",
    "--column": "Choose each column's role on this page.",
    "--reference": "Choose the role Reference for a file or a column.",
    "--system": "Choose its role on this page.",
    "--no-header": "If that row is text, untick “Has a header”.",
    "--source": "Give a file or a column the role Source.",
    "NAME=FILE": "Give them different names.",
}
_SENTENCE_WITH_FLAG = re.compile(r"(?<=\. )[A-Z][^.\n]*? (--[a-z-]+|NAME=FILE)\b[^.\n]*\.")


def _get_upload_directory() -> Path:
    """Return the session's temporary directory, which is deleted when the session ends."""
    if "_uploads" not in st.session_state:
        st.session_state["_uploads"] = TemporaryDirectory(prefix="mtassay-")
    return Path(st.session_state["_uploads"].name)


def save_upload(upload: UploadedFile) -> Path:
    """Write `upload` to a temporary file of the same name, unless that file exists, and return its path."""
    file_name = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", upload.name).encode()[-200:].decode(errors="ignore")
    path = _get_upload_directory() / re.sub(r"\W", "", upload.file_id) / (file_name.strip(". ") or "upload")
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(upload.getbuffer())
    return path


def to_browser_message(message: str) -> str:
    """Return `message` without temporary directory paths, and with hints about flags replaced by hints
    about widgets.
    """
    message = re.sub(re.escape(str(_get_upload_directory())) + r"[/\\]\w+[/\\]", "", message)
    return _SENTENCE_WITH_FLAG.sub(lambda match: _BROWSER_HINTS_BY_FLAG.get(match[1], ""), message).strip()


@contextmanager
def catch_input_errors() -> Iterator[None]:
    """Catch an `MTAssayError` in the block and render its message, so that the rest of the page still runs."""
    try:
        yield
    except MTAssayError as error:
        display.render_error(*to_browser_message(str(error)).splitlines())


def render_replace_checkbox(key: str) -> bool:
    help_text = "Let these files take the place of stored texts or scores that differ from them."
    return st.checkbox("Replace what is stored", key=key, help=help_text)


@contextmanager
def render_progress_bar() -> Iterator[ProgressCallback]:
    bar = st.progress(0.0, "Reading")

    def update_progress(step: str, fraction: float) -> None:
        bar.progress(min(max(float(fraction), 0.0), 1.0), escape_markdown(step))

    try:
        yield update_progress
    finally:
        bar.empty()


def run_import(import_function: Callable[[ProgressCallback], ImportSummary]) -> ImportSummary | None:
    """Call `import_function` with a progress bar, and render and return its summary. On an `MTAssayError`, render it
    and return None.
    """
    with catch_input_errors(), render_progress_bar() as progress:
        summary = complete_import(get_workspace(), import_function(progress), progress)
        render_import_summary(summary)
        return summary
    return None


def render_import_summary(summary: ImportSummary) -> None:
    display.render_success(*summary.format_sentences())
    display.render_warning(*summary.warnings)
    display.render_notes(map(to_browser_message, summary.notes))
