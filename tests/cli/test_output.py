"""`--output`, the encoding of piped streams, and interrupts."""

import csv
import os
import subprocess
import sys

import openpyxl
import pytest

from mtassay.jobs import JOBS
from mtassay.jobs.runner import find_next_stage
from tests.support.files import ROOT, write_text_file
from tests.support.workspaces import add_texts, create_shared_fixture, get_cli_rows, run_cli

NAME = "翻译č"
non_latin = create_shared_fixture("non-latin", lambda workspace: add_texts(workspace, {NAME: ["a"]}, {"ref": ["a"]}))


def test_a_csv_file_has_a_byte_order_mark_and_piped_csv_has_none(non_latin, tmp_path):
    path = tmp_path / "new" / "systems.CSV"
    assert run_cli(non_latin, "list", "t", "--output", path).out == f"Wrote {path}.\n"
    piped = run_cli(non_latin, "list", "t", "--format", "csv").stdout_bytes
    assert path.read_bytes() == b"\xef\xbb\xbf" + piped
    assert NAME in [row["system"] for row in csv.DictReader(piped.decode().splitlines())]


def test_the_suffix_selects_the_format_unless_one_is_given(non_latin, tmp_path):
    run_cli(non_latin, "report", "t", "scores", "-o", tmp_path / "scores.xlsx")
    assert openpyxl.load_workbook(tmp_path / "scores.xlsx").worksheets[0]["A2"].value == NAME
    assert "--format" in run_cli(non_latin, "list", "--output", tmp_path / "a.dat", fails=True).err
    run_cli(non_latin, "list", "--output", tmp_path / "a.csv", "--format", "json")
    assert (tmp_path / "a.csv").read_bytes().startswith(b'[{"testset": "t"')


def test_an_existing_file_is_replaced_only_on_request_and_on_success(non_latin, tmp_path):
    path = write_text_file(tmp_path / "out" / "table.md", "old")
    assert "--replace" in run_cli(non_latin, "list", "--output", path, fails=True).err
    run_cli(non_latin, "list", "unknown", "--output", path, "--replace", fails=True)
    assert path.read_text() == "old"
    run_cli(non_latin, "list", "--output", path, "--replace")
    assert (path.read_text().startswith("| Test set |"), list(path.parent.iterdir())) == (True, [path])


@pytest.mark.parametrize(
    ("arguments", "exit_code"),
    [
        (["list", "t"], 0),
        (["label", "t", "--system", NAME, "--family", ""], 0),
        (["sql", "-"], 0),
        (["list", NAME], 1),
        ([NAME], 2),
    ],
)
def test_pipes_are_utf8_whatever_the_code_page(non_latin, arguments, exit_code):
    process = subprocess.run(
        [sys.executable, "-m", "mtassay", "--workspace", non_latin.directory, *arguments],
        cwd=ROOT,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        input=f"SELECT '{NAME}'".encode(),
        capture_output=True,
    )
    assert process.returncode == exit_code, process.stderr
    assert NAME in (process.stderr if exit_code else process.stdout).decode()


@pytest.mark.parametrize(
    ("job_name", "message"),
    [("lexical_metrics", "The texts are stored."), ("term_extraction", "The texts and the scores are stored.")],
)
def test_an_interrupted_import_says_what_is_stored_and_a_report_resumes(workspace, tmp_path, job_name, message):
    def interrupt(*_):
        raise KeyboardInterrupt

    source, text = (write_text_file(tmp_path / name, "a b c d\n") for name in ("source.txt", "text.txt"))
    flags = ["--pair", "en-de", "--source", source, "--reference", f"ref={text}", "--system", f"mt={text}"]
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(type(JOBS[job_name]), "compute_results", interrupt)
        result = run_cli(workspace, "import", "t", *flags, fails=True)
    assert (result.exit_code, f"Interrupted. {message} The remaining jobs resume" in result.err) == (130, True)
    assert find_next_stage(workspace) is not None
    assert get_cli_rows(workspace, "report", "t", "scores")[0]["bleu"] == pytest.approx(100)
