"""Run pending jobs: compute from a snapshot, recheck the inputs under the write lock, and store in batches."""

import time
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from mtassay.core.progress import ProgressCallback, ignore_progress
from mtassay.db.repositories.catalog import TestSet, list_testsets
from mtassay.db.repositories.jobs import load_fingerprints, store_fingerprint
from mtassay.db.storage.database import Database
from mtassay.db.storage.workspace import Workspace, WriteTransaction
from mtassay.jobs import JOBS
from mtassay.jobs.job import ResultBatch, Stage
from mtassay.jobs.locking import acquire_stage_lock

# Every write copies the database, so batches are buffered up to these limits.
MAX_BUFFERED_BYTES = 1_200_000_000
MAX_BUFFERED_SECONDS = 300


@dataclass(frozen=True)
class JobFilter:
    """The jobs to run: those in `names` with their dependencies, or else all automatic ones up to `last_stage`."""

    testset_name: str | None = None
    names: Collection[str] | None = None
    last_stage: Stage = Stage.TERMS


ALL_JOBS = JobFilter()


def run_jobs(
    workspace: Workspace, progress: ProgressCallback = ignore_progress, job_filter: JobFilter = ALL_JOBS
) -> None:
    """Return when no job that `job_filter` selects is pending. Work that another process is doing is awaited."""
    while next_stage := find_next_stage(workspace, job_filter):
        testset_id, stage = next_stage
        with acquire_stage_lock(workspace, testset_id, stage, progress) as shared_progress:
            db = workspace.open_snapshot()  # the lock's previous holder may have done the work
            if testset := _find_testset_by_id(db, testset_id):
                pending = find_pending_jobs(db, testset, job_filter)
                runnable = {
                    name: fingerprint
                    for name, fingerprint in pending.items()
                    if JOBS[name].stage == stage and pending.keys().isdisjoint(JOBS[name].dependencies)
                }
                _run_stage(workspace, db, testset, runnable, shared_progress)


def run_jobs_in_transaction(transaction: WriteTransaction, testset: TestSet, names: Collection[str]) -> None:
    """Run the jobs `names` on a private database, which needs no lock and no recheck."""
    for name in names:
        for batch in JOBS[name].compute_results(transaction, testset, ignore_progress):
            batch.store(transaction)


def find_next_stage(workspace: Workspace, job_filter: JobFilter = ALL_JOBS) -> tuple[int, Stage] | None:
    """Return the test set id and the stage to run next: the earliest stage, and in it the smallest test set."""
    if not workspace.list_generations():
        return None
    db = workspace.open_snapshot()
    candidates = [
        (JOBS[name].stage, testset.segment_count, testset.id)
        for testset in list_testsets(db)
        if job_filter.testset_name in (None, testset.name)
        for name in find_pending_jobs(db, testset, job_filter)
    ]
    if not candidates:
        return None
    stage, _, testset_id = min(candidates)
    return testset_id, stage


def find_pending_jobs(db: Database, testset: TestSet, job_filter: JobFilter = ALL_JOBS) -> dict[str, str]:
    """Return the current input fingerprint of each selected job whose stored results are missing or stale."""
    if job_filter.names is None:
        names = [name for name, job in JOBS.items() if job.stage <= job_filter.last_stage]
    else:
        names = list(dict.fromkeys(_iter_with_dependencies(job_filter.names)))
    stored_fingerprints = load_fingerprints(db, testset)
    return {
        name: fingerprint
        for name in names
        if (fingerprint := JOBS[name].compute_fingerprint(db, testset)) != stored_fingerprints.get(name)
        and (job_filter.names is not None or JOBS[name].is_automatic(db, testset))
    }


def _iter_with_dependencies(names: Collection[str]) -> Iterator[str]:
    for name in names:
        yield from _iter_with_dependencies(JOBS[name].dependencies)
        yield name


def _find_testset_by_id(db: Database, testset_id: int) -> TestSet | None:
    return next((testset for testset in list_testsets(db) if testset.id == testset_id), None)


def _run_stage(
    workspace: Workspace, db: Database, testset: TestSet, fingerprints: Mapping[str, str], progress: ProgressCallback
) -> None:
    buffer: list[tuple[str, ResultBatch]] = []
    deadline = time.monotonic() + MAX_BUFFERED_SECONDS
    for name, fingerprint in fingerprints.items():
        for batch in JOBS[name].compute_results(db, testset, progress):
            buffer.append((name, batch))
            if sum(batch.byte_count for _, batch in buffer) > MAX_BUFFERED_BYTES or time.monotonic() > deadline:
                if not _flush_buffer(workspace, testset, fingerprints, buffer):
                    return
                deadline = time.monotonic() + MAX_BUFFERED_SECONDS
        buffer.append((name, _create_completion_batch(testset, name, fingerprint)))
    if buffer:
        progress("Publishing", 0)
        _flush_buffer(workspace, testset, fingerprints, buffer)


def _create_completion_batch(testset: TestSet, name: str, fingerprint: str) -> ResultBatch:
    return ResultBatch(lambda transaction: store_fingerprint(transaction, testset, name, fingerprint))


def _flush_buffer(
    workspace: Workspace, testset: TestSet, fingerprints: Mapping[str, str], buffer: list[tuple[str, ResultBatch]]
) -> bool:
    """Empty `buffer`, storing the batches of the jobs whose inputs are unchanged. Return whether all of them are."""
    with workspace.open_transaction() as transaction:
        current = _find_testset_by_id(transaction, testset.id)
        if current is None or current.pair != testset.pair:
            return False
        valid_names = {
            name
            for name, fingerprint in fingerprints.items()
            if JOBS[name].compute_fingerprint(transaction, current) == fingerprint
        }
        while buffer:
            name, batch = buffer.pop(0)
            if name in valid_names:
                batch.store(transaction)
        if valid_names:
            transaction.mark_recomputed(testset.id)
    return valid_names == fingerprints.keys()
