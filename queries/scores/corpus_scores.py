"""Corpus scores on every metric, for the selected segments and for groups of them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mtassay.db.repositories.catalog import System
from mtassay.measures.metrics import METRICS
from mtassay.measures.metrics.score_definition import ScoreDefinition
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.imported_metrics import describe_imported_metrics
from mtassay.queries.core.metric_signatures import get_metric_signatures
from mtassay.queries.core.score_definitions import IMPORTED_METRIC_NOTE, ImportedMetric, get_metrics
from mtassay.queries.core.segment_statistics import get_segment_statistics, load_coarse_scores
from mtassay.queries.core.table import SAMPLE_SIZE, SYSTEM, Column, Table
from mtassay.queries.scores.ranking import SignificanceOptions, get_ranking

SIGNIFICANCE_LEGEND = "† No system is significantly better (p < 0.05 after Holm's correction)."


def compute_system_scores(
    context: QueryContext, definition: ScoreDefinition
) -> tuple[dict[System, float], tuple[str, ...]]:
    """Return each system's score and notes. Without segment scores, a system's document-level or system-level score
    is used.
    """
    statistics = get_segment_statistics(context, definition, with_references=True)
    aggregate_scores = {system: value for system, (value, _) in load_coarse_scores(context, definition).items()}
    notes = (
        (*statistics.notes, IMPORTED_METRIC_NOTE)
        if isinstance(definition, ImportedMetric) and statistics
        else statistics.notes
    )
    return aggregate_scores | dict(
        zip(statistics.systems, statistics.compute_corpus_scores().tolist(), strict=True)
    ), notes


@cache_by_judgment_revision
def build_score_table(context: QueryContext) -> Table:
    """Return one row per output. A reference in use has no row, since it is not scored against itself."""
    cells: dict[Column, Sequence[object]] = {SYSTEM: [system.name for system in context.outputs]}
    cells |= {Column.from_definition(metric): [None] * len(context.outputs) for metric in METRICS.values()}
    notes = [*context.notes] if context.references else ["There is no reference, so no metric is computed."]
    for metric in get_metrics(context).values():
        score_by_system, metric_notes = compute_system_scores(context, metric)
        cells[Column.from_definition(metric)] = [score_by_system.get(system) for system in context.outputs]
        notes += metric_notes
    notes += describe_imported_metrics(context)
    if not len(context.segments):
        notes.append("No segment is in this selection.")
    return Table.from_columns("Scores", cells, notes + get_metric_signatures(context))


def build_marked_score_table(context: QueryContext) -> Table:
    """Return the table of `build_score_table`, with a marker on each score that no other system significantly
    outperforms.
    """
    table, marker_columns = build_score_table(context), {}
    for metric in (metric for metric in get_metrics(context).values() if metric.direction and len(table) > 1):
        if ranking := get_ranking(context, metric, SignificanceOptions()):
            is_worse = metric.direction * ranking.estimates.delta < 0
            is_outperformed = [
                any(ranking.is_significant(a, b) for b in np.flatnonzero(row).tolist())
                for a, row in enumerate(is_worse)
            ]
            top_system_names = {
                system.name
                for system, has_better_system in zip(ranking.systems, is_outperformed, strict=True)
                if not has_better_system
            }
            marker_columns[f"{metric.name}_mark"] = [
                "†" if name in top_system_names else "" for name in table["system"]
            ]
    return replace(
        table, data={**table.data, **marker_columns}, legend=(SIGNIFICANCE_LEGEND,) if marker_columns else ()
    )


@cache_by_judgment_revision
def build_grouped_score_table(context: QueryContext, definition: ScoreDefinition, column: str) -> Table:
    """Return one row per system (best first) and value of `column`: `domain`, `document` or `origlang`. Column `lead`
    is the score's advantage over the group's mean.
    """
    statistics = get_segment_statistics(context, definition, with_references=True)
    order = np.argsort(-definition.direction * statistics.compute_corpus_scores(), kind="stable")
    statistics = statistics.select_systems([statistics.systems[index] for index in order])
    grouping = context.get_grouping(column).select_segments(statistics.segments)
    values, sizes = (
        definition.compute_score(statistics.sum_by_unit(grouping.label_indices)),
        np.bincount(grouping.label_indices),
    )
    differences = definition.direction * (values - values.sum(axis=0) / max(len(values), 1))
    rows = [
        (system.name, label, values[row, group_index], sizes[group_index], differences[row, group_index])
        for row, system in enumerate(statistics.systems)
        for group_index, label in enumerate(grouping.labels)
    ]
    columns = (
        SYSTEM,
        Column(column, column.capitalize()),
        Column.from_definition(definition, "score"),
        SAMPLE_SIZE,
        "lead",
    )
    return Table.from_rows(f"{definition.label} by {column}", columns, rows, statistics.notes)
