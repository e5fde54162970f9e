"""Every storage operation works where read-only and open files cannot be replaced or deleted."""

import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing

import duckdb
import pytest

from mtassay.db.repositories.access_keys import VIEWER, AccessKeyStore
from mtassay.db.repositories.catalog import require_testset
from mtassay.db.storage.workspace import Workspace
from tests.support.damage import read_tables, truncate_to_half
from tests.support.fault_injection import add_system
from tests.support.journal_ratings import get_ratings, populate_minimal_workspace, record_rating
from tests.support.workspaces import DUCKDB, run_cli, run_duckdb_cli

pytestmark = pytest.mark.usefixtures("windows_file_rules")


def list_public_systems(workspace):
    return {row["system"] for row in run_duckdb_cli(workspace, "SELECT system FROM translations")}


def test_the_fixture_protects_read_only_and_open_files(tmp_path):
    paths = [tmp_path / name / "file" for name in ("read-only", "duckdb", "sqlite")]
    for path in paths:
        path.parent.mkdir()
    paths[0].touch(0o444)
    (other := tmp_path / "other").touch()
    with duckdb.connect(paths[1]), closing(sqlite3.connect(paths[2])) as connection:
        connection.execute("CREATE TABLE t (x)")
        for path in paths:
            with pytest.raises(PermissionError):
                path.unlink()
            with pytest.raises(PermissionError):
                other.replace(path)
            with pytest.raises(PermissionError):
                path.rename(tmp_path / "renamed")
            with pytest.raises(PermissionError):
                shutil.rmtree(path.parent)


def test_repeated_imports_update_the_public_copy_and_leave_no_files_behind(workspace):
    populate_minimal_workspace(workspace)
    add_system(workspace, "second")
    add_system(workspace, "third")
    assert list_public_systems(workspace) == {"ref", "alpha", "beta", "second", "third"}
    assert len(workspace.list_generations()) == len(list(workspace.directory.glob("manifests/*"))) == 2
    assert not [*workspace.directory.glob("draft*"), *workspace.directory.glob("changed-*")]
    assert not any(path.stat().st_mode & 0o222 for path in (workspace.public_copy_path, *workspace.list_generations()))


def test_backup_and_restore_leave_no_temporary_files(rated_workspace, tmp_path, monkeypatch):
    (temporary_directory := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary_directory))
    expected = read_tables(rated_workspace)
    run_cli(rated_workspace, "backup", tmp_path / "saved.zip")
    run_cli(rated_workspace, "backup", tmp_path / "saved.zip", "--replace")
    add_system(rated_workspace, "later")
    for target in (rated_workspace, Workspace(tmp_path / "restored")):
        run_cli(target, "restore", tmp_path / "saved.zip", "--replace")
        assert read_tables(target) == expected
        assert list_public_systems(target) == {"ref", "alpha", "beta"}
    assert not [*temporary_directory.iterdir(), *tmp_path.rglob(".mtassay-*")]


@pytest.mark.parametrize("command", ["repair", "restore"])
def test_recovery_works_while_the_damaged_generation_is_open(rated_workspace, tmp_path, command):
    expected, generation = read_tables(rated_workspace), rated_workspace.list_generations()[-1]
    run_cli(rated_workspace, "backup", tmp_path / "saved.zip")
    truncate_to_half(generation)
    arguments = [tmp_path / "saved.zip", "--replace"] if command == "restore" else []
    with generation.open("rb"), rated_workspace.public_copy_path.open("rb"):
        run_cli(rated_workspace, command, *arguments)
        assert read_tables(rated_workspace) == expected
    add_system(rated_workspace, "later")
    assert not generation.exists()
    assert "later" in list_public_systems(rated_workspace)


def test_a_scratch_directory_that_cannot_be_deleted_does_not_block_a_write(rated_workspace):
    (leftover := rated_workspace.directory / "draft").mkdir()
    (leftover / "copy.duckdb").touch(0o444)
    with (leftover / "draft.duckdb").open("w"):
        add_system(rated_workspace, "first")
        assert leftover.exists()
    add_system(rated_workspace, "second")
    assert not leftover.exists()


def test_a_generation_that_a_reader_holds_is_pruned_later(rated_workspace):
    snapshot, generation = rated_workspace.open_snapshot(), rated_workspace.list_generations()[-1]
    for name in ("first", "second"):
        add_system(rated_workspace, name)
    assert generation.exists()
    assert require_testset(snapshot, "t").segment_count == 2
    del snapshot
    add_system(rated_workspace, "third")
    assert len(rated_workspace.list_generations()) == 2


def test_a_public_copy_that_the_cli_holds_is_updated_later(rated_workspace):
    command = [DUCKDB, "-readonly", "-csv", "-noheader", rated_workspace.public_copy_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as cli:
        print("SELECT 1;", file=cli.stdin, flush=True)
        cli.stdout.readline()
        for name in ("first", "second", "third"):
            add_system(rated_workspace, name)
        assert "first" not in list_public_systems(rated_workspace)
    rated_workspace.sync_public_copy()
    assert "third" in list_public_systems(rated_workspace)
    assert not list(rated_workspace.directory.glob("changed-*"))


def test_an_outdated_public_copy_and_the_journal_recover_every_rating(rated_workspace):
    with rated_workspace.public_copy_path.open("rb"):
        for rater in "abc":
            record_rating(rated_workspace, rater, 1, 3)
            rated_workspace.publish_journal()
    expected = get_ratings(rated_workspace)
    for generation in rated_workspace.list_generations():
        truncate_to_half(generation)
    assert "Nothing was lost" in run_cli(rated_workspace, "repair").out
    assert get_ratings(rated_workspace) == expected


def test_keys_are_added_and_revoked(workspace):
    keys = AccessKeyStore(workspace.directory)
    keys.revoke_key(keys.get_or_create(VIEWER).id)
    assert keys.list_keys() == []
