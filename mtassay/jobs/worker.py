"""The job runner in a subprocess, so that jobs neither slow pages nor leave dictionaries in the server's memory."""

import json
import subprocess
import sys
from pathlib import Path
from threading import Event

from mtassay.core.errors import MTAssayError, ServiceError
from mtassay.db.processes import exit_with_parent, spawn_module
from mtassay.db.storage.workspace import Workspace


def run_jobs_in_subprocess(
    workspace: Workspace, stop_event: Event, testset_name: str | None = None, names: list[str] | None = None
) -> None:
    """Run the jobs that `JobFilter(testset_name, names)` selects, until none is pending or `stop_event` is set."""
    from mtassay.jobs.runner import JobFilter, find_next_stage

    if not find_next_stage(workspace, JobFilter(testset_name, names)):
        return
    request = json.dumps([str(workspace.directory), testset_name, names])
    # In its own session, so that Ctrl+C does not reach it.
    with spawn_module(
        __name__, request, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, start_new_session=True
    ) as worker:
        while not stop_event.is_set():
            try:
                stderr = worker.communicate(timeout=0.2)[1].decode(errors="replace")
            except subprocess.TimeoutExpired:
                continue
            if worker.returncode:
                raise ServiceError(f"A background job failed. {''.join(stderr.splitlines()[-1:])}".strip())
            return
        worker.kill()


def main(request: str) -> None:
    exit_with_parent()
    from mtassay.jobs.runner import JobFilter, run_jobs

    directory, testset_name, names = json.loads(request)
    try:
        run_jobs(Workspace(Path(directory)), job_filter=JobFilter(testset_name, names))
    except MTAssayError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(sys.argv[1])
