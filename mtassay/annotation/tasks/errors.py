"""Error classes: the number of errors of each class in each translation."""

from collections import Counter
from collections.abc import Mapping, Sequence

from mtassay.annotation.controls.counters import Counters
from mtassay.annotation.judgments import CRITERION_JOIN_SQL, build_criterion_key, build_rating
from mtassay.annotation.protocol import AnnotationTask
from mtassay.annotation.questions import Passage, Question
from mtassay.annotation.sampling import CampaignSample, SamplingPlan, sample_translations
from mtassay.db.repositories.campaigns import AnswersByKey, Assignment, CampaignItem, load_item_judgments
from mtassay.db.storage.database import Database
from mtassay.db.storage.journal import RowChange
from mtassay.measures.criteria import ERROR_CLASSES, ERRORS, Rubric
from mtassay.queries.core.context import QueryContext

_PROMPT = "How many errors of each class does the translation have?"


class ErrorsTask(AnnotationTask):
    label = "Error classes"
    description = "Raters count each translation's errors in six classes."
    ratings_tab = "errors"
    rubrics = (ERRORS,)

    def sample_items(self, context: QueryContext, plan: SamplingPlan) -> CampaignSample:
        return sample_translations(context, plan, (ERRORS.name,))

    def build_question(self, assignment: Assignment, rubrics_by_name: Mapping[str, Rubric]) -> Question:
        item = assignment.item
        return Question(_PROMPT, item.source, (Passage("Translation", item.first_text),), Counters(ERROR_CLASSES))

    def build_judgments(self, item: CampaignItem, rater: str, answer: Mapping[str, int]) -> list[RowChange]:
        error_rows = [{"category": category, "count": count} for category, count in answer.items() if count]
        return [
            RowChange("error_mark", build_criterion_key(item, rater), error_rows or [{"count": 0}]),
            build_rating(item, rater, sum(answer.values())),
        ]

    def load_answers(self, db: Database, campaign_id: int, raters: Sequence[str]) -> AnswersByKey:
        rows_by_key = load_item_judgments(
            db, campaign_id, raters, "error_mark", CRITERION_JOIN_SQL, "list((category, count))"
        )
        return {key: _sum_error_counts(rows) for key, rows in rows_by_key.items()}


def _sum_error_counts(rows: Sequence[tuple[str | None, int]]) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for category, count in rows:
        if category and count:
            counts[category] += count
    return dict(counts)


TASK = ErrorsTask()
