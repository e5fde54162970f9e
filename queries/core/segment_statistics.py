"""Additive per-segment statistics for one score definition. The score of any slice is computed from their sum."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mtassay.db.repositories.catalog import System, load_references, load_sources, load_translations
from mtassay.db.storage.database import flatten_list_column, to_numpy
from mtassay.measures.arrays import BoolArray, FloatArray, IntArray
from mtassay.measures.metrics import LEXICAL_METRIC_NAMES, METRICS
from mtassay.measures.metrics.imported import CORPUS_METRIC_NOTE, is_corpus_level
from mtassay.measures.metrics.metric import Metric
from mtassay.measures.metrics.score_definition import ScoreDefinition
from mtassay.measures.metrics.scoring import compute_segment_statistics
from mtassay.measures.stats.resampling import sum_by_unit
from mtassay.queries.core.cache import cache_by_judgment_revision, cache_by_text_revision
from mtassay.queries.core.context import IN_SLICE_SQL, QueryContext, describe_missing_segments
from mtassay.queries.core.imported_metrics import describe_imported_metrics, get_valid_system_ids
from mtassay.queries.core.score_definitions import Criterion, ImportedMetric

_RATINGS_SQL = "(FROM rating WHERE testset_id = $testset AND criterion = $name)"
_IMPORTED_SCORES_SQL = """(SELECT *, NULL AS document FROM outside_score
    WHERE testset_id = $testset AND metric = $name AND list_contains($systems::INT[], system_id))"""


@dataclass(frozen=True)
class SegmentStatistics:
    """The systems that have scores for `definition`, and the zero-based segments on which all of them do.

    `values` is indexed by statistic, test set system and test set segment, with NaN where there is no score.
    `system_indices` are the indices of `systems` in it. The array is large and shared, so cache results derived from
    this object, not the object itself.
    """

    definition: ScoreDefinition
    systems: tuple[System, ...]
    segments: IntArray
    values: FloatArray
    system_indices: IntArray
    notes: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.systems) and len(self.segments) > 0

    def sum_by_unit(self, unit_indices: IntArray) -> FloatArray:
        """Return sums indexed by statistic, system and unit. `unit_indices` has the unit of each segment."""
        return sum_by_unit(
            self.values,
            self.system_indices,
            self.segments,
            unit_indices.astype(np.int64),
            unit_indices.max(initial=-1) + 1,
        )

    def compute_corpus_scores(self) -> FloatArray:
        """Return each system's corpus score."""
        if not self:
            return np.full(len(self.systems), np.nan)
        return self.definition.compute_score(self.sum_by_unit(np.zeros(len(self.segments), np.int64)))[:, 0]

    def compute_segment_scores(self) -> FloatArray:
        """Return scores indexed by system and segment."""
        score_rows = [
            self.definition.score_segments(self.values[:, system_index, self.segments].astype(float))
            for system_index in self.system_indices
        ]
        return np.array(score_rows).reshape(len(self.system_indices), len(self.segments))

    def select_segments(self, segments: IntArray) -> SegmentStatistics:
        return replace(self, segments=self.segments[np.isin(self.segments, segments, kind="table")])

    def select_systems(self, systems: Sequence[System]) -> SegmentStatistics:
        """Return a copy restricted to the `systems` that it contains, in their order."""
        indices = [self.systems.index(system) for system in systems if system in self.systems]
        return replace(
            self, systems=tuple(self.systems[index] for index in indices), system_indices=self.system_indices[indices]
        )


