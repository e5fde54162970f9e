"""Correlation matrices: metric by metric, criterion by criterion, and error class by metric."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations_with_replacement

import numpy as np

from mtassay.db.storage.database import to_numpy
from mtassay.measures.metrics.score_definition import MeanScore
from mtassay.measures.stats.correlation import COEFFICIENT_LABELS, Correlation, RankedVariable, compute_correlation
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.score_definitions import get_criteria
from mtassay.queries.core.table import Column, Table
from mtassay.queries.meta_evaluation.data_points import (
    DEFAULT_BLOCK_SIZE,
    AggregationLevel,
    ScoreMatrix,
    build_data_points,
    get_shared_cell_mask,
    load_score_matrix,
)
from mtassay.queries.meta_evaluation.metric_correlation import (
    INTERVAL,
    P_VALUE,
    POINT_COUNT,
    VALUE,
    get_evaluable_metrics,
)
from mtassay.queries.meta_evaluation.preference_accuracy import get_model_rater_suffix

MAX_TRANSLATIONS = 100_000
MAX_ERROR_CLASSES = 20

_ScoreMatrixPair = tuple[ScoreMatrix, ScoreMatrix]


def build_heatmap_table(
    title: str,
    axis_labels: tuple[str, str],
    coefficient: str,
    cells: Sequence[tuple[str, str, Correlation]],
    notes: Sequence[str] = (),
) -> Table:
    """Return a table with one row per heatmap cell. Column `down` holds the row label and `across` the column label."""
    rows = [
        (row_label, column_label, result.value, result.low, result.high, result.p_value, result.n)
        for row_label, column_label, result in cells
    ]
    value_column = replace(VALUE, label=COEFFICIENT_LABELS[coefficient])
    columns = (
        Column("down", axis_labels[0]),
        Column("across", axis_labels[1]),
        value_column,
        *INTERVAL,
        P_VALUE,
        POINT_COUNT,
    )
    return Table.from_rows(
        title, columns, rows, [*notes, *(f"Undefined: {result.reason}." for *_, result in cells if result.reason)]
    )


def _correlate_pairs(
    context: QueryContext,
    pairs: Sequence[_ScoreMatrixPair],
    level: AggregationLevel,
    block_size: int,
    coefficient: str,
    notes: list[str],
) -> Iterator[Correlation]:
    """Yield the correlation of each of `pairs` on the translations that both matrices score, appending to `notes`.

    Each matrix is ranked once for all pairs that share the same translations.
    """
    variable_cache: dict[bytes, dict[int, RankedVariable]] = {}
    for pair in pairs:
        if coarse_matrix := next(
            (score_matrix for score_matrix in pair if not score_matrix.supports_level(level)), None
        ):
            yield Correlation(
                0, reason=f"{coarse_matrix.definition.label} has scores by {coarse_matrix.finest_level} only"
            )
            continue
        cell_mask = get_shared_cell_mask(context, *pair)
        if level == "segment" and (step := 1 + (np.count_nonzero(cell_mask) - 1) // MAX_TRANSLATIONS) > 1:
            cell_mask &= np.cumsum(cell_mask.any(axis=0)) % step == 0
            notes.append(f"Past {MAX_TRANSLATIONS:,} translations, a grid takes evenly spaced segments: see n.")
        variables = variable_cache.setdefault(np.packbits(cell_mask).tobytes(), {})
        if uncached_matrices := [score_matrix for score_matrix in pair if id(score_matrix) not in variables]:
            data_points = build_data_points(context, cell_mask, level, block_size)
            variables |= {
                id(score_matrix): data_points.build_oriented_variable(score_matrix)
                for score_matrix in uncached_matrices
            }
        unit = "translations" if level == "segment" else f"{level}s"
        yield compute_correlation(variables[id(pair[0])], variables[id(pair[1])], coefficient, unit)


@cache_by_judgment_revision
def build_correlation_matrix_table(
    context: QueryContext,
    use_criteria: bool,
    level: AggregationLevel,
    coefficient: str,
    block_size: int = DEFAULT_BLOCK_SIZE,
) -> Table:
    """Correlate every pair of metrics, or every pair of human criteria if `use_criteria` is true."""
    definitions = (
        [criterion for criterion in get_criteria(context).values() if criterion.direction]
        if use_criteria
        else get_evaluable_metrics(context)
    )
    score_matrices = [
        score_matrix
        for score_matrix in map(partial(load_score_matrix, context), definitions)
        if score_matrix.score_mask.any()
    ]
    index_pairs = list(combinations_with_replacement(range(len(score_matrices)), 2))
    notes: list[str] = []
    correlations = _correlate_pairs(
        context, [(score_matrices[a], score_matrices[b]) for a, b in index_pairs], level, block_size, coefficient, notes
    )
    correlation_by_pair = dict(zip(index_pairs, correlations, strict=True))
    labels = list(enumerate(score_matrix.definition.label for score_matrix in score_matrices))
    cells = [
        (row_label, column_label, correlation_by_pair[min(a, b), max(a, b)])
        for a, row_label in labels
        for b, column_label in labels
    ]
    axis_label = "Criterion" if use_criteria else "Metric"
    return build_heatmap_table(
        f"{axis_label} with {axis_label.lower()} by {level}", (axis_label, "With"), coefficient, cells, notes
    )


def has_error_annotations(context: QueryContext) -> bool:
    return bool(
        context.fetch_rows("SELECT 1 FROM error_mark WHERE testset_id = $testset AND category IS NOT NULL LIMIT 1")
    )


def _load_error_counts(context: QueryContext, include_subcategories: bool) -> list[ScoreMatrix]:
    """Return one matrix per most frequent error class: each translation's error count, averaged over its raters."""
    annotations_sql = """SELECT list_position($outputs::INT[], system_id) - 1 AS place, segment - 1 AS segment,
            rater, count, if($in_detail, category, split_part(category, '/', 1)) AS class, criterion
        FROM error_mark WHERE testset_id = $testset AND place >= 0"""
    top_classes = context.fetch_rows(
        f"""SELECT criterion, class FROM ({annotations_sql}) WHERE class IS NOT NULL AND count > 0
        GROUP BY ALL ORDER BY sum(count) DESC, criterion, class LIMIT {MAX_ERROR_CLASSES}""",
        in_detail=include_subcategories,
    )
    has_one_scheme, score_matrices = len({scheme for scheme, _ in top_classes}) == 1, []
    for scheme, class_name in top_classes:
        result = context.fetch_arrow(
            f"""SELECT place, segment, sum(if(class = $name, count, 0)) / count(DISTINCT rater)
            FROM ({annotations_sql}) WHERE criterion = $scheme GROUP BY ALL""",
            in_detail=include_subcategories,
            name=class_name,
            scheme=scheme,
        )
        system_indices, segments, means = map(to_numpy, result.columns)
        counts = np.full((len(context.outputs), context.testset.segment_count), np.nan)
        counts[system_indices, segments] = means
        label = class_name if has_one_scheme else f"{class_name} ({scheme})"
        score_matrices.append(ScoreMatrix.from_means(MeanScore(label, label, "", -1, 2), counts))
    return score_matrices


@cache_by_judgment_revision
def build_error_class_table(
    context: QueryContext,
    level: AggregationLevel,
    coefficient: str,
    block_size: int = DEFAULT_BLOCK_SIZE,
    include_subcategories: bool = False,
) -> Table:
    """Correlate each metric with the error count of each class. A positive value means that the metric penalizes the
    class.
    """
    score_matrices = [load_score_matrix(context, definition) for definition in get_evaluable_metrics(context)]
    pairs = [
        (error_counts, score_matrix)
        for error_counts in _load_error_counts(context, include_subcategories)
        for score_matrix in score_matrices
    ]
    notes: list[str] = []
    correlations = _correlate_pairs(context, pairs, level, block_size, coefficient, notes)
    cells = [
        (a.definition.label, b.definition.label, result) for (a, b), result in zip(pairs, correlations, strict=True)
    ]
    return build_heatmap_table(
        f"Metrics against error classes{get_model_rater_suffix(context, 'error_mark')} by {level}",
        ("Error class", "Metric"),
        coefficient,
        cells,
        notes,
    )
