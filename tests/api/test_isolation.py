"""The API in a user's own script."""

import json
import os
import subprocess
import sys

from tests.support.files import ROOT, write_text_file

SCRIPT = """
import csv, gc, json, logging, os, random, signal, sys, warnings

import db, pages, queries

def get_state():
    import altair, numpy
    return {
        "environ": dict(os.environ),
        "path": list(sys.path),
        "meta_path": list(sys.meta_path),
        "gc": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()),
        "csv": csv.field_size_limit(),
        "altair": (altair.theme.active, altair.theme.names(), altair.data_transformers.active,
                   dict(altair.data_transformers.options), altair.utils.schemapi.DEBUG_MODE),
        "warnings": list(warnings.filters),
        "random": (random.getstate(), numpy.random.get_state()[1].tolist(), numpy.random.get_state()[2]),
        "numpy": numpy.geterr(),
        "logging": (logging.root.level, list(logging.root.handlers)),
        "streams": (sys.stdout, sys.stdout.encoding, sys.excepthook, signal.getsignal(signal.SIGINT)),
        "cwd": os.getcwd(),
    }

# These libraries add warning filters or import hooks of their own when they are imported.
import numba, pandas, scipy.special, scipy.sparse

before = get_state()
import mtassay

reference = ["Die Katze schläft hier.", "Der Hund bellt laut."]
mtassay.score_corpus(reference, [reference], pair="en-de")
mtassay.compare_systems({"a": reference, "b": reference[::-1]}, [reference], pair="en-de")
workspaces = [mtassay.open_workspace(name) for name in ("first", "second")]
for workspace, output in zip(workspaces, (reference, ["x", "y"])):
    workspace.import_texts("t", pair="en-de", references={"ref": reference}, systems={"mt": output})
workspaces[0].import_scores("t", "ratings.csv", criterion="fluency", scale=(1, 5))
workspaces[0].export_report("t", "report.html")
workspaces[0].verify_scores("t")
after = get_state()
print(json.dumps({
    "changed": {name: str(after[name])[:2000] for name in before if before[name] != after[name]},
    "ter": [workspace.get_report("t", "scores")["ter"][0] for workspace in workspaces * 2],
    "texts": [workspace.run_sql("SELECT min(text) AS text FROM translations WHERE system = 'mt'")["text"][0]
              for workspace in workspaces],
    "modules": [sys.modules[name].OWNER for name in ("db", "pages", "queries")],
}))
"""


def test_the_api_changes_nothing_in_the_process(tmp_path):
    for name in ("db", "pages", "queries"):
        write_text_file(tmp_path / f"{name}.py", "OWNER = 'user'")
    write_text_file(tmp_path / "ratings.csv", "system,segment,score\nmt,1,4\nmt,2,2\n")
    process = subprocess.run(
        [sys.executable, write_text_file(tmp_path / "script.py", SCRIPT)],
        cwd=tmp_path,
        env={name: value for name, value in os.environ.items() if name != "OPENBLAS_NUM_THREADS"}
        | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        encoding="utf-8",
    )
    assert process.stderr == ""
    assert json.loads(process.stdout) == {
        "changed": {},
        "ter": [0, 100, 0, 100],
        "texts": ["Der Hund bellt laut.", "x"],
        "modules": ["user"] * 3,
    }


def test_importing_the_package_loads_no_other_module_of_it():
    script = "import mtassay, sys; print([name for name in sys.modules if name.startswith(('mtassay.', 'numpy'))])"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True) == "[]\n"
