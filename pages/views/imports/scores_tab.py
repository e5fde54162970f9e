"""The Scores tab of the Import page, for human judgments and imported metrics."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import streamlit as st

from mtassay.api.campaign_sheets import import_scores_or_sheets
from mtassay.core.errors import InputError, MTAssayError
from mtassay.core.progress import ProgressCallback
from mtassay.db.repositories.catalog import list_systems
from mtassay.ingest.import_summary import ImportSummary
from mtassay.ingest.judgment_records import ScoreOptions
from mtassay.ingest.parsers.decoding import get_suffix
from mtassay.ingest.parsers.tables import TABLE_SUFFIXES, RawTable, read_raw_table
from mtassay.ingest.readers.judgments.index_table import has_index_values
from mtassay.ingest.readers.judgments.judgment_table import JUDGMENT_COLUMN_ROLES
from mtassay.ingest.score_import import parse_scale
from mtassay.measures.criteria import CRITERION_LABELS
from mtassay.pages.components import display, selectors, uploads, url, widgets
from mtassay.server.settings import get_workspace

_FORMATS_NOTE = (
    "A table with the columns segment (or document), system, rater, criterion and score, or with a column a "
    "rater or criterion. Also error marks, MQM files, Appraise exports with their batch file, preferences, "
    "WMT rankings, a campaign's sheet, COMET's JSON, or a number a line."
)
# Replacements for command-line flags in error messages.
_FIELD_LABELS_BY_FLAG = {
    "--scale": "“Scale”",
    "--system": "“System”",
    "--metric or --criterion": "“Criterion” or “Metric”",
    "--criterion": "“Criterion”",
    "--rater": "“Rater”",
    "--wide": "“The columns are”, under “More”",
    "--unlisted": "“Segments not listed are”, under “More”",
    "Name that JSON file with --batches": "Upload that JSON file beside it",
}
_WIDE_LAYOUT_LABELS = {"raters": "Raters", "criteria": "Criteria or metrics", "errors": "Classes of error"}
_UNLISTED_SEGMENT_LABELS = {"clean": "Without errors", "unrated": "Not rated"}
_DIRECTION_LABELS = {False: "Higher is better", True: "Lower is better"}
_PREVIEW_ROW_COUNT = 4


def render_tab() -> None:
    workspace = get_workspace()
    db = workspace.open_snapshot()
    testset = selectors.select_testset(db)
    files = st.file_uploader("Files of scores", accept_multiple_files=True, key="scores:files")
    display.render_notes([_FORMATS_NOTE])
    if not files:
        return
    paths = [uploads.save_upload(file) for file in files]
    system_names = [system.name for system in list_systems(db, testset.id)]
    option_values, scale_text = _select_basic_options(system_names)
    preview_container = st.container()
    with st.expander("More"):
        option_values |= _select_advanced_options()
        if raw_table := _read_preview_table(paths[0], option_values["encoding"]):
            option_values |= _select_sheet_and_columns(paths[0], raw_table, preview_container)
    can_replace = uploads.render_replace_checkbox("scores:replace")

    def run_score_import(progress: ProgressCallback) -> ImportSummary:
        options = ScoreOptions(
            scale=parse_scale(scale_text) if scale_text else None, pair=testset.pair, **option_values
        )
        try:
            return import_scores_or_sheets(workspace, testset.name, paths, options, can_replace, progress)
        except MTAssayError as error:
            raise InputError(
                re.sub("|".join(_FIELD_LABELS_BY_FLAG), lambda match: _FIELD_LABELS_BY_FLAG[match[0]], str(error))
            ) from error

    if st.button("Import the scores", type="primary") and (summary := uploads.run_import(run_score_import)):
        page = "overview" if option_values.get("metric") else "ratings"
        if raw_table and has_index_values(raw_table, has_systems=bool(system_names)):
            page = "translatability"
        display.render_link_button(f"Open {page.title()}", url.build_link(page, testset=summary.testset))


def _select_basic_options(system_names: list[str]) -> tuple[dict[str, Any], str]:
    """Render the options that most files need, and return their values and the unparsed scale text."""
    score_types = ("Raters' judgments", "A metric's scores")
    is_metric = st.radio("They hold", score_types, horizontal=True, key="scores:kind") == score_types[1]
    placeholder_options: dict[str, Any] = {"placeholder": "As in the file"}
    scale_text = ""
    with widgets.create_row():
        if is_metric:
            name = st.text_input("Metric", key="scores:metric", **placeholder_options).strip()
            option_values: dict[str, Any] = {"metric": name}
        else:
            help_text = "Choose a built-in criterion, or type the name of your own."
            criterion = st.selectbox(
                "Criterion",
                CRITERION_LABELS,
                None,
                lambda name: CRITERION_LABELS.get(name, name),
                accept_new_options=True,
                help=help_text,
                **placeholder_options,
            )
            scale_text = st.text_input("Scale", placeholder="Such as 1-5", key="scores:scale").strip()
            rater = st.text_input("Rater", key="scores:rater", **placeholder_options).strip()
            option_values = {"criterion": criterion, "rater": rater or None}
        option_values["system"] = st.selectbox("System", system_names, None, **placeholder_options)
    if not is_metric:
        option_values["by_model"] = st.checkbox("The raters are models, not people", key="scores:model")
    return option_values, scale_text


def _select_advanced_options() -> dict[str, Any]:
    def select_option(label: str, options: dict[Any, str]) -> Any:
        return st.selectbox(label, list(options), None, options.__getitem__, placeholder="Automatic")

    with st.container(horizontal=True):
        option_values = {
            "lower_is_better": select_option("Direction", _DIRECTION_LABELS),
            "wide": select_option("The columns are", _WIDE_LAYOUT_LABELS),
            "unlisted": select_option("Segments not listed are", _UNLISTED_SEGMENT_LABELS),
            "encoding": st.text_input("Encoding", placeholder="Automatic", key="scores:encoding").strip() or None,
        }
    return option_values | {"description": st.text_input("What your own criterion asks", key="scores:about") or None}


@st.cache_data(max_entries=4, show_spinner=False)
def _read_preview_table(path: Path, encoding: str | None, sheet: str | None = None) -> RawTable | None:
    """Return the first rows of `path`, or None if it is not a readable table."""
    if get_suffix(path) not in TABLE_SUFFIXES or get_suffix(path) == ".json":
        return None
    try:
        raw_table = read_raw_table(path, encoding, sheet)
    except MTAssayError:
        return None  # the import reports the error
    return replace(
        raw_table, rows=raw_table.rows[:_PREVIEW_ROW_COUNT], line_numbers=raw_table.line_numbers[:_PREVIEW_ROW_COUNT]
    )


def _select_sheet_and_columns(path: Path, raw_table: RawTable, preview_container: Any) -> dict[str, Any]:
    sheet = None
    if len(raw_table.sheets) > 1:
        sheet = st.selectbox(
            "Sheet", raw_table.sheets, list(raw_table.sheets).index(raw_table.sheet or raw_table.sheets[0])
        )
        raw_table = _read_preview_table(path, None, sheet) or raw_table
    with preview_container:
        display.render_notes([f"The first rows of {path.name}:"])
        headings = [f"{name or '–'}{' ' * index}" for index, name in enumerate(raw_table.header)]
        st.dataframe({name: raw_table.get_column(index) for index, name in enumerate(headings)}, row_height=30)
    display.render_notes(["If a column is not recognised by its name, give it its role here."])
    with st.container(horizontal=True):
        headings_by_role = {
            role: st.selectbox(f"{role.title()} column", raw_table.header, None, placeholder="By name", width=160)
            for role in JUDGMENT_COLUMN_ROLES
        }
    return {"sheet": sheet, "columns": {heading: role for role, heading in headings_by_role.items() if heading}}
