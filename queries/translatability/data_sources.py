"""Inputs of the translatability tables, per segment and document: rule findings, imported values, ratings and system
disagreement.
"""

from dataclasses import dataclass

import numpy as np

from mtassay.core.languages import get_base_language
from mtassay.db.repositories import translatability as stored
from mtassay.db.repositories.catalog import ENGINE, load_sources, make_not_found_error
from mtassay.db.storage.database import flatten_list_column, to_numpy
from mtassay.measures.arrays import FloatArray, safe_divide
from mtassay.measures.translatability.rule_matching import RuleMatches, match_rules
from mtassay.measures.translatability.scoring import SentenceFeatures
from mtassay.queries.core.cache import cache_by_judgment_revision, cache_by_text_revision
from mtassay.queries.core.context import UNLABELED_GROUP, QueryContext
from mtassay.queries.core.score_definitions import Criterion, get_criteria
from mtassay.queries.core.segment_statistics import get_statistics_array
from mtassay.queries.core.table import Column
from mtassay.queries.translatability.table_columns import QI


@dataclass(frozen=True)
class LevelValues:
    """One value for each segment and for each document of the test set, with NaN for a missing value."""

    segments: FloatArray
    documents: FloatArray

    def __bool__(self) -> bool:
        return not (np.isnan(self.segments).all() and np.isnan(self.documents).all())

    def fill_missing(self, fallback: LevelValues) -> LevelValues:
        return LevelValues(_fill_nan(self.segments, fallback.segments), _fill_nan(self.documents, fallback.documents))


def _fill_nan(values: FloatArray, fallback_values: FloatArray) -> FloatArray:
    return np.where(np.isnan(values), fallback_values, values)


def get_source_language(context: QueryContext) -> str:
    return get_base_language(context.testset.pair.source)


def count_source_words(context: QueryContext) -> int:
    return stored.count_source_words(context.db, context.testset)


@cache_by_judgment_revision
def _has_stored_findings(unfiltered_context: QueryContext) -> bool:
    return stored.has_current_findings(unfiltered_context.db, unfiltered_context.testset)


def is_index_ready(context: QueryContext) -> bool:
    """Return whether the findings are stored, or the source is small enough to analyze synchronously."""
    return _has_stored_findings(context.unfiltered) or count_source_words(context) <= stored.MAX_SYNCHRONOUS_WORDS


@cache_by_text_revision
def _load_raw_findings(unfiltered_context: QueryContext) -> RuleMatches:
    if _has_stored_findings(unfiltered_context):
        return stored.load_findings(unfiltered_context.db, unfiltered_context.testset)
    return match_rules(
        load_sources(unfiltered_context.db, unfiltered_context.testset), get_source_language(unfiltered_context)
    )


@cache_by_judgment_revision
def _load_glossary_words(unfiltered_context: QueryContext) -> frozenset[str]:
    return stored.load_glossary_words(unfiltered_context.db, unfiltered_context.testset)


def get_known_words(context: QueryContext) -> frozenset[str]:
    return _load_glossary_words(context.unfiltered)


@cache_by_text_revision
def _apply_known_words(
    unfiltered_context: QueryContext, glossary_words: frozenset[str]
) -> tuple[RuleMatches, SentenceFeatures]:
    filtered_findings = _load_raw_findings(unfiltered_context).exclude_glossary_words(glossary_words)
    return filtered_findings, SentenceFeatures.from_rule_matches(
        filtered_findings, unfiltered_context.get_grouping("document").label_indices
    )


def get_findings(context: QueryContext) -> RuleMatches:
    """Return the rule findings of the entire test set."""
    return _apply_known_words(context.unfiltered, get_known_words(context))[0]


def get_rule_counts(context: QueryContext) -> SentenceFeatures:
    """Return the rule counts of the selected segments."""
    return _apply_known_words(context.unfiltered, get_known_words(context))[1].filter_lines(context.filter_mask)


def count_segment_sentences(context: QueryContext) -> FloatArray:
    return np.bincount(get_findings(context).line_indices, minlength=context.testset.segment_count).astype(float)


def compute_document_means(context: QueryContext, values: FloatArray, weights: FloatArray | None = None) -> FloatArray:
    """Return each document's mean of the per-segment `values`, over the selected segments that have a value."""
    documents = context.get_grouping("document")
    weights = (context.filter_mask & ~np.isnan(values)) * (1.0 if weights is None else weights)
    totals = np.bincount(documents.label_indices, np.nan_to_num(values) * weights)
    return safe_divide(totals, np.bincount(documents.label_indices, weights))


def _fill_document_means(
    context: QueryContext, level_values: LevelValues, weights: FloatArray | None = None
) -> LevelValues:
    """Fill each missing document value with the mean of the document's segment values."""
    return LevelValues(
        level_values.segments,
        _fill_nan(level_values.documents, compute_document_means(context, level_values.segments, weights)),
    )


