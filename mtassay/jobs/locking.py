"""The lock on one stage of one test set's jobs, and its holder's progress, which other processes can read."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from mtassay.core.errors import StorageError
from mtassay.core.progress import ProgressCallback
from mtassay.db.storage.workspace import Workspace
from mtassay.jobs.job import Stage

_PROGRESS_INTERVAL_SECONDS = 0.5


def get_lock_path(workspace: Workspace, testset_id: int, stage: Stage) -> Path:
    return workspace.directory / "jobs" / f"{testset_id}-{stage.name.lower()}.lock"


def read_progress(workspace: Workspace, testset_id: int) -> tuple[str, float] | None:
    """Return the step and the fraction done that a running job of the test set reported last."""
    for stage in Stage:
        with suppress(OSError, ValueError):  # no job is running, or the file is being rewritten
            fraction, step = _get_progress_path(workspace, testset_id, stage).read_text("utf-8").split(" ", 1)
            return step, float(fraction)
    return None


@contextmanager
def acquire_stage_lock(
    workspace: Workspace, testset_id: int, stage: Stage, progress: ProgressCallback
) -> Iterator[ProgressCallback]:
    """Wait for the lock, relaying its holder's progress. Yield a callback that also publishes this holder's."""
    lock = FileLock(get_lock_path(workspace, testset_id, stage))
    while not lock.is_locked:
        try:
            lock.acquire(timeout=_PROGRESS_INTERVAL_SECONDS)
        except Timeout:
            progress(*read_progress(workspace, testset_id) or ("Waiting for another process", 0))
        except OSError as error:
            raise StorageError(f"Could not write to the workspace {workspace.directory}: {error}") from error
    progress_path, next_write_time = _get_progress_path(workspace, testset_id, stage), 0.0

    def publish_progress(step: str, fraction_done: float) -> None:
        nonlocal next_write_time
        if time.monotonic() >= next_write_time:
            next_write_time = time.monotonic() + _PROGRESS_INTERVAL_SECONDS
            with suppress(OSError):
                progress_path.write_text(f"{fraction_done:.3f} {step}", "utf-8")
        progress(step, fraction_done)

    try:
        yield publish_progress
    finally:
        with suppress(OSError):  # on Windows, a reader may have it open
            progress_path.unlink()
        lock.release()


def _get_progress_path(workspace: Workspace, testset_id: int, stage: Stage) -> Path:
    return get_lock_path(workspace, testset_id, stage).with_suffix(".progress")
