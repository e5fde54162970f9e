"""Terminology jobs: extract source terms, align every translation, and check glossary adherence."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from mtassay.core.progress import ProgressCallback
from mtassay.db.repositories import terms
from mtassay.db.repositories.catalog import TestSet, list_systems, load_sources, load_translations
from mtassay.db.repositories.jobs import delete_fingerprint
from mtassay.db.storage.database import Database, build_list_column, to_numpy
from mtassay.db.storage.workspace import WriteTransaction
from mtassay.jobs.job import Job, ResultBatch, Stage
from mtassay.measures.terms.keyness import DEFAULT_EXPRESSION_COUNT, DEFAULT_KEYWORD_COUNT, DEFAULT_MIN_OCCURRENCES

if TYPE_CHECKING:
    from mtassay.measures.alignment.aligner import AlignmentLinks


@dataclass
class TerminologyJob(Job):
    name: str
    function: Callable[[Database, TestSet, ProgressCallback], Iterator[ResultBatch]]
    dependencies: tuple[str, ...] = ()
    stage = Stage.TERMS

    def compute_fingerprint(self, db: Database, testset: TestSet) -> str:
        return terms.compute_job_fingerprints(db, testset)[self.name]

    def compute_results(self, db: Database, testset: TestSet, progress: ProgressCallback) -> Iterator[ResultBatch]:
        return self.function(db, testset, progress)


def _load_sources_within_limit(db: Database, testset: TestSet) -> list[str]:
    return [] if terms.get_skip_reason(db, testset) else load_sources(db, testset)


def _extract_terms(db: Database, testset: TestSet, progress: ProgressCallback) -> Iterator[ResultBatch]:
    from mtassay.measures.terms.extraction import extract_candidates

    progress("Finding terms", 0)
    term_candidates = extract_candidates(_load_sources_within_limit(db, testset), testset.pair.strip_regions().source)
    columns = {name: [getattr(c, name) for c in term_candidates] for name in ("term", "kind", "pos", "general")}
    positions = np.array([position for candidate in term_candidates for position in candidate.spans], np.int32).reshape(
        -1, 3
    )
    occurrences = {
        "term": [candidate.term for candidate in term_candidates for _ in candidate.spans],
        "segment": positions[:, 0] + 1,
        "source_start": positions[:, 1],
        "source_end": positions[:, 2],
    }

    def store_results(transaction: WriteTransaction) -> None:
        transaction.clear_tables(testset.id, "term", "term_occurrence")
        transaction.insert_columns("term", columns, testset_id=testset.id)
        transaction.insert_columns("term_occurrence", occurrences, testset_id=testset.id)

    yield ResultBatch(store_results)


def _align_translations(db: Database, testset: TestSet, progress: ProgressCallback) -> Iterator[ResultBatch]:
    from mtassay.measures.alignment.aligner import align_translations
    from mtassay.measures.alignment.units import tokenize_units

    # Sort by content digest, so that neither system names nor import order affect the result.
    systems = sorted(list_systems(db, testset.id), key=lambda system: system.digest)
    pair, sources = testset.pair.strip_regions(), _load_sources_within_limit(db, testset)
    links: list[AlignmentLinks] = []
    if systems and any(sources):
        progress("Aligning words", 0)
        texts = ([line or "" for line in load_translations(db, testset, system)] for system in systems)
        translations = [tokenize_units(lines, pair.target, split_hyphens=True) for lines in texts]
        source = tokenize_units(sources, pair.source, split_hyphens=True)
        links = align_translations(source, translations, pair, lambda fraction: progress("Aligning words", fraction))

    def store_results(transaction: WriteTransaction) -> None:
        transaction.clear_tables(testset.id, "alignment", "top_term", "equivalent")
        for system, system_links in zip(systems, links, strict=False):
            columns = {
                name[:-1]: build_list_column(values, system_links.offsets)
                for name, values in vars(system_links).items()
                if name != "offsets"
            }
            columns["segment"] = np.arange(1, testset.segment_count + 1)
            transaction.insert_columns("alignment", columns, testset_id=testset.id, system_id=system.id)
        delete_fingerprint(transaction, testset, terms.EQUIVALENTS_JOB)

    yield ResultBatch(store_results)


def _extract_top_equivalents(db: Database, testset: TestSet, progress: ProgressCallback) -> Iterator[ResultBatch]:
    """Extract the equivalents of the top terms. Equivalents of other terms are extracted on demand."""
    progress("Finding equivalents", 0)
    term_candidates = terms.TermCandidates.from_database(db, testset)
    segments = db.fetch_arrow(
        "SELECT domain, words FROM segment WHERE testset_id = $testset ORDER BY segment", testset=testset.id
    )
    indices_by_domain: dict[str | None, list[int]] = {None: list(range(testset.segment_count))}
    for segment_index, domain in enumerate(segments["domain"].to_pylist()):
        if domain is not None:
            indices_by_domain.setdefault(domain, []).append(segment_index)
    selection_arguments = (
        to_numpy(segments["words"]),
        DEFAULT_KEYWORD_COUNT,
        DEFAULT_EXPRESSION_COUNT,
        DEFAULT_MIN_OCCURRENCES,
    )
    rows = [
        (domain, term_candidates.terms[term_index], term_candidates.kinds[term_index], rank)
        for domain, segment_indices in indices_by_domain.items()
        for rank, term_index in enumerate(
            term_candidates.select_top_terms(np.array(segment_indices, np.int64), *selection_arguments), 1
        )
    ]
    columns = dict(zip(("domain", "term", "kind", "rank"), zip(*rows, strict=True), strict=False))
    occurrences = terms.load_occurrences(db, testset, sorted({row[1] for row in rows}))
    equivalents = terms.extract_equivalents(db, testset, occurrences)

    def store_results(transaction: WriteTransaction) -> None:
        transaction.clear_tables(testset.id, "top_term", "equivalent")
        transaction.insert_columns("top_term", columns, testset_id=testset.id)
        transaction.insert_columns(
            "equivalent", {name: equivalents[name] for name in equivalents.column_names}, testset_id=testset.id
        )

    yield ResultBatch(store_results)


def _check_glossary(db: Database, testset: TestSet, progress: ProgressCallback) -> Iterator[ResultBatch]:
    from mtassay.measures.terms.adherence import GlossaryEntry, check_adherence, find_term_requirements

    entry_query = "SELECT source_term, target_term, segment FROM glossary_entry WHERE testset_id = $testset"
    entries = [GlossaryEntry(*row) for row in db.fetch_rows(entry_query, testset=testset.id)]
    pair, sources = testset.pair.strip_regions(), load_sources(db, testset)
    requirements = find_term_requirements(sources, entries, pair.source) if entries else []
    systems, results = list_systems(db, testset.id) if requirements else [], {}
    for index, system in enumerate(systems):
        progress("Checking the glossary", index / len(systems))
        lines = load_translations(db, testset, system)
        system_requirements = [requirement for requirement in requirements if lines[requirement.line] is not None]
        results[system.id] = (
            system_requirements,
            check_adherence(system_requirements, sources, [line or "" for line in lines], pair.target),
        )

    def store_results(transaction: WriteTransaction) -> None:
        transaction.clear_tables(testset.id, "glossary_use")
        for system_id, (system_requirements, adherence) in results.items():
            columns = {
                "segment": [requirement.line + 1 for requirement in system_requirements],
                "term": [requirement.term for requirement in system_requirements],
                "prescribed": [" / ".join(requirement.allowed_targets) for requirement in system_requirements],
                "source_start": [requirement.start for requirement in system_requirements],
                "source_end": [requirement.end for requirement in system_requirements],
                "followed": adherence,
            }
            transaction.insert_columns("glossary_use", columns, testset_id=testset.id, system_id=system_id)

    yield ResultBatch(store_results)


TERM_EXTRACTION = TerminologyJob(terms.EXTRACTION_JOB, _extract_terms)
ALIGNMENT = TerminologyJob(terms.ALIGNMENT_JOB, _align_translations)
TERM_EQUIVALENTS = TerminologyJob(
    terms.EQUIVALENTS_JOB, _extract_top_equivalents, (terms.EXTRACTION_JOB, terms.ALIGNMENT_JOB)
)
GLOSSARY_CHECK = TerminologyJob(terms.GLOSSARY_CHECK_JOB, _check_glossary)
