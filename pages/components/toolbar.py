"""The toolbar beside each page's title (Copy link, Save view), and the current agenda item below it."""

from html import escape
from pathlib import Path
from urllib.parse import parse_qs, urlencode

import streamlit as st

from mtassay.core.errors import MTAssayError
from mtassay.db.repositories import agenda
from mtassay.exports.markup import render_highlighted_text
from mtassay.pages.components import display, url
from mtassay.server.page_names import PAGE_NAMES
from mtassay.server.revision import get_revision
from mtassay.server.settings import get_workspace

AGENDA_PARAMETER = "agenda"
_STYLE, _SCRIPT = (Path(__file__).with_suffix(suffix).read_text("utf-8") for suffix in (".css", ".js"))
_COPY_LINK_HTML = f"""<style>{_STYLE}</style>
<button id="copy-link" aria-live="polite" title="A link to this view. It holds no key.">Copy link</button>
<script>{_SCRIPT}</script>"""


def render_toolbar(title: str, can_save: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        st.title(title, anchor=False)
        st.html(_COPY_LINK_HTML, width="content", unsafe_allow_javascript=True)
        if can_save:
            _render_save_form(title.lower())
    with st.container():
        if save_error := st.session_state.pop("_not_saved", None):
            display.render_error(save_error)
        if AGENDA_PARAMETER in st.query_params:
            _render_agenda_item(st.query_params[AGENDA_PARAMETER])


def render_page_metadata(rendered_revision: str | None) -> None:
    """Pass toolbar.js the systems and references that "All" expands to, and the `rendered_revision` to poll against,
    if any.
    """
    pinned_query = escape(urlencode(url.get_explicit_system_parameters(), doseq=True))
    # If the revision changed during this run, the page may show an import summary, which a rerun would clear.
    can_rerun = rendered_revision == get_revision()
    attributes = f'data-named="{pinned_query}" data-revision="{rendered_revision or ""}" data-may-redraw="{can_rerun}"'
    st.html(f'<span id="page-facts" {attributes}></span>', unsafe_allow_javascript=True)
    st.button("Show the new data", key="new_data", type="primary", icon=":material/refresh:")


def _render_save_form(page: str) -> None:
    popover = st.popover("Save view", key="_saving", on_change="rerun")
    if not popover.open:
        return
    with popover, st.form("_save_view", border=False, width=340):
        st.text_input("Title", key="_view_title", max_chars=200)
        st.text_area("Note", key="_view_note", placeholder="What to look at, or to decide", max_chars=5000)
        help_text = "Systems and references that arrive later stay out of this view."
        st.checkbox("Keep to today's systems", True, key="_view_is_fixed", help=help_text)
        st.form_submit_button("Add to the agenda", type="primary", on_click=_save_view, args=(page,))


def _save_view(page: str) -> None:
    state, workspace = st.session_state, get_workspace()
    parameters = {key: values for key, values in url.get_parameters().items() if key != AGENDA_PARAMETER}
    state["_saving"] = False
    try:
        if state["_view_is_fixed"]:
            parameters |= url.get_explicit_system_parameters()
        title = state["_view_title"].strip() or PAGE_NAMES[page]
        agenda.add_view(workspace, title, state["_view_note"].strip(), page, urlencode(parameters, doseq=True))
        st.toast("Added to the agenda, under Results.")
    except MTAssayError as error:
        state["_not_saved"] = str(error)


def open_view(view: agenda.SavedView) -> None:
    st.switch_page(url.get_page_file(view.page), query_params=parse_qs(view.query) | {AGENDA_PARAMETER: [view.view_id]})


def _render_agenda_item(view_id: str) -> None:
    views = agenda.list_saved_views(get_workspace().open_snapshot())
    index = next((index for index, view in enumerate(views) if view.view_id == view_id), None)
    if index is None:
        display.render_notes(["This view is no longer on the agenda."])
        return
    with st.container(border=True, horizontal=True, vertical_alignment="center", gap="xsmall"):
        with st.container():
            render_view_title(views[index], f"{index + 1} of {len(views)}: ")
        if st.button("Previous", key="_item_before", disabled=index == 0):
            open_view(views[index - 1])
        if st.button("Next", key="_item_after", disabled=index == len(views) - 1):
            open_view(views[index + 1])


def render_view_title(view: agenda.SavedView, prefix: str) -> None:
    note = render_highlighted_text(view.note) if view.note else ""
    st.html(f"<strong>{prefix}<bdi>{escape(view.title)}</bdi></strong>{note}")
