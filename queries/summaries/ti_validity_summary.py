"""The summary sentences about how well the translatability index predicts human judgments."""

from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import Column, Table
from mtassay.queries.translatability.data_sources import get_quality_criterion_labels
from mtassay.queries.translatability.index_tables import IndexType, build_pooled_translatability_table
from mtassay.queries.translatability.quality_prediction import PredictionLevel, build_predictor_table, select_rated_rows
from mtassay.queries.translatability.table_columns import VALIDITY_NOTE

_MIN_DOCUMENT_COUNT = 10  # with fewer rated documents, the TI is validated by segment
_MIN_MODERATE_CORRELATION = 0.3  # Cohen's conventional threshold


def describe_ti_validity(context: QueryContext, criterion_name: str = "", index_type: IndexType = "auto") -> str:
    """Describe how well the TI predicts the ratings of `criterion_name`, which defaults to the first criterion."""
    if not (criterion_labels := get_quality_criterion_labels(context)):
        return f"This test set has no ratings to validate the TI against. {VALIDITY_NOTE}"
    criterion_name = criterion_name or next(iter(criterion_labels))
    level: PredictionLevel = "document"
    rated_table = select_rated_rows(build_pooled_translatability_table([context], level, criterion_name, index_type))
    if len(rated_table) < _MIN_DOCUMENT_COUNT:
        segment_table = select_rated_rows(
            build_pooled_translatability_table([context], "segment", criterion_name, index_type)
        )
        if len(segment_table) > len(rated_table):
            level, rated_table = "segment", segment_table
    if not len(rated_table):
        return f"No document has both a TI and a rating. {VALIDITY_NOTE}"
    return summarize_predictors(build_predictor_table(rated_table, level), rated_table.get_column("qi"), level)[0]


def summarize_predictors(predictor_table: Table, quality_column: Column, level: PredictionLevel) -> tuple[str, str]:
    """Describe the correlations of the TI and of sentence length in `predictor_table`, and name the best predictor."""
    rows = predictor_table.filter_rows(target=predictor_table["target"][0]).to_rows()
    ti_row, length_row = rows[:2]
    if ti_row["spearman"] is None:
        return f"The correlation of the TI with {quality_column.label} is undefined.", predictor_table.notes[0]
    is_significant = ti_row["low"] is not None and (ti_row["low"] > 0 or ti_row["high"] < 0)
    verb = "correlates" if ti_row["spearman"] > 0 else "correlates inversely"
    if abs(ti_row["spearman"]) < _MIN_MODERATE_CORRELATION:
        verb = f"weakly {verb}"
    interval_text = "" if ti_row["low"] is None else f", 95% CI {ti_row['low']:z.2f} to {ti_row['high']:z.2f}"
    sentence = (
        f"Over {ti_row['n']:,} {level}s, the TI {verb if is_significant else 'does not correlate significantly'} "
        f"with {quality_column.label} (Spearman ρ = {ti_row['spearman']:z.2f}{interval_text})."
    )
    if length_row["spearman"] is None:
        return sentence, "There are no sentence lengths to set beside it."
    best_row = max((row for row in rows if row["spearman"] is not None), key=lambda row: row["spearman"])
    best_predictor_text = f"The highest here is {best_row['predictor'].lower()}, at {best_row['spearman']:.2f}."
    sentence += f" Sentence length alone reaches {length_row['spearman']:.2f}."
    return sentence, "" if best_row in rows[:2] else best_predictor_text