def get_segment_statistics(
    context: QueryContext, definition: ScoreDefinition, with_references: bool = False
) -> SegmentStatistics:
    """Return the statistics of the outputs in the slice.

    For a human criterion, `with_references` adds the active references and the post-edits that were rated on all of
    those segments. The segment scores of an imported corpus-level metric are not additive, so it has no systems.
    """
    values = get_statistics_array(context, definition)
    if isinstance(definition, ImportedMetric) and is_corpus_level(definition.name):
        no_indices = np.zeros(0, np.int64)
        corpus_notes = (*context.notes, *describe_imported_metrics(context, definition.name), CORPUS_METRIC_NOTE)
        return SegmentStatistics(definition, (), no_indices, values, no_indices, corpus_notes)
    score_masks = {
        system: ~np.isnan(values[0, system_index, context.segments])
        for system_index, system in enumerate(context.systems)
    }
    systems = [system for system in context.outputs if score_masks[system].any()]
    additional_systems = (
        context.references + context.post_edits if with_references and isinstance(definition, Criterion) else ()
    )
    if not systems:
        systems, additional_systems = [system for system in additional_systems if score_masks[system].any()], ()
    has_score = np.array([score_masks[system] for system in systems], bool).reshape(len(systems), len(context.segments))
    shared_mask = has_score.all(axis=0)
    notes = _build_coverage_notes(context, definition, systems, has_score)
    systems += [system for system in additional_systems if shared_mask.any() and score_masks[system][shared_mask].all()]
    system_indices = np.array([context.systems.index(system) for system in systems], np.int64)
    return SegmentStatistics(definition, tuple(systems), context.segments[shared_mask], values, system_indices, notes)


def _build_coverage_notes(
    context: QueryContext, definition: ScoreDefinition, systems: Sequence[System], has_score: BoolArray
) -> tuple[str, ...]:
    scored_mask = has_score.any(axis=0)
    if isinstance(definition, Metric):
        unscored_count = np.count_nonzero(~scored_mask) if systems else 0
        note = (
            f"Segments without a reference are left out of the metrics: {unscored_count:,}."
            if "references" in definition.inputs
            else f"Segments that {definition.label} cannot score are left out of it: {unscored_count:,}."
        )
        return context.notes + ((note,) if unscored_count else ()) + describe_imported_metrics(context)
    missing_counts = [
        (system.name, int((scored_mask & ~system_mask).sum()))
        for system, system_mask in zip(systems, has_score, strict=True)
    ]
    shared_count = int((has_score.all(axis=0) & scored_mask).sum())
    return (
        *context.notes,
        *describe_missing_segments(
            shared_count, int(scored_mask.sum()), missing_counts, f"scored on {definition.label}"
        ),
        *describe_imported_metrics(context, definition.name),
    )


def get_statistics_array(context: QueryContext, definition: ScoreDefinition) -> FloatArray:
    """Return an array in the layout of `SegmentStatistics.values`. For a human or imported score, the statistics are
    a sum and a count: the segment's mean, and 1.
    """
    if not isinstance(definition, Metric):
        return _load_segment_means(context.unfiltered, definition.name, _get_scored_system_ids(context, definition))
    reference_context = context.unfiltered_with_references
    if (reference_set := reference_context.find_reference_set(definition)) is not None:
        return _load_metric_statistics(context.unfiltered, definition.name, reference_set)
    metric_names = LEXICAL_METRIC_NAMES if definition.name in LEXICAL_METRIC_NAMES else (definition.name,)
    return _compute_metric_statistics(reference_context, metric_names)[definition.name]


def _get_scored_system_ids(context: QueryContext, definition: ScoreDefinition) -> tuple[int, ...] | None:
    """Return the systems whose scores on an imported metric count, or None for a human criterion."""
    return None if isinstance(definition, Criterion) else get_valid_system_ids(context).get(definition.name, ())


def _get_scores_sql(system_ids: tuple[int, ...] | None) -> str:
    return _RATINGS_SQL if system_ids is None else _IMPORTED_SCORES_SQL


