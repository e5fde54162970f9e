"""Each document's translatability index (TI), its quality index (QI), and the rule penalties behind the TI."""

from dataclasses import replace
from typing import Literal

import numpy as np

from mtassay.core.formatting import format_count
from mtassay.core.languages import get_base_language
from mtassay.db.repositories.catalog import list_testsets
from mtassay.measures.arrays import FloatArray
from mtassay.measures.translatability.scoring import TranslatabilityIndex, compute_qi_ti_ratio, load_default_weights
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.score_definitions import get_criteria
from mtassay.queries.core.selection import Selection
from mtassay.queries.core.table import DOCUMENT, SEGMENT, Column, Table
from mtassay.queries.translatability import data_sources as sources
from mtassay.queries.translatability import table_columns as columns
from mtassay.queries.translatability.table_columns import SENTENCE_LENGTH, SENTENCES, TI, VERDICT
from mtassay.queries.translatability.weight_calibration import calibrate_rule_weights

Granularity = Literal["document", "segment", "reason", "word"]
IndexType = Literal["auto", "built-in", "imported", "calibrated"]

TESTSET = Column("testset", "Test set")
TARGET = Column("target", "Target")
CLOSENESS = Column(
    "closeness", "Closeness", "Gdaniec's “correlation”: the smaller of QI and TI over the larger.", 1, 1, True
)


def resolve_index_type(context: QueryContext, index_type: str = "auto") -> str:
    """Resolve `index_type="auto"` to `imported` if a TI was imported, and to `built-in` otherwise."""
    return (
        index_type
        if index_type != "auto"
        else "imported"
        if sources.get_imported_values(context.unfiltered, "ti")
        else "built-in"
    )


def get_rule_weights(context: QueryContext, index_type: str, criterion: str) -> FloatArray:
    is_calibrated = index_type == "calibrated"
    return (
        calibrate_rule_weights(context, criterion).weights
        if is_calibrated
        else load_default_weights(sources.get_source_language(context))
    )


def compute_index(context: QueryContext, granularity: str, weights: FloatArray) -> TranslatabilityIndex:
    """Return the index of every segment or document of the test set, computed from the selected segments."""
    if granularity == "segment":
        return sources.get_rule_counts(context).aggregate_by_line(context.testset.segment_count, weights)
    return sources.get_rule_counts(context).aggregate_by_document(len(context.get_grouping("document").labels), weights)


def get_segment_ti(context: QueryContext) -> FloatArray:
    """Return each segment's imported TI, or else its built-in TI, without the per-rule penalties."""
    if resolve_index_type(context) == "imported":
        return sources.get_imported_values(context, "ti").segments
    return sources.get_rule_counts(context).compute_line_ti(
        context.testset.segment_count, load_default_weights(sources.get_source_language(context))
    )


def is_on_qi_scale(context: QueryContext, criterion: str) -> bool:
    definition = get_criteria(context).get(criterion)
    return criterion == "qi" or (
        definition is not None and (definition.low, definition.high, definition.direction) == (1, 7, 1)
    )


def build_translatability_table(
    context: QueryContext,
    granularity: Granularity = "document",
    criterion_name: str = "qi",
    index_type: IndexType = "auto",
    pool_testsets: bool = False,
) -> Table:
    """Return the TI table. Column `qi` holds `criterion_name`. `pool_testsets` adds the other test sets of the same
    source language.
    """
    if granularity == "word":
        return columns.build_unknown_word_table(sources.get_findings(context), context.filter_mask)
    if granularity == "reason":
        return columns.build_reason_table(
            compute_index(context, "document", get_rule_weights(context, index_type, criterion_name))
        )
    if pool_testsets:
        return build_pooled_translatability_table(
            [context, *list_poolable_contexts(context, criterion_name)], granularity, criterion_name, index_type
        )
    return _build_unit_table(context, granularity, criterion_name, resolve_index_type(context, index_type))


