"""Read the state of a test set's terminology jobs, and extract equivalents from its stored alignments."""

from dataclasses import dataclass
from itertools import chain, pairwise
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from mtassay.db.repositories.catalog import System, TestSet, list_systems
from mtassay.db.repositories.jobs import compute_input_digests, hash_inputs, load_fingerprints
from mtassay.db.repositories.translatability import FINDINGS_JOB, count_source_words
from mtassay.db.storage.database import Database, build_list_column, flatten_list_column, to_arrow, to_numpy
from mtassay.measures.arrays import FloatArray, IntArray
from mtassay.measures.terms.keyness import EXPRESSION, KEYWORD, select_top_terms

if TYPE_CHECKING:
    from mtassay.measures.terms.equivalents import TermOccurrence

EXTRACTION_JOB, ALIGNMENT_JOB = "term_extraction", "alignment"
EQUIVALENTS_JOB, GLOSSARY_CHECK_JOB = "term_equivalents", "glossary_check"
# Term extraction needs memory per source word, so a full translation memory exceeds this limit.
MAX_SOURCE_WORDS = 3_000_000
_BATCH_SIZE = 100_000
_CONTEXT_CHARACTERS = 60  # source characters on each side of a term whose alignment links are read
OFFSET_COLUMNS = ("source_start", "source_end", "target_start", "target_end")
EQUIVALENT_SCHEMA = pa.schema(
    dict.fromkeys(("system_id", "segment", "source_start", "source_end"), pa.int32())
    | dict.fromkeys(("term", "lemma", "form", "mark"), pa.string())
    | {"spans": pa.list_(pa.int32())}
)


def compute_job_fingerprints(db: Database, testset: TestSet) -> dict[str, str]:
    """Return a digest of each job's inputs, keyed by job name."""
    digests = compute_input_digests(db, testset)
    return {
        EXTRACTION_JOB: hash_inputs(digests.sources),
        ALIGNMENT_JOB: hash_inputs(digests.sources, digests.systems),
        EQUIVALENTS_JOB: hash_inputs(digests.sources, digests.domains, digests.systems),
        GLOSSARY_CHECK_JOB: hash_inputs(digests.glossary and (digests.sources, digests.systems, digests.glossary)),
    }


def get_skip_reason(db: Database, testset: TestSet) -> str | None:
    """Return the reason that terms and alignments are not computed for `testset`, or None if they are."""
    if (word_count := count_source_words(db, testset)) <= MAX_SOURCE_WORDS:
        return None
    return (
        f"The source of '{testset.name}' has {word_count:,} words, and terms are found in up to "
        f"{MAX_SOURCE_WORDS:,}. Import a part of it as a test set of its own."
    )


def get_pending_jobs(db: Database, testset: TestSet) -> dict[str, str]:
    """Return the input fingerprint of each job whose stored result is missing or stale."""
    stored_fingerprints = load_fingerprints(db, testset)
    return {
        job: fingerprint
        for job, fingerprint in compute_job_fingerprints(db, testset).items()
        if stored_fingerprints.get(job) != fingerprint
    }


@dataclass(frozen=True)
class TermCandidates:
    """Candidate terms in sorted order. Each occurrence is a zero-based `term_index` and `segment_index`."""

    terms: list[str]
    kinds: list[str]
    general_frequencies: FloatArray
    term_index: IntArray
    segment_index: IntArray

    @classmethod
    def from_database(cls, db: Database, testset: TestSet) -> TermCandidates:
        term_query = """SELECT *, row_number() OVER (ORDER BY term) - 1 AS place FROM term
            WHERE testset_id = $testset"""
        terms = db.fetch_arrow(f"{term_query} ORDER BY term", testset=testset.id)
        occurrences = db.fetch_arrow(
            f"""SELECT place, segment - 1 AS line FROM term_occurrence
            JOIN ({term_query}) USING (testset_id, term)""",
            testset=testset.id,
        )
        names, kinds = (terms[name].to_pylist() for name in ("term", "kind"))
        term_indices, segment_indices = to_numpy(occurrences["place"]), to_numpy(occurrences["line"])
        return cls(names, kinds, to_numpy(terms["general"]), term_indices, segment_indices)

    def select_top_terms(
        self, segments: IntArray, lengths: IntArray, keyword_count: int, expression_count: int, min_occurrences: int
    ) -> list[int]:
        """Return the indices of the terms with the highest keyness in `segments`, keywords first.

        `lengths` holds the word count of every segment of the test set.
        """
        counts, word_count = self.count_occurrences(segments), int(lengths[segments].sum())
        kinds = np.array(self.kinds, str)
        return [
            int(index)
            for kind, limit in ((KEYWORD, keyword_count), (EXPRESSION, expression_count))
            for index in select_top_terms(
                np.where(kinds == kind, counts, 0), self.general_frequencies, word_count, limit, min_occurrences
            )
        ]

    def count_occurrences(self, segments: IntArray) -> IntArray:
        return np.bincount(self.term_index[np.isin(self.segment_index, segments)], minlength=len(self.terms))


