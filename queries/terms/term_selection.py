"""The terms of a selection, and their equivalents with corrections and merges applied."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from mtassay.core.errors import InputError, MissingDataError
from mtassay.db.repositories import terms as stored
from mtassay.db.repositories.catalog import load_sources
from mtassay.db.schema.terms import build_corrected_equivalents_sql
from mtassay.db.storage.database import to_numpy
from mtassay.measures.terms.keyness import (
    DEFAULT_EXPRESSION_COUNT,
    DEFAULT_KEYWORD_COUNT,
    DEFAULT_MIN_OCCURRENCES,
    EXPRESSION,
    KEYWORD,
    compute_keyness,
)
from mtassay.queries.core.cache import cache_by_judgment_revision, cache_by_text_revision
from mtassay.queries.core.context import IN_SLICE_SQL, QueryContext

MAX_TERMS = 1000
_MAX_CUSTOM_TERM_OCCURRENCES = 20_000


class PendingJobError(MissingDataError):
    """A terminology job that the query needs has not finished."""


@dataclass(frozen=True)
class TermOptions:
    """The numbers of keywords and expressions to select by keyness, their minimum frequency, and the user's
    additional terms.
    """

    keyword_count: int = DEFAULT_KEYWORD_COUNT
    expression_count: int = DEFAULT_EXPRESSION_COUNT
    min_occurrences: int = DEFAULT_MIN_OCCURRENCES
    custom_terms: tuple[str, ...] = ()


@dataclass(frozen=True)
class Term:
    name: str
    term_type: str
    occurrences: int
    keyness: float | None = None


@cache_by_judgment_revision
def _load_pending_jobs(unfiltered_context: QueryContext) -> frozenset[str]:
    return frozenset(stored.get_pending_jobs(unfiltered_context.db, unfiltered_context.testset))


@cache_by_text_revision
def _load_unsupported_reason(unfiltered_context: QueryContext) -> str | None:
    return stored.get_skip_reason(unfiltered_context.db, unfiltered_context.testset)


@cache_by_text_revision
def count_glossary_terms(unfiltered_context: QueryContext) -> int:
    return unfiltered_context.fetch_rows(
        "SELECT count(DISTINCT lower(source_term)) FROM glossary_entry WHERE testset_id = $testset"
    )[0][0]


def has_pending_term_jobs(context: QueryContext) -> bool:
    return bool(_load_pending_jobs(context.unfiltered))


def require_finished_job(context: QueryContext, job: str = stored.EQUIVALENTS_JOB) -> None:
    if job != stored.GLOSSARY_CHECK_JOB and (unsupported_reason := _load_unsupported_reason(context.unfiltered)):
        raise InputError(unsupported_reason)
    if job in _load_pending_jobs(context.unfiltered):
        raise PendingJobError(
            f"The terms of '{context.testset.name}' are pending. If the job was interrupted, "
            "any import or 'mtassay serve' resumes it."
        )


@cache_by_text_revision
def _load_term_candidates(unfiltered_context: QueryContext) -> stored.TermCandidates:
    return stored.TermCandidates.from_database(unfiltered_context.db, unfiltered_context.testset)


@cache_by_text_revision
def select_terms(context: QueryContext, term_options: TermOptions) -> list[Term]:
    """Return keywords and then expressions by descending keyness, followed by the custom terms that occur in the
    selection.
    """
    require_finished_job(context)
    if not all(0 <= number <= MAX_TERMS for number in (term_options.keyword_count, term_options.expression_count)):
        raise InputError(f"The numbers of keywords and of expressions run from 0 to {MAX_TERMS:,}.")
    candidates, lengths = _load_term_candidates(context.unfiltered), context.source_lengths
    counts = candidates.count_occurrences(context.segments)
    keyness_scores = compute_keyness(counts, candidates.general_frequencies, int(lengths[context.segments].sum()))
    indices = candidates.select_top_terms(
        context.segments,
        lengths,
        term_options.keyword_count,
        term_options.expression_count,
        max(term_options.min_occurrences, 1),
    )
    term_by_name = {
        candidates.terms[index]: Term(
            candidates.terms[index], candidates.kinds[index], int(counts[index]), keyness_scores[index]
        )
        for index in indices
    }
    for term in (resolve_custom_term(context, input_text) for input_text in term_options.custom_terms):
        if term.occurrences:
            term_by_name.setdefault(term.name, term)
    return list(term_by_name.values())


def resolve_custom_term(context: QueryContext, input_text: str) -> Term:
    """Return the term for `input_text`, reusing an extracted term of the same name so that corrections and merges are
    shared.
    """
    name = " ".join(unicodedata.normalize("NFC", input_text).split())
    candidate_names = _load_term_candidates(context.unfiltered).terms
    if name not in candidate_names:
        name = next(
            (term for term in candidate_names if term.lower() == name.lower()), name.lower() if name.istitle() else name
        )
    segments = to_numpy(_find_occurrences(context.unfiltered, name)["segment"]) - 1
    is_phrase = " " in re.sub(r" \(\w+\)$", "", name)
    type_by_name = dict(zip(candidate_names, _load_term_candidates(context.unfiltered).kinds, strict=True))
    term_type = type_by_name.get(name, EXPRESSION if is_phrase else KEYWORD)
    return Term(name, term_type, int(np.isin(segments, context.segments).sum()))


@cache_by_text_revision
def _find_occurrences(unfiltered_context: QueryContext, name: str) -> pa.Table:
    if len(stored_occurrences := stored.load_occurrences(unfiltered_context.db, unfiltered_context.testset, [name])):
        return stored_occurrences
    from mtassay.measures.terms.phrases import find_phrases

    sources = load_sources(unfiltered_context.db, unfiltered_context.testset)
    matches = find_phrases(sources, [name], unfiltered_context.testset.pair.strip_regions().source)[0]
    if len(matches) > _MAX_CUSTOM_TERM_OCCURRENCES:
        raise InputError(
            f"'{name}' occurs more than {_MAX_CUSTOM_TERM_OCCURRENCES:,} times, which is the limit for a term."
        )
    lines, starts, ends = np.array(matches, np.int32).reshape(-1, 3).T
    return pa.table([[name] * len(matches), lines + 1, starts, ends], stored_occurrences.schema)


@cache_by_text_revision
def _compute_unstored_equivalents(unfiltered_context: QueryContext, names: frozenset[str]) -> pa.Table:
    """Return the equivalents of the terms in `names` that are not top terms, and so are not stored."""
    top_term_rows = unfiltered_context.fetch_rows("SELECT DISTINCT term FROM top_term WHERE testset_id = $testset")
    unstored_names = names - {name for (name,) in top_term_rows}
    if not unstored_names:
        return pa.Table.from_batches([], stored.EQUIVALENT_SCHEMA)  # `empty_table` would import pandas
    custom_names = sorted(unstored_names - set(_load_term_candidates(unfiltered_context).terms))
    occurrence_tables = [
        stored.load_occurrences(unfiltered_context.db, unfiltered_context.testset, sorted(unstored_names))
    ]
    occurrence_tables += [_find_occurrences(unfiltered_context, name) for name in custom_names]
    return stored.extract_equivalents(
        unfiltered_context.db, unfiltered_context.testset, pa.concat_tables(occurrence_tables)
    )


def query_equivalents(
    context: QueryContext, names: Sequence[str], sql: str, **parameters: Any
) -> list[tuple[Any, ...]]:
    """Run `sql` on the relation `rendered`, which has one row per occurrence of the terms in `names` and selected
    translation, with its equivalent and an `is_human` column.
    """
    require_finished_job(context)
    context.db.cursor.register("unstored", _compute_unstored_equivalents(context.unfiltered, frozenset(names)))
    equivalents_sql = f"""(FROM (FROM equivalent WHERE testset_id = $testset AND term IN (SELECT unnest($names::TEXT[]))
        UNION ALL BY NAME SELECT *, $testset AS testset_id FROM unstored)
        WHERE {IN_SLICE_SQL} AND list_contains($everyone::INT[], system_id))"""
    rendered_sql = (
        "SELECT *, list_contains($humans::INT[], "
        f"system_id) AS is_human FROM ({build_corrected_equivalents_sql(equivalents_sql)})"
    )
    reference_ids = [system.id for system in context.references]
    return context.fetch_rows(
        f"WITH rendered AS ({rendered_sql}) {sql}", names=list(names), humans=reference_ids, **parameters
    )
