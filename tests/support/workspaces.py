"""Workspace fixtures, and functions that run CLI commands and import data."""

import contextlib
import io
import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest
from filelock import FileLock

from mtassay.api.completion import complete_import
from mtassay.api.sample import add_sample
from mtassay.cli.main import run_app
from mtassay.core.languages import LanguagePair
from mtassay.db.repositories.catalog import REFERENCE
from mtassay.db.storage.journal import RowChange
from mtassay.db.storage.workspace import Workspace
from mtassay.ingest.pipeline import import_batch
from mtassay.ingest.records import ImportBatch, SystemRecord
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.selection import Selection
from tests.support.corpora import require_corpus
from tests.support.files import write_text_file

DUCKDB = shutil.which("duckdb", path=Path(sys.executable).parent) or "duckdb"


@dataclass
class CliResult:
    exit_code: int
    stdout_bytes: bytes
    err: str

    @property
    def out(self):
        return self.stdout_bytes.decode()


def run_cli(workspace, *arguments, fails=False):
    """Run the CLI in this process. Assert that it succeeds or, if `fails` is true, that it fails."""
    out, err, exit_code = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True), io.StringIO(), 0
    with (
        mock.patch.object(sys, "argv", ["mtassay", *map(str, arguments)]),
        mock.patch.dict(os.environ, MTASSAY_WORKSPACE=str(workspace.directory)),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            run_app()
        except SystemExit as exit_error:
            exit_code = exit_error.code
    assert bool(exit_code) == fails, err.getvalue()
    return CliResult(exit_code, out.buffer.getvalue(), err.getvalue())


def get_cli_rows(workspace, *arguments):
    """Run the CLI with `--format json` and return the parsed rows."""
    return json.loads(run_cli(workspace, *arguments, "--format", "json").out)


def import_score_table(workspace, text, *flags, name="t", fails=False):
    path = write_text_file(workspace.directory.with_name("scores.csv"), text)
    return run_cli(workspace, "import-scores", name, path, *flags, fails=fails)


def run_duckdb_cli(workspace, query):
    """Run `query` in the DuckDB CLI on the workspace's public copy and return the rows."""
    command = [DUCKDB, "-readonly", "-json", workspace.public_copy_path]
    process = subprocess.run(command, input=query, capture_output=True, encoding="utf-8")
    assert process.returncode == 0, process.stderr
    return json.loads(process.stdout or "[]")


def add_texts(workspace, systems, references=None, name="t", pair="en-de", may_replace=False, **columns):
    """Import `systems` and `references`, which map names to lines. `columns` are `ImportBatch` fields."""
    records = [SystemRecord(key, lines, key, REFERENCE) for key, lines in (references or {}).items()]
    records += [SystemRecord(key, lines, key) for key, lines in systems.items()]
    segment_count = len(records[0].lines if records else columns["sources"])
    summary = import_batch(
        workspace, name, ImportBatch(segment_count, LanguagePair.parse(pair), systems=records, **columns), may_replace
    )
    return complete_import(workspace, summary)


def build_fluency_change(system_id, segment, rater, score):
    """Build the journal change that the browser writes for a fluency rating."""
    key = {
        "system_id": system_id,
        "segment": segment,
        "document": None,
        "criterion": "fluency",
        "rater": rater,
    }
    return RowChange("rating", key, [{"score": score}])


def build_context(workspace, name="t", **selection):
    return QueryContext.from_selection(workspace.open_snapshot(), Selection(name, **selection))


def get_shared_workspace(tmp_path_factory, name, populate):
    """Return a workspace that is built once per test run, across pytest-xdist workers. Do not modify it."""
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root
    workspace, marker_path = Workspace(root / name), root / f"{name}.done"
    with FileLock(root / f"{name}.lock"):
        if not marker_path.exists():
            populate(workspace)
            marker_path.touch()
    return workspace


def copy_workspace(workspace, directory):
    return Workspace(shutil.copytree(workspace.directory, directory))


def create_shared_fixture(name, populate):
    """Create a session fixture for a read-only workspace that `populate` builds once."""

    @pytest.fixture(scope="session")
    def shared_workspace(tmp_path_factory):
        return get_shared_workspace(tmp_path_factory, name, populate)

    return shared_workspace


def create_workspace_fixtures(name, populate):
    """Return two fixtures: the shared read-only workspace, and a writable copy for each test."""

    @pytest.fixture
    def writable_workspace(tmp_path_factory, workspace):
        return copy_workspace(get_shared_workspace(tmp_path_factory, name, populate), workspace.directory)

    return create_shared_fixture(name, populate), writable_workspace


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


def add_wmt23_dataset(workspace):
    run_cli(workspace, "import", "wmt23", require_corpus("wmt23-en-de"))


sample, writable_sample = create_workspace_fixtures("sample", add_sample)
wmt23 = create_shared_fixture("wmt23", add_wmt23_dataset)
