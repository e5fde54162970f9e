"""The last committed state and every acknowledged judgment survive any writer failure."""

import errno
import multiprocessing
import random
import signal
import subprocess
import sys
import time
from contextlib import nullcontext
from unittest import mock

import duckdb
import pytest

from mtassay.core.errors import StorageError
from mtassay.db.repositories.catalog import require_testset
from mtassay.db.repositories.terms import get_pending_jobs
from mtassay.db.storage.database import FORMAT_VERSION
from mtassay.ingest.writers.texts import store_texts
from mtassay.server.background_tasks import COMPACTION_INTERVAL_SECONDS, run_background_tasks
from tests.support import fault_injection
from tests.support.browser import get_page_html, render_page
from tests.support.journal_ratings import OUTPUTS, get_ratings, record_rating
from tests.support.workspaces import DUCKDB, add_texts, copy_workspace, get_cli_rows, run_cli, run_duckdb_cli

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and resource limits")


def get_complete_systems(workspace):
    """Return the engine names, after asserting that every engine has all its translations and scores."""
    scored_systems = {
        row["system"] for row in get_cli_rows(workspace, "report", "t", "scores") if row["chrf"] is not None
    }
    stored_records = workspace.open_snapshot().fetch_rows(
        """SELECT name, count(text) FROM system LEFT JOIN translation USING (system_id)
        WHERE role = 'engine' GROUP BY name"""
    )
    assert dict(stored_records) == dict.fromkeys(scored_systems, 2)
    return scored_systems


def query_cli_values(workspace, query):
    return [value for row in run_duckdb_cli(workspace, query) for value in row.values()]


@posix_only
@pytest.mark.parametrize(("job", "kill_count"), [("import", 5), ("fold", 12), ("migration", 8)])
@pytest.mark.end_to_end
def test_a_kill_between_any_two_steps_loses_nothing(minimal_workspace, tmp_path, job, kill_count):
    record_rating(minimal_workspace, "folded", 1, 4)
    minimal_workspace.publish_journal()
    record_rating(minimal_workspace, "waiting", 2, 5)
    (line_count,) = fault_injection.collect_messages(
        *fault_injection.start_worker(
            fault_injection.run_until_line, copy_workspace(minimal_workspace, tmp_path / "whole"), job, -1
        )
    )
    rng, outcomes = random.Random(1), set()
    for interval_index in range(kill_count):
        kill_line = rng.randrange(
            line_count * interval_index // kill_count, line_count * (interval_index + 1) // kill_count
        )
        killed_workspace = copy_workspace(minimal_workspace, tmp_path / f"killed-{kill_line}")
        process, _ = fault_injection.start_worker(fault_injection.run_until_line, killed_workspace, job, kill_line)
        process.join()
        assert process.exitcode == -signal.SIGKILL
        outcomes.add(
            is_published := killed_workspace.list_generations()[-1].name
            != minimal_workspace.list_generations()[-1].name
        )
        with fault_injection.patch_newer_format() if job == "migration" else nullcontext():
            assert get_ratings(killed_workspace) == {("folded", 1): 4, ("waiting", 2): 5}
            if job == "migration":
                assert sorted(killed_workspace.open_snapshot().fetch_column("SELECT doubled FROM rating")) == [8, 10]
            added_systems = {"new"} if job == "import" and is_published else set()
            assert get_complete_systems(killed_workspace) == {"alpha", "beta", *added_systems}
            killed_workspace.sync_public_copy()
        with duckdb.connect(killed_workspace.public_copy_path, read_only=True) as connection:
            assert connection.sql("SELECT count(*) FROM ratings").fetchall() == [(2,)]
        assert not list(killed_workspace.directory.glob("changed-*"))
    assert outcomes == {False, True}, "kills must occur both before and after the generation is published"


@posix_only
@pytest.mark.end_to_end
def test_kills_at_random_times_lose_nothing_that_was_acknowledged(minimal_workspace):
    rng, acknowledged = random.Random(2), []
    for iteration in range(4):
        process, receiver = fault_injection.start_worker(
            fault_injection.write_until_killed, minimal_workspace, f"life{iteration}"
        )
        acknowledged.append(receiver.recv())
        time.sleep(rng.uniform(0, 1))
        process.kill()
        acknowledged += fault_injection.collect_messages(process, receiver)
        assert process.exitcode == -signal.SIGKILL
        stored_records = {("system", name) for name in get_complete_systems(minimal_workspace)} | {
            ("rater", r) for r, _ in get_ratings(minimal_workspace)
        }
        assert set(acknowledged) <= stored_records


@posix_only
@pytest.mark.parametrize(
    "get_max_bytes",
    [fault_injection.get_zero_limit, fault_injection.get_journal_size_limit, fault_injection.get_generation_size_limit],
)
def test_a_full_disk_rejects_the_write_and_keeps_the_rest(minimal_workspace, get_max_bytes):
    errors = dict(
        fault_injection.collect_messages(
            *fault_injection.start_worker(fault_injection.write_with_size_limit, minimal_workspace, get_max_bytes)
        )
    )
    assert "Could not write to the workspace" in errors["system"]
    assert bool(errors["rater"]) == (get_max_bytes is fault_injection.get_zero_limit)
    expected = {("before", 1): 3} | ({} if errors["rater"] else {("new", 1): 3})
    assert errors["read"] == get_ratings(minimal_workspace) == expected
    assert get_complete_systems(minimal_workspace) == {"alpha", "beta", "before"}
    fault_injection.add_system(minimal_workspace, "after")
    assert query_cli_values(minimal_workspace, "SELECT count(*) FROM ratings") == [len(expected)]


