"""Ranking of systems by one score definition: scores with confidence intervals, paired tests and rank groups."""

from dataclasses import dataclass, replace

import numpy as np

from mtassay.db.repositories.catalog import System
from mtassay.measures.arrays import IntArray
from mtassay.measures.metrics.metric import Metric
from mtassay.measures.metrics.score_definition import ScoreDefinition
from mtassay.measures.stats.resampling import (
    ALPHA,
    MIN_TESTABLE_UNITS,
    ResamplingResult,
    SignificanceTest,
    assign_blocks,
    assign_rank_groups,
    resample_scores,
)
from mtassay.queries.core.cache import cache_by_judgment_revision, cache_by_text_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.score_definitions import Criterion
from mtassay.queries.core.segment_statistics import SegmentStatistics, get_segment_statistics
from mtassay.queries.core.table import Column
from mtassay.queries.scores.resampling_units import ResamplingUnit as ResamplingUnit
from mtassay.queries.scores.resampling_units import assign_units

RANK_GROUP = Column(
    "group",
    "Rank group",
    "No two systems in a group differ significantly. Neighbours in different groups need not differ either.",
)
P_VALUE = Column("p_value", "p", "The probability of so large a difference between equally good systems.", 4)
P_ADJUSTED = Column(
    "p_adjusted", "p (Holm)", "p, corrected for testing all pairs. Under 0.05 is statistically significant.", 4
)


@dataclass(frozen=True)
class SignificanceOptions:
    """The resampling unit and the paired significance test."""

    __test__ = False  # prevents collection by pytest

    unit: ResamplingUnit = "auto"
    test: SignificanceTest = "auto"


@dataclass(frozen=True)
class Ranking:
    """`estimates` and `groups` are indexed like `systems`. `rank_order` holds the system indices, best first."""

    definition: ScoreDefinition
    systems: tuple[System, ...]
    estimates: ResamplingResult
    rank_order: IntArray
    groups: IntArray
    segment_count: int
    method_note: str
    notes: tuple[str, ...]

    def is_significant(self, a: int, b: int) -> bool:
        return bool(self.estimates.p_adjusted[a, b] < ALPHA)

    def get_min_detectable_difference(self) -> float | None:
        """Return the minimum detectable difference (80% power, with Holm's correction) of the two best systems."""
        differences = self.estimates.min_detectable_difference[self.rank_order[0], self.rank_order[1:]]
        return next((float(difference) for difference in differences if difference > 0), None)


def get_ranking(
    context: QueryContext,
    definition: ScoreDefinition,
    significance_options: SignificanceOptions,
    with_references: bool = False,
) -> Ranking | None:
    """Return the cached ranking by `definition`, or None if no segment is scored for all systems."""
    if isinstance(definition, Metric):
        return _get_text_based_ranking(context, definition, significance_options, False)
    return _get_judgment_based_ranking(
        context, definition, significance_options, with_references and isinstance(definition, Criterion)
    )


def _compute_ranking(
    context: QueryContext, definition: ScoreDefinition, significance_options: SignificanceOptions, with_references: bool
) -> Ranking | None:
    return rank_systems(context, get_segment_statistics(context, definition, with_references), significance_options)


_get_text_based_ranking, _get_judgment_based_ranking = (
    cache_by_text_revision(_compute_ranking),
    cache_by_judgment_revision(_compute_ranking),
)


def rank_systems(
    context: QueryContext, statistics: SegmentStatistics, significance_options: SignificanceOptions
) -> Ranking | None:
    if not statistics:
        return None
    units = assign_units(context, statistics.segments, significance_options.unit, len(statistics.systems))
    blocks = assign_blocks(units.count)[units.indices]
    estimates = resample_scores(
        statistics.sum_by_unit(blocks),
        statistics.definition.compute_score,
        significance_options.test,
        np.bincount(blocks),
    )
    estimates = _clip_intervals(estimates, statistics.definition)
    rank_order = np.argsort(-(statistics.definition.direction or 1) * estimates.scores, kind="stable")
    test_name = "paired bootstrap" if estimates.test == "bootstrap" else "approximate randomisation"
    has_pairs = len(statistics.systems) > 1
    method_prefix = f"Tested by {test_name}" if has_pairs else "The confidence interval is the bootstrap's"
    method_note = (
        f"{method_prefix}, with {estimates.resample_count:,} resamples of {units.count:,} {units.name}s.{units.caveat}"
    )
    if has_pairs and units.count < MIN_TESTABLE_UNITS:
        method_note += f" {describe_minimum_units(units.name)}"
    notes = statistics.notes + ((f"One {units.name} gives no interval.",) if units.count == 1 else ())
    groups = assign_rank_groups(rank_order, estimates.p_adjusted)
    return Ranking(
        statistics.definition, statistics.systems, estimates, rank_order, groups, len(blocks), method_note, notes
    )


def describe_minimum_units(unit_name: str) -> str:
    return f"A significant difference, or a confidence interval for one, needs {MIN_TESTABLE_UNITS} {unit_name}s."


def _clip_intervals(estimates: ResamplingResult, definition: ScoreDefinition) -> ResamplingResult:
    """Restrict the scores' intervals to the scale, which a t interval on few units can exceed."""
    minimum, maximum = None, None
    if isinstance(definition, Criterion):
        minimum, maximum = definition.low, definition.high
    elif isinstance(definition, Metric):
        minimum, maximum = 0.0, 100.0 if definition.direction > 0 else None
    low, high, scores = estimates.low, estimates.high, estimates.scores
    if minimum is not None and (scores >= minimum).all():
        low = np.maximum(low, minimum)
    if maximum is not None and (scores <= maximum).all():
        high = np.minimum(high, maximum)
    return replace(estimates, low=low, high=high)