def _scatter_statistics(
    unfiltered_context: QueryContext, system_ids: IntArray, segment_numbers: IntArray, values: FloatArray
) -> FloatArray:
    """Scatter the rows of `values` into an array indexed by statistic, system and segment."""
    all_system_ids = np.array([system.id for system in unfiltered_context.systems])
    index_by_id = np.zeros(all_system_ids.max(initial=0) + 1, np.int64)
    index_by_id[all_system_ids] = np.arange(len(all_system_ids))
    # Use float32 when it is lossless, as it is for counts, to halve the memory use.
    float32_values = values.astype(np.float32)
    values = float32_values if (float32_values == values).all() else values
    dense_array = np.full(
        (values.shape[1], len(all_system_ids) * unfiltered_context.testset.segment_count), np.nan, values.dtype
    )
    dense_array[:, index_by_id[system_ids] * unfiltered_context.testset.segment_count + segment_numbers - 1] = values.T
    return dense_array.reshape(len(dense_array), len(all_system_ids), unfiltered_context.testset.segment_count)


@cache_by_text_revision
def _load_metric_statistics(unfiltered_context: QueryContext, metric_name: str, reference_set: int) -> FloatArray:
    rows = unfiltered_context.fetch_arrow(
        """SELECT system_id, segment, statistics FROM metric_score
        WHERE testset_id = $testset AND reference_set = $key AND metric = $metric""",
        key=reference_set,
        metric=metric_name,
    )
    values = flatten_list_column(rows["statistics"])[0].reshape(-1, METRICS[metric_name].statistic_count)
    return _scatter_statistics(unfiltered_context, to_numpy(rows["system_id"]), to_numpy(rows["segment"]), values)


@cache_by_text_revision
def _compute_metric_statistics(reference_context: QueryContext, metric_names: tuple[str, ...]) -> dict[str, FloatArray]:
    """Compute statistics that are not stored. The metrics in `metric_names` have the same inputs."""
    db, testset, metrics = reference_context.db, reference_context.testset, [METRICS[name] for name in metric_names]
    lines = [
        load_translations(db, testset, system)
        if system in reference_context.outputs
        else [None] * testset.segment_count
        for system in reference_context.systems
    ]
    references = load_references(db, testset, reference_context.references if "references" in metrics[0].inputs else ())
    sources = load_sources(db, testset) if "source" in metrics[0].inputs else ()
    return compute_segment_statistics(lines, references, metrics, sources)


@cache_by_judgment_revision
def _load_segment_means(unfiltered_context: QueryContext, name: str, system_ids: tuple[int, ...] | None) -> FloatArray:
    mean_rows = unfiltered_context.fetch_arrow(
        f"""SELECT system_id, segment, favg(score) AS mean FROM {_get_scores_sql(system_ids)}
        WHERE segment IS NOT NULL GROUP BY ALL""",
        name=name,
        systems=system_ids,
    )
    means = to_numpy(mean_rows["mean"])
    values = np.column_stack([means, np.ones(len(means))])
    return _scatter_statistics(
        unfiltered_context, to_numpy(mean_rows["system_id"]), to_numpy(mean_rows["segment"]), values
    )


@cache_by_judgment_revision
def load_coarse_scores(context: QueryContext, definition: ScoreDefinition) -> dict[System, tuple[float, int]]:
    """Return each system's mean and score count for a `definition` that is scored per document or per system.

    A system-level score does not apply to a slice, so it is omitted unless the entire test set is selected.
    """
    if isinstance(definition, Metric):
        return {}
    system_ids = _get_scored_system_ids(context, definition)
    rows = context.fetch_rows(
        f"""SELECT system_id, favg(mean), count(*) FROM (
            SELECT system_id, document, favg(score) AS mean FROM {_get_scores_sql(system_ids)}
            WHERE segment IS NULL AND (document IS NULL AND $is_whole OR document IN (
                SELECT document FROM segment WHERE testset_id = $testset AND {IN_SLICE_SQL}))
            GROUP BY 1, 2 QUALIFY document IS NOT NULL OR count(*) OVER (PARTITION BY system_id) = 1)
        GROUP BY ALL""",
        name=definition.name,
        systems=system_ids,
        is_whole=len(context.segments) == context.testset.segment_count,
    )
    scores_by_system_id = {system_id: (value, count) for system_id, value, count in rows}
    return {
        s: scores_by_system_id[s.id]
        for s in (context.selected_systems if system_ids is None else context.outputs)
        if s.id in scores_by_system_id
    }