def test_a_public_copy_that_failed_on_a_full_disk_is_retried(minimal_workspace):
    with mock.patch("shutil.copy2", side_effect=OSError(errno.ENOSPC, "No space left on device")):
        fault_injection.add_system(minimal_workspace, "new")
    assert "new" in get_complete_systems(minimal_workspace) - set(
        query_cli_values(minimal_workspace, "SELECT DISTINCT system FROM translations")
    )
    minimal_workspace.sync_public_copy()
    assert "new" in query_cli_values(minimal_workspace, "SELECT DISTINCT system FROM translations")


@posix_only
def test_two_concurrent_imports_both_succeed(minimal_workspace):
    barrier = multiprocessing.get_context("forkserver").Barrier(2)
    for process, _ in [
        fault_injection.start_worker(fault_injection.import_after_barrier, minimal_workspace, name, barrier)
        for name in ("one", "two")
    ]:
        process.join()
        assert process.exitcode == 0
    assert get_complete_systems(minimal_workspace) == {"alpha", "beta", "one", "two"}


def test_an_open_duckdb_cli_blocks_no_writer_and_the_public_copy_receives_judgments(minimal_workspace):
    command = [DUCKDB, "-readonly", "-csv", "-noheader", minimal_workspace.public_copy_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as cli_process:
        print("SELECT count(*) FROM translations;", file=cli_process.stdin, flush=True)
        assert cli_process.stdout.readline().strip() == "6"
        fault_injection.add_system(minimal_workspace, "new")
        with run_background_tasks(minimal_workspace, compaction_interval_seconds=0.2):
            record_rating(minimal_workspace, "somebody", 1, 4)
            deadline = time.monotonic() + 60
            while query_cli_values(minimal_workspace, "SELECT rater FROM ratings") != ["somebody"]:
                assert time.monotonic() < deadline
                time.sleep(0.3)
        assert "new" in get_complete_systems(minimal_workspace)
        assert cli_process.communicate("SELECT count(*) FROM translations;")[0].strip() == "6"
    assert COMPACTION_INTERVAL_SECONDS <= 30


def test_the_server_runs_pending_terminology_jobs(minimal_workspace):
    def is_pending():
        db = minimal_workspace.open_snapshot()
        return bool(get_pending_jobs(db, require_testset(db, "t")))

    assert is_pending()
    with run_background_tasks(minimal_workspace):
        deadline = time.monotonic() + 180
        while is_pending():
            assert time.monotonic() < deadline
            time.sleep(0.3)
    assert {row["system"] for row in get_cli_rows(minimal_workspace, "report", "t", "alignments")} >= {"alpha", "beta"}


def test_a_modified_public_copy_is_renamed_and_not_overwritten(minimal_workspace):
    minimal_workspace.public_copy_path.chmod(0o644)
    with duckdb.connect(minimal_workspace.public_copy_path) as connection:
        connection.execute("CREATE TABLE mine AS SELECT 7")
    minimal_workspace.sync_public_copy()
    (renamed_copy,) = minimal_workspace.directory.glob("changed-*.duckdb")
    with duckdb.connect(renamed_copy, read_only=True) as connection:
        assert connection.sql("FROM mine").fetchall() == [(7,)]
    assert query_cli_values(minimal_workspace, "SELECT count(*) FROM translations") == [6]


def test_an_answer_given_while_its_text_is_replaced_is_archived_with_the_old_text(minimal_workspace):
    def rate_then_store(*arguments):
        record_rating(minimal_workspace, "late", 1, 5)
        return store_texts(*arguments)

    with mock.patch("mtassay.ingest.pipeline.store_texts", rate_then_store):
        add_texts(minimal_workspace, {"alpha": ["Etwas anderes.", OUTPUTS["alpha"][1]]}, may_replace=True)
    assert get_ratings(minimal_workspace) == {}
    assert minimal_workspace.open_snapshot().fetch_column("SELECT text FROM set_aside") == OUTPUTS["alpha"][:1]


def test_a_workspace_from_a_newer_version_is_rejected_and_unmodified(minimal_workspace, tmp_path):
    fault_injection.migrate_workspace(minimal_workspace)
    (output := tmp_path / "new.txt").write_text("Eins.\nZwei.\n")

    def get_file_state():
        paths = (minimal_workspace.directory, *minimal_workspace.directory.rglob("*"))
        return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in paths}

    before = get_file_state()
    commands = ("list", "serve --share", "demo", "keys add viewer", "remove t --yes", "report t scores")
    for command in (*map(str.split, commands), ["import", "t", "--system", output]):
        assert "Upgrade MT Assay" in run_cli(minimal_workspace, *command, fails=True).err
    with pytest.raises(StorageError, match=f"has format {FORMAT_VERSION + 1}"):
        minimal_workspace.sync_public_copy()
    assert "Upgrade MT Assay" in get_page_html(render_page(minimal_workspace, "overview"))
    assert get_file_state() == before
