"""The part of the migration to format 2 that converts computed results, and records that they are current."""

import hashlib
from dataclasses import replace

import duckdb

from mtassay.core.languages import get_base_language
from mtassay.db.repositories import terms
from mtassay.db.repositories.catalog import REFERENCE, TestSet, list_systems, list_testsets
from mtassay.db.repositories.jobs import compute_input_digests, hash_inputs
from mtassay.db.repositories.scores import LEXICAL_METRICS_JOB, compute_scores_fingerprint, store_provenance
from mtassay.db.repositories.scorings import list_pending_scorings, list_scorings
from mtassay.db.repositories.translatability import FINDINGS_JOB, has_current_findings
from mtassay.db.storage.database import Database
from mtassay.measures.metrics.ter import MAX_NARROW_SEARCH_WORDS

_PRIVATE_STATISTICS = ("nist", "chrf_pp", "meteor", "f_measure", "length_ratio")
_PUBLIC_STATISTICS = ("bleu", "chrf", "ter", "wer")
_QA_CHECK_NAMES = ["wrong_language", "shifted", "empty", "copied", "number", "url", "placeholder"]


def migrate_results(connection: duckdb.DuckDBPyConnection) -> None:
    db = Database(connection)
    _copy_statistics_to_rows(db)
    db.execute(
        """DROP TABLE scoring;
        CREATE TABLE scoring (testset_id INTEGER NOT NULL, system_id INTEGER NOT NULL, reference_set INTEGER NOT NULL,
            metric TEXT NOT NULL, signature TEXT NOT NULL, reference_ids INTEGER[] NOT NULL, text_digest TEXT NOT NULL,
            settings_digest TEXT NOT NULL);
        CREATE TABLE job_fingerprint (testset_id INTEGER NOT NULL, job TEXT NOT NULL, fingerprint TEXT NOT NULL)"""
    )
    db.execute(
        "INSERT INTO job_fingerprint SELECT testset_id, $job, basis FROM translatability_work WHERE job = 'findings'",
        job=FINDINGS_JOB,
    )
    for testset in list_testsets(db):
        _store_score_provenance(db, testset)
        fingerprints = {
            **_compute_import_fingerprints(db, testset),
            **_convert_term_fingerprints(db, testset),
            **_convert_translatability_fingerprint(db, testset),
        }
        columns = {"job": list(fingerprints), "fingerprint": list(fingerprints.values())}
        db.insert_columns("job_fingerprint", columns, testset_id=testset.id)
    db.execute("DROP TABLE signature; DROP TABLE term_work; DROP TABLE translatability_work")


def _copy_statistics_to_rows(db: Database) -> None:
    db.execute(
        """ALTER TABLE statistics RENAME TO segment_score;
        CREATE TABLE metric_score (testset_id INTEGER NOT NULL, system_id INTEGER NOT NULL,
            reference_set INTEGER NOT NULL, metric TEXT NOT NULL, segment INTEGER NOT NULL,
            statistics DOUBLE[] NOT NULL, score DOUBLE)"""
    )

    def copy_metric(name: str) -> None:
        db.execute(
            f"""INSERT INTO metric_score
            SELECT testset_id, system_id, reference_set, $name, segment, {name}_stats, NULL FROM segment_score""",
            name=name,
        )

    for name in _PRIVATE_STATISTICS:
        copy_metric(name)
        db.execute(f"ALTER TABLE segment_score DROP COLUMN {name}_stats")
        db.execute("CHECKPOINT")  # frees the column's blocks for the next metric's rows
    for name in _PUBLIC_STATISTICS:
        copy_metric(name)


def _store_score_provenance(db: Database, testset: TestSet) -> None:
    """Format 1 scored within each import, so all of its statistics are of the stored texts. Its TER used the
    narrow search throughout, so the scores against references with a long segment are stale.
    """
    stale_reference_sets = db.fetch_column(
        "SELECT DISTINCT reference_set FROM segment_score WHERE testset_id = $testset AND ter_stats[2] > $length",
        testset=testset.id,
        length=MAX_NARROW_SEARCH_WORDS,
    )
    query = "SELECT metric, signature FROM signature WHERE testset_id = $testset AND reference_set = $key"
    for scoring in list_scorings(db, testset):
        if scoring.is_lexical:
            signatures = dict(db.fetch_rows(query, testset=testset.id, key=scoring.reference_set))
            digest = "stale" if scoring.reference_set in stale_reference_sets else scoring.settings_digest
            store_provenance(db, testset, replace(scoring, settings_digest=digest), signatures)


def _compute_import_fingerprints(db: Database, testset: TestSet) -> dict[str, str]:
    """Return the fingerprints of the jobs that format 1 ran within each import."""
    digests, systems = compute_input_digests(db, testset), list_systems(db, testset.id)
    qa_inputs = (digests.sources, sorted(s.digest for s in systems if s.role == REFERENCE), _QA_CHECK_NAMES)
    qa_fingerprints = {system.id: hash_inputs(*qa_inputs, system.role, system.digest) for system in systems}
    fingerprints = {
        "diversity": hash_inputs(digests.domains, digests.systems),
        "qa": hash_inputs(sorted(qa_fingerprints.items())),
        **{f"qa:{system_id}": fingerprint for system_id, fingerprint in qa_fingerprints.items()},
    }
    if not list_pending_scorings(db, testset):  # else a plugin's scores are missing, or TER is stale
        fingerprints[LEXICAL_METRICS_JOB] = compute_scores_fingerprint(db, testset)
    return fingerprints


def _convert_term_fingerprints(db: Database, testset: TestSet) -> dict[str, str]:
    """Return the fingerprints of the terminology jobs that were finished."""
    digests = compute_input_digests(db, testset)
    glossary_digest = db.fetch_value(
        """SELECT md5(list(entry ORDER BY entry)::TEXT) FROM (SELECT testset_id, source_term, target_term, segment
            FROM glossary_entry WHERE testset_id = $testset) entry""",
        testset=testset.id,
    )
    old_fingerprints = {
        terms.EXTRACTION_JOB: ("extracting", hash_inputs(digests.sources)),
        terms.ALIGNMENT_JOB: ("aligning", hash_inputs(digests.sources, digests.systems)),
        terms.EQUIVALENTS_JOB: ("reading", hash_inputs(digests.sources, digests.domains, digests.systems)),
        terms.GLOSSARY_CHECK_JOB: (
            "checking",
            hash_inputs(digests.sources, digests.systems, glossary_digest)
            if glossary_digest
            else hashlib.sha256(b"None").hexdigest(),
        ),
    }
    finished_jobs = db.fetch_rows("SELECT job, basis FROM term_work WHERE testset_id = $testset", testset=testset.id)
    return {
        job: fingerprint
        for job, fingerprint in terms.compute_job_fingerprints(db, testset).items()
        if old_fingerprints[job] in finished_jobs
    }


def _convert_translatability_fingerprint(db: Database, testset: TestSet) -> dict[str, str]:
    """Format 1 updated the index whenever its findings were current."""
    from mtassay.measures.translatability.rule_matching import RULES_VERSION
    from mtassay.measures.translatability.scoring import load_default_weights

    if not has_current_findings(db, testset):
        return {}
    digests = compute_input_digests(db, testset)
    weights = load_default_weights(get_base_language(testset.pair.source)).tolist()
    return {
        "translatability": hash_inputs(RULES_VERSION, weights, digests.sources, digests.documents, digests.glossary)
    }
