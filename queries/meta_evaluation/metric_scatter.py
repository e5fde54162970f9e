"""Point-level comparison of one metric with one human criterion: scatter data, system ranks and largest
disagreements.
"""

from dataclasses import replace

import numpy as np

from mtassay.measures.metrics.score_definition import ScoreDefinition
from mtassay.measures.stats.correlation import RankedVariable
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import DOCUMENT, SAMPLE_SIZE, SEGMENT, SYSTEM, Column, Table
from mtassay.queries.meta_evaluation.data_points import (
    DEFAULT_BLOCK_SIZE,
    AggregationLevel,
    DataPoints,
    ScoreMatrix,
    build_data_points,
    get_shared_cell_mask,
    load_score_matrix,
)
from mtassay.queries.segments.segment_search import load_segment_details

MAX_PLOTTED_POINTS = 2000
MAX_DISAGREEMENTS = 30


def _build_paired_points(
    context: QueryContext, metric: ScoreDefinition, criterion: ScoreDefinition, level: AggregationLevel, block_size: int
) -> tuple[DataPoints, ScoreMatrix, ScoreMatrix]:
    metric_matrix, human_matrix = load_score_matrix(context, metric), load_score_matrix(context, criterion)
    cell_mask = (
        get_shared_cell_mask(context, metric_matrix, human_matrix)
        & metric_matrix.supports_level(level)
        & human_matrix.supports_level(level)
    )
    return build_data_points(context, cell_mask, level, block_size), metric_matrix, human_matrix


@cache_by_judgment_revision
def build_scatter_table(
    context: QueryContext,
    metric: ScoreDefinition,
    criterion: ScoreDefinition,
    level: AggregationLevel,
    block_size: int = DEFAULT_BLOCK_SIZE,
) -> Table:
    """Return one row per point, or per point of a seeded sample above `MAX_PLOTTED_POINTS`. Column `segments` lists
    the point's segment numbers.
    """
    data_points, metric_matrix, human_matrix = _build_paired_points(context, metric, criterion, level, block_size)
    plotted_indices, notes = np.arange(len(data_points)), list(data_points.notes)
    if len(data_points) > MAX_PLOTTED_POINTS:
        plotted_indices = np.sort(np.random.default_rng(0).choice(len(data_points), MAX_PLOTTED_POINTS, replace=False))
        notes.append(f"{MAX_PLOTTED_POINTS:,} of the {len(data_points):,} points are drawn. The figures rest on all.")
    members = [data_points.get_system_and_segments(point) for point in plotted_indices.tolist()]
    documents = context.get_grouping("document")
    cells: dict[Column | str, object] = {SYSTEM: [system.name for system, _ in members]}
    if level == "document":
        cells[DOCUMENT] = [documents.labels[documents.label_indices[segments[0]]] for _, segments in members]
    elif level != "system":
        cells[SEGMENT if level == "segment" else replace(SEGMENT, label="From segment")] = [
            segments[0] + 1 for _, segments in members
        ]
    cells[Column.from_definition(metric, "metric_score")] = data_points.compute_scores(metric_matrix)[plotted_indices]
    cells[Column.from_definition(criterion, "human_score")] = data_points.compute_scores(human_matrix)[plotted_indices]
    cells[SAMPLE_SIZE if level != "segment" else "n"] = [len(segments) for _, segments in members]
    cells["segments"] = [(segments + 1).tolist() if level in ("block", "segment") else [] for _, segments in members]
    return Table.from_columns(f"{metric.label} against {criterion.label} by {level}", cells, notes)


def build_rank_comparison_table(context: QueryContext, metric: ScoreDefinition, criterion: ScoreDefinition) -> Table:
    """Return each system's 1-based rank by `criterion` and by `metric`. Tied systems share the better rank."""
    scatter_table = build_scatter_table(context, metric, criterion, "system")

    def compute_ranks(definition: ScoreDefinition, column: str) -> np.ndarray:
        oriented_scores = definition.direction * np.array(scatter_table[column], float).round(10)
        return 1 + (oriented_scores > oriented_scores[:, None]).sum(axis=1)

    metric_ranks, human_ranks = compute_ranks(metric, "metric_score"), compute_ranks(criterion, "human_score")
    cells: dict[Column | str, object] = {
        SYSTEM: scatter_table["system"],
        Column("human_rank", f"Rank by {criterion.label}"): human_ranks,
        Column("metric_rank", f"Rank by {metric.label}"): metric_ranks,
        Column("moved", "Ranks gained", "Above zero, the metric ranks the system higher than raters do."): human_ranks
        - metric_ranks,
        **{column: scatter_table[column.name] for column in scatter_table.columns[1:]},
        "segments": scatter_table["segments"],
    }
    rank_table = Table.from_columns(
        f"Rank by {metric.label} against rank by {criterion.label}", cells, scatter_table.notes
    )
    return rank_table.select_rows(np.argsort(human_ranks, kind="stable").tolist())


@cache_by_judgment_revision
def build_metric_disagreement_table(
    context: QueryContext, metric: ScoreDefinition, criterion: ScoreDefinition, overrated: bool = True
) -> Table:
    """Return the translations whose `metric` percentile most exceeds their `criterion` percentile, or the reverse if
    `overrated` is false.

    Percentiles are computed over the translations that have both scores.
    """
    data_points, metric_matrix, human_matrix = _build_paired_points(
        context, metric, criterion, "segment", DEFAULT_BLOCK_SIZE
    )
    values = data_points.compute_scores(metric_matrix), data_points.compute_scores(human_matrix)
    metric_percentiles, human_percentiles = (
        (RankedVariable(definition.direction * point_values).ranks - 0.5) / len(point_values)
        if len(point_values)
        else point_values
        for definition, point_values in zip((metric, criterion), values, strict=True)
    )
    differences = (metric_percentiles - human_percentiles) * (1 if overrated else -1)
    threshold = min(np.sort(differences)[-MAX_DISAGREEMENTS:], default=0)
    candidate_indices = np.flatnonzero((differences >= threshold) & (differences > 0))
    top_indices = candidate_indices[
        np.argsort(-differences[candidate_indices], kind="stable")[:MAX_DISAGREEMENTS]
    ].tolist()
    members = [data_points.get_system_and_segments(point) for point in top_indices]
    segment_details = load_segment_details(
        context, np.array([point_values[0] for _, point_values in members], np.int64)
    )
    texts = [
        next((translation.text for translation in segment_detail.translations if translation.system == system), None)
        for segment_detail, (system, _) in zip(segment_details, members, strict=True)
    ]
    help_text = "The share of translations that score worse."
    cells = {
        SEGMENT: [segment_detail.number for segment_detail in segment_details],
        SYSTEM: [system.name for system, _ in members],
        Column.from_definition(metric, "metric_score"): values[0][top_indices],
        Column("metric_place", "Metric's percentile", help_text, 0, is_share=True): metric_percentiles[top_indices],
        Column.from_definition(criterion, "human_score"): values[1][top_indices],
        Column("human_place", "Raters' percentile", help_text, 0, is_share=True): human_percentiles[top_indices],
        Column("text", "Translation"): texts,
    }
    return Table.from_columns(f"Translations that {metric.label} {'overrates' if overrated else 'underrates'}", cells)
