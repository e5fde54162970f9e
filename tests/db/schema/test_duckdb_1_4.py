"""DuckDB 1.4, the oldest supported release, gives the same rows for every view and macro.

`DUCKDB_1_4_PYTHON` names a Python interpreter that has that release.
"""

import json
import os
import subprocess
import sys

import pytest

from mtassay.db.schema.base import MACROS, VIEWS
from mtassay.db.storage.workspace import Workspace
from tests.regression.fingerprints import assert_fingerprints_equal, compute_fingerprint
from tests.regression.test_format_1 import extract_fixture

QUERY_SCRIPT = """
import duckdb, json, sys
connection = duckdb.connect(sys.argv[1], read_only=True)
relations = {query: connection.sql(query) for query in sys.argv[2:]}
rows = {query: [dict(zip(r.columns, row)) for row in r.fetchall()] for query, r in relations.items()}
json.dump([duckdb.__version__, rows], sys.stdout)
"""


def run_queries(python, path, queries):
    process = subprocess.run([python, "-c", QUERY_SCRIPT, path, *queries], capture_output=True, encoding="utf-8")
    assert process.returncode == 0, process.stderr
    version, rows_by_query = json.loads(process.stdout)
    return version, {query: compute_fingerprint(rows) for query, rows in rows_by_query.items()}


@pytest.mark.skipif(not os.environ.get("DUCKDB_1_4_PYTHON") and not os.environ.get("CI"), reason="needs DuckDB 1.4")
@pytest.mark.parametrize("is_migrated", [False, True])
def test_every_view_and_macro_gives_the_same_rows(request, tmp_path, is_migrated):
    workspace = Workspace(tmp_path) if is_migrated else request.getfixturevalue("full_sample")
    if is_migrated:
        extract_fixture("format-1-complete", workspace)
        workspace.publish_journal()
    macro_names = [macro.partition("(")[0] for macro in MACROS]
    queries = [f"FROM {view.name}" for view in VIEWS]
    queries += [
        f"SELECT system, {name}({name}_stats) AS score FROM segment_scores GROUP BY system" for name in macro_names
    ]
    version, actual = run_queries(os.environ["DUCKDB_1_4_PYTHON"], workspace.public_copy_path, queries)
    assert version.startswith("1.4.")
    assert_fingerprints_equal(actual, run_queries(sys.executable, workspace.public_copy_path, queries)[1])
