"""The Import page: import texts, scores and glossaries, and manage the stored data."""

import streamlit as st

from mtassay.api.sample import add_sample
from mtassay.db.repositories.catalog import list_testsets
from mtassay.ingest.sample import SAMPLE_NAME
from mtassay.pages.components import access, display, uploads, url, widgets
from mtassay.pages.views.imports import glossary_tab, manage_tab, scores_tab, texts_tab
from mtassay.server.settings import get_workspace

TABS = {
    "texts": ("Texts", texts_tab.render_tab),
    "scores": ("Scores", scores_tab.render_tab),
    "glossary": ("Glossary", glossary_tab.render_tab),
    "manage": ("Manage", manage_tab.render_tab),
}

workspace = get_workspace()
if not access.can_edit():
    display.render_info("This dashboard is shared for reading. Ask its owner for a link that allows changes.")
elif list_testsets(workspace.open_snapshot()):
    tab = widgets.select_tab({name: label for name, (label, _) in TABS.items()})
    _, render_tab = TABS[tab]
    render_tab()
else:
    with st.container():
        if not st.session_state.get(texts_tab.UPLOADER_KEY):
            display.render_summary("The workspace is empty. Add your own translations, or look around with the sample.")
            if st.button("Try the sample", icon=":material/science:"):
                with uploads.render_progress_bar() as progress:
                    add_sample(workspace, progress)
                url.follow_link(url.build_link("overview", testset=SAMPLE_NAME))
                st.rerun()
    texts_tab.render_tab()
