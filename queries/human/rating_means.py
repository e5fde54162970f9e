"""Each system's mean on one criterion, raw or standardized by rater, and its score distribution."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from mtassay.core.formatting import format_list
from mtassay.measures.arrays import FloatArray, IntArray, safe_divide
from mtassay.measures.criteria import MAX_ORDINAL_POINTS
from mtassay.measures.stats.inference import compute_error_margins, compute_group_statistics, run_welch_tests
from mtassay.measures.stats.resampling import apply_holm_correction, assign_rank_groups
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.score_definitions import Criterion
from mtassay.queries.core.segment_statistics import SegmentStatistics, get_segment_statistics
from mtassay.queries.core.table import SYSTEM, Column, Table, build_interval_columns
from mtassay.queries.human.judgment_arrays import (
    UNNAMED_RATER_PREFIX,
    ComparisonBasis,
    JudgmentArrays,
    get_selection_mask,
    load_all_judgments,
)
from mtassay.queries.scores.ranking import RANK_GROUP, Ranking, SignificanceOptions, get_ranking, rank_systems
from mtassay.queries.summaries.scores_summary import summarize_ranking, summarize_unpaired_ranking

_Z_HELP = "Each score less its rater's mean, over that rater's standard deviation."
_PENALTY_BIN_EDGES = (0, 1, 5, 10, 25)


@dataclass(frozen=True)
class RatingMeans:
    """A table of means with its summary. `value_column` is the column that determines the ranking."""

    table: Table
    value_column: Column
    summary: str
    has_unshared_items: bool


@cache_by_judgment_revision
def _compute_item_means(
    unfiltered_context: QueryContext, criterion_name: str
) -> tuple[JudgmentArrays, FloatArray, list[str]]:
    """Return the rated items with their mean scores, their mean z-scores, and notes. Each rater is standardized on
    all of their scores, regardless of the selection.
    """
    judgments = load_all_judgments(unfiltered_context, criterion_name)
    # Unnamed raters cannot be matched across items, so they are standardized as a single rater.
    is_unnamed = np.array([rater.name.startswith(UNNAMED_RATER_PREFIX) for rater in judgments.raters], bool)
    judgments = replace(
        judgments,
        rater_indices=np.where(is_unnamed[judgments.rater_indices], is_unnamed.argmax(), judgments.rater_indices),
    )
    means, deviations, counts = compute_group_statistics(
        judgments.rater_indices, judgments.values, len(judgments.raters)
    )
    has_variance = deviations > 1e-12
    z_scores = safe_divide(
        judgments.values - means[judgments.rater_indices],
        np.where(has_variance, deviations, 0)[judgments.rater_indices],
    )
    item_count, has_z_score = len(judgments.get_item_starts()), ~np.isnan(z_scores)
    items = replace(
        judgments.select_rows(judgments.get_item_starts()),
        values=compute_group_statistics(judgments.item_indices, judgments.values, item_count)[0],
    )
    constant_rater_labels = [
        rater.label
        for rater, score_count, is_variable in zip(judgments.raters, counts, has_variance, strict=True)
        if score_count and not is_variable
    ]
    notes = (
        [f"Scores that never vary cannot be standardised, and are left out: {format_list(constant_rater_labels)}."]
        if constant_rater_labels
        else []
    )
    return (
        items,
        compute_group_statistics(judgments.item_indices[has_z_score], z_scores[has_z_score], item_count)[0],
        notes,
    )


def _scatter_item_values(context: QueryContext, items: JudgmentArrays, values: FloatArray) -> FloatArray:
    """Return `values` in the layout of `SegmentStatistics.values`."""
    unit_count = (
        context.testset.segment_count if items.unit_name == "segment" else int(items.unit_indices.max(initial=0)) + 1
    )
    statistics_array = np.full((2, len(context.systems), unit_count), np.nan)
    statistics_array[:, items.system_indices, items.unit_indices] = values, values * 0 + 1
    return statistics_array


def _get_shared_statistics(context: QueryContext, criterion: Criterion, items: JudgmentArrays) -> SegmentStatistics:
    if items.unit_name == "segment":
        return get_segment_statistics(context, criterion, with_references=True)
    items = items.select_rows(get_selection_mask(context, items))
    statistics_array, system_indices = (
        _scatter_item_values(context, items, items.values),
        np.unique(items.system_indices).astype(np.int64),
    )
    shared_units = np.flatnonzero(~np.isnan(statistics_array[0, system_indices]).any(axis=0))
    return SegmentStatistics(
        criterion,
        tuple(context.systems[system_index] for system_index in system_indices),
        shared_units,
        statistics_array,
        system_indices,
    )


@cache_by_judgment_revision
def compute_rating_means(
    context: QueryContext,
    criterion: Criterion,
    standardized: bool,
    basis: ComparisonBasis,
    significance_options: SignificanceOptions,
) -> RatingMeans:
    """Return each system's mean on `criterion`, best first.

    Means are over the items that all systems share or, if there are none or `basis` is "all", over each system's own
    items.
    """
    items, z_scores, constant_rater_notes = _compute_item_means(context.unfiltered, criterion.name)
    raw_column = Column.from_definition(criterion, "mean")
    z_column = Column("z", "Standardised", _Z_HELP, 3, criterion.direction)
    value_column, ranking_values = (z_column, z_scores) if standardized else (raw_column, items.values)
    definition = criterion
    if standardized:
        definition = replace(criterion, label=f"standardised {criterion.label}", decimals=3, low=None, high=None)
    selected_mask, shared_statistics = (
        get_selection_mask(context, items) & ~np.isnan(ranking_values),
        _get_shared_statistics(context, criterion, items),
    )
    if standardized:
        statistics_array = _scatter_item_values(context, items, z_scores)
        is_defined = ~np.isnan(
            statistics_array[0, shared_statistics.system_indices][:, shared_statistics.segments]
        ).any(axis=0)
        shared_statistics = replace(
            shared_statistics,
            definition=definition,
            values=statistics_array,
            segments=shared_statistics.segments[is_defined],
        )
    is_shared = np.isin(items.unit_indices, shared_statistics.segments) & np.isin(
        items.system_indices, shared_statistics.system_indices
    )
    has_unshared_items, ranking = bool(shared_statistics) and bool((selected_mask & ~is_shared).any()), None
    if shared_statistics and basis == "shared" and items.unit_name != "system":
        selected_mask, ranking = (
            selected_mask & is_shared,
            _rank_paired(context, shared_statistics, items.unit_name, standardized, significance_options),
        )
    system_count, system_indices = len(context.systems), items.system_indices[selected_mask]
    means, deviations, counts = compute_group_statistics(system_indices, ranking_values[selected_mask], system_count)
    if ranking:
        order, rank_order = shared_statistics.system_indices[ranking.rank_order], ranking.rank_order
        groups, low, high = (
            ranking.groups[rank_order],
            ranking.estimates.low[rank_order],
            ranking.estimates.high[rank_order],
        )
        summary, notes = (
            summarize_ranking(ranking),
            [*ranking.notes, ranking.method_note.replace("segment", items.unit_name)],
        )
    else:
        order = np.flatnonzero(counts)
        order = order[np.argsort(-criterion.direction * means[order], kind="stable")]
        p_adjusted = _test_unpaired_means(means[order], deviations[order], counts[order])
        groups = assign_rank_groups(np.arange(len(order)), p_adjusted)
        low, high = (means[order] + sign * compute_error_margins(deviations, counts)[order] for sign in (-1, 1))
        summary = summarize_unpaired_ranking(
            [context.systems[system_index].name for system_index in order], p_adjusted, means[order], definition
        )
        if len(order) > 1 and counts.max() == 1:
            summary = (
                f"{context.systems[order[0]].name} leads on {definition.label}, but one score each allows no test."
            )
        notes = [] if items.unit_name == "system" else [_UNPAIRED_NOTE_TEMPLATE.format(items.unit_name)]
    has_z_score = selected_mask & ~np.isnan(z_scores)
    mean_cells = {
        raw_column: compute_group_statistics(system_indices, items.values[selected_mask], system_count)[0][order],
        z_column: compute_group_statistics(items.system_indices[has_z_score], z_scores[has_z_score], system_count)[0][
            order
        ],
    }
    cells = {
        RANK_GROUP: groups if counts.max(initial=0) > 1 else [None] * len(order),
        SYSTEM: [context.systems[system_index].name for system_index in order],
        value_column: mean_cells.pop(value_column),
        **dict(zip(build_interval_columns(value_column.decimals), (low, high), strict=True)),
        **mean_cells,
        Column("n", "n", f"How many {items.unit_name}s the figure rests on."): counts[order],
    }
    notes += (constant_rater_notes if standardized else []) + load_all_judgments(
        context.unfiltered, criterion.name
    ).format_model_notes()
    return RatingMeans(
        Table.from_columns(f"Means on {definition.label}", cells, notes), value_column, summary, has_unshared_items
    )


_UNPAIRED_NOTE_TEMPLATE = (
    "Each system is on all of its own rated {}s, which may differ in difficulty. "
    "Confidence intervals are Student's, and groups come from Welch's test."
)


def _rank_paired(
    context: QueryContext,
    shared_statistics: SegmentStatistics,
    unit: str,
    standardized: bool,
    significance_options: SignificanceOptions,
) -> Ranking | None:
    if unit == "segment" and not standardized:
        return get_ranking(context, shared_statistics.definition, significance_options, with_references=True)
    return rank_systems(
        context,
        shared_statistics,
        significance_options if unit == "segment" else replace(significance_options, unit="segment"),
    )


def _test_unpaired_means(means: FloatArray, deviations: FloatArray, counts: IntArray) -> FloatArray:
    """Return the matrix of Welch p-values, with Holm's correction."""
    a, b = np.triu_indices(len(means), 1)
    adjusted_p_values = np.ones((len(means), len(means)))
    adjusted_p_values[a, b] = adjusted_p_values[b, a] = apply_holm_correction(
        run_welch_tests(means, deviations, counts, a, b)
    )
    return adjusted_p_values


