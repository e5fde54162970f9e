"""Record answers to campaign items as judgments, and read them back."""

from collections.abc import Sequence
from typing import Any

from mtassay.annotation.judgments import build_set_aside_changes
from mtassay.annotation.tasks import get_task
from mtassay.core.errors import InputError
from mtassay.db.repositories.campaigns import (
    AnswersByKey,
    Campaign,
    CampaignItem,
    find_campaign,
    load_items,
    load_text_revision,
)
from mtassay.db.repositories.catalog import TestSet
from mtassay.db.storage.database import Database
from mtassay.db.storage.workspace import Workspace

# (rater, item, answer)
type RaterAnswer = tuple[str, CampaignItem, Any]


def load_answers(db: Database, campaign: Campaign, rater: str | None = None) -> AnswersByKey:
    """Return the answers of `rater`, or of all raters, read from the current judgments whatever their origin."""
    return get_task(campaign.kind).load_answers(db, campaign.id, campaign.raters if rater is None else [rater])


def check_campaign_open(campaign: Campaign) -> None:
    if campaign.is_closed:
        raise InputError(f"The campaign '{campaign.name}' is closed, and takes no more answers.")


def record_answers(
    workspace: Workspace,
    testset: TestSet,
    campaign: Campaign,
    answers: Sequence[RaterAnswer],
    withdrawn_answers: Sequence[RaterAnswer] = (),
) -> None:
    """Write the answers to the journal; they are durable on return.

    `answers` are for items that were active when `testset` was read, and `withdrawn_answers` are for withdrawn items.
    """
    check_campaign_open(campaign)
    task = get_task(campaign.kind)
    changes = [change for rater, item, answer in answers for change in task.build_judgments(item, rater, answer)]
    for rater, item, answer in withdrawn_answers:
        for judgment in task.build_judgments(item, rater, answer):
            changes += build_set_aside_changes(item, judgment)

    def check_items_unchanged() -> None:
        db = workspace.open_snapshot()
        if load_text_revision(db, testset.id) == testset.text_revision:
            return
        # Most imports only add a system and do not change the judged texts.
        pairs = zip((answers, withdrawn_answers), load_items(db, campaign.id), strict=True)
        is_unchanged = all({item for _, item, _ in answer_group} <= set(items) for answer_group, items in pairs)
        if not is_unchanged or find_campaign(db, campaign.id) != campaign:
            raise InputError("This was not saved, because the test set's texts have just changed. Try again.")

    workspace.journal.record_changes(testset.id, *changes, validate=check_items_unchanged)
