"""Characters that mean something in a URL, a glob or SQL are allowed in the workspace's path."""

import sys

import pytest

from mtassay.db.storage.workspace import Workspace
from tests.support.damage import read_tables, truncate_to_half
from tests.support.journal_ratings import populate_minimal_workspace, record_rating
from tests.support.workspaces import get_cli_rows, run_cli

POSIX_ONLY = pytest.mark.skipif(sys.platform == "win32", reason='Windows forbids ?, * and " in names')


@pytest.mark.parametrize("name", ["#1 %20 [a] it's $x é", pytest.param('why?a=1 * "b"', marks=POSIX_ONLY)])
def test_every_operation_works_in_the_directory(tmp_path, name):
    workspace = Workspace(tmp_path / name / "data")
    populate_minimal_workspace(workspace)
    record_rating(workspace, "a", 1, 4)
    workspace.publish_journal()
    assert get_cli_rows(workspace, "sql", "SELECT rater FROM ratings") == [{"rater": "a"}]
    expected = read_tables(workspace)  # after `sql`, which runs the pending jobs
    run_cli(workspace, "backup", backup := tmp_path / name / "saved.zip")
    run_cli(workspace, "restore", backup, "--replace")
    truncate_to_half(workspace.list_generations()[-1])
    run_cli(workspace, "repair")
    assert read_tables(workspace) == expected
    assert [path.name for path in tmp_path.iterdir()] == [name]
