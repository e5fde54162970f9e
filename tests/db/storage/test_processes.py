"""Worker processes stay within their memory limit and end with their parent."""

import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from filelock import FileLock

from mtassay.db.processes import limit_memory
from mtassay.jobs.job import Stage
from mtassay.jobs.locking import get_lock_path
from tests.support.workspaces import build_context

# The worker blocks on the term lock, which the test holds.
SERVER_SCRIPT = """
import sys, threading, pathlib
from mtassay.db.storage.workspace import Workspace
from mtassay.jobs.worker import run_jobs_in_subprocess
run_jobs_in_subprocess(Workspace(pathlib.Path(sys.argv[1])), threading.Event())
"""


def wait_until(condition, timeout_seconds=60):
    deadline = time.monotonic() + timeout_seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


def has_exited(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(("megabytes", "is_killed"), [(10, False), (1000, True)])
def test_a_process_is_killed_only_above_its_memory_limit(megabytes, is_killed):
    script = f"import time; data = b'x' * {megabytes * 10**6}; time.sleep(0.5)"
    executable = getattr(sys, "_base_executable", sys.executable)
    with subprocess.Popen([executable, "-c", script]) as process, limit_memory(process, 10**8) as exceeded:
        process.wait()
    assert (exceeded.is_set(), process.returncode != 0) == (is_killed, is_killed)


def test_the_term_worker_ends_when_the_server_is_killed(rated_workspace):
    command = [sys.executable, "-c", SERVER_SCRIPT, rated_workspace.directory]
    with (
        FileLock(get_lock_path(rated_workspace, build_context(rated_workspace).testset.id, Stage.TERMS)),
        subprocess.Popen(command, cwd=Path(__file__).parents[2]) as server,
    ):
        try:
            worker = wait_until(lambda: psutil.Process(server.pid).children(recursive=True))[-1]
            time.sleep(2)
            assert not has_exited(worker)
        finally:
            server.kill()
        wait_until(lambda: has_exited(worker))
