"""Read and write campaigns with their items, raters and criteria."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

from mtassay.db.repositories.catalog import TestSet, make_not_found_error
from mtassay.db.repositories.rows import delete_rows, select_rows, update_rows
from mtassay.db.storage.database import Database
from mtassay.measures.criteria import Rubric

# Answers by (rater, item number).
type AnswersByKey = dict[tuple[str, int], Any]


@dataclass(frozen=True)
class Campaign:
    id: int
    testset_id: int
    token: str
    name: str
    kind: str
    instructions: str
    sample: str
    is_closed: bool
    raters: tuple[str, ...]


@dataclass(frozen=True)
class CampaignItem:
    """One question and the texts that it refers to. Two systems are ordered by name."""

    item: int
    segment: int
    source: str
    first_id: int
    first_name: str
    first_text: str
    second_id: int | None = None
    second_name: str | None = None
    second_text: str | None = None
    criterion: str | None = None
    output_start: int | None = None
    output_end: int | None = None
    edit: str | None = None


@dataclass(frozen=True)
class Assignment:
    """An item as presented to one rater. `code` identifies the item and its side order, in the browser and in a
    sheet.
    """

    item: CampaignItem
    is_swapped: bool
    code: str

    @classmethod
    def from_item(cls, campaign: Campaign, item: CampaignItem, is_swapped: bool) -> Assignment:
        digest = hashlib.sha256(f"{campaign.token} {item.item} {is_swapped}".encode()).hexdigest()
        return cls(item, is_swapped, f"q{digest[:11]}")  # the prefix stops Excel parsing a number


_CAMPAIGN_COLUMNS = ("campaign_id", "testset_id", "token", "name", "kind", "instructions", "sample", "is_closed")
_ITEM_COLUMNS = tuple(field.name for field in fields(CampaignItem))


def list_campaigns(db: Database, testset_id: int) -> list[Campaign]:
    """Return the campaigns of `testset_id` in creation order."""
    return _select_campaigns(db, testset_id=testset_id)


def find_campaign(db: Database, campaign_id: int) -> Campaign | None:
    return next(iter(_select_campaigns(db, campaign_id=campaign_id)), None)


def _select_campaigns(db: Database, **key: int) -> list[Campaign]:
    raters_by_campaign = defaultdict(list)
    rater_rows = select_rows(db, "campaign_rater", ("campaign_id", "rater"), **key)
    for campaign_id, rater in sorted(rater_rows, key=lambda row: (row[1].lower(), row[1])):
        raters_by_campaign[campaign_id].append(rater)
    rows = sorted(select_rows(db, "campaign", _CAMPAIGN_COLUMNS, **key))
    campaign_rows: list[tuple[Any, ...]] = [(*row, tuple(raters_by_campaign[row[0]])) for row in rows]
    return [Campaign(*row) for row in campaign_rows]


def require_campaign(db: Database, testset: TestSet, name: str) -> Campaign:
    campaigns_by_name = {campaign.name: campaign for campaign in list_campaigns(db, testset.id)}
    if name not in campaigns_by_name:
        raise make_not_found_error("campaign", name, list(campaigns_by_name))
    return campaigns_by_name[name]


def load_items(db: Database, campaign_id: int) -> tuple[list[CampaignItem], list[CampaignItem]]:
    """Return (active items, withdrawn items). An item is withdrawn when its texts differ from the stored texts."""
    rows = db.fetch_rows(
        f"""WITH asked AS (FROM campaign_item WHERE campaign_id = $campaign),
        stored AS (
            SELECT system_id, segment, source, text FROM translation JOIN segment USING (testset_id, segment)
            WHERE segment IN (SELECT segment FROM asked)
            AND system_id IN (SELECT unnest([first_id, second_id]) FROM asked))
        SELECT {", ".join(f"asked.{name}" for name in _ITEM_COLUMNS)},
            (asked.source, first_text, second_text) IS NOT DISTINCT FROM (one.source, one.text, other.text)
        FROM asked
        LEFT JOIN stored one ON one.system_id = first_id AND one.segment = asked.segment
        LEFT JOIN stored other ON other.system_id = second_id AND other.segment = asked.segment
        ORDER BY item""",
        campaign=campaign_id,
    )
    active_items = [CampaignItem(*values) for *values, is_active in rows if is_active]
    return active_items, [CampaignItem(*values) for *values, is_active in rows if not is_active]


def load_item_judgments(
    db: Database, campaign_id: int, raters: Sequence[str], table: str, join_sql: str, aggregate_sql: str
) -> AnswersByKey:
    """Return `aggregate_sql` over each rater's rows in `table` for each item.

    `join_sql` matches an `item` with a `judgment` of the same segment.
    """
    rows = db.fetch_rows(
        f"""SELECT rater, item.item, {aggregate_sql} FROM campaign_item item
        JOIN {table} judgment ON judgment.segment = item.segment AND {join_sql}
        WHERE campaign_id = $campaign AND rater IN $raters GROUP BY rater, item.item""",
        campaign=campaign_id,
        raters=list(raters),
    )
    return {(rater, item_number): value for rater, item_number, value in rows}


def load_text_revision(db: Database, testset_id: int) -> str | None:
    rows = select_rows(db, "testset", ["text_revision"], testset_id=testset_id)
    return rows[0][0] if rows else None


def load_model_flags(db: Database, testset_id: int) -> dict[str, bool]:
    """Return whether each rater of `testset_id` is a model."""
    return dict(select_rows(db, "rater", ("rater", "is_model"), testset_id=testset_id))


def list_stored_rubrics(db: Database, testset_id: int) -> list[Rubric]:
    """Return the criteria of `testset_id` by name. An imported criterion can lack a question and either bound."""
    rows = select_rows(db, "criterion", ("criterion", "description", "low", "high", "direction"), testset_id=testset_id)
    rubrics = (Rubric(name, description or "", *scale) for name, description, *scale in rows)
    return sorted(rubrics, key=lambda rubric: (rubric.name.lower(), rubric.name))


def insert_rubric(db: Database, testset_id: int, rubric: Rubric) -> None:
    scale = {"low": rubric.low, "high": rubric.high, "direction": rubric.direction}
    db.insert_row(
        "criterion", testset_id=testset_id, criterion=rubric.name, description=rubric.question or None, **scale
    )


def insert_campaign(db: Database, campaign: Campaign, items: Sequence[CampaignItem]) -> None:
    """Insert `campaign` and `items`, without raters."""
    key = {"testset_id": campaign.testset_id, "campaign_id": campaign.id}
    values = vars(campaign) | key
    db.insert_row("campaign", **{name: values[name] for name in _CAMPAIGN_COLUMNS})
    db.insert_columns("campaign_item", {name: [vars(item)[name] for item in items] for name in _ITEM_COLUMNS}, **key)


def insert_testset_raters(db: Database, testset_id: int, raters: Sequence[str], are_models: bool) -> None:
    db.insert_columns("rater", {"rater": raters}, testset_id=testset_id, is_model=are_models)


def insert_campaign_raters(db: Database, campaign: Campaign, raters: Sequence[str]) -> None:
    db.insert_columns("campaign_rater", {"rater": raters}, testset_id=campaign.testset_id, campaign_id=campaign.id)


def update_closed_flag(db: Database, campaign_id: int, is_closed: bool) -> None:
    update_rows(db, "campaign", {"is_closed": is_closed}, campaign_id=campaign_id)


def delete_campaign_rater(db: Database, campaign_id: int, rater: str) -> None:
    delete_rows(db, "campaign_rater", campaign_id=campaign_id, rater=rater)


def delete_campaign(db: Database, campaign_id: int) -> None:
    for table in ("campaign_item", "campaign_rater", "campaign"):
        delete_rows(db, table, campaign_id=campaign_id)
