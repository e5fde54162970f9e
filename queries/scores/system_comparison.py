"""Pairwise comparison of two systems. Each function takes a context that is filtered to those two."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from mtassay.db.repositories.catalog import System
from mtassay.measures.arrays import FloatArray, IntArray
from mtassay.measures.metrics.score_definition import ScoreDefinition
from mtassay.measures.stats.resampling import ALPHA, apply_holm_correction
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import QueryContext, SegmentGrouping
from mtassay.queries.core.metric_signatures import get_metric_signatures
from mtassay.queries.core.score_definitions import get_score_definitions
from mtassay.queries.core.segment_statistics import SegmentStatistics, get_segment_statistics
from mtassay.queries.core.table import METRIC, SAMPLE_SIZE, Column, Table, build_interval_columns
from mtassay.queries.scores.ranking import (
    P_ADJUSTED,
    P_VALUE,
    Ranking,
    SignificanceOptions,
    describe_minimum_units,
    rank_systems,
)
from mtassay.queries.scores.resampling_units import assign_units
from mtassay.queries.scores.significance import DELTA

# The minimum length of each bucket, in source words.
_LENGTH_BUCKET_STARTS = (0, 10, 20, 30, 50, 100)
_LENGTH_BUCKETS: dict[str, tuple[int, int | None]] = {
    **{f"{start}–{end - 1}": (start, end - 1) for start, end in pairwise(_LENGTH_BUCKET_STARTS)},
    f"{_LENGTH_BUCKET_STARTS[-1]} or more": (_LENGTH_BUCKET_STARTS[-1], None),
}
BETTER = Column("better", "Better", "The system that is significantly better, if either is.")
_SUBSET_P_ADJUSTED = replace(
    P_ADJUSTED, help="p, corrected for testing all domains and length bands. Under 0.05 is statistically significant."
)


@dataclass(frozen=True)
class PairwiseComparison:
    system_a: System
    system_b: System
    significance_options: SignificanceOptions


def _get_pair_statistics(
    context: QueryContext, comparison: PairwiseComparison, definition: ScoreDefinition
) -> SegmentStatistics:
    statistics = get_segment_statistics(context, definition).select_systems([comparison.system_a, comparison.system_b])
    return statistics if len(statistics.systems) == 2 else replace(statistics, segments=statistics.segments[:0])


def _build_comparison_row(ranking: Ranking, decisive_p_value: float) -> tuple[object, ...]:
    """Return the cells of `_build_comparison_columns`. A winner is named if `decisive_p_value` is below `ALPHA`."""
    estimates = ranking.estimates
    advantage = estimates.delta[0, 1] * ranking.definition.direction
    winner_name = ranking.systems[int(advantage < 0)].name if advantage and decisive_p_value < ALPHA else None
    delta_matrices = (estimates.delta, estimates.delta_low, estimates.delta_high, estimates.p_value)
    return (*estimates.scores, *(matrix[0, 1] for matrix in delta_matrices), winner_name, ranking.segment_count)


def _build_comparison_columns(comparison: PairwiseComparison, decimals: int) -> tuple[Column, ...]:
    score_columns = (
        Column("a", comparison.system_a.name, decimals=decimals),
        Column("b", comparison.system_b.name, decimals=decimals),
    )
    return (
        *score_columns,
        replace(DELTA, decimals=decimals),
        *build_interval_columns(decimals),
        P_VALUE,
        BETTER,
        SAMPLE_SIZE,
    )


@cache_by_judgment_revision
def build_differences_table(context: QueryContext, comparison: PairwiseComparison) -> Table:
    """Build a table with one row for each metric and criterion on which both systems have scores."""
    rows, notes = [], list(context.notes)
    for definition in get_score_definitions(context).values():
        if ranking := rank_systems(
            context, _get_pair_statistics(context, comparison, definition), comparison.significance_options
        ):
            rows.append(
                (
                    Column.from_definition(definition).heading,
                    *_build_comparison_row(ranking, ranking.estimates.p_value[0, 1]),
                    definition.name,
                    definition.direction,
                )
            )
            notes += [*ranking.notes, ranking.method_note]
    columns: list[Column | str] = [
        replace(METRIC, name="label"),
        *_build_comparison_columns(comparison, 3),
        "metric",
        "direction",
    ]
    table = Table.from_rows(f"{comparison.system_a.name} against {comparison.system_b.name}", columns, rows, notes)
    return replace(table, legend=tuple(get_metric_signatures(context)))


def compute_segment_margins(
    context: QueryContext, comparison: PairwiseComparison, definition: ScoreDefinition
) -> tuple[IntArray, FloatArray]:
    """Return the zero-based indices of the shared segments, and the margin by which system A is better on each."""
    statistics = _get_pair_statistics(context, comparison, definition)
    if not statistics:
        return statistics.segments, np.zeros(0)
    scores_a, scores_b = statistics.compute_segment_scores()
    return statistics.segments, np.round((scores_a - scores_b) * definition.direction, 9)


def find_largest_wins(
    context: QueryContext, comparison: PairwiseComparison, definition: ScoreDefinition, limit: int
) -> list[tuple[System, IntArray]]:
    """Return each system with the zero-based indices of up to `limit` segments that it wins by the largest margins."""
    shared_segments, margins = compute_segment_margins(context, comparison, definition)
    return [
        (
            system,
            shared_segments[
                np.argsort(-system_margins, kind="stable")[: min(limit, np.count_nonzero(system_margins > 0))]
            ],
        )
        for system, system_margins in ((comparison.system_a, margins), (comparison.system_b, -margins))
    ]


@cache_by_judgment_revision
def build_outcomes_table(context: QueryContext, comparison: PairwiseComparison, definition: ScoreDefinition) -> Table:
    """Build a table of segment-level wins, ties and losses."""
    margins = np.nan_to_num(compute_segment_margins(context, comparison, definition)[1])
    counts = np.array([(margins > 0).sum(), (margins == 0).sum(), (margins < 0).sum()])
    cells = {
        Column("outcome", "Outcome"): [
            f"Won by {comparison.system_a.name}",
            "Tie",
            f"Won by {comparison.system_b.name}",
        ],
        Column("segments", "Segments"): counts,
        Column("share", "Share", decimals=1, is_share=True): counts / max(len(margins), 1),
        "system": [comparison.system_a.name, None, comparison.system_b.name],
    }
    return Table.from_columns(f"Segments won on {definition.label}", cells)


def build_domain_comparison_table(
    context: QueryContext, comparison: PairwiseComparison, definition: ScoreDefinition
) -> Table:
    return _build_subset_tables(context, comparison, definition)[0]


def build_length_comparison_table(
    context: QueryContext, comparison: PairwiseComparison, definition: ScoreDefinition
) -> Table:
    table = _build_subset_tables(context, comparison, definition)[1]
    bounds = {
        name: [_LENGTH_BUCKETS[bucket_label][bound_index] for bucket_label in table["part"]]
        for bound_index, name in enumerate(("min_words", "max_words"))
    }
    return replace(table, data={**table.data, **bounds})


@cache_by_judgment_revision
def _build_subset_tables(
    context: QueryContext, comparison: PairwiseComparison, definition: ScoreDefinition
) -> tuple[Table, ...]:
    """Build the tables by domain and by length. Their rows together are one family for Holm's correction."""
    statistics, options = _get_pair_statistics(context, comparison, definition), comparison.significance_options
    # A subset keeps the unit of the whole comparison, since its segments are no less correlated.
    options = replace(options, unit=assign_units(context, statistics.segments, options.unit, 2).name)
    bucket_indices = np.searchsorted(_LENGTH_BUCKET_STARTS, context.source_lengths, side="right") - 1
    groupings = {
        "Domain": context.get_grouping("domain"),
        "Source words": SegmentGrouping(list(_LENGTH_BUCKETS), bucket_indices),
    }
    rankings = {}
    for title, grouping in groupings.items():
        for index, label in enumerate(grouping.labels):
            subset_statistics = statistics.select_segments(np.flatnonzero(grouping.label_indices == index))
            if ranking := rank_systems(context, subset_statistics, options):
                rankings[title, label] = ranking
    p_values = np.array([ranking.estimates.p_value[0, 1] for ranking in rankings.values()])
    # A subset of all segments repeats the overall test, so it does not count as a comparison.
    is_subset = np.array([ranking.segment_count < len(statistics.segments) for ranking in rankings.values()], bool)
    p_values[is_subset] = apply_holm_correction(p_values[is_subset])
    rows: dict[str, list[tuple[object, ...]]] = {title: [] for title in groupings}
    for ((title, label), ranking), p_adjusted in zip(rankings.items(), p_values, strict=True):
        rows[title].append((label, *_build_comparison_row(ranking, p_adjusted), p_adjusted))
    columns = (*_build_comparison_columns(comparison, definition.decimals), _SUBSET_P_ADJUSTED)
    notes = [f"Tests resample {options.unit}s. A winner needs p < 0.05 after Holm's correction."]
    if any(np.isnan(ranking.estimates.delta_low[0, 1]) for ranking in rankings.values()):
        notes[0] += f" {describe_minimum_units(options.unit)}"
    return tuple(
        Table.from_rows(f"{definition.label} by {title.lower()}", (Column("part", title), *columns), title_rows, notes)
        for title, title_rows in rows.items()
    )
