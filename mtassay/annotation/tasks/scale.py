"""Scale ratings: a score for each translation on each criterion."""

from collections.abc import Mapping, Sequence

from mtassay.annotation.controls import Control
from mtassay.annotation.controls.choice_buttons import Choice, ScaleButtons
from mtassay.annotation.controls.slider import Slider
from mtassay.annotation.judgments import build_rating, load_ratings
from mtassay.annotation.protocol import AnnotationTask, CriterionField, SetupFields
from mtassay.annotation.questions import Passage, Question
from mtassay.annotation.rubrics import load_rubrics
from mtassay.annotation.sampling import CampaignSample, SamplingPlan, sample_translations
from mtassay.core.errors import InputError
from mtassay.db.repositories.campaigns import AnswersByKey, Assignment, CampaignItem
from mtassay.db.storage.database import Database
from mtassay.db.storage.journal import RowChange
from mtassay.measures.criteria import ADEQUACY, FLUENCY, Rubric
from mtassay.queries.core.context import QueryContext

_MAX_BUTTON_COUNT = 10


class ScaleTask(AnnotationTask):
    label = "Scale ratings"
    description = "Raters score each translation, one criterion after another."
    ratings_tab = "scores"
    setup_fields = SetupFields(criteria=CriterionField((FLUENCY.name, ADEQUACY.name), load_rubrics, accepts_new=True))

    def sample_items(self, context: QueryContext, plan: SamplingPlan) -> CampaignSample:
        if not plan.criteria:
            raise InputError("Choose at least one criterion to rate on.")
        return sample_translations(context, plan, tuple(dict.fromkeys(plan.criteria)))

    def build_question(self, assignment: Assignment, rubrics_by_name: Mapping[str, Rubric]) -> Question:
        item = assignment.item
        if not (rubric := rubrics_by_name.get(item.criterion or "")):
            raise InputError(f"The criterion '{item.criterion}' no longer has a scale to rate on.")
        source = "" if rubric.name == FLUENCY.name else item.source
        return Question(rubric.question, source, (Passage("Translation", item.first_text),), _build_control(rubric))

    def build_judgments(self, item: CampaignItem, rater: str, answer: float) -> list[RowChange]:
        return [build_rating(item, rater, answer)]

    def load_answers(self, db: Database, campaign_id: int, raters: Sequence[str]) -> AnswersByKey:
        return load_ratings(db, campaign_id, raters)


def _build_control(rubric: Rubric) -> Control:
    """Return buttons if every point of `rubric` maps to a digit key (10 maps to 0), and otherwise a slider."""
    low, high = rubric.low, rubric.high
    assert high is not None
    if low % 1 or high % 1 or low < 0 or high > _MAX_BUTTON_COUNT or not 1 <= high - low < _MAX_BUTTON_COUNT:
        return Slider(low, high, rubric.levels)
    points = range(int(low), int(high) + 1)
    return ScaleButtons(tuple(Choice(str(n), str(n % 10), rubric.levels.get(n, ""), float(n)) for n in points))


TASK = ScaleTask()
