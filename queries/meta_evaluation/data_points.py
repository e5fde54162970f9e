"""Paired scores of the same translations, aggregated into one data point per system, document, block or segment."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from mtassay.db.repositories.catalog import System
from mtassay.measures.arrays import BoolArray, FloatArray, IntArray, compute_offsets
from mtassay.measures.metrics.metric import Metric
from mtassay.measures.metrics.score_definition import ScoreDefinition
from mtassay.measures.stats.correlation import RankedVariable
from mtassay.measures.stats.resampling import sum_by_unit
from mtassay.queries.core.cache import cache_by_judgment_revision, cache_by_text_revision
from mtassay.queries.core.context import UNLABELED_GROUP, QueryContext, describe_missing_segments
from mtassay.queries.core.score_definitions import Criterion
from mtassay.queries.core.segment_statistics import get_statistics_array, load_coarse_scores

AggregationLevel = Literal["system", "document", "block", "segment"]
LEVEL_LABELS: dict[AggregationLevel, str] = {
    "system": "System",
    "document": "Document",
    "block": "Block",
    "segment": "Segment",
}
DEFAULT_BLOCK_SIZE = 40


@dataclass(frozen=True)
class ScoreMatrix:
    """The scores of the outputs under one score definition.

    `statistics[:, rows]` and `scores` are indexed by output and test-set segment, with NaN for a missing score. A
    document-level or system-level score is repeated at each of its segments, and `finest_level` records that level.
    If `statistic_segments` is set, `statistics` covers only those segments.
    """

    definition: ScoreDefinition
    statistics: FloatArray
    rows: IntArray
    scores: FloatArray
    finest_level: AggregationLevel = "segment"
    statistic_segments: IntArray | None = None

    @classmethod
    def from_means(
        cls, definition: ScoreDefinition, scores: FloatArray, weights: FloatArray | float = 1.0
    ) -> ScoreMatrix:
        statistics = np.stack([scores * weights, np.broadcast_to(weights, scores.shape)])
        return cls(definition, statistics, np.arange(len(scores)), scores)

    @cached_property
    def score_mask(self) -> BoolArray:
        return ~np.isnan(self.scores)

    def supports_level(self, level: AggregationLevel) -> bool:
        return list(LEVEL_LABELS).index(level) <= list(LEVEL_LABELS).index(self.finest_level)

    def get_oriented_scores(self, cell_mask: BoolArray) -> FloatArray:
        """Return scores signed so that higher is better, for the segments with any cell in `cell_mask`. Other cells
        are NaN.
        """
        segment_mask = cell_mask.any(axis=0)
        oriented_scores, compressed_mask = (
            self.scores.compress(segment_mask, axis=1),
            cell_mask.compress(segment_mask, axis=1),
        )
        oriented_scores *= self.definition.direction
        return oriented_scores if compressed_mask.all() else np.where(compressed_mask, oriented_scores, np.nan)


def load_score_matrix(context: QueryContext, definition: ScoreDefinition) -> ScoreMatrix:
    statistics = get_statistics_array(context, definition)
    index_by_system_id = {system.id: index for index, system in enumerate(context.systems)}
    rows = np.array([index_by_system_id[system.id] for system in context.outputs], np.int64)
    if isinstance(definition, Metric):
        return ScoreMatrix(
            definition, statistics, rows, _compute_segment_scores(context.unfiltered_with_references, definition)[rows]
        )
    score_matrix = ScoreMatrix(definition, statistics, rows, statistics[0, rows].astype(float, copy=False))
    return (
        score_matrix
        if score_matrix.score_mask.any()
        else _load_aggregate_score_matrix(context, definition) or score_matrix
    )


@cache_by_text_revision
def _compute_segment_scores(reference_context: QueryContext, metric: Metric) -> FloatArray:
    statistics = get_statistics_array(reference_context, metric)
    scores = np.full(statistics.shape[1:], np.nan)
    for row, row_scores in enumerate(scores):
        if (score_mask := ~np.isnan(statistics[0, row])).any():
            row_scores[score_mask] = metric.score_segments(
                statistics[:, row].compress(score_mask, axis=1).astype(float)
            )
    return scores


@cache_by_judgment_revision
def _load_aggregate_score_matrix(context: QueryContext, definition: ScoreDefinition) -> ScoreMatrix | None:
    documents, row_by_system_id = (
        context.get_grouping("document"),
        {system.id: row for row, system in enumerate(context.outputs)},
    )
    sql = """SELECT system_id, document, favg(score) FROM rating WHERE testset_id = $testset
        AND criterion = $name AND segment IS NULL AND document IS NOT NULL GROUP BY ALL"""
    document_ratings = context.fetch_rows(sql, name=definition.name) if isinstance(definition, Criterion) else []
    column_by_document = {label: index for index, label in enumerate(documents.labels)}
    means = np.full((len(row_by_system_id), len(column_by_document)), np.nan)
    for system_id, document, value in document_ratings:
        if system_id in row_by_system_id and document in column_by_document:
            means[row_by_system_id[system_id], column_by_document[document]] = value
    if not np.isnan(means).all():
        sizes = np.bincount(documents.label_indices, context.filter_mask).clip(1)[documents.label_indices]
        return replace(
            ScoreMatrix.from_means(definition, means[:, documents.label_indices], 1 / sizes), finest_level="document"
        )
    system_level_scores = load_coarse_scores(context, definition)
    values = np.array(
        [system_level_scores[system][0] if system in system_level_scores else np.nan for system in context.outputs]
    )
    repeated_scores = np.repeat(values[:, None], context.testset.segment_count, axis=1)
    return (
        replace(ScoreMatrix.from_means(definition, repeated_scores), finest_level="system")
        if system_level_scores
        else None
    )


def get_shared_cell_mask(context: QueryContext, *score_matrices: ScoreMatrix) -> BoolArray:
    """Return an output x segment mask of the selected translations that all `score_matrices` score."""
    cell_mask = np.tile(context.filter_mask, (len(context.outputs), 1))
    for score_matrix in score_matrices:
        cell_mask &= score_matrix.score_mask
    return cell_mask


def filter_complete_segments(cell_mask: BoolArray) -> BoolArray:
    """Restrict `cell_mask` to the segments that all systems have, ignoring systems without any cell."""
    return cell_mask & cell_mask[cell_mask.any(axis=1)].all(axis=0)


@dataclass(frozen=True)
class DataPoints:
    """For each output, its 0-based `segments` and, in `point_indices`, the per-output point that each segment belongs
    to.
    """

    level: AggregationLevel
    systems: tuple[System, ...]
    segments: Sequence[IntArray]
    point_indices: Sequence[IntArray]
    notes: tuple[str, ...] = ()

    @cached_property
    def offsets(self) -> IntArray:
        """The index of each system's first point. Points are numbered consecutively across systems."""
        return compute_offsets([point_indices.max(initial=-1) + 1 for point_indices in self.point_indices])

    def __len__(self) -> int:
        return int(self.offsets[-1])

    def get_system_and_segments(self, point: int) -> tuple[System, IntArray]:
        row = int(self.offsets.searchsorted(point, "right")) - 1
        if self.level == "segment":
            return self.systems[row], self.segments[row][[point - self.offsets[row]]]
        return self.systems[row], self.segments[row][self.point_indices[row] == point - self.offsets[row]]

    def compute_scores(self, score_matrix: ScoreMatrix) -> FloatArray:
        """Return each point's score. A point of several segments gets a corpus score, not a mean of segment scores."""
        if self.level == "segment":
            return np.concatenate([[], *map(np.take, score_matrix.scores, self.segments, strict=False)])
        columns = (
            self.segments
            if score_matrix.statistic_segments is None
            else map(score_matrix.statistic_segments.searchsorted, self.segments)
        )
        system_slices = zip(score_matrix.rows, columns, self.point_indices, np.diff(self.offsets).tolist(), strict=True)
        sums = [
            sum_by_unit(score_matrix.statistics, np.array([row]), segment_columns, point_indices, point_count)[:, 0]
            for row, segment_columns, point_indices, point_count in system_slices
        ]
        return score_matrix.definition.compute_score(np.hstack(sums)) if len(self) else np.empty(0)

    def build_oriented_variable(self, score_matrix: ScoreMatrix) -> RankedVariable:
        """Return the points' scores signed so that higher is better. Segment-level ties are exact, as in WMT's tools,
        so results are comparable with published ones.
        """
        return RankedVariable(
            score_matrix.definition.direction * self.compute_scores(score_matrix), exact_ties=self.level == "segment"
        )


