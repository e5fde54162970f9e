"""The Import page's panel for each file: its detected role and format, with widgets to correct them."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import streamlit as st

from mtassay.core.errors import InputError, MTAssayError
from mtassay.core.formatting import format_count
from mtassay.core.languages import LanguagePair
from mtassay.core.system_roles import ENGINE, POST_EDIT, REFERENCE
from mtassay.ingest.detection.column_roles import COLUMN_ROLE_LABELS, infer_column_layout
from mtassay.ingest.detection.file_roles import infer_file_roles, is_single_translation
from mtassay.ingest.input_files import (
    InputFile,
    apply_role,
    check_plain_text,
    read_input_file,
    rename_systems,
    require_texts,
)
from mtassay.ingest.parsers.tables import BINARY_SUFFIXES, TABLE_SUFFIXES, RawTable
from mtassay.ingest.readers.judgments.index_table import IndexTable
from mtassay.ingest.readers.reader import ImportFile
from mtassay.ingest.readers.registry import find_reader
from mtassay.ingest.readers.testset_lookup import TestSetLookup
from mtassay.ingest.readers.texts import text_table
from mtassay.ingest.readers.texts.plain_text import TextFile, read_lines
from mtassay.ingest.records import DOCUMENTS, SOURCE, TARGET, ImportBatch, ReaderOptions
from mtassay.pages.components import display, uploads
from mtassay.pages.components.markup import escape_markdown

Result = TypeVar("Result")

_ROLE_FROM_FILE = "itself"
_FILE_ROLE_LABELS = {
    _ROLE_FROM_FILE: "As the file says",
    SOURCE: "Source",
    REFERENCE: "Reference",
    ENGINE: "System output",
    POST_EDIT: "Post-edit",
    DOCUMENTS: "Document names",
}
_ENCODINGS = "utf-8 utf-16 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 gb18030 big5 cp932 cp949"
_COLUMNS_PER_ROW = 5


def render_file_panels(
    paths: Sequence[Path], pair: LanguagePair | None, stored_testset: TestSetLookup | None
) -> list[InputFile] | IndexTable | None:
    """Render a panel for each of `paths` and return the parsed files, or None if one is unreadable with its
    settings.
    """
    state = st.session_state
    state["_read"] = {key: cached_result for key, cached_result in state.get("_read", {}).items() if key[0] in paths}
    panels = [_FilePanel(path, pair, is_alone=len(paths) == 1) for path in paths]
    if panels[0].index_table:
        return panels[0].index_table
    readable_panels = [panel for panel in panels if panel.content]
    detected_files = infer_file_roles(
        [InputFile(str(panel.path), panel.content) for panel in readable_panels if panel.content], stored_testset
    )
    input_files = [
        panel.select_role_and_names(detected_file)
        for panel, detected_file in zip(readable_panels, detected_files, strict=True)
    ]
    return (
        [input_file for input_file in input_files if input_file]
        if len(readable_panels) == len(panels) and all(input_files)
        else None
    )


class _FilePanel:
    """One file's panel. It reads the file on construction; the role is set later, because detection needs all files."""

    def __init__(self, path: Path, pair: LanguagePair | None, is_alone: bool) -> None:
        self.path, self.key = path, f"file:{path.parent.name}"
        self.content: ImportBatch | TextFile | None = None
        self.index_table: IndexTable | None = None
        self.is_table = False
        self.container = st.container(border=True)
        self.title_column, *self.field_columns = self.container.columns([4, 2, 2, 2], vertical_alignment="center")
        state = st.session_state
        encoding, sheet = state.get(f"{self.key}:encoding"), state.get(f"{self.key}:sheet")
        self.reader_options = ReaderOptions(pair, encoding, sheet, has_header=state.get(f"{self.key}:header", True))
        self.parser_options = replace(self.reader_options, pair=None)
        self.file = self._get_cached("file", lambda: ImportFile(path, self.parser_options), self.parser_options)
        with self.container, uploads.catch_input_errors():
            records = self._read_content()
            if is_alone and isinstance(records, IndexTable):
                self.index_table = records
            else:
                self.content = records if isinstance(records, TextFile) else require_texts(records)
        # After an error, the table options stay visible, since they may be its cause.
        has_failed = self.file.suffix in TABLE_SUFFIXES and not (self.content or self.index_table)
        if self.is_table or has_failed or sheet:
            self._render_table_options()
        with self.title_column:
            display.render_section_heading(path.name, self._describe_content())
        if self.file.suffix not in BINARY_SUFFIXES:
            detected_encoding = self.content and self.content.encoding
            self.field_columns[2].selectbox(
                "Encoding",
                _ENCODINGS.split(),
                None,
                key=f"{self.key}:encoding",
                placeholder=f"{detected_encoding} (found)" if detected_encoding else "Automatic",
                accept_new_options=True,
            )

    def _get_cached(self, step: str, compute_result: Callable[[], Result], *inputs: Any) -> Result:
        """Return the result of `compute_result`, cached by `step` and `inputs` so that a rerun does not reread the
        file.
        """
        results = st.session_state["_read"]
        if results.get((self.path, step), (None,))[0] != inputs:
            try:
                results[self.path, step] = (inputs, compute_result())
            except MTAssayError as error:
                results[self.path, step] = (inputs, error)
        if isinstance(result := results[self.path, step][1], MTAssayError):
            raise InputError(str(result))
        return result

    def _read_content(self) -> ImportBatch | IndexTable | TextFile:
        reader = self._get_cached("format", lambda: find_reader(self.file, "texts"), self.parser_options)
        if reader is text_table:
            self.is_table = True
            return self._read_table()
        if reader:
            file = self.file.replace_options(self.reader_options)
            return self._get_cached("content", lambda: reader.read_file(file), self.reader_options)
        check_plain_text(self.file)
        return self._get_cached(
            "content", lambda: read_lines(self.path, self.reader_options.encoding), self.reader_options.encoding
        )

    def _render_table_options(self) -> None:
        self.field_columns[0].checkbox("Has a header", True, key=f"{self.key}:header")
        sheets, sheet = st.session_state.get(f"_{self.key}:sheets", ((), None))
        if len(sheets) > 1:
            self.field_columns[1].selectbox("Sheet", sheets, sheets.index(sheet), key=f"{self.key}:sheet")

    def _read_table(self) -> ImportBatch:
        reader_options = self.reader_options
        raw_table = self._get_cached("table", lambda: text_table.read_text_table(self.file), self.parser_options)
        st.session_state[f"_{self.key}:sheets"] = (raw_table.sheets, raw_table.sheet)
        self.reader_options = replace(reader_options, columns=self._select_column_roles(raw_table, reader_options))
        return self._get_cached(
            "content", lambda: text_table.convert_table_to_batch(raw_table, self.reader_options), self.reader_options
        )

    def _select_column_roles(self, raw_table: RawTable, reader_options: ReaderOptions) -> dict[str, str]:
        """Return the role of every column if the user corrected one, and an empty dict otherwise.

        After a correction all roles are explicit, so that detection cannot change another one unnoticed.
        """
        layout = self._get_cached("layout", lambda: infer_column_layout(raw_table, reader_options), reader_options)
        selected_roles = {}
        for column, label, role in zip(_create_columns(len(layout.labels)), layout.labels, layout.roles, strict=True):
            key = f"{self.key}:{raw_table.sheet}:{label}:{role}"
            selected_roles[label] = column.selectbox(
                escape_markdown(label[:40]),
                list(COLUMN_ROLE_LABELS),
                list(COLUMN_ROLE_LABELS).index(role),
                COLUMN_ROLE_LABELS.__getitem__,
                key,
            )
        return {} if list(selected_roles.values()) == layout.roles else selected_roles

    def _describe_content(self) -> str:
        if isinstance(self.content, TextFile):
            return format_count(self.content.content_line_count, "line")
        if not self.content:
            return ""
        role_counts = Counter(record.role for record in self.content.systems if record.role != TARGET)
        system_descriptions = [
            format_count(count, "output" if role == ENGINE else role) for role, count in role_counts.items()
        ]
        text_descriptions = ["source", *system_descriptions] if self.content.sources else system_descriptions
        return " · ".join(
            [
                format_count(self.content.size, "segment"),
                *([] if is_single_translation(self.content) else text_descriptions),
            ]
        )

    def select_role_and_names(self, detected_file: InputFile) -> InputFile | None:
        with self.container, uploads.catch_input_errors():
            role = None if self.is_table else self._select_role(detected_file)
            input_file = self._apply_role(role)
            if role in (SOURCE, DOCUMENTS):
                return input_file
            if role or detected_file.name:
                label = "Edited system" if role == POST_EDIT else "Name"
                default_name = detected_file.name or Path(self.path.name.removesuffix(".gz")).stem
                input_file = replace(
                    input_file,
                    name=self.field_columns[1].text_input(label, default_name, key=f"{self.key}:{default_name}"),
                )
            return rename_systems(input_file, self._select_system_names(input_file.content))
        return None

    def _select_role(self, detected_file: InputFile) -> str | None:
        excluded_roles = []
        if is_single_translation(detected_file.content):
            excluded_roles.append(_ROLE_FROM_FILE)
        if isinstance(detected_file.content, ImportBatch):
            excluded_roles.append(DOCUMENTS)
        roles = [role for role in _FILE_ROLE_LABELS if role not in excluded_roles]
        index, key = roles.index(detected_file.role or _ROLE_FROM_FILE), f"{self.key}:role"
        # A newly detected role replaces the previous one, unless the user has selected a role.
        if st.session_state.get(f"_{key}") not in roles:
            st.session_state[key] = roles[index]

        def store_selected_role() -> None:
            st.session_state[f"_{key}"] = st.session_state[key]

        role = self.field_columns[0].selectbox(
            "Role", roles, format_func=_FILE_ROLE_LABELS.__getitem__, key=key, on_change=store_selected_role
        )
        return None if role == _ROLE_FROM_FILE else role

    def _apply_role(self, role: str | None) -> InputFile:
        assert self.content
        if isinstance(self.content, TextFile):
            return InputFile(str(self.path), self.content, role)
        if not role or is_single_translation(self.content):
            return apply_role(str(self.path), self.content, role)
        reader_options = replace(self.reader_options, role=role)
        return self._get_cached(
            "role", lambda: read_input_file(self.file.replace_options(reader_options)), reader_options
        )

    def _select_system_names(self, content: ImportBatch | TextFile) -> dict[str, str]:
        """Return the user's name for each system in `content`.

        Scores in a file refer to its original system names, so such systems can be renamed only on the Manage tab.
        """
        if isinstance(content, TextFile) or content.score_sets or content.judgments:
            return {}
        names = [record.name for record in content.systems if record.name and not record.post_edit_of]
        if not names:
            return {}
        with st.expander("Change the names"):
            return {
                name: column.text_input(escape_markdown(name[:40]), name, key=f"{self.key}:name:{name}").strip()
                for column, name in zip(_create_columns(len(names)), names, strict=True)
            }


def _create_columns(count: int) -> list[st.delta_generator.DeltaGenerator]:
    return [column for _ in range(0, count, _COLUMNS_PER_ROW) for column in st.columns(_COLUMNS_PER_ROW)][:count]
