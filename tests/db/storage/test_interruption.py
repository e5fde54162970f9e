"""A write, repair or restore that is killed at any rename or deletion leaves a recoverable workspace."""

import itertools
import os
import signal
import sys

import pytest

from mtassay.db.storage.backup import create_backup, restore_backup
from mtassay.db.storage.repair import repair_workspace
from tests.support import damage, fault_injection
from tests.support.damage import read_tables
from tests.support.workspaces import copy_workspace

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL and forkserver")


def run_operation(workspace, operation):
    if operation == "fold":
        workspace.publish_journal()
    elif operation == "repair":
        repair_workspace(workspace)
    else:
        restore_backup(workspace, workspace.directory.with_name("saved.zip"), may_replace=True)


def kill_at_file_operation(workspace, _report, operation, fatal_index):
    indices = itertools.count()

    def audit(event, _):
        if event in ("os.rename", "os.remove") and next(indices) == fatal_index:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(audit)
    run_operation(workspace, operation)


@pytest.mark.end_to_end
@pytest.mark.parametrize("operation", ["fold", "repair", "restore"])
def test_an_interrupted_operation_can_be_repeated(rated_workspace, tmp_path, operation):
    expected = read_tables(rated_workspace)
    create_backup(rated_workspace, tmp_path / "saved.zip")
    if operation != "fold":
        damage.truncate_to_half(rated_workspace.list_generations()[-1])
        damage.corrupt_header(rated_workspace.journal.path)
    for fatal_index in itertools.count():
        interrupted = copy_workspace(rated_workspace, tmp_path / f"killed-{fatal_index}")
        process, _ = fault_injection.start_worker(kill_at_file_operation, interrupted, operation, fatal_index)
        process.join()
        run_operation(interrupted, operation)
        assert read_tables(interrupted) == expected, fatal_index
        if process.exitcode != -signal.SIGKILL:
            break
    assert (process.exitcode, fatal_index > 2) == (0, True)