def load_occurrences(db: Database, testset: TestSet, terms: list[str]) -> pa.Table:
    return db.fetch_arrow(
        """SELECT term, segment, source_start, source_end FROM term_occurrence
        WHERE testset_id = $testset AND term IN (SELECT unnest($terms::TEXT[])) ORDER BY ALL""",
        testset=testset.id,
        terms=terms,
    )


def extract_equivalents(db: Database, testset: TestSet, occurrences: pa.Table) -> pa.Table:
    """Return each term's uncorrected equivalents in every translation. `occurrences` comes from `load_occurrences`."""
    from mtassay.measures.terms.equivalents import EquivalentExtractor

    reader = EquivalentExtractor(testset.pair.strip_regions())
    term_starts, tables = _find_term_starts(occurrences), [pa.Table.from_batches([], EQUIVALENT_SCHEMA)]
    batch_indices = term_starts * len(list_systems(db, testset.id)) // _BATCH_SIZE
    for batch_start, batch_end in pairwise([*term_starts[np.diff(batch_indices, prepend=-1) > 0], len(occurrences)]):
        db.cursor.register("sought", occurrences[batch_start:batch_end])
        rows = db.fetch_arrow(
            f"""SELECT sought.*, system_id, source, text, {", ".join(f"links.{n} AS {n}s" for n in OFFSET_COLUMNS)}
            FROM sought JOIN segment USING (segment) JOIN translation USING (testset_id, segment)
            JOIN alignment links USING (system_id, segment) WHERE segment.testset_id = $testset
            ORDER BY term, system_id, segment, sought.source_start""",
            testset=testset.id,
        )
        db.cursor.unregister("sought")
        for start, end in pairwise([*_find_term_starts(rows), len(rows)]):
            term_rows = rows[start:end]
            lemmas, forms, marks, spans = zip(*reader.extract_equivalents(_build_occurrences(term_rows)), strict=True)
            span_offsets = np.cumsum([0, *map(len, spans)])
            columns = {name: term_rows[name] for name in ("system_id", "segment", "source_start", "source_end", "term")}
            columns |= {"lemma": to_arrow(lemmas), "form": to_arrow(forms), "mark": to_arrow(marks)}
            columns["spans"] = build_list_column(np.fromiter(chain(*spans), np.int32), span_offsets)
            tables.append(pa.table(columns).cast(EQUIVALENT_SCHEMA))
    return pa.concat_tables(tables)


def _find_term_starts(rows: pa.Table) -> IntArray:
    terms = rows["term"].to_pylist()
    return np.array([row for row, term in enumerate(terms) if not row or term != terms[row - 1]], np.int64)


def _build_occurrences(rows: pa.Table) -> list[TermOccurrence]:
    from mtassay.measures.terms.equivalents import TermOccurrence

    columns, offsets = zip(*(flatten_list_column(rows[f"{name}s"]) for name in OFFSET_COLUMNS), strict=True)
    starts, ends = to_numpy(rows["source_start"]), to_numpy(rows["source_end"])
    link_rows = np.repeat(np.arange(len(rows)), np.diff(offsets[0]))
    is_near = (columns[1] > starts[link_rows] - _CONTEXT_CHARACTERS) & (
        columns[0] < ends[link_rows] + _CONTEXT_CHARACTERS
    )
    links = np.column_stack(columns)[is_near].tolist()
    bounds = np.searchsorted(link_rows[is_near], np.arange(len(rows) + 1)).tolist()
    column_names = ("system_id", "segment", "source", "source_start", "source_end", "text")
    cells = [rows[name].to_pylist() for name in column_names]
    return list(map(TermOccurrence, *cells, (links[start:end] for start, end in pairwise(bounds)), strict=False))


def invalidate_term_jobs(db: Database, system: System) -> None:
    """Mark the jobs that depend on the translations of `system` as pending.

    Call this when its derived rows are deleted: importing the same text again would restore the old fingerprints.
    """
    db.execute(
        """DELETE FROM job_fingerprint WHERE job NOT IN $kept
        AND testset_id = (SELECT testset_id FROM system WHERE system_id = $system)""",
        kept=[EXTRACTION_JOB, FINDINGS_JOB],
        system=system.id,
    )
