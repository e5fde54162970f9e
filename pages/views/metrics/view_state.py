"""The state and the selectors that the tabs of the Metrics page share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import cast

from streamlit.delta_generator import DeltaGenerator

from mtassay.core.errors import MissingDataError
from mtassay.measures.metrics.score_definition import ScoreDefinition
from mtassay.pages.components import widgets
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.score_definitions import Criterion, get_criteria
from mtassay.queries.meta_evaluation.data_points import (
    DEFAULT_BLOCK_SIZE,
    LEVEL_LABELS,
    AggregationLevel,
    load_score_matrix,
)
from mtassay.queries.meta_evaluation.metric_correlation import (
    Statistic,
    get_evaluable_metrics,
    get_statistics_for_level,
    list_available_levels,
)
from mtassay.queries.meta_evaluation.preference_accuracy import PREFERENCES_CRITERION


@dataclass(frozen=True)
class MetricsView:
    """The state of the Metrics page. `criterion_name` is a criterion's name, `PREFERENCES`, or None if nothing is
    rated.
    """

    context: QueryContext
    criterion_name: str | None
    controls: DeltaGenerator

    def require_criterion_name(self) -> str:
        if not self.criterion_name:
            raise MissingDataError(
                "This needs human scores or preferences. Import some, or rate on the Rate page.", "scores"
            )
        return self.criterion_name

    def require_criterion(self) -> Criterion:
        if self.require_criterion_name() == PREFERENCES_CRITERION:
            raise MissingDataError(
                "This needs scores, and not preferences. Choose a criterion above, or import scores.",
                "scores",
            )
        return get_criteria(self.context)[self.require_criterion_name()]

    def select_metric(self, candidates: Sequence[ScoreDefinition] = (), key: str = "metric") -> ScoreDefinition:
        definitions = {definition.name: definition for definition in candidates or get_evaluable_metrics(self.context)}
        return definitions[
            self.select_option("Metric", key, {name: definition.label for name, definition in definitions.items()})
        ]

    def select_option(self, label: str, key: str, options: Mapping[str, str], width: int = 200) -> str:
        with self.controls:
            return widgets.select_one(label, key, options, width=width)

    def select_statistic(self, level: AggregationLevel) -> Statistic:
        return cast(Statistic, self.select_option("Statistic", "statistic", get_statistics_for_level(level), 230))

    def select_level(self, definition: ScoreDefinition | None = None) -> tuple[AggregationLevel, int]:
        """Return the selected level and block size. The default is the system level only if there are enough systems
        to correlate.
        """
        available_levels = list_available_levels(
            self.context, load_score_matrix(self.context, definition) if definition else None
        )
        default = available_levels[0 if len(self.context.outputs) > 4 else -1]
        with self.controls:
            level = widgets.select_one(
                "Level", "level", {name: LEVEL_LABELS[name] for name in available_levels}, default, width=140
            )
            block_size = (
                widgets.render_number_input("Segments per block", "block", DEFAULT_BLOCK_SIZE, 1, 100_000, width=140)
                if level == "block"
                else DEFAULT_BLOCK_SIZE
            )
        return cast(AggregationLevel, level), block_size
