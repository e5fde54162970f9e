"""The protocol of a campaign kind."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from mtassay.annotation.questions import Question
from mtassay.annotation.sampling import CampaignSample, SamplingPlan
from mtassay.db.repositories.campaigns import AnswersByKey, Assignment, CampaignItem
from mtassay.db.storage.database import Database
from mtassay.db.storage.journal import RowChange
from mtassay.measures.criteria import Rubric
from mtassay.queries.core.context import QueryContext


@dataclass(frozen=True)
class CriterionField:
    """A choice of criteria. `load_options` takes a database and a test set ID, and returns rubrics by name.

    `accepts_new` is whether the lead can also define a criterion.
    """

    defaults: tuple[str, ...]
    load_options: Callable[[Database, int], Mapping[str, Rubric]]
    accepts_new: bool = False


@dataclass(frozen=True)
class SetupFields:
    """The settings of a new campaign that depend on its kind, in the setup form and in `campaign new`."""

    size_label: str = "Segments"
    criteria: CriterionField | None = None
    accepts_references: bool = True


class AnnotationTask(Protocol):
    """A campaign kind. A subclass inherits the defaults.

    A question's control parses a rater's response into an answer, and defines the browser component and the sheet's
    answer columns. The task converts between answers and stored judgments.
    """

    label: str
    description: str
    ratings_tab: str  # the tab of the Ratings page that shows the judgments
    setup_fields: SetupFields = SetupFields()
    rubrics: tuple[Rubric, ...] = ()  # the criteria that the task itself defines
    randomizes_sides: bool = False  # whether about half of each rater's assignments have `is_swapped` set

    def sample_items(self, context: QueryContext, plan: SamplingPlan) -> CampaignSample:
        """Sample items from the selection of `context`. The same texts and `plan` must give the same items."""
        ...

    def build_question(self, assignment: Assignment, rubrics_by_name: Mapping[str, Rubric]) -> Question:
        """Return what the rater sees. All questions of a campaign must have the same sheet headers."""
        ...

    def build_judgments(self, item: CampaignItem, rater: str, answer: Any) -> list[RowChange]:
        """Return the journal changes that store `answer`, and replace any earlier answer of `rater` to `item`."""
        ...

    def load_answers(self, db: Database, campaign_id: int, raters: Sequence[str]) -> AnswersByKey:
        """Read the answers of `raters` from the stored judgments. This is the inverse of `build_judgments`."""
        ...

    def is_assigned(self, item: CampaignItem) -> bool:
        """Return whether raters get `item`. An unassigned item is still stored."""
        return True

    def get_agreement_criterion(self, item: CampaignItem) -> str | None:
        """Return the `criterion` parameter of the Agreement page for the judgments of `item`."""
        return item.criterion