@cache_by_judgment_revision
def _build_unit_table(context: QueryContext, granularity: str, criterion: str, index_type: str) -> Table:
    def get_level_values(level_values: sources.LevelValues) -> FloatArray:
        return level_values.segments if granularity == "segment" else level_values.documents

    documents, has_text = context.get_grouping("document"), sources.count_source_words(context) > 0
    computed_index = compute_index(context, granularity, get_rule_weights(context, index_type, criterion))
    ti = get_level_values(sources.get_imported_values(context, "ti")) if index_type == "imported" else computed_index.ti
    qi_column, qi = (
        sources.build_quality_column(context, criterion),
        get_level_values(sources.compute_quality(context, criterion)),
    )
    detail_cells = columns.build_detail_cells(computed_index)
    if index_type == "imported" or not has_text:
        detail_cells = {column: detail_cells[column] for column in (SENTENCES, SENTENCE_LENGTH)}
    if not has_text:
        sentence_counts = get_level_values(sources.get_imported_values(context, "sentences")).tolist()
        detail_cells[SENTENCES] = [round(count) if count == count else None for count in sentence_counts]
        detail_cells[SENTENCE_LENGTH] = get_level_values(sources.get_imported_values(context, "words_per_sentence"))
    document_names = np.array(documents.labels, object)
    cells: dict[Column, object]
    if granularity == "segment":
        cells = {
            SEGMENT: np.arange(1, len(ti) + 1),
            DOCUMENT: document_names[documents.label_indices],
            TI: ti,
            qi_column: qi,
        }
    else:
        cells = {DOCUMENT: document_names, TI: ti, VERDICT: columns.classify_ti_values(ti), qi_column: qi}
    if is_on_qi_scale(context, criterion):
        cells[CLOSENESS] = compute_qi_ti_ratio(qi, ti)
    selected_indices = (
        np.flatnonzero(context.filter_mask)
        if granularity == "segment"
        else np.unique(documents.label_indices[context.filter_mask])
    )
    notes = _build_notes(context, index_type, criterion, int(np.isnan(ti[selected_indices]).sum()), granularity)
    word_counts = np.where(computed_index.sentence_counts > 0, computed_index.word_counts, np.nan)
    table = Table.from_columns(
        "Translatability", {**cells, **detail_cells, "words": word_counts, "place": np.arange(len(ti))}, notes
    )
    return (
        table.select_rows(selected_indices.tolist())
        if granularity == "segment"
        else columns.sort_by_ti(table.select_rows(selected_indices.tolist()))
    )


def _build_notes(
    context: QueryContext, index_type: str, criterion: str, missing_count: int, granularity: str
) -> list[str]:
    if index_type == "imported":
        missing_notes = [f"{format_count(missing_count, granularity)} had none."] if missing_count else []
        return ["The TI is the imported one.", *missing_notes]
    notes = columns.build_language_notes(sources.get_source_language(context))
    notes += [calibrate_rule_weights(context, criterion).conclusion] if index_type == "calibrated" else []
    if missing_count:
        return [*notes, f"No TI for {format_count(missing_count, granularity)} without source text."]
    return notes


def list_poolable_contexts(context: QueryContext, criterion: str) -> list[QueryContext]:
    """Return contexts for the other test sets of the same source language that have `criterion`."""
    candidates = (
        QueryContext.from_selection(context.db, Selection(testset.name))
        for testset in list_testsets(context.db)
        if testset.id != context.testset.id
        and get_base_language(testset.pair.source) == sources.get_source_language(context)
    )
    return [
        candidate
        for candidate in candidates
        if criterion in sources.get_quality_criterion_labels(candidate) and sources.is_index_ready(candidate)
    ]


def build_pooled_translatability_table(
    contexts: list[QueryContext], granularity: Granularity, criterion: str, index_type: IndexType = "auto"
) -> Table:
    """Concatenate the TI tables of `contexts`, sorted by target language."""
    contexts = sorted(contexts, key=lambda context: (context.testset.pair.target, context.testset.name))
    tables = [build_translatability_table(context, granularity, criterion, index_type) for context in contexts]
    row_testsets = [context.testset for context, table in zip(contexts, tables, strict=True) for _ in range(len(table))]
    data = {
        "testset": [row_testset.name for row_testset in row_testsets],
        "target": [row_testset.pair.target for row_testset in row_testsets],
    }
    for name in (name for name in tables[0].data if all(name in table.data for table in tables)):
        data[name] = [cell for table in tables for cell in table[name]]
    visible_columns = [column for column in tables[0].columns if column.name in data]
    # Use the longest label, since it carries any suffix such as the one for model ratings.
    qi_column = max((table.get_column("qi") for table in tables), key=lambda column: len(column.label))
    if len({table.get_column("qi").label for table in tables}) > 1:
        qi_column = replace(qi_column, label=qi_column.label.replace("(model-", "(partly model-"))
    notes = [note for table in tables for note in table.notes]
    if len({resolve_index_type(context, index_type) for context in contexts}) > 1:
        notes = ["Some of these TIs are imported and some built in, so they may not be on one footing."]
    visible_columns = [qi_column if column.name == "qi" else column for column in visible_columns]
    return Table("Translatability", (TESTSET, TARGET, *visible_columns), data, tuple(dict.fromkeys(notes)))