def _build_level_values(context: QueryContext, rows: list[tuple[int | None, str | None, float]]) -> LevelValues:
    index_by_document = {label: index for index, label in enumerate(context.get_grouping("document").labels)}
    level_values = LevelValues(np.full(context.testset.segment_count, np.nan), np.full(len(index_by_document), np.nan))
    for segment, document, value in rows:
        if segment:
            level_values.segments[segment - 1] = value
        elif (document or UNLABELED_GROUP) in index_by_document:
            level_values.documents[index_by_document[document or UNLABELED_GROUP]] = value
    return level_values


@cache_by_judgment_revision
def _load_imported_values(unfiltered_context: QueryContext, name: str) -> LevelValues:
    rows = unfiltered_context.fetch_rows(
        """SELECT segment, document, favg(value) FROM given_figure
        WHERE testset_id = $testset AND figure = $name GROUP BY ALL""",
        name=name,
    )
    return _build_level_values(unfiltered_context, rows)


def get_imported_values(context: QueryContext, name: str) -> LevelValues:
    """Return the imported values of `name`: `ti`, `qi`, `sentences` or `words_per_sentence`."""
    return _fill_document_means(context, _load_imported_values(context.unfiltered, name))


def get_quality_criterion_labels(context: QueryContext) -> dict[str, str]:
    """Return the labels of the criteria that can measure quality, keyed by name, with the QI first."""
    labels = {name: criterion.label for name, criterion in get_criteria(context).items()}
    has_qi = "qi" in labels or _load_imported_values(context.unfiltered, "qi")
    return ({"qi": ""} if has_qi else {}) | labels | ({"qi": build_quality_column(context).label} if has_qi else {})


def _is_error_count(criterion: Criterion) -> bool:
    """Return whether `criterion` is summed over a segment, unlike the QI and the TI, which are means over its
    sentences.
    """
    return criterion.direction < 0 and criterion.high is None


def build_quality_column(context: QueryContext, criterion_name: str = "qi") -> Column:
    """Return the column for `criterion_name`. It is always named `qi`, whatever the criterion."""
    criterion = get_criteria(context).get(criterion_name)
    if criterion_name == "qi":
        return Column("qi", criterion.label, QI.help, 2, 1) if criterion else QI
    if criterion is None:
        raise make_not_found_error("criterion", criterion_name, list(get_quality_criterion_labels(context)))
    is_per_sentence = _is_error_count(criterion) and count_source_words(context) > 0
    label = f"{criterion.label} per sentence" if is_per_sentence else criterion.label
    return Column("qi", label, f"{criterion.description} It stands in for the QI.", 2, criterion.direction)


def _get_engine_ids(context: QueryContext) -> list[int]:
    return [system.id for system in context.outputs if system.role == ENGINE]


@cache_by_judgment_revision
def compute_quality(context: QueryContext, criterion_name: str = "qi") -> LevelValues:
    """Return the mean `criterion_name` rating of each segment and document, over the selected engines that have a
    rating for it.
    """
    imported_qi = (
        _load_imported_values(context.unfiltered, "qi") if criterion_name == "qi" else _build_level_values(context, [])
    )
    if (criterion := get_criteria(context).get(criterion_name)) is None:
        return _fill_document_means(context, imported_qi)
    rows = [row for row, system in enumerate(context.systems) if system.id in _get_engine_ids(context)]
    means = get_statistics_array(context, criterion)[0, rows]
    segment_means = safe_divide(np.nansum(means, axis=0, dtype=float), (~np.isnan(means)).sum(axis=0))
    sentence_totals = (
        count_segment_sentences(context) if _is_error_count(criterion) and count_source_words(context) else None
    )
    document_rows = context.fetch_rows(
        """SELECT NULL, document, favg(mean) FROM (SELECT document, favg(score) AS mean FROM rating
            WHERE testset_id = $testset AND criterion = $name AND segment IS NULL AND document IS NOT NULL
            AND list_contains($engines::INT[], system_id) GROUP BY document, system_id) GROUP BY document""",
        name=criterion_name,
        engines=_get_engine_ids(context),
    )
    segment_means = segment_means if sentence_totals is None else safe_divide(segment_means, sentence_totals)
    return _fill_document_means(
        context,
        LevelValues(segment_means, _build_level_values(context, document_rows).documents).fill_missing(imported_qi),
        sentence_totals,
    )


@cache_by_text_revision
def _compute_segment_disagreement(unfiltered_context: QueryContext, engine_ids: tuple[int, ...]) -> FloatArray:
    from mtassay.measures.translatability.disagreement import compute_disagreement

    result = unfiltered_context.fetch_arrow(
        f"SELECT segment, word_ids FROM translation WHERE system_id IN ({', '.join(map(str, engine_ids))})"
    )
    segments = to_numpy(result["segment"]) - 1
    order = np.argsort(segments, kind="stable")
    return compute_disagreement(
        *flatten_list_column(result["word_ids"]), segments, order, unfiltered_context.testset.segment_count
    )


def get_system_disagreement(context: QueryContext) -> LevelValues:
    """Return the disagreement between the selected engines, or NaN with fewer than two engines."""
    empty_values = _build_level_values(context, [])
    if len(engine_ids := tuple(_get_engine_ids(context))) < 2:
        return empty_values
    return _fill_document_means(
        context, LevelValues(_compute_segment_disagreement(context.unfiltered, engine_ids), empty_values.documents)
    )
