"""Rule weights fitted to a test set's ratings, and cross-validated on held-out documents."""

from dataclasses import dataclass

import numpy as np

from mtassay.measures.arrays import FloatArray
from mtassay.measures.stats.correlation import compute_correlation
from mtassay.measures.translatability import fitting
from mtassay.measures.translatability.fitting import FOLD_COUNT, MIN_RATED_DOCUMENTS, MIN_RATED_SEGMENTS, RatedSegments
from mtassay.measures.translatability.rule_matching import get_rules
from mtassay.measures.translatability.scoring import load_default_weights
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import SAMPLE_SIZE, Column, Table
from mtassay.queries.translatability import data_sources as sources
from mtassay.queries.translatability.table_columns import REASON

PREDICTOR = Column("predictor", "Predictor", "The quantity that is correlated with the ratings.")
SPEARMAN = Column(
    "spearman",
    "Spearman ρ",
    "Rank correlation with the ratings: 1 is perfect, and 0 is none.",
    3,
    1,
)


@dataclass(frozen=True)
class Calibration:
    """`weights` are the calibrated weights if `is_improvement`, and the default weights otherwise."""

    conclusion: str
    is_improvement: bool
    weights: FloatArray
    predictor_table: Table | None = None
    weight_table: Table | None = None


@cache_by_judgment_revision
def calibrate_rule_weights(context: QueryContext, criterion: str = "qi") -> Calibration:
    """Fit the rule weights to the mean `criterion` rating of the selected systems."""
    language, segment_count = sources.get_source_language(context), context.testset.segment_count
    initial_weights, rule_counts = load_default_weights(language), sources.get_rule_counts(context)
    column = sources.build_quality_column(context, criterion)
    quality = sources.compute_quality(context, criterion).segments * column.direction
    segment_index = rule_counts.aggregate_by_line(segment_count, initial_weights)
    usable_segments = np.flatnonzero(~np.isnan(quality) & (segment_index.sentence_counts > 0))
    documents = context.get_grouping("document").label_indices[usable_segments]
    if len(usable_segments) < MIN_RATED_SEGMENTS or len(np.unique(documents)) < MIN_RATED_DOCUMENTS:
        insufficient_data_note = (
            f"A calibration needs ratings of {MIN_RATED_SEGMENTS} segments, with their source text, from "
            f"{MIN_RATED_DOCUMENTS} documents. There are {len(usable_segments):,}, from {len(np.unique(documents)):,}."
        )
        return Calibration(insufficient_data_note, False, initial_weights)
    training_data = RatedSegments(
        segment_index.match_counts[usable_segments] / segment_index.sentence_counts[usable_segments, None],
        quality[usable_segments],
    )
    folds, held_out_ti = fitting.assign_folds(documents), np.zeros(len(usable_segments))
    for fold in range(FOLD_COUNT):
        weights = fitting.calibrate_weights(training_data.select_rows(folds != fold), initial_weights)
        held_out_ti[folds == fold] = rule_counts.compute_line_ti(segment_count, weights)[usable_segments[folds == fold]]
    predictor_values = {
        "Calibrated TI": held_out_ti,
        "Default TI": segment_index.ti[usable_segments],
        "Sentence length": -segment_index.word_counts[usable_segments] / segment_index.sentence_counts[usable_segments],
    }
    correlations = [
        compute_correlation(values, training_data.quality, "spearman", "segments")
        for values in predictor_values.values()
    ]
    calibrated_rho, default_rho, length_rho = (result.value for result in correlations)
    is_improvement = calibrated_rho > length_rho and fitting.is_significantly_better(
        held_out_ti, predictor_values["Default TI"], training_data.quality, documents
    )
    rho_text = (
        f"{calibrated_rho:.2f} on unseen documents, "
        f"against {default_rho:.2f} by default and {length_rho:.2f} for length"
    )
    conclusion = f"The calibration wins: its ρ with {column.label} is {rho_text}."
    if not is_improvement:
        reason_text = (
            f"no significant gain, with a ρ of {rho_text}"
            if calibrated_rho == calibrated_rho
            else f"no correlation: {correlations[0].reason}"
        )
        conclusion = f"The default weights stay. The calibration brings {reason_text}."
    fitted_weights = fitting.calibrate_weights(training_data, initial_weights)
    cells = {
        PREDICTOR: list(predictor_values),
        SPEARMAN: [result.value for result in correlations],
        SAMPLE_SIZE: [result.n for result in correlations],
    }
    help_text = "The points that one hit takes off a sentence."
    weight_cells = {
        REASON: [rule.label for rule in get_rules(language)],
        Column("default", "Default weight", help_text, 3): initial_weights,
        Column("calibrated", "Calibrated weight", help_text, 3): fitted_weights,
    }
    return Calibration(
        conclusion,
        is_improvement,
        fitted_weights if is_improvement else initial_weights,
        Table.from_columns("Calibration", cells),
        Table.from_columns("Weights", weight_cells),
    )
