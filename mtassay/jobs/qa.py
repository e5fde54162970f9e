"""Run the QA checks on the outputs that have not been checked against the current source and references."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from mtassay.core.progress import ProgressCallback
from mtassay.db.repositories.catalog import (
    REFERENCE,
    System,
    TestSet,
    list_systems,
    load_references,
    load_sources,
    load_translations,
)
from mtassay.db.repositories.jobs import compute_input_digests, hash_inputs, load_fingerprints, store_fingerprint
from mtassay.db.storage.database import Database
from mtassay.db.storage.workspace import WriteTransaction
from mtassay.jobs.job import Job, ResultBatch, Stage
from mtassay.measures.qa import QA_CHECKS

if TYPE_CHECKING:
    from mtassay.measures.qa.check import QaIssue


class QaJob(Job):
    stage = Stage.SCORES

    def compute_fingerprint(self, db: Database, testset: TestSet) -> str:
        return hash_inputs(sorted((system.id, value) for system, value in _compute_fingerprints(db, testset).items()))

    def compute_results(self, db: Database, testset: TestSet, progress: ProgressCallback) -> Iterator[ResultBatch]:
        from mtassay.measures.qa.checker import QaChecker

        fingerprints, stored_fingerprints = _compute_fingerprints(db, testset), load_fingerprints(db, testset)
        systems = [s for s, value in fingerprints.items() if stored_fingerprints.get(_get_job_name(s)) != value]
        if not systems:
            return
        progress("Checking outputs", 0)
        reference_systems = [system for system in fingerprints if system.role == REFERENCE]
        references = load_references(db, testset, reference_systems) if reference_systems else None
        checker = QaChecker(load_sources(db, testset), testset.pair, references)
        for checked_count, system in enumerate(systems, 1):
            issues = checker.find_issues(load_translations(db, testset, system), system.role == REFERENCE)
            yield ResultBatch(partial(_store_issues, testset, system, fingerprints[system], issues))
            progress("Checking outputs", checked_count / len(systems))


def _compute_fingerprints(db: Database, testset: TestSet) -> dict[System, str]:
    systems = list_systems(db, testset.id)
    reference_digests = sorted(system.digest for system in systems if system.role == REFERENCE)
    inputs = (compute_input_digests(db, testset).sources, reference_digests, list(QA_CHECKS))
    return {system: hash_inputs(*inputs, system.role, system.digest) for system in systems}


def _get_job_name(system: System) -> str:
    return f"qa:{system.id}"


def _store_issues(
    testset: TestSet, system: System, fingerprint: str, issues: Sequence[QaIssue], transaction: WriteTransaction
) -> None:
    transaction.execute("DELETE FROM flag WHERE system_id = $system", system=system.id)
    columns = {
        "segment": [issue.segment for issue in issues],
        "kind": [issue.kind for issue in issues],
        "detail": [issue.detail for issue in issues],
        "severity": [issue.severity for issue in issues],
        "span_start": [issue.span and issue.span[0] for issue in issues],
        "span_end": [issue.span and issue.span[1] for issue in issues],
    }
    transaction.insert_columns("flag", columns, testset_id=testset.id, system_id=system.id)
    store_fingerprint(transaction, testset, _get_job_name(system), fingerprint)
    transaction.mark_changed(testset.id)


QA = QaJob()
