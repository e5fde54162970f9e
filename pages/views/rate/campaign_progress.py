"""The lead's view of a campaign: progress, rater links and spreadsheets."""

import re
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mtassay.annotation.assignments import get_campaign_items
from mtassay.annotation.campaign_progress import build_campaigns_table, build_progress_table, summarize_progress
from mtassay.annotation.campaigns import add_raters, remove_campaign, remove_rater, set_campaign_closed
from mtassay.annotation.sheet_import import import_campaign_sheets
from mtassay.annotation.tasks import get_task
from mtassay.core.errors import MTAssayError
from mtassay.db.repositories.campaigns import Campaign
from mtassay.exports.campaign_sheet import export_campaign_sheet
from mtassay.ingest.parsers.tables import read_raw_table
from mtassay.pages.components import access, display, uploads, url, widgets
from mtassay.pages.components.markup import escape_markdown
from mtassay.pages.views.rate.campaign_setup import parse_names
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.selection import Selection
from mtassay.server.auth_middleware import is_shared
from mtassay.server.settings import get_workspace

_NOT_SHARED_MESSAGE = (
    "These links work on this computer only. Send raters elsewhere their Excel sheet, or start the dashboard "
    "with “mtassay serve --share”."
)


def _render_result_links(unfiltered_context: QueryContext, campaign: Campaign, active_rater_count: int) -> None:
    active_items, withdrawn_items = get_campaign_items(unfiltered_context, campaign)
    task, item = get_task(campaign.kind), (active_items or withdrawn_items)[0]
    ratings_link = url.build_link("ratings", tab=task.ratings_tab, criterion=item.criterion)
    display.render_link_button("See the ratings", ratings_link, disabled=not active_rater_count)
    agreement_link = url.build_link("agreement", criterion=task.get_agreement_criterion(item))
    display.render_link_button("See the agreement", agreement_link, disabled=active_rater_count < 2)


def render_campaign(
    unfiltered_context: QueryContext, campaigns: list[Campaign], summary_container: DeltaGenerator
) -> None:
    campaigns_by_id = {str(campaign.id): campaign for campaign in reversed(campaigns)}
    labels = {
        key: f"{campaign.name} (closed)" if campaign.is_closed else campaign.name
        for key, campaign in campaigns_by_id.items()
    }
    control_row = widgets.create_row()
    with control_row:
        campaign = campaigns_by_id[widgets.select_one("Campaign", "campaign", labels)]
    with uploads.catch_input_errors():  # a campaign of an uninstalled kind can still be closed and removed
        task, table = get_task(campaign.kind), build_progress_table(unfiltered_context, campaign)
        with control_row:
            _render_result_links(unfiltered_context, campaign, sum(map(bool, table["answered"])))
            st.button("Refresh")
        with summary_container:
            display.render_summary(summarize_progress(table), f"{task.label} · {campaign.sample}")
        display.render_table(table)
        if access.can_edit():
            _render_raters(unfiltered_context, campaign, table.filter_rows(rater_is="person")["rater"])
            _render_sheet_import(unfiltered_context, campaign)
    if access.can_edit():
        _render_close_controls(campaign)
    if len(campaigns) > 1:
        display.render_section_heading("All campaigns")
        ids_by_name = {other_campaign.name: other_campaign.id for other_campaign in campaigns}
        display.render_table(
            build_campaigns_table(unfiltered_context),
            lambda row: url.build_link("rate", campaign=ids_by_name[row["campaign"]]),
            "Open",
        )


def _export_sheet(testset_name: str, campaign: Campaign, rater: str) -> bytes:
    return export_campaign_sheet(
        QueryContext.from_selection(get_workspace().open_snapshot(), Selection(testset_name)), campaign, rater
    )


