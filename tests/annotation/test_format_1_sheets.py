"""Sheets that the release of format 1 wrote for "rater 3" of the `format-1-complete` backup. Never regenerate them."""

import io
import zipfile

import openpyxl
import pytest

from tests.support.files import ROOT
from tests.support.workspaces import create_workspace_fixtures, get_cli_rows, run_cli

FIXTURES = ROOT / "tests" / "fixtures"
ANSWERS_BY_KIND = {"scale": 3, "errors": 1, "preference": "B", "edits": "yes"}


def restore_backup(workspace):
    run_cli(workspace, "restore", FIXTURES / "format-1-complete.zip")


_, restored_workspace = create_workspace_fixtures("format-1-campaigns", restore_backup)


def read_cells(workbook):
    return {worksheet.title: list(worksheet.values) for worksheet in workbook}


def export_workbook(workspace, kind):
    sheet = run_cli(workspace, "campaign", "sheet", "kitchen", kind, "--rater", "rater 3").stdout_bytes
    return openpyxl.load_workbook(io.BytesIO(sheet))


@pytest.mark.parametrize("kind", ANSWERS_BY_KIND)
def test_a_sheet_of_format_1_has_the_same_cells_and_imports(restored_workspace, tmp_path, kind):
    with zipfile.ZipFile(FIXTURES / "format-1-complete-sheets.zip") as archive:
        workbook = openpyxl.load_workbook(io.BytesIO(archive.read(f"{kind}.xlsx")))
    assert read_cells(export_workbook(restored_workspace, kind)) == read_cells(workbook)

    header, *rows = workbook["Items"].rows
    first_answer_index = [cell.value for cell in header].index("Question") + 1
    for row in rows:
        for cell in row[first_answer_index:-2]:
            if cell.value is None:
                cell.value = ANSWERS_BY_KIND[kind]
    workbook.save(tmp_path / "filled.xlsx")
    run_cli(restored_workspace, "campaign", "import", "kitchen", tmp_path / "filled.xlsx")
    assert get_cli_rows(restored_workspace, "campaign", "progress", "kitchen", kind)[0]["answered"] == len(rows)
    assert read_cells(export_workbook(restored_workspace, kind)) == read_cells(workbook)
