"""The fingerprints of the inputs that each job's stored results were computed from."""

import hashlib
from dataclasses import dataclass
from threading import Lock

import cachetools

from mtassay.db.repositories.catalog import TestSet, list_systems
from mtassay.db.storage.database import Database


@dataclass(frozen=True)
class InputDigests:
    """Digests of the parts of a test set. `systems` pairs each id with a digest; `glossary` is None without one."""

    sources: str
    domains: str
    documents: str
    glossary: str | None
    systems: list[tuple[int, str]]


@cachetools.cached(cachetools.LRUCache(64), lambda db, testset: (testset.id, testset.text_revision), lock=Lock())
def compute_input_digests(db: Database, testset: TestSet) -> InputDigests:
    sources, domains, documents, glossary = db.fetch_rows(
        """SELECT md5(string_agg(md5(source), '' ORDER BY segment)), md5(list(domain ORDER BY segment)::TEXT),
            md5(list(document ORDER BY segment)::TEXT),
            (SELECT md5(list((source_term, target_term, segment) ORDER BY source_term, target_term, segment)::TEXT)
            FROM glossary_entry WHERE testset_id = $testset)
        FROM segment WHERE testset_id = $testset""",
        testset=testset.id,
    )[0]
    systems = sorted((system.id, system.digest) for system in list_systems(db, testset.id))
    return InputDigests(sources, domains, documents, glossary, systems)


def hash_inputs(*inputs: object) -> str:
    """Return a fingerprint of `inputs`, whose `repr` must be deterministic."""
    return hashlib.sha256(repr(inputs).encode()).hexdigest()


def load_fingerprints(db: Database, testset: TestSet) -> dict[str, str]:
    query = "SELECT job, fingerprint FROM job_fingerprint WHERE testset_id = $testset"
    return dict(db.fetch_rows(query, testset=testset.id))


def store_fingerprint(db: Database, testset: TestSet, job_name: str, fingerprint: str) -> None:
    delete_fingerprint(db, testset, job_name)
    db.insert_row("job_fingerprint", testset_id=testset.id, job=job_name, fingerprint=fingerprint)


def delete_fingerprint(db: Database, testset: TestSet, job_name: str) -> None:
    from mtassay.db.repositories.rows import delete_rows

    delete_rows(db, "job_fingerprint", testset_id=testset.id, job=job_name)
