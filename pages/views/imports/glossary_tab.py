"""The Glossary tab of the Import page."""

from pathlib import Path

import streamlit as st

from mtassay.api.completion import complete_glossary_import
from mtassay.ingest.glossary_import import import_glossary
from mtassay.ingest.parsers.tables import read_raw_table
from mtassay.ingest.readers.glossaries import glossary_table
from mtassay.ingest.readers.reader import ImportFile
from mtassay.ingest.readers.registry import find_reader
from mtassay.ingest.records import ReaderOptions
from mtassay.pages.components import display, selectors, uploads, url
from mtassay.server.settings import get_workspace

_FORMATS_NOTE = (
    "A TBX termbase, or a table (CSV, TSV or Excel) with the columns source and target, or with a column for "
    "each language. Give several allowed translations on rows of their own, or in one cell with | between."
)


def render_tab() -> None:
    workspace = get_workspace()
    testset = selectors.select_testset(workspace.open_snapshot())
    file = st.file_uploader("Glossary file", key="glossary:file")
    display.render_notes([_FORMATS_NOTE])
    if not file:
        return
    path = uploads.save_upload(file)
    reader = None
    with uploads.catch_input_errors():
        reader = find_reader(ImportFile(path), "glossary")
    if reader is None:
        return
    reader_options = _select_table_options(path) if reader is glossary_table else ReaderOptions()
    help_text = "Make this file the whole glossary. Otherwise its terms are added."
    can_replace = st.checkbox("Replace what is stored", key="glossary:replace", help=help_text)
    if st.button("Import the glossary", type="primary") and uploads.run_import(
        lambda progress: complete_glossary_import(
            workspace, import_glossary(workspace, testset.name, path, reader_options, can_replace, progress), progress
        )
    ):
        display.render_link_button("See who follows it", url.build_link("terms", testset=testset.name, tab="glossary"))


def _select_table_options(path: Path) -> ReaderOptions:
    sheet, columns = None, {}
    with st.expander("Columns, sheet and encoding"), st.container(horizontal=True):
        encoding = st.text_input("Encoding", placeholder="Automatic", key="glossary:encoding").strip() or None
        with uploads.catch_input_errors():
            raw_table = read_raw_table(path, encoding)
            if len(raw_table.sheets) > 1:
                sheet = st.selectbox(
                    "Sheet", raw_table.sheets, list(raw_table.sheets).index(raw_table.sheet or raw_table.sheets[0])
                )
                raw_table = read_raw_table(path, encoding, sheet)
            for role in ("source", "target"):
                if name := st.selectbox(f"{role.title()} column", raw_table.header, None, placeholder="By name"):
                    columns[name] = role
    return ReaderOptions(encoding=encoding, sheet=sheet, columns=columns)
