"""Background jobs that pages have asked for. Each request runs in a worker process, once at a time."""

from concurrent.futures import Future
from pathlib import Path
from threading import Event, Lock, Thread

from mtassay.core.errors import MTAssayError
from mtassay.db.repositories.catalog import TestSet
from mtassay.db.storage.workspace import Workspace
from mtassay.jobs.worker import run_jobs_in_subprocess

# The result of each request is its error message, or None if it succeeded.
_requests: dict[tuple[Path, int, tuple[str, ...]], Future[str | None]] = {}
_requests_lock = Lock()


def request_jobs(workspace: Workspace, testset: TestSet, job_names: tuple[str, ...]) -> Future[str | None]:
    """Start the jobs `job_names` of `testset`, unless an earlier request for them is still running."""
    key = (workspace.directory, testset.id, job_names)
    with _requests_lock:
        if key not in _requests or _requests[key].done():
            _requests[key] = Future()
            Thread(target=_run_request, args=(workspace, testset.name, job_names, _requests[key]), daemon=True).start()
        return _requests[key]


def get_job_failure(workspace: Workspace, testset: TestSet, job_names: tuple[str, ...]) -> str | None:
    request = _requests.get((workspace.directory, testset.id, job_names))
    return request.result() if request and request.done() else None


def _run_request(
    workspace: Workspace, testset_name: str, job_names: tuple[str, ...], result: Future[str | None]
) -> None:
    failure = None
    try:
        run_jobs_in_subprocess(workspace, Event(), testset_name, list(job_names))
    except MTAssayError as error:
        failure = str(error)
    finally:
        result.set_result(failure)
