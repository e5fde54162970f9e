"""The Texts tab of the Import page: file upload, preview, and a redirect to the Overview."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import streamlit as st

from mtassay.core.languages import LanguagePair
from mtassay.core.progress import ProgressCallback
from mtassay.db.repositories.catalog import list_testsets
from mtassay.db.storage.workspace import Workspace
from mtassay.ingest.assembly import assemble_batch
from mtassay.ingest.detection.languages import get_language_names, infer_language_pair
from mtassay.ingest.import_summary import ImportSummary
from mtassay.ingest.index_import import import_indices
from mtassay.ingest.pipeline import find_stored_testset, import_batch, import_request
from mtassay.ingest.readers.judgments.index_table import IndexTable
from mtassay.ingest.readers.testset_lookup import TestSetLookup
from mtassay.ingest.records import ImportBatch
from mtassay.ingest.request import ImportRequest
from mtassay.ingest.template import build_template_workbook
from mtassay.pages.components import display, uploads, url, widgets
from mtassay.pages.views.imports import preview
from mtassay.pages.views.imports.file_panels import render_file_panels
from mtassay.server.settings import get_workspace

_FORMATS_NOTE = (
    "A spreadsheet (Excel, CSV, TSV, JSON Lines, Parquet), TMX, XLIFF from Trados, memoQ and others, "
    "WMT's XML or SGML, or plain text with a line for each segment."
)
_OTHER_TABS_NOTE = "A glossary and ratings go in after the texts, on this page's Glossary and Scores tabs."
UPLOADER_KEY = "import:files"
_LANGUAGE_LABELS = {"source": "Source language", "target": "Target language"}


def render_tab() -> None:
    workspace = get_workspace()
    testset_names = [testset.name for testset in list_testsets(workspace.open_snapshot())]
    target_testset = (
        widgets.select_optional("Add to", "into", testset_names, placeholder="A new test set", width=400)
        if testset_names
        else None
    )
    files = st.file_uploader("Drop your files here", accept_multiple_files=True, key=UPLOADER_KEY)
    if not files:
        for key in ("_read", "_languages"):
            st.session_state.pop(key, None)
        display.render_notes([_FORMATS_NOTE, _OTHER_TABS_NOTE])
        st.download_button(
            "Get a template spreadsheet",
            build_template_workbook,
            "mtassay-template.xlsx",
            on_click="ignore",
            icon=":material/download:",
        )
        _render_wmt_download(workspace)
        return
    paths = [uploads.save_upload(file) for file in files]
    existing_testset = find_stored_testset(workspace, target_testset) if target_testset else None
    records = _read_records(paths, existing_testset)
    translatability_indices = records if isinstance(records, IndexTable) else None
    batch = records if isinstance(records, ImportBatch) else None
    if not batch and len(paths) > 1:
        display.render_info(_OTHER_TABS_NOTE)
    name, language_codes = (
        (target_testset, ()) if target_testset else _select_name_and_languages(paths, testset_names, batch)
    )
    if not batch and not translatability_indices:
        return
    display.render_warning(*map(uploads.to_browser_message, batch.warnings if batch else ()))
    with uploads.catch_input_errors():
        pair = _parse_language_pair(language_codes)
        if not target_testset and name in testset_names:
            display.render_error(f"'{name}' is here already. Choose it under “Add to”, or give another name.")
        elif translatability_indices:
            display.render_info("This table has translatability figures (QI, TI) and no texts.")
            _render_import_button(
                bool(target_testset),
                lambda can_replace, _: import_indices(
                    workspace, name, translatability_indices, pair, None, can_replace
                ),
                "translatability",
            )
        elif not target_testset and not pair:
            display.render_info("Choose the source and the target language.")
        elif batch:
            _render_import_button(
                bool(target_testset), partial(_run_batch_import, workspace, name, replace(batch, pair=pair))
            )
    if batch:
        preview.render_preview(batch)


def _run_batch_import(
    workspace: Workspace, name: str, batch: ImportBatch, can_replace: bool, progress: ProgressCallback
) -> ImportSummary:
    return import_batch(workspace, name, batch, can_replace, progress=progress)


def _read_records(paths: list[Path], existing_testset: TestSetLookup | None) -> ImportBatch | IndexTable | None:
    with uploads.catch_input_errors():
        pair = (
            existing_testset.pair if existing_testset else _parse_language_pair(st.session_state.get("_languages", ()))
        )
        content = render_file_panels(paths, pair, existing_testset)
        return assemble_batch(content, pair, existing_testset) if isinstance(content, list) else content
    return None


def _parse_language_pair(language_codes: tuple[str | None, ...]) -> LanguagePair | None:
    return LanguagePair.parse(":".join(map(str, language_codes))) if language_codes and all(language_codes) else None


def _select_name_and_languages(
    paths: list[Path], testset_names: list[str], batch: ImportBatch | None
) -> tuple[str, tuple[str | None, ...]]:
    """Render inputs for a new test set's name and languages. The languages are detected until the user selects one."""
    name_column, *language_columns = st.columns([2, 1, 1])
    stem = Path(paths[0].name.removesuffix(".gz")).stem if len(paths) == 1 else "My test set"
    unused_name = next(
        name
        for n in range(1, len(testset_names) + 2)
        if (name := f"{stem} {n}" if n > 1 else stem) not in testset_names
    )
    name = name_column.text_input("Name of the test set", unused_name, key=f"import:name:{stem}")
    detected_pair = infer_language_pair(batch) if batch else None
    default_codes = (
        (detected_pair.source, detected_pair.target) if detected_pair else batch.languages if batch else (None, None)
    )
    selected_codes = st.session_state.get("_languages") or default_codes
    language_codes = tuple(
        code or default_code for code, default_code in zip(selected_codes, default_codes, strict=True)
    )
    names = get_language_names()

    def handle_language_change(changed_side: str) -> None:
        """Store the selected languages, and clear a detected language that equals the new selection."""
        current_codes = {side: st.session_state[f"import:{side}"] for side in _LANGUAGE_LABELS}
        previous_codes = dict(zip(_LANGUAGE_LABELS, st.session_state.get("_languages", ()), strict=False))
        st.session_state["_languages"] = tuple(
            code if side == changed_side or code != current_codes[changed_side] or previous_codes.get(side) else None
            for side, code in current_codes.items()
        )

    for column, (side, label), code in zip(language_columns, _LANGUAGE_LABELS.items(), language_codes, strict=True):
        st.session_state[f"import:{side}"] = code
        column.selectbox(
            label,
            list(dict.fromkeys(filter(None, [code, *names]))),
            0 if code else None,
            lambda tag: f"{names.get(tag.split('-')[0], '')} ({tag})".strip(),
            f"import:{side}",
            "Choose one, or type a code with a region, such as pt-BR.",
            handle_language_change,
            (side,),
            accept_new_options=True,
        )
    return name.strip(), language_codes


