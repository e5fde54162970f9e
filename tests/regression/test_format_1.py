"""Backups that the release of format 1 wrote. The fixtures, and the recordings of their views and commands,
must never be regenerated. The recording of a report changes only with an intended change of its method.

`format-1` holds the sample. `format-1-complete` holds two references, a post-edit, every kind of judgment
(with generated values), set-aside judgments, imported scores, term corrections, a glossary, saved views, a
running campaign of each kind, and 17 entries that are still in the journal.
"""

import shutil
import zipfile
from pathlib import Path

import pytest
import sacrebleu

from mtassay.db.storage.workspace import Workspace
from tests.regression.fingerprints import assert_fingerprints_equal, compute_fingerprint
from tests.regression.recording import load_recording, record_reports, record_views
from tests.support.workspaces import add_texts, get_cli_rows, run_cli

FIXTURES = Path(__file__).parents[1] / "fixtures"
TESTSETS = {"format-1": "sample", "format-1-complete": "kitchen"}


def extract_fixture(name, workspace):
    with zipfile.ZipFile(FIXTURES / f"{name}.zip") as archive:
        archive.extractall(workspace.directory)


def assert_contents_unchanged(name, workspace):
    recording = load_recording(name)
    reports = record_reports(workspace, TESTSETS[name], recording["reports"])
    assert_fingerprints_equal(reports, recording["reports"])
    workspace.publish_journal()
    assert_fingerprints_equal(record_views(workspace, recording["columns"]), recording["views"])


@pytest.mark.parametrize("name", TESTSETS)
def test_the_workspace_opens_with_all_of_its_contents(workspace, name):
    extract_fixture(name, workspace)
    assert_contents_unchanged(name, workspace)


@pytest.mark.parametrize("name", TESTSETS)
def test_the_backup_restores_with_all_of_its_contents(workspace, name):
    run_cli(workspace, "restore", FIXTURES / f"{name}.zip")
    assert_contents_unchanged(name, workspace)


def test_keys_links_and_campaign_progress_are_unchanged(workspace):
    extract_fixture("format-1-complete", workspace)
    shutil.copy(FIXTURES / "format-1-complete-keys.json", workspace.directory / "keys.json")
    expected = load_recording("format-1-complete")["commands"]
    actual = {command: compute_fingerprint(get_cli_rows(workspace, *command.split()), True) for command in expected}
    assert_fingerprints_equal(actual, expected)


def test_stored_statistics_give_sacrebleus_score(workspace):
    extract_fixture("format-1", workspace)
    texts = get_cli_rows(workspace, "report", "sample", "segments")
    output, reference = ([r["text"] for r in texts if r["system"] == s] for s in ("t5-small", "reference"))
    (row,) = get_cli_rows(workspace, "report", "sample", "scores", "--system", "t5-small")
    assert row["bleu"] == pytest.approx(sacrebleu.corpus_bleu(output, [reference]).score)


@pytest.mark.parametrize("name", TESTSETS)
def test_the_schema_equals_that_of_a_new_workspace(workspace, tmp_path, name):
    """Fail if a table was changed without a migration."""
    extract_fixture(name, workspace)
    new_workspace = Workspace(tmp_path / "new")
    add_texts(new_workspace, {"a": ["x"]})
    query = """SELECT table_name, column_name, data_type, is_nullable FROM duckdb_columns()
        WHERE schema_name = 'store' ORDER BY ALL"""
    assert workspace.open_snapshot().fetch_rows(query) == new_workspace.open_snapshot().fetch_rows(query)
