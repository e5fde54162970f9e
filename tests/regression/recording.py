"""Record every report table and SQL view of a workspace.

After an intended change of values: python -m tests.regression.recording WORKSPACE TESTSET
"""

import json
import sys
from pathlib import Path

from mtassay.db.storage.workspace import Workspace
from tests.regression.fingerprints import compute_fingerprint, read_view
from tests.support.workspaces import get_cli_rows

RECORDED_DIRECTORY = Path(__file__).parent / "recorded"
_SHARED_REPORTS = """recommendation; scores; scores --min-words 10 --max-words 40; leaderboard;
    leaderboard --metric ter --resample document;
    significance --metric bleu --metric chrf; significance --metric ter --test randomisation; segments; counts; flags;
    edits; edits --merged; diversity; diversity --lemmas --by-domain; terms; terms --per system --by-domain;
    terms --per list --keywords 5 --least 3; terms --per spread; alignments --max-words 12; human; errors;
    errors --by severity --on all; correlation; preprocessing --metric bleu; translationese; length-ratio;
    translatability; translatability --per segment; translatability --per reason; ti-prediction;
    ti-prediction --per segment"""
_SAMPLE_REPORTS = """diversity --by-family; glossary; glossary --per violation; preferences;
    preferences --count judgments; verdicts; agreement; agreement --by system; runs --by family"""
REPORTS = {
    "sample": [command.strip() for command in f"{_SHARED_REPORTS}; {_SAMPLE_REPORTS}".split(";")],
    "wmt23": [command.strip() for command in f"{_SHARED_REPORTS}; leaderboard --metric mqm".split(";")],
}


def record_reports(workspace, testset, commands):
    return {
        command: compute_fingerprint(get_cli_rows(workspace, "report", testset, *command.split()), is_ordered=True)
        for command in commands
    }


def record_views(workspace, columns_by_view):
    db = workspace.open_snapshot()
    return {view: compute_fingerprint(read_view(db, view, columns)) for view, columns in columns_by_view.items()}


def list_view_columns(workspace):
    query = """SELECT table_name, string_agg('"' || column_name || '"', ', ' ORDER BY column_index)
        FROM duckdb_columns() WHERE schema_name = 'main' AND NOT internal AND database_name != 'temp'
        GROUP BY ALL ORDER BY ALL"""
    return dict(workspace.open_snapshot().fetch_rows(query))


def record_workspace(workspace, testset, commands):
    reports = record_reports(workspace, testset, commands)
    columns_by_view = list_view_columns(workspace)
    return {"reports": reports, "columns": columns_by_view, "views": record_views(workspace, columns_by_view)}


def load_recording(name):
    return json.loads((RECORDED_DIRECTORY / f"{name}.json").read_text("utf-8"))


def save_recording(name, recording):
    (RECORDED_DIRECTORY / f"{name}.json").write_text(json.dumps(recording, indent=1) + "\n", "utf-8")


def main(directory, testset):
    save_recording(testset, record_workspace(Workspace(Path(directory)), testset, REPORTS[testset]))


if __name__ == "__main__":
    main(*sys.argv[1:])