def _compute_score_bins(criterion: Criterion, values: FloatArray) -> tuple[FloatArray, list[str]]:
    """Return the upper edges of all bins except the last, and the label of each bin."""
    low, high = criterion.low, criterion.high
    if high is None and criterion.direction < 0 and values.min() >= 0:
        penalty_edges = (0, 1, 2, 3, 5) if (values % 1 == 0).all() and criterion.name != "mqm" else _PENALTY_BIN_EDGES
        return np.array(penalty_edges, float), [
            "0",
            *(f"up to {edge}" for edge in penalty_edges[1:]),
            f"over {penalty_edges[-1]}",
        ]
    if low is None or high is None:
        low, high = float(values.min()), float(values.max())
    if high - low <= MAX_ORDINAL_POINTS and (values % 1 == 0).all():
        points = np.arange(np.ceil(low), high + 1)
        return points[:-1], [f"{point:g}" for point in points]
    edges = np.linspace(low, high, 6)
    return edges[1:-1], [f"{'up' if start > low else f'{start:.3g}'} to {end:.3g}" for start, end in pairwise(edges)]


@cache_by_judgment_revision
def build_score_distribution_table(context: QueryContext, criterion: Criterion, system_names: tuple[str, ...]) -> Table:
    """Build a table of the share of each system's individual scores in each bin, from the lowest bin."""
    judgments = load_all_judgments(context.unfiltered, criterion.name)
    bin_edges, bin_labels = _compute_score_bins(criterion, judgments.values)
    judgments = judgments.select_rows(get_selection_mask(context, judgments))
    flat_indices = judgments.system_indices * len(bin_labels) + np.searchsorted(bin_edges, judgments.values)
    counts = np.bincount(flat_indices, minlength=len(context.systems) * len(bin_labels)).reshape(-1, len(bin_labels))
    counts = counts[[[system.name for system in context.systems].index(name) for name in system_names]]
    shares = safe_divide(counts, counts.sum(axis=1, keepdims=True))
    bin_cells = {
        Column(f"band_{bin_index}", name, "", 1, is_share=True): shares[:, bin_index]
        for bin_index, name in enumerate(bin_labels)
    }
    total_cells = {Column("scores", "Scores", "Each rater's score counts once."): counts.sum(axis=1)}
    return Table.from_columns(
        f"Spread of scores on {criterion.label}", {SYSTEM: system_names} | bin_cells | total_cells
    )
