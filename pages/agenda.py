"""The Agenda page: saved views, in the order of a meeting's agenda."""

from dataclasses import replace
from urllib.parse import parse_qs

import streamlit as st

from mtassay.core.formatting import format_count
from mtassay.db.repositories import agenda
from mtassay.pages.components import access, display, toolbar
from mtassay.server.page_names import PAGE_NAMES
from mtassay.server.settings import get_workspace

workspace = get_workspace()
views = agenda.list_saved_views(workspace.open_snapshot())
can_edit = access.can_edit()


def render_edit_form(view: agenda.SavedView) -> None:
    with st.form(f"form:{view.view_id}", border=False, width=340):
        title = st.text_input("Title", view.title, max_chars=200)
        note = st.text_area("Note", view.note, max_chars=5000)
        with st.container(horizontal=True):
            if st.form_submit_button("Save", type="primary"):
                agenda.store_views(workspace, replace(view, title=title.strip(), note=note.strip()))
                st.rerun()
            if st.form_submit_button("Remove from the agenda"):
                agenda.remove_view(workspace, view.view_id)
                st.rerun()


if views:
    display.render_summary(
        f"{format_count(len(views), 'saved view')}.", "Open one, and step through the rest with Next."
    )
else:
    save_instruction = "On any page, click Save view" if can_edit else "An editor can save any view"
    display.render_summary(
        "Nothing is on the agenda yet.", f"{save_instruction} to list it here with a title and a note."
    )
for index, view in enumerate(views):
    with st.container(border=True, horizontal=True, vertical_alignment="center", gap="xsmall"):
        with st.container(gap=None):
            toolbar.render_view_title(view, f"{index + 1}. ")
            display.render_notes([" · ".join([PAGE_NAMES[view.page], *parse_qs(view.query).get("testset", [])])])
        if st.button("Open", key=f"open:{view.view_id}", type="primary"):
            toolbar.open_view(view)
        if can_edit:
            for label, offset in (("Up", -1), ("Down", 1)):
                is_out_of_range = not 0 <= index + offset < len(views)
                if st.button(label, key=f"{label}:{view.view_id}", disabled=is_out_of_range):
                    agenda.move_view(workspace, view.view_id, offset)
                    st.rerun()
            with st.popover("Edit", key=f"edit:{view}"):
                render_edit_form(view)
