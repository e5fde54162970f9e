"""The progress of each rater in a campaign."""

from collections import Counter

from mtassay.annotation.answers import load_answers
from mtassay.annotation.assignments import get_campaign_items
from mtassay.annotation.tasks import TASKS, get_task
from mtassay.core.formatting import format_count, format_model_suffix
from mtassay.db.repositories.campaigns import Campaign, list_campaigns, load_model_flags
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import Column, Table

CAMPAIGN = Column("campaign", "Campaign")
ITEMS = Column("items", "Items", "How many each rater is asked.")
DONE = Column("done", "Done", "The share of the items that are answered.", 0, is_share=True)


@cache_by_judgment_revision
def build_progress_table(unfiltered_context: QueryContext, campaign: Campaign) -> Table:
    """Build a table with one row for each rater of `campaign`."""
    active_items, withdrawn_items = get_campaign_items(unfiltered_context, campaign)
    assigned_item_ids = {item.item for item in filter(get_task(campaign.kind).is_assigned, active_items)}
    answer_counts = Counter(
        rater for rater, item in load_answers(unfiltered_context.db, campaign) if item in assigned_item_ids
    )
    is_model_by_rater = load_model_flags(unfiltered_context.db, campaign.testset_id)
    cells = {
        Column("rater", "Rater"): campaign.raters,
        Column("rater_is", "Is a"): ["model" if is_model_by_rater.get(name) else "person" for name in campaign.raters],
        Column("answered", "Answered"): [answer_counts[rater] for rater in campaign.raters],
        ITEMS: [len(assigned_item_ids)] * len(campaign.raters),
        DONE: [
            answer_counts[rater] / len(assigned_item_ids) if assigned_item_ids else None for rater in campaign.raters
        ],
    }
    note = (
        f"Withdrawn, because a text was replaced or removed: {format_count(len(withdrawn_items), 'item')}. "
        "Answers to those are kept, with the text that was judged, in the view set_aside_judgments."
    )
    return Table.from_columns(f"Progress of {campaign.name}", cells, [note] if withdrawn_items else [])


def summarize_progress(table: Table) -> str:
    """Return a sentence that summarizes `table`, which comes from `build_progress_table`."""
    if not len(table) or not table["items"][0]:
        return "All of this campaign's items are withdrawn." if len(table) else "This campaign has no raters."
    finished_count, answers_text = table["done"].count(1), f"{sum(table['answered']):,} of {sum(table['items']):,}"
    suffix = format_model_suffix(rater_type == "model" for rater_type in table["rater_is"])
    return f"{finished_count} of {format_count(len(table), 'rater')} finished; {answers_text} answers are in{suffix}."


@cache_by_judgment_revision
def build_campaigns_table(unfiltered_context: QueryContext) -> Table:
    """Build a table with one row for each campaign."""
    rows = []
    for campaign in list_campaigns(unfiltered_context.db, unfiltered_context.testset.id):
        if campaign.kind not in TASKS:
            rows.append(
                (campaign.name, campaign.kind, "not installed", len(campaign.raters), None, None, campaign.sample)
            )
            continue
        progress_table = build_progress_table(unfiltered_context, campaign)
        assignment_count = sum(progress_table["items"])
        values = (
            len(progress_table),
            max(progress_table["items"], default=None),
            sum(progress_table["answered"]) / assignment_count if assignment_count else None,
        )
        state = "closed" if campaign.is_closed else "open"
        rows.append((campaign.name, TASKS[campaign.kind].label, state, *values, campaign.sample))
    detail_columns = (Column("kind", "Kind"), Column("state", "State"), Column("raters", "Raters"))
    return Table.from_rows("Campaigns", (CAMPAIGN, *detail_columns, ITEMS, DONE, Column("sample", "Sample")), rows)
