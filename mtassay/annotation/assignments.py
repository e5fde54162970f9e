"""The items that each rater gets, in that rater's order."""

import hashlib

from mtassay.annotation.tasks import get_task
from mtassay.db.repositories.campaigns import Assignment, Campaign, CampaignItem, load_items
from mtassay.queries.core.cache import cache_by_text_revision
from mtassay.queries.core.context import QueryContext


@cache_by_text_revision
def get_campaign_items(
    unfiltered_context: QueryContext, campaign: Campaign
) -> tuple[list[CampaignItem], list[CampaignItem]]:
    """Return the active items and the withdrawn items of `campaign`."""
    return load_items(unfiltered_context.db, campaign.id)


@cache_by_text_revision
def get_rater_assignments(unfiltered_context: QueryContext, campaign: Campaign, rater: str) -> list[Assignment]:
    """Return the assignments of `rater`, grouped by criterion and in a rater-specific pseudorandom order.

    Withdrawing an item does not change the order or the sides of the other items.
    """
    task, items = get_task(campaign.kind), get_campaign_items(unfiltered_context, campaign)[0]
    criteria = list(dict.fromkeys(item.criterion for item in items))
    digests = {item.item: hashlib.sha256(f"{campaign.name}\n{rater}\n{item.item}".encode()).digest() for item in items}
    return [
        Assignment.from_item(campaign, item, task.randomizes_sides and digests[item.item][-1] % 2 == 1)
        for item in sorted(items, key=lambda item: (criteria.index(item.criterion), digests[item.item]))
        if task.is_assigned(item)
    ]
