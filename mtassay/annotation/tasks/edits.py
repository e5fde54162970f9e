"""Verdicts on edits: whether the rater would change one merged difference from the reference."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from mtassay.annotation.controls.choice_buttons import Choice, ChoiceButtons
from mtassay.annotation.protocol import AnnotationTask, SetupFields
from mtassay.annotation.questions import Passage, Question
from mtassay.annotation.sampling import (
    CampaignSample,
    SamplingPlan,
    build_eligibility_mask,
    build_sample,
    describe_filters,
    load_translation_items,
    select_systems,
    validate_item_count,
)
from mtassay.core.errors import InputError
from mtassay.db.repositories.campaigns import AnswersByKey, Assignment, CampaignItem, load_item_judgments
from mtassay.db.storage.database import Database
from mtassay.db.storage.journal import RowChange
from mtassay.measures.arrays import BoolArray, IntArray
from mtassay.measures.criteria import Rubric
from mtassay.queries.core.context import QueryContext

_DEFAULT_PROMPT = "In a full post-edit, would you change the red part?"
_PROMPTS_BY_EDIT_TYPE = {
    "deletion": "In a full post-edit, would you add words at the red mark?",
    "shift": "In a full post-edit, would you move or change the red part?",
}
_VERDICT_BUTTONS = ChoiceButtons(
    (
        Choice("yes", "y", "Yes, I would change it.", True, aliases=("y", "true")),
        Choice("no", "n", "No, it can stay.", False, aliases=("n", "false")),
    )
)
_JOIN_SQL = """judgment.system_id = item.first_id AND judgment.kind = item.edit
    AND judgment.output_start = item.output_start AND judgment.output_end = item.output_end"""


class EditsTask(AnnotationTask):
    label = "Would you change this edit?"
    description = "Raters see one difference from the reference in red, and say whether they would change it."
    ratings_tab = "verdicts"
    setup_fields = SetupFields(size_label="Edits of each system", accepts_references=False)

    def sample_items(self, context: QueryContext, plan: SamplingPlan) -> CampaignSample:
        """Sample the same number of edits from each system, limited by the system with the fewest."""
        from mtassay.measures.metrics.ter_search import EDIT_KINDS

        systems = select_systems(context, with_references=False)
        pools = _collect_edits(context, plan, build_eligibility_mask(context, systems, plan))
        edit_count, rng = min(plan.size, *map(len, pools)), np.random.default_rng(plan.seed)
        validate_item_count(edit_count * len(systems))
        sampled_edits = [np.unique(pool[rng.choice(len(pool), edit_count, replace=False)], axis=0) for pool in pools]
        items_by_key = load_translation_items(context, systems, np.unique(np.vstack(sampled_edits)[:, 0]))
        items = [
            replace(items_by_key[system.id, index], output_start=start, output_end=end, edit=EDIT_KINDS[edit_type])
            for system, edits in zip(systems, sampled_edits, strict=True)
            for index, start, end, edit_type in edits.tolist()
        ]
        return build_sample(context, plan, systems, items, edit_count, unit="edit", is_per_system=True)

    def build_question(self, assignment: Assignment, rubrics_by_name: Mapping[str, Rubric]) -> Question:
        item = assignment.item
        assert item.edit and item.output_start is not None and item.output_end is not None
        translation = Passage("Translation", item.first_text, (item.output_start, item.output_end))
        prompt = _PROMPTS_BY_EDIT_TYPE.get(item.edit, _DEFAULT_PROMPT)
        return Question(prompt, item.source, (translation,), _VERDICT_BUTTONS)

    def build_judgments(self, item: CampaignItem, rater: str, answer: bool) -> list[RowChange]:
        edit_key = {"output_start": item.output_start, "output_end": item.output_end, "kind": item.edit}
        key = {"system_id": item.first_id, "segment": item.segment, "rater": rater, **edit_key}
        return [RowChange("verdict", key, [{"would_fix": answer}])]

    def load_answers(self, db: Database, campaign_id: int, raters: Sequence[str]) -> AnswersByKey:
        return load_item_judgments(db, campaign_id, raters, "verdict", _JOIN_SQL, "bool_or(would_fix)")

    def get_agreement_criterion(self, item: CampaignItem) -> str:
        return "edits"


def _collect_edits(context: QueryContext, plan: SamplingPlan, eligible_mask: BoolArray) -> list[IntArray]:
    """Return each system's distinct merged edits, as rows of (segment index, start, end, edit type)."""
    from mtassay.queries.edits.edit_extraction import get_edit_pairs, get_edited_text  # slow, and only for sampling

    pools = []
    for edit_pair, system_mask in zip(get_edit_pairs(context), eligible_mask, strict=True):
        edits = get_edited_text(context, edit_pair, merged=True).select_edits(np.flatnonzero(system_mask))
        if not len(edits.line):
            raise InputError(
                f"{edit_pair.system.name} has no edits in these segments{describe_filters(context, plan)}. "
                "Leave it out, or widen the limits."
            )
        # Merged edits are sorted by position, so duplicates are adjacent.
        pool = np.stack([edits.line, edits.output_start, edits.output_end, edits.kind])
        pools.append(pool[:, np.append(True, np.diff(pool).any(axis=0))].T)
    return pools


TASK = EditsTask()