def _render_raters(unfiltered_context: QueryContext, campaign: Campaign, human_raters: list[str]) -> None:
    help_text = "Send each rater their own link or their own sheet. Whoever has a link answers in that name."
    display.render_section_heading(
        "Links and sheets", help_text if human_raters else "Add yourself as a rater to try this campaign."
    )
    if human_raters and not is_shared():
        display.render_info(_NOT_SHARED_MESSAGE)
    for rater in human_raters:
        name_column, link_column, open_column, sheet_column, actions_column = st.columns(
            [1.6, 6, 1.1, 1.7, 1.4], vertical_alignment="center"
        )
        name_column.markdown(escape_markdown(rater))
        rater_url = access.get_rater_link(campaign.id, rater)
        link_column.code(rater_url, language=None, wrap_lines=True)
        open_column.link_button("Open", rater_url, key=f"open:{rater}")
        file_name = re.sub(r"\W+", "-", f"{campaign.name} {rater}").strip("-") + ".xlsx"
        build_file = partial(_export_sheet, unfiltered_context.testset.name, campaign, rater)
        sheet_column.download_button("Excel sheet", build_file, file_name, key=f"sheet:{rater}", on_click="ignore")
        with actions_column.popover("More", key=f"more:{rater}"):
            _render_rater_actions(campaign, rater)
    with st.form("raters", clear_on_submit=True, border=False):
        row = widgets.create_row()
        names_text = row.text_input("More raters", placeholder="Names, with commas between")
        is_submitted = row.form_submit_button("Add")
    if is_submitted:
        with uploads.catch_input_errors():
            add_raters(get_workspace(), campaign, parse_names(names_text))
            st.rerun()


def _render_rater_actions(campaign: Campaign, rater: str) -> None:
    help_text = "The old link stops working."
    if st.button("Make a new link", key=f"renew:{rater}", help=help_text):
        access.revoke_rater_link(campaign.id, rater)
        st.rerun()
    if st.button("Take off the campaign", key=f"drop:{rater}", help="Their judgments stay."):
        remove_rater(get_workspace(), campaign, rater)
        st.rerun()


def _render_sheet_import(unfiltered_context: QueryContext, campaign: Campaign) -> None:
    summary, error_message = (
        st.session_state.pop(name, None) for name in ("_sheet_import_summary", "_sheet_import_error")
    )
    # A new key for each attempt clears the uploader, so that a corrected sheet is not added to the invalid one.
    key = f"sheets:{campaign.id}:{st.session_state.setdefault('_sheet_import_count', 0)}"
    with st.expander("Import filled-in sheets"):
        files = st.file_uploader("Sheets", accept_multiple_files=True, key=key)
        can_replace = uploads.render_replace_checkbox("replace answers")
        if st.button("Import the answers", disabled=not files):
            st.session_state["_sheet_import_count"] += 1
            try:
                raw_tables = [read_raw_table(uploads.save_upload(upload)) for upload in files]
                st.session_state["_sheet_import_summary"] = import_campaign_sheets(
                    get_workspace(), unfiltered_context.testset.name, raw_tables, can_replace
                )
            except MTAssayError as error:
                st.session_state["_sheet_import_error"] = uploads.to_browser_message(str(error))
            st.rerun()  # so that the progress table includes the imported answers
        if error_message:
            display.render_error(error_message, "Nothing was imported. Upload the sheets again.")
        if summary:
            uploads.render_import_summary(summary)


def _render_close_controls(campaign: Campaign) -> None:
    with st.expander("Close or remove the campaign"):
        display.render_notes(["A closed campaign takes no more answers. Its judgments stay, even if it is removed."])
        row = st.container(horizontal=True)
        if row.button("Reopen" if campaign.is_closed else "Close"):
            set_campaign_closed(get_workspace(), campaign, not campaign.is_closed)
            st.rerun()
        help_text = "Close it first. Its links and sheets stop working for good."
        if row.button("Remove", disabled=not campaign.is_closed, help=help_text):
            remove_campaign(get_workspace(), campaign)
            url.follow_link(url.build_link("rate", campaign=None))
            st.rerun()
