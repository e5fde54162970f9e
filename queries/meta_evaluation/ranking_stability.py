"""Stability of the system ranking across preprocessing settings and choices of reference."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from mtassay.core.formatting import format_count, format_list
from mtassay.db.repositories.catalog import System
from mtassay.measures.arrays import FloatArray
from mtassay.measures.metrics.metric import Metric
from mtassay.measures.metrics.preprocessing import DEFAULT_SETTING, PREPROCESSING_SETTINGS
from mtassay.measures.stats.correlation import compute_correlation
from mtassay.queries.core.cache import cache_by_text_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.segment_statistics import get_segment_statistics
from mtassay.queries.core.table import SYSTEM, Column, Table
from mtassay.queries.meta_evaluation.preprocessing import compute_preprocessing_statistics
from mtassay.queries.scores.ranking import SignificanceOptions, get_ranking
from mtassay.queries.summaries.meta_evaluation_summary import describe_rank_changes


@dataclass(frozen=True)
class RankingStability:
    """`rank_table` has one row per system and variant, and `change_table` one row per variant."""

    rank_table: Table
    change_table: Table
    conclusion: str


def _compare_rankings(
    context: QueryContext,
    metric: Metric,
    variant_label: str,
    systems: Sequence[System],
    scores: Mapping[str, FloatArray],
    default_variant: str,
    notes: Sequence[str],
) -> RankingStability:
    oriented_scores = {variant: (metric.direction * values).round(10) for variant, values in scores.items()}
    ranks = {
        variant: 1 + (variant_values > variant_values[:, None]).sum(axis=1)
        for variant, variant_values in oriented_scores.items()
    }
    variant = Column("variant", variant_label.capitalize())
    rank_rows = [
        (
            systems[row].name,
            name,
            variant_values[row],
            scores[name][row],
            ranks[default_variant][row] - variant_values[row],
        )
        for row in np.argsort(ranks[default_variant], kind="stable").tolist()
        for name, variant_values in ranks.items()
    ]
    ranking = get_ranking(context, metric, SignificanceOptions())
    change_rows = []
    for name, variant_values in oriented_scores.items():
        pairs = combinations(range(len(systems)), 2)
        swapped_pairs = [
            (a, b)
            for a, b in pairs
            if (variant_values[a] - variant_values[b])
            * (oriented_scores[default_variant][a] - oriented_scores[default_variant][b])
            < 0
        ]
        significant_count = sum(ranking.is_significant(a, b) for a, b in swapped_pairs) if ranking else 0
        top_systems_text = format_list(
            [system.name for system, rank in zip(systems, ranks[name], strict=True) if rank == 1]
        )
        change_rows.append(
            (
                name,
                top_systems_text,
                len(swapped_pairs),
                significant_count,
                compute_correlation(variant_values, oriented_scores[default_variant], "kendall").value,
            )
        )
    columns = (
        variant,
        Column("best", "First"),
        Column("swapped", "Pairs swapped", f"Pairs of systems in another order than under '{default_variant}'."),
        Column("clear", "Of which significant", "Swapped pairs that differ significantly on the Overview."),
        Column(
            "kendall", "Kendall τ", f"Between this order and that under '{default_variant}'. It needs 3 systems.", 3
        ),
    )
    title = f"Order by {metric.label} under each {variant_label}"
    change_table = Table.from_rows(f"Changes of order by {variant_label}", columns, change_rows, notes)
    rank_table = Table.from_rows(
        title, (SYSTEM, variant, Column("rank", "Rank"), Column.from_definition(metric, "score"), "gained"), rank_rows
    )
    return RankingStability(
        rank_table, change_table, describe_rank_changes(change_table, metric, variant_label, len(systems))
    )


@cache_by_text_revision
def compare_rankings_by_setting(context: QueryContext, metric: Metric, allow_sampling: bool) -> RankingStability:
    statistics = compute_preprocessing_statistics(context, allow_sampling)
    scores = dict(
        zip((setting.label for setting in PREPROCESSING_SETTINGS), statistics.compute_scores(metric), strict=True)
    )
    return _compare_rankings(
        context, metric, "setting", statistics.systems, scores, DEFAULT_SETTING.label, statistics.notes
    )


@cache_by_text_revision
def compare_rankings_by_reference(context: QueryContext, metric: Metric) -> RankingStability | None:
    """Compare the ranking against all references in use with the ranking against each one, on the segments that have
    every reference.
    """
    combined_statistics, default_variant = get_segment_statistics(context, metric), "All together"
    statistics_by_reference = {
        f"Only {reference.name}": get_segment_statistics(
            context.with_selection(
                references=(reference.name,), systems=tuple(system.name for system in combined_statistics.systems)
            ),
            metric,
        )
        for reference in context.references
    }
    shared_statistics = combined_statistics
    for statistics in statistics_by_reference.values():
        shared_statistics = shared_statistics.select_segments(statistics.segments)
    if (
        len(statistics_by_reference) < 2
        or not shared_statistics
        or any(statistics.systems != shared_statistics.systems for statistics in statistics_by_reference.values())
    ):
        return None
    scores = {
        name: statistics.select_segments(shared_statistics.segments).compute_corpus_scores()
        for name, statistics in ({default_variant: combined_statistics} | statistics_by_reference).items()
    }
    notes = [f"On the {format_count(len(shared_statistics.segments), 'segment')} that have every reference."]
    return _compare_rankings(
        context, metric, "choice of reference", shared_statistics.systems, scores, default_variant, notes
    )
