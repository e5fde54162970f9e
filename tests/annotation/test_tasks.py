"""The registry of campaign kinds, extended from outside the package."""

import os
import subprocess
import sys

import openpyxl
import pytest

from mtassay.annotation.tasks import TASKS
from tests.support import external_task
from tests.support.browser import get_page_html, render_page
from tests.support.campaigns import OUTPUT_A, answer_all_items, get_answer_counts, query_published_rows, start_campaign
from tests.support.files import ROOT
from tests.support.workspaces import get_cli_rows, run_cli


@pytest.fixture
def grade_kind():
    TASKS.register("grade", external_task.TASK)
    yield
    if "grade" in TASKS:
        TASKS.unregister("grade")


def test_an_external_kind_runs_from_creation_to_progress(campaign_workspace, grade_kind, tmp_path):
    assert "Each rater gets 6 items" in start_campaign(campaign_workspace, "grade", "--min-words", "3").err
    answer_all_items(campaign_workspace, "r1", lambda text: "A" if text in OUTPUT_A else "C")
    assert get_answer_counts(campaign_workspace) == [(6, 6), (0, 6)]

    path = tmp_path / "sheet.xlsx"
    run_cli(campaign_workspace, "campaign", "sheet", "t", "c", "--rater", "r1", "--output", path)
    workbook = openpyxl.load_workbook(path)
    header, *rows = workbook["Items"].values
    assert header == ("Source", "Output", "Question", "Grade", "Rater", "Campaign code")
    assert {row[1] for row in rows if row[3] == "A"} == set(OUTPUT_A[:3])
    assert ("A is the best grade.",) in workbook["Guide"].values

    def import_grades(grade, **options):
        for cell in workbook["Items"]["D"][1:]:
            cell.value = grade
        workbook.save(path)
        return run_cli(campaign_workspace, "campaign", "import", "t", path, "--rater", "r2", **options)

    assert "line 2: The grade is A, B or C" in import_grades("F", fails=True).err
    assert "Added: 6 answers" in import_grades("B").out
    assert get_answer_counts(campaign_workspace) == [(6, 6), (6, 6)]
    assert query_published_rows(campaign_workspace, "SELECT DISTINCT rater, system, criterion, score FROM ratings") == [
        ("r1", "alpha-mt", "grade", 2),
        ("r1", "zeta-mt", "grade", 0),
        ("r2", "alpha-mt", "grade", 1),
        ("r2", "zeta-mt", "grade", 1),
    ]
    assert "Letter grades" in get_page_html(render_page(campaign_workspace, "rate"))


def test_the_setup_form_shows_the_fields_of_an_external_kind(campaign_workspace, grade_kind):
    app = render_page(campaign_workspace, "rate", kind="grade")
    assert "Raters grade each translation." in get_page_html(app)
    assert [field.label for field in app.main.number_input] == ["Segments to grade", "Seed"]
    assert [toggle.label for toggle in app.main.toggle] == ["Only divergent segments"]
    assert not app.main.multiselect


def test_a_campaign_of_an_uninstalled_kind_is_listed_and_can_be_removed(campaign_workspace, grade_kind):
    start_campaign(campaign_workspace, "grade")
    TASKS.unregister("grade")
    assert start_campaign(campaign_workspace, "grade", name="d", fails=True).exit_code == 2
    assert [row["state"] for row in get_cli_rows(campaign_workspace, "campaign", "list", "t")] == ["not installed"]
    assert "'grade' is not installed" in run_cli(campaign_workspace, "campaign", "progress", "t", "c", fails=True).err
    app = render_page(campaign_workspace, "rate")
    assert "is not installed" in get_page_html(app) and "Remove" in [button.label for button in app.button]
    run_cli(campaign_workspace, "campaign", "remove", "t", "c")
    assert get_cli_rows(campaign_workspace, "campaign", "list", "t") == []


def test_help_lists_the_kind_of_an_installed_plugin_without_importing_any_task(tmp_path):
    metadata_directory = tmp_path / "grades-1.0.dist-info"
    metadata_directory.mkdir()
    (metadata_directory / "METADATA").write_text("Name: grades\nVersion: 1.0\n")
    entry_points = "[mtassay.annotation_tasks]\ngrade = tests.support.external_task:TASK\n"
    (metadata_directory / "entry_points.txt").write_text(entry_points)
    command = [sys.executable, "-X", "importtime", "-m", "mtassay", "campaign", "new", "--help"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    process = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, check=True)
    assert "scale|errors|preference|edits|grade" in process.stdout
    imported_modules = {line.rpartition("|")[2].strip() for line in process.stderr.splitlines()}
    assert "typer" in imported_modules and not imported_modules & {"numpy", "duckdb", "sqlalchemy"}
