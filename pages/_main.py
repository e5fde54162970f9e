"""The entry script: navigation, access control and error handling for every page."""

import streamlit as st

from mtassay.core.errors import MissingDataError, MTAssayError
from mtassay.db.storage.snapshot import release_snapshots_on_exit
from mtassay.pages.components import access, display, downloads, toolbar, url
from mtassay.pages.components.markup import STYLE
from mtassay.server.auth_middleware import KEY_REQUIRED_MESSAGE
from mtassay.server.page_names import PAGE_GROUPS
from mtassay.server.revision import get_revision

# An inline icon, because the browser would fetch Streamlit's built-in icons from Google.
ICON = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">
<path fill="#0072b2" d="M8 2h8v2h-1v5l6 10a2 2 0 0 1-2 3H5a2 2 0 0 1-2-3L9 9V4H8z"/></svg>"""
# These pages hold unfinished user input, and show no result that an import would change.
PAGES_WITHOUT_AUTO_REFRESH = ("Import", "Rate", "Agenda")


def create_page(name: str) -> st.Page:
    return st.Page(url.get_page_file(name.lower()), title=name, url_path=name.lower(), default=name == "Overview")


def render_page(page: st.Page) -> None:
    downloads.set_caption("")
    try:
        page.run()
    except MissingDataError as missing_data_error:
        display.render_missing_data(str(missing_data_error), missing_data_error.import_tab)
    except url.InvalidQueryParameterError as error:
        display.render_error(str(error))
        st.button("Show this page without it", on_click=url.remove_parameters, args=error.keys)
    except MTAssayError as error:
        display.render_error(str(error))


def create_single_page_navigation(page: st.Page) -> st.Page:
    """Register `page` as the only page, without a menu. Streamlit requires a default page at /, which stays blank."""
    return st.navigation([st.Page(lambda: None, default=True), page], position="hidden")


def render_rater_app() -> None:
    page = create_single_page_navigation(create_page("Rate"))
    url.begin_page_run("rate")
    st.title("Rate", anchor=False)
    render_page(page)
    url.finish_page_run()


def render_dashboard() -> None:
    menu = {group: list(map(create_page, names)) for group, names in PAGE_GROUPS.items()}
    page = st.navigation(menu, position="top")
    st.set_page_config(page_title=f"{page.title} · MT Assay")
    url.begin_page_run(page.title.lower())
    toolbar.render_toolbar(page.title, can_save=page.title not in PAGES_WITHOUT_AUTO_REFRESH and access.can_edit())
    rendered_revision = None if page.title in PAGES_WITHOUT_AUTO_REFRESH else get_revision()
    render_page(page)
    url.finish_page_run()
    toolbar.render_page_metadata(rendered_revision)


def render_access_denied() -> None:
    create_single_page_navigation(create_page("Rate"))
    st.title("MT Assay", anchor=False)
    display.render_error(KEY_REQUIRED_MESSAGE)


st.set_page_config("MT Assay", ICON, "wide")
st.html(STYLE)
try:
    with release_snapshots_on_exit():
        if not access.get_role():
            render_access_denied()
        elif access.get_rater_identity():
            render_rater_app()
        else:
            render_dashboard()
except MTAssayError as error:
    display.render_error(str(error))