def build_data_points(
    context: QueryContext, cell_mask: BoolArray, level: AggregationLevel, block_size: int = DEFAULT_BLOCK_SIZE
) -> DataPoints:
    notes: tuple[str, ...] = ()
    if level == "system":
        cell_mask, notes = _restrict_to_shared_segments(context, cell_mask)
    segments = [np.flatnonzero(system_segments) for system_segments in cell_mask]
    if level == "block":
        segments = [
            system_segments[: len(system_segments) - len(system_segments) % block_size] for system_segments in segments
        ]
    documents = context.get_grouping("document")
    if level == "document":
        has_document = np.array([label != UNLABELED_GROUP for label in documents.labels])[documents.label_indices]
        segments = [system_segments[has_document[system_segments]] for system_segments in segments]
        point_indices = [
            np.unique(documents.label_indices[system_segments], return_inverse=True)[1] for system_segments in segments
        ]
    else:
        segments_per_point = {"system": cell_mask.shape[1], "block": block_size, "segment": 1}[level]
        point_indices = [np.arange(len(system_segments)) // segments_per_point for system_segments in segments]
    return DataPoints(level, context.outputs, segments, point_indices, notes)


def _restrict_to_shared_segments(context: QueryContext, cell_mask: BoolArray) -> tuple[BoolArray, tuple[str, ...]]:
    """Return `cell_mask` restricted to the segments that all systems share, or unchanged if they share none, and
    notes.
    """
    shared_mask, total_count = filter_complete_segments(cell_mask), int(cell_mask.any(axis=0).sum())
    if total_count and not shared_mask.any():
        return cell_mask, ("No segment is scored for all systems, so each system is taken on its own segments.",)
    missing_counts = [
        (system.name, total_count - int(system_mask.sum()))
        for system, system_mask in zip(context.outputs, cell_mask, strict=True)
        if system_mask.any()
    ]
    return shared_mask, describe_missing_segments(
        int(shared_mask.any(axis=0).sum()), total_count, missing_counts, "scored"
    )
