"""The judgment rows that several tasks share, and the archiving of judgments of withdrawn items."""

import json
from collections.abc import Sequence
from typing import Any

from mtassay.db.repositories.campaigns import AnswersByKey, CampaignItem, load_item_judgments
from mtassay.db.storage.database import Database
from mtassay.db.storage.journal import RowChange

# The join condition between `item` and a `judgment` that has the key of `build_criterion_key`.
CRITERION_JOIN_SQL = "judgment.system_id = item.first_id AND judgment.criterion = item.criterion"


def build_criterion_key(item: CampaignItem, rater: str) -> dict[str, Any]:
    return {"system_id": item.first_id, "segment": item.segment, "rater": rater, "criterion": item.criterion}


def build_rating(item: CampaignItem, rater: str, score: float) -> RowChange:
    """Return the change that stores `score` as the rating of `item` on its criterion."""
    return RowChange("rating", build_criterion_key(item, rater) | {"document": None}, [{"score": score}])


def load_ratings(db: Database, campaign_id: int, raters: Sequence[str]) -> AnswersByKey:
    """Return the scores that `build_rating` stores."""
    return load_item_judgments(db, campaign_id, raters, "rating", CRITERION_JOIN_SQL, "min(score)")


def build_set_aside_changes(item: CampaignItem, change: RowChange) -> list[RowChange]:
    """Return the changes that archive `change`, a judgment of the withdrawn `item`, in the `set_aside` table."""
    key = {"system": item.first_name, "segment": item.segment, "text": item.first_text, "kind": change.table}
    item_fields = {"other_system": item.second_name, "other_text": item.second_text}
    shared_fields = {**change.key, **{name: value for name, value in item_fields.items() if value is not None}}
    return [
        RowChange("set_aside", key | {"judgment": json.dumps({**shared_fields, **row}, sort_keys=True)}, [{}])
        for row in change.rows
    ]
