"""Pairwise preference. An answer is 1, 0 or -1 if the item's first system is better, equal or worse."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from math import comb

from mtassay.annotation.controls.choice_buttons import Choice, ChoiceButtons
from mtassay.annotation.protocol import AnnotationTask
from mtassay.annotation.questions import Passage, Question
from mtassay.annotation.sampling import CampaignSample, SamplingPlan, build_sample, sample_segments, select_systems
from mtassay.core.errors import InputError
from mtassay.db.repositories.campaigns import AnswersByKey, Assignment, CampaignItem, load_item_judgments
from mtassay.db.storage.database import Database
from mtassay.db.storage.journal import RowChange
from mtassay.measures.criteria import Rubric
from mtassay.queries.core.context import QueryContext

# A stored preference orders its systems by ID, and an item orders them by name.
_JOIN_SQL = "a_system_id = least(first_id, second_id) AND b_system_id = greatest(first_id, second_id)"
_ANSWER_SQL = "min(if(first_id < second_id, choice, -choice))"


class PreferenceTask(AnnotationTask):
    label = "Pairwise preference"
    description = "Raters see two translations of a segment, and say which is better."
    ratings_tab = "preferences"
    randomizes_sides = True

    def sample_items(self, context: QueryContext, plan: SamplingPlan) -> CampaignSample:
        systems = select_systems(context, plan.with_references)
        if len(systems) < 2:
            raise InputError("A campaign needs a system to judge, and a preference needs two.")
        segments = sample_segments(context, systems, plan, comb(len(systems), 2))
        items = [
            replace(first, second_id=second.first_id, second_name=second.first_name, second_text=second.first_text)
            for segment_items in segments
            for first, second in combinations(segment_items, 2)
        ]
        sample = build_sample(context, plan, systems, items, len(segments))
        identical_count = sum(not self.is_assigned(item) for item in items)
        if identical_count == len(items):
            raise InputError("The systems' translations of these segments are identical.")
        if not identical_count:
            return sample
        note = f"Pairs of identical translations are counted, and not asked: {identical_count:,}."
        return replace(sample, assigned_count=len(items) - identical_count, notes=(*sample.notes, note))

    def is_assigned(self, item: CampaignItem) -> bool:
        return item.first_text != item.second_text

    def build_question(self, assignment: Assignment, rubrics_by_name: Mapping[str, Rubric]) -> Question:
        item = assignment.item
        assert item.second_text is not None
        sides = [(item.first_text, 1), (item.second_text, -1)]
        (text_a, answer_a), (text_b, answer_b) = reversed(sides) if assignment.is_swapped else sides
        choices = (
            Choice("A", "1", "A is better.", answer_a),
            Choice("equal", "2", "They are equally good, or equally bad.", 0, aliases=("=", "tie")),
            Choice("B", "3", "B is better.", answer_b),
        )
        translations = (Passage("Translation A", text_a), Passage("Translation B", text_b))
        return Question("Which translation is better?", item.source, translations, ChoiceButtons(choices))

    def build_judgments(self, item: CampaignItem, rater: str, answer: int) -> list[RowChange]:
        assert item.second_id is not None
        a_system_id, b_system_id = sorted((item.first_id, item.second_id))
        key = {"a_system_id": a_system_id, "b_system_id": b_system_id, "segment": item.segment, "rater": rater}
        return [RowChange("preference", key, [{"choice": answer if a_system_id == item.first_id else -answer}])]

    def load_answers(self, db: Database, campaign_id: int, raters: Sequence[str]) -> AnswersByKey:
        return load_item_judgments(db, campaign_id, raters, "preference", _JOIN_SQL, _ANSWER_SQL)

    def get_agreement_criterion(self, item: CampaignItem) -> str:
        return "preference"


TASK = PreferenceTask()