def _render_import_button(
    is_adding: bool, import_function: Callable[[bool, ProgressCallback], ImportSummary], page: str = "overview"
) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        is_clicked = st.button("Import", type="primary", key="import:go", width=160)
        can_replace = is_adding and uploads.render_replace_checkbox("import:replace")
    if is_clicked:
        _import_and_redirect(partial(import_function, can_replace), page)


def _import_and_redirect(import_function: Callable[[ProgressCallback], ImportSummary], page: str = "overview") -> None:
    """Run `import_function` and redirect to `page`, unless it replaced data or added none: the user should read that
    summary first.
    """
    if summary := uploads.run_import(import_function):
        results_link = url.build_link(page, testset=summary.testset)
        if summary.replaced or not summary.added:
            display.render_link_button(
                "Go to the Overview" if page == "overview" else f"Open {page.title()}", results_link
            )
        else:
            url.follow_link(results_link)
            st.rerun()


def _render_wmt_download(workspace: Workspace) -> None:
    if not st.toggle("Download a WMT test set instead"):
        return
    from mtassay.ingest.readers.texts.wmt_catalog import list_wmt_testsets, parse_pair_code

    pairs_by_testset, (left, right, _) = list_wmt_testsets(), st.columns([1, 1, 2])
    wmt_testset = left.selectbox("Test set", list(pairs_by_testset))
    pair_code = right.selectbox("Languages", pairs_by_testset[wmt_testset])
    display.render_notes(
        ["sacrebleu downloads it. The sets wmt21/systems, wmt22 and later come with the systems' outputs."]
    )
    if st.button("Download and import", type="primary"):
        request = ImportRequest(pair=parse_pair_code(pair_code), wmt=wmt_testset)
        _import_and_redirect(
            lambda progress: import_request(workspace, f"{wmt_testset} {pair_code}", request, progress=progress)
        )
