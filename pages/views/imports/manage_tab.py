"""The Manage tab of the Import page: renaming, system families and removal."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from mtassay.core.errors import InputError, MTAssayError
from mtassay.core.formatting import format_count
from mtassay.db.repositories.catalog import System, TestSet, list_systems
from mtassay.db.repositories.deletion import count_judgments
from mtassay.db.storage.workspace import Workspace
from mtassay.ingest import management
from mtassay.pages.components import access, display, selectors, url
from mtassay.server.settings import get_workspace

_COLUMN_WIDTHS = [3, 2, 2, 1.2]


def render_tab() -> None:
    workspace = get_workspace()
    db = workspace.open_snapshot()
    testset = selectors.select_testset(db)
    if outcome := st.session_state.pop("_managed", None):
        outcome[0](outcome[1])
    systems = list_systems(db, testset.id)
    name_column, details_column, remove_column = st.columns([3, 4, 1.2], vertical_alignment="bottom")
    with name_column:
        _render_text_field(
            "Name", testset.name, f"name:{testset.id}", partial(_rename_testset, workspace, testset), True
        )
    with details_column:
        display.render_notes([f"{testset.pair} · {format_count(testset.segment_count, 'segment')}"])
    with remove_column:
        judgment_count = count_judgments(db, testset)
        loss_warning = (
            f"Its {format_count(judgment_count, 'judgment')} will be lost with it. " if judgment_count else ""
        )
        question = f"Remove the test set '{testset.name}'? {loss_warning}This cannot be undone."
        _render_remove_confirmation(question, f"testset:{testset.id}", partial(_remove_testset, workspace, testset))
    display.render_section_heading("Systems", "Change a name or a family (such as SMT, NMT or LLM), and press Enter.")
    for system in systems:
        _render_system_row(workspace, testset, system, is_first=system is systems[0])
    display.render_link_button(
        "Add a system", url.build_link("import", tab="texts", into=testset.name), icon=":material/add:"
    )


def _render_system_row(workspace: Workspace, testset: TestSet, system: System, is_first: bool) -> None:
    def rename_system(name: str) -> str:
        management.rename_system(workspace, testset.name, system.name, name)
        url.remove_parameters("system", "reference")
        return f"Renamed '{system.name}' to '{name}'."

    def set_family(family: str) -> str:
        management.set_families(workspace, testset.name, {system.name: family})
        return f"{system.name} is of the family {family}." if family else f"{system.name} has no family."

    def remove_system() -> str:
        archived_count = management.remove_system(workspace, testset.name, system.name)
        url.remove_parameters("system", "reference")
        return f"Removed '{system.name}'. {management.describe_archived_judgments(archived_count)}".strip()

    name_column, family_column, details_column, remove_column = st.columns(_COLUMN_WIDTHS, vertical_alignment="bottom")
    with name_column:
        _render_text_field("System", system.name, f"name:{system.id}", rename_system, is_first)
    with family_column:
        _render_text_field("Family", system.family or "", f"family:{system.id}", set_family, is_first)
    with details_column:
        display.render_notes([f"{system.role} · {format_count(system.coverage, 'segment')}"])
    with remove_column:
        question = f"Remove '{system.name}'? Any judgments of it stop counting, and are kept with its text."
        _render_remove_confirmation(question, f"system:{system.id}", remove_system)


def _rename_testset(workspace: Workspace, testset: TestSet, name: str) -> str:
    url.update_parameters(testset=management.rename_testset(workspace, testset.name, name))
    return f"Renamed '{testset.name}' to '{name}'."


def _remove_testset(workspace: Workspace, testset: TestSet) -> str:
    management.remove_testset(workspace, testset.name)
    url.remove_parameters("testset")
    st.session_state.pop("_selection", None)
    return f"Removed '{testset.name}'."


def _apply_change(change: Callable[[], str]) -> None:
    """Call `change` from a callback, and store its result message or error for the next script run to render."""
    try:
        if not access.can_edit():
            raise InputError("This link no longer allows changes.")
        st.session_state["_managed"] = (display.render_success, change())
    except MTAssayError as error:
        st.session_state["_managed"] = (display.render_error, str(error))


def _render_text_field(
    label: str, value: str, key: str, on_change: Callable[[str], str], is_label_visible: bool
) -> None:
    key = f"manage:{key}"
    st.session_state[key] = value
    st.text_input(
        label,
        key=key,
        on_change=lambda: _apply_change(lambda: on_change(st.session_state[key].strip())),
        label_visibility="visible" if is_label_visible else "collapsed",
    )


def _render_remove_confirmation(question: str, key: str, on_confirm: Callable[[], str]) -> None:
    with st.popover("Remove", width="stretch", key=f"asking:{key}"):
        display.render_warning(question)
        st.button("Yes, remove it", key=f"remove:{key}", type="primary", on_click=_apply_change, args=(on_confirm,))
