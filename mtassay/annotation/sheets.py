"""The content of one rater's sheet, which is blinded like the Rate page."""

from collections.abc import Sequence
from dataclasses import dataclass

from mtassay.annotation.answers import load_answers
from mtassay.annotation.assignments import get_rater_assignments
from mtassay.annotation.questions import Question
from mtassay.annotation.rubrics import load_rubrics
from mtassay.annotation.tasks import get_task
from mtassay.core.errors import InputError
from mtassay.db.repositories.campaigns import Assignment, Campaign
from mtassay.db.repositories.catalog import make_not_found_error
from mtassay.queries.core.context import QueryContext

RATER_COLUMN = "rater"


@dataclass(frozen=True)
class SheetRow:
    """`answer_cells` has a value for each answer column of the question's control."""

    assignment: Assignment
    question: Question
    answer_cells: Sequence[str | float | None]


@dataclass(frozen=True)
class CampaignSheet:
    rater: str
    rows: list[SheetRow]
    guide_lines: list[str]


def build_campaign_sheet(unfiltered_context: QueryContext, campaign: Campaign, rater: str) -> CampaignSheet:
    """Return the sheet of `rater`, with that rater's existing answers filled in."""
    if rater not in campaign.raters:
        raise make_not_found_error("rater", rater, campaign.raters)
    db, task, rows = unfiltered_context.db, get_task(campaign.kind), []
    rubrics_by_name, answers = load_rubrics(db, campaign.testset_id), load_answers(db, campaign, rater)
    for assignment in get_rater_assignments(unfiltered_context, campaign, rater):
        question = task.build_question(assignment, rubrics_by_name)
        control, answer = question.control, answers.get((rater, assignment.item.item))
        cells = [None] * len(control.columns) if answer is None else control.format_cells(answer)
        rows.append(SheetRow(assignment, question, cells))
    if not rows:
        raise InputError(f"All items of '{campaign.name}' are withdrawn, since their texts have changed.")
    return CampaignSheet(rater, rows, _build_guide_lines(campaign, rows))


def _build_guide_lines(campaign: Campaign, rows: Sequence[SheetRow]) -> list[str]:
    lines = ["Fill in the yellow cells of the sheet Items. Leave its last two columns as they are."]
    if campaign.instructions:
        lines.append(campaign.instructions)
    for prompt, control in {row.question.prompt: row.question.control for row in rows}.items():
        lines += ["", prompt, *control.build_guide_lines()]
    return lines
