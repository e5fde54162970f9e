"""The Rate page: campaign setup and progress for a lead, and the annotation panel for a rater."""

import streamlit as st

from mtassay.db.repositories.campaigns import find_campaign, list_campaigns
from mtassay.db.repositories.catalog import list_testsets
from mtassay.pages.components import access, display, sidebar, widgets
from mtassay.pages.views.rate import annotation_panel, campaign_progress, campaign_setup
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.selection import Selection
from mtassay.server.settings import get_workspace

METHOD = """
Items are drawn at random from a seed, and every system gets as many as any other. For scales, errors and
preferences all systems are judged on the same segments. Each rater sees the items in an order of their own,
without the system's name or the reference; a pair's sides are drawn too. Fluency is asked without the
source. An answer is on disk before the next item shows, and counts on the Ratings and Agreement pages at
once. If a judged text is replaced or removed, its items are withdrawn and their answers are set aside.
"""


def render_rater_view(campaign_id: int, rater: str) -> None:
    db = get_workspace().open_snapshot()
    campaign = find_campaign(db, campaign_id)
    if not campaign or rater not in campaign.raters:
        display.render_info("This link leads to no campaign. Ask the person who sent it for a new one.")
        return
    testset_name = next(testset.name for testset in list_testsets(db) if testset.id == campaign.testset_id)
    annotation_panel.render_panel(QueryContext.from_selection(db, Selection(testset_name)), campaign, rater)


def render_lead_view() -> None:
    context = sidebar.select_context()
    testset_campaigns = list_campaigns(context.db, context.testset.id)
    summary_container = st.container()
    tab_labels = {"campaigns": "Campaigns"} if testset_campaigns or not access.can_edit() else {}
    tab_labels |= {"new": "New campaign"} if access.can_edit() else {}
    if (widgets.select_tab(tab_labels) if testset_campaigns and len(tab_labels) > 1 else min(tab_labels)) == "new":
        campaign_setup.render_setup_form(context, summary_container)
    elif testset_campaigns:
        campaign_progress.render_campaign(context.unfiltered, testset_campaigns, summary_container)
    else:
        display.render_info("This test set has no campaign. It takes an editor's link to set one up.")
    display.render_method_note(METHOD)


if rater_identity := access.get_rater_identity():
    render_rater_view(*rater_identity)
else:
    render_lead_view()
