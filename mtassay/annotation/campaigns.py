"""Create, close and remove campaigns, and manage their raters."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass

from mtassay.annotation.rubrics import declare_criterion
from mtassay.annotation.tasks import get_task
from mtassay.core.errors import InputError
from mtassay.db.repositories import campaigns as repository
from mtassay.db.repositories.campaigns import Campaign, CampaignItem
from mtassay.db.repositories.catalog import TestSet, make_not_found_error, require_testset
from mtassay.db.storage.workspace import Workspace, WriteTransaction
from mtassay.ingest.records import validate_name
from mtassay.measures.criteria import Rubric

MAX_RATERS = 500


@dataclass(frozen=True)
class CampaignConfig:
    """The settings of a new campaign. `new_rubric` defines a criterion that is neither built in nor in the test set."""

    name: str
    kind: str
    items: Sequence[CampaignItem]
    sample: str
    raters: Sequence[str]
    instructions: str = ""
    are_models: bool = False
    new_rubric: Rubric | None = None


def create_campaign(workspace: Workspace, testset_name: str, config: CampaignConfig) -> Campaign:
    with workspace.open_transaction() as transaction:
        return store_campaign(transaction, require_testset(transaction, testset_name), config)


def store_campaign(transaction: WriteTransaction, testset: TestSet, config: CampaignConfig) -> Campaign:
    task, name = get_task(config.kind), validate_name(config.name, "campaign")
    if any(campaign.name == name for campaign in repository.list_campaigns(transaction, testset.id)):
        raise InputError(f"'{testset.name}' has a campaign named '{name}' already.")
    campaign = Campaign(
        id=transaction.allocate_id(),
        testset_id=testset.id,
        token=uuid.uuid4().hex,
        name=name,
        kind=config.kind,
        instructions=config.instructions.strip(),
        sample=config.sample,
        is_closed=False,
        raters=(),
    )
    repository.insert_campaign(transaction, campaign, config.items)
    if repository.load_items(transaction, campaign.id)[1]:
        raise InputError("The test set's texts changed while the items were drawn. Try again.")
    new_rubrics = [config.new_rubric, *task.rubrics] if config.new_rubric else task.rubrics
    for criterion in dict.fromkeys(item.criterion for item in config.items if item.criterion):
        declare_criterion(transaction, testset, criterion, new_rubrics)
    return _add_raters(transaction, campaign, config.raters, config.are_models)


def _reload_campaign(transaction: WriteTransaction, campaign_id: int) -> Campaign:
    if campaign := repository.find_campaign(transaction, campaign_id):
        return campaign
    raise InputError("This campaign has been removed.")


def add_raters(workspace: Workspace, campaign: Campaign, names: Sequence[str], are_models: bool = False) -> Campaign:
    with workspace.open_transaction() as transaction:
        return _add_raters(transaction, _reload_campaign(transaction, campaign.id), names, are_models)


def _add_raters(transaction: WriteTransaction, campaign: Campaign, names: Sequence[str], are_models: bool) -> Campaign:
    raters = list(dict.fromkeys(validate_name(name, "rater") for name in names))
    if not raters or len({*raters, *campaign.raters}) > MAX_RATERS:
        raise InputError(f"Name at least one rater. A campaign takes up to {MAX_RATERS}.")
    is_model_by_rater = repository.load_model_flags(transaction, campaign.testset_id)
    for rater in raters:
        if is_model_by_rater.get(rater, are_models) != are_models:
            rater_type = "model" if is_model_by_rater[rater] else "person"
            raise InputError(f"The rater '{rater}' is a {rater_type} in this test set. Choose another name.")
    new_testset_raters = [rater for rater in raters if rater not in is_model_by_rater]
    repository.insert_testset_raters(transaction, campaign.testset_id, new_testset_raters, are_models)
    repository.insert_campaign_raters(transaction, campaign, [name for name in raters if name not in campaign.raters])
    transaction.mark_changed(campaign.testset_id, texts_changed=False)
    return _reload_campaign(transaction, campaign.id)


def remove_rater(workspace: Workspace, campaign: Campaign, rater: str) -> None:
    """Remove `rater` from `campaign`, which disables their link and keeps their judgments."""
    if rater not in campaign.raters:
        raise make_not_found_error("rater", rater, campaign.raters)
    with workspace.open_transaction() as transaction:
        repository.delete_campaign_rater(transaction, campaign.id, rater)
        transaction.mark_changed(campaign.testset_id, texts_changed=False)


def set_campaign_closed(workspace: Workspace, campaign: Campaign, is_closed: bool) -> None:
    with workspace.open_transaction() as transaction:
        repository.update_closed_flag(transaction, campaign.id, is_closed)
        transaction.mark_changed(campaign.testset_id, texts_changed=False)


def remove_campaign(workspace: Workspace, campaign: Campaign) -> None:
    """Delete `campaign`, which disables its links and keeps the judgments that it collected."""
    with workspace.open_transaction() as transaction:
        repository.delete_campaign(transaction, campaign.id)
        transaction.mark_changed(campaign.testset_id, texts_changed=False)
