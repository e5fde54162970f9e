"""Segment texts: the full table, and search, sorting and pagination."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mtassay.core.errors import InputError
from mtassay.db.repositories.catalog import System
from mtassay.db.storage.database import to_numpy
from mtassay.measures.arrays import FloatArray, IntArray
from mtassay.measures.metrics.score_definition import ScoreDefinition
from mtassay.queries.core.cache import cache_by_judgment_revision, cache_by_text_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.segment_statistics import get_statistics_array
from mtassay.queries.core.table import DOCUMENT, DOMAIN, SEGMENT, SYSTEM, Column, Table

SORT_ORDER_LABELS = {
    "number": "Segment number",
    "worst": "Worst score first",
    "best": "Best score first",
    "spread": "Systems differ most",
    "longest": "Longest first",
}
ANY_QA_ISSUE = "any"


@dataclass(frozen=True)
class SegmentFilter:
    """`segment_numbers` are 1-based. `text` is searched for in the source and in every translation."""

    text: str = ""
    qa_issue_type: str | None = None
    segment_numbers: tuple[int, ...] = ()


@dataclass(frozen=True)
class Translation:
    system: System
    text: str
    score: float | None
    qa_issues: tuple[str, ...]


@dataclass(frozen=True)
class SegmentDetail:
    """A segment with its translations, references first. `number` is 1-based."""

    number: int
    document: str | None
    domain: str | None
    source: str
    translations: tuple[Translation, ...]


def build_segment_table(context: QueryContext) -> Table:
    """Return one row per translation, including references and segments that another system does not translate."""
    context.db.cursor.register("filtered", {"segment": np.flatnonzero(context.filter_mask) + 1})
    result = context.fetch_arrow(
        """SELECT segment, document, domain, name, source, text
        FROM translation JOIN system USING (testset_id, system_id) JOIN segment USING (testset_id, segment)
        WHERE system_id IN $everyone AND segment IN (FROM filtered)
        ORDER BY segment, list_position($everyone, system_id)"""
    )
    columns = (SEGMENT, DOCUMENT, DOMAIN, SYSTEM, Column("source", "Source"), Column("text", "Translation"))
    return Table(
        "Segments",
        columns,
        {column.name: cells.to_pylist() for column, cells in zip(columns, result.columns, strict=True)},
    )


def build_search_pattern(text: str) -> str:
    """Return a regular expression that matches `text` literally, except that a space matches any whitespace and
    punctuation.
    """
    return r"[\s\pP\pZ]+".join(map(re.escape, unicodedata.normalize("NFC", text).split()))


@cache_by_text_revision
def _filter_segments(context: QueryContext, segment_filter: SegmentFilter) -> IntArray:
    mask, filter_queries = context.filter_mask.copy(), []
    if segment_filter.text.strip():
        filter_queries.append(
            """SELECT segment FROM segment
            WHERE testset_id = $testset AND regexp_matches(source, $pattern, 'i')
            UNION SELECT segment FROM translation
            WHERE system_id IN $everyone AND regexp_matches(text, $pattern, 'i')"""
        )
    if segment_filter.qa_issue_type:
        filter_queries.append(
            "SELECT segment FROM flag WHERE system_id IN $everyone AND $flag IN (kind, $any) AND segment > 0"
        )
    for sql in filter_queries:
        result = context.fetch_arrow(
            sql, pattern=build_search_pattern(segment_filter.text), flag=segment_filter.qa_issue_type, any=ANY_QA_ISSUE
        )
        mask &= np.bincount(to_numpy(result["segment"]) - 1, minlength=len(mask)) > 0
    if invalid_numbers := [number for number in segment_filter.segment_numbers if not 1 <= number <= len(mask)]:
        raise InputError(f"There is no segment {invalid_numbers[0]}: '{context.testset.name}' has {len(mask):,}.")
    if segment_filter.segment_numbers:
        return np.array([number - 1 for number in segment_filter.segment_numbers if mask[number - 1]], np.int64)
    return np.flatnonzero(mask)


def _compute_segment_scores(
    context: QueryContext, definition: ScoreDefinition, systems: Sequence[System], segments: IntArray
) -> FloatArray:
    """Return scores indexed by system and segment, with NaN for a missing score."""
    all_statistics, scores = get_statistics_array(context, definition), np.full((len(systems), len(segments)), np.nan)
    for row, system in enumerate(systems):
        statistics = all_statistics[:, context.systems.index(system), segments].astype(float)
        is_scored = ~np.isnan(statistics[0])
        scores[row, is_scored] = definition.score_segments(statistics[:, is_scored])
    return scores


@cache_by_judgment_revision
def search_segments(
    context: QueryContext, segment_filter: SegmentFilter, sort_order: str, definition: ScoreDefinition | None
) -> IntArray:
    """Return the 0-based segments that match `segment_filter`, in `sort_order` (a key of `SORT_ORDER_LABELS`).
    Unscored segments come last.
    """
    matching_segments = _filter_segments(context, segment_filter)
    if sort_order == "longest":
        return matching_segments[np.argsort(-context.source_lengths[matching_segments], kind="stable")]
    if sort_order == "number" or definition is None or not context.outputs:
        return matching_segments
    oriented_scores = np.ma.masked_invalid(
        _compute_segment_scores(context, definition, context.outputs, matching_segments) * (definition.direction or 1)
    )
    sort_keys = (
        -oriented_scores.ptp(axis=0)
        if sort_order == "spread"
        else oriented_scores.mean(axis=0) * (1 if sort_order == "worst" else -1)
    )
    return matching_segments[np.argsort(sort_keys.filled(np.inf), kind="stable")]


def load_segment_details(
    context: QueryContext, segments: IntArray, definition: ScoreDefinition | None = None
) -> list[SegmentDetail]:
    """Return the texts, scores and QA issues of a small number of 0-based `segments`, in the given order."""
    if not len(segments):
        return []
    segment_condition = f"testset_id = $testset AND segment IN ({', '.join(str(int(n) + 1) for n in segments)})"
    sources = {
        n: fields
        for n, *fields in context.fetch_rows(
            f"SELECT segment, document, domain, source FROM segment WHERE {segment_condition}"
        )
    }
    where_clause = f"WHERE {segment_condition} AND system_id IN $everyone"
    texts = {
        (n, system_id): text
        for n, system_id, text in context.fetch_rows(f"SELECT segment, system_id, text FROM translation {where_clause}")
    }
    qa_issue_rows = context.fetch_rows(
        f"SELECT segment, system_id, list(detail ORDER BY kind) FROM flag {where_clause} GROUP BY ALL"
    )
    qa_issues = {(n, system_id): tuple(descriptions) for n, system_id, descriptions in qa_issue_rows}
    scores = _compute_segment_scores(context, definition, context.selected_systems, segments) if definition else None
    segment_details = []
    for column, number in enumerate((segments + 1).tolist()):
        translations = []
        for row, system in enumerate(context.selected_systems):
            if (key := (number, system.id)) in texts:
                score = None if scores is None or np.isnan(scores[row, column]) else float(scores[row, column])
                translations.append(Translation(system, texts[key], score, qa_issues.get(key, ())))
        document, domain, source = sources[number]
        segment_details.append(SegmentDetail(number, document, domain, source, tuple(translations)))
    return segment_details
