"""How well the TI predicts translation quality, compared with sentence length as a rule-free baseline."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from mtassay.measures.arrays import FloatArray
from mtassay.measures.stats.correlation import compute_correlation
from mtassay.measures.translatability.scoring import VERDICTS, compute_qi_ti_ratio
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import DOCUMENT, SEGMENT, Column, Table
from mtassay.queries.translatability import data_sources as sources
from mtassay.queries.translatability.index_tables import (
    CLOSENESS,
    TARGET,
    IndexType,
    build_pooled_translatability_table,
    build_translatability_table,
    get_segment_ti,
    list_poolable_contexts,
)
from mtassay.queries.translatability.table_columns import TI, VERDICT
from mtassay.queries.translatability.weight_calibration import PREDICTOR, SPEARMAN

PredictionLevel = Literal["document", "segment"]

ALL_TARGETS = "all"
MIN_ACCEPTED_QI, MIN_USEFUL_QI = 5, 4  # Gdaniec's thresholds on the QI
DISAGREEMENT = Column(
    "disagreement", "Disagreement", "The share of one system's words that another does not use.", 1, 0, True
)
_COLUMNS = (
    TARGET,
    PREDICTOR,
    Column("pearson", "Pearson r", "Linear correlation with the ratings, signed so that higher is better.", 3, 1),
    SPEARMAN,
    Column("low", "95% CI low", "The lower bound of Spearman's 95% confidence interval.", 2),
    Column("high", "95% CI high", "The upper bound of Spearman's 95% confidence interval.", 2),
    CLOSENESS,
    Column("n", "n", "Sample size: the number of documents or segments."),
)


def _get_float_column(table: Table, column_name: str) -> FloatArray:
    return np.array(table[column_name], float)


def _get_row_disagreement(context: QueryContext, table: Table, level: PredictionLevel) -> FloatArray:
    level_values = sources.get_system_disagreement(context)
    return (level_values.segments if level == "segment" else level_values.documents)[table["place"]]


def build_ti_scatter_table(
    contexts: Sequence[QueryContext], level: PredictionLevel, criterion: str, index_type: IndexType = "auto"
) -> Table:
    """Return the documents or segments that have both a TI and a rating."""
    table = build_pooled_translatability_table(list(contexts), level, criterion, index_type)
    testset_names, disagreement_values = np.array(table["testset"]), np.full(len(table), np.nan)
    for context in contexts:
        testset_table = build_translatability_table(context, level, criterion, index_type)
        disagreement_values[testset_names == context.testset.name] = _get_row_disagreement(
            context, testset_table, level
        )
    table = replace(table, data={**table.data, DISAGREEMENT.name: disagreement_values.tolist()})
    return select_rated_rows(table)


def select_rated_rows(table: Table) -> Table:
    """Return the rows of `table` that have both a TI and a rating."""
    return table.select_rows(
        np.flatnonzero(~np.isnan(_get_float_column(table, "ti") + _get_float_column(table, "qi"))).tolist()
    )


def build_ti_prediction_table(
    context: QueryContext,
    level: PredictionLevel = "document",
    criterion_name: str = "",
    index_type: IndexType = "auto",
    pool_testsets: bool = False,
) -> Table:
    """Correlate the TI and its baselines with `criterion_name`, which defaults to the QI or, without one, the first
    criterion.
    """
    criterion_name = criterion_name or next(iter(sources.get_quality_criterion_labels(context)), "qi")
    contexts = [context, *(list_poolable_contexts(context, criterion_name) if pool_testsets else ())]
    if not len(scatter_table := build_ti_scatter_table(contexts, level, criterion_name, index_type)):
        return Table.from_rows("Predictors of quality", _COLUMNS, [], [f"No {level} has both a TI and a rating."])
    return build_predictor_table(scatter_table, level)


def build_predictor_table(table: Table, level: PredictionLevel) -> Table:
    """Correlate each predictor with quality, overall and per target language. `table` is a pooled TI table of
    rated rows. Its column `disagreement` is optional.
    """
    ti, qi, targets = _get_float_column(table, "ti"), _get_float_column(table, "qi"), np.array(table["target"], str)
    predictor_values = {"TI": ti, "Sentence length": -_get_float_column(table, "words_per_sentence")}
    if level == "segment" and any(count and count > 1 for count in table["sentences"]):
        predictor_values["Segment length"] = -_get_float_column(table, "words")
    if (
        DISAGREEMENT.name in table.data
        and not np.isnan(disagreement_values := _get_float_column(table, DISAGREEMENT.name)).all()
    ):
        predictor_values["Disagreement of systems"] = -disagreement_values
    languages = sorted(set(table["target"]))
    target_masks = {ALL_TARGETS: targets != ""} if len(languages) != 1 else {}
    has_closeness, notes = CLOSENESS.name in table.data, []
    rows: list[tuple[object, ...]] = []
    for target, mask in (target_masks | {language: targets == language for language in languages}).items():
        quality = qi[mask] * table.get_column("qi").direction
        for name, values in predictor_values.items():
            r, rho = (
                compute_correlation(values[mask], quality, coefficient, f"{level}s")
                for coefficient in ("pearson", "spearman")
            )
            mean_closeness = (
                compute_qi_ti_ratio(quality, ti[mask]).mean() if name == "TI" and has_closeness and r.n else None
            )
            rows.append((target, name, r.value, rho.value, rho.low, rho.high, mean_closeness, r.n))
            if r.reason:
                notes.append(f"{name} has no correlation: {r.reason}.")
        if has_closeness and len(quality):
            baseline_closeness = compute_qi_ti_ratio(quality, np.full(len(quality), quality.mean())).mean()
            rows.append((target, "Constant baseline", None, None, None, None, baseline_closeness, len(quality)))
    notes.append("Signs are set so that a positive figure means: the shorter or more alike, the better.")
    notes.append(
        "The constant baseline gives every text the mean QI. A closeness is worth only what it gains on that."
        if has_closeness
        else "Closeness and the thresholds of 4 and 5 need ratings on the QI's scale, from 1 to 7."
    )
    return Table.from_rows(f"Predictors of {table.get_column('qi').label}", _COLUMNS, rows, notes)


def build_verdict_confusion_table(table: Table) -> Table:
    """Count the documents of each TI verdict in each QI band. `table` is a document-level `build_ti_scatter_table`
    result.
    """
    qi, verdicts = _get_float_column(table, "qi"), np.array(table["verdict"], str)
    band_masks = {
        Column("accepted", f"QI from {MIN_ACCEPTED_QI}", "Widely accepted by translators."): qi >= MIN_ACCEPTED_QI,
        Column("useful", f"QI from {MIN_USEFUL_QI}", "Worth post-editing."): (qi >= MIN_USEFUL_QI)
        & (qi < MIN_ACCEPTED_QI),
        Column("poor", f"QI under {MIN_USEFUL_QI}", "Not worth post-editing."): qi < MIN_USEFUL_QI,
    }
    counts = {
        band: [int((band_mask & (verdicts == name)).sum()) for name in VERDICTS]
        for band, band_mask in band_masks.items()
    }
    return Table.from_columns("1994 bands against the QI", {VERDICT: VERDICTS, **counts})


@cache_by_judgment_revision
def build_system_disagreement_table(context: QueryContext) -> Table:
    """Return one row per segment, sorted by descending disagreement between the selected engines."""
    disagreement_values, documents = sources.get_system_disagreement(context).segments, context.get_grouping("document")
    segments = np.flatnonzero(context.filter_mask & ~np.isnan(disagreement_values))
    segments = segments[np.argsort(-disagreement_values[segments], kind="stable")]
    cells = {
        SEGMENT: segments + 1,
        DOCUMENT: np.array(documents.labels, object)[documents.label_indices[segments]],
        TI: get_segment_ti(context)[segments],
        DISAGREEMENT: disagreement_values[segments],
    }
    notes = [] if len(segments) else ["Disagreement needs the outputs of two engines or more."]
    return Table.from_columns("Disagreement of systems", cells, notes)
