import re
import subprocess
import sys

import pytest
import sacrebleu
from typer.main import get_command

from mtassay.cli.commands.campaign import campaign_app
from mtassay.cli.main import COMMANDS, app
from mtassay.queries.registry import REPORTS
from mtassay.queries.reports.report import list_option_fields
from tests.support.files import ROOT, SAMPLE_TEXTS, read_text_lines
from tests.support.workspaces import add_texts, get_cli_rows, run_cli


def test_score_needs_no_workspace_and_gives_sacrebleus_values(workspace):
    reference, output = SAMPLE_TEXTS / "reference.de.txt", SAMPLE_TEXTS / "systems" / "t5-small.txt"
    (actual,) = get_cli_rows(
        workspace, "score", "--pair", "en-de", "--reference", reference, "--metrics", "bleu,chrf", output
    )
    texts = (read_text_lines(output), [read_text_lines(reference)])
    assert actual == {
        "system": "t5-small",
        "bleu": pytest.approx(sacrebleu.corpus_bleu(*texts).score),
        "chrf": pytest.approx(sacrebleu.corpus_chrf(*texts).score),
    }
    assert not workspace.directory.exists()


def test_a_report_shows_the_columns_asked_for(sample):
    result_rows = get_cli_rows(sample, "report", "sample", "scores", "--columns", "chrf, system")
    assert list(result_rows[0]) == ["chrf", "system"]
    latex = run_cli(sample, "report", "sample", "scores", "--columns", "chrf", "--format", "latex").out
    assert r"chrF\textbar" in latex and "BLEU" not in latex


def test_latex_names_metrics_as_papers_do(sample):
    flags = ("--metric", "chrf_pp", "--format", "latex")
    assert "\nchrF++ & " in run_cli(sample, "report", "sample", "significance", *flags).out


def test_an_unknown_column_is_rejected_with_the_known_ones(sample):
    assert "bleu, chrf" in run_cli(sample, "report", "sample", "scores", "--columns", "blue", fails=True).err


def test_a_slice_is_scored_as_a_corpus(sample):
    segments = get_cli_rows(sample, "report", "sample", "segments", "--domain", "recipes", "--min-words", 10)
    output, reference = ([r["text"] for r in segments if r["system"] == s] for s in ("t5-small", "reference"))
    flags = ["--domain", "recipes", "--min-words", 10, "--system", "t5-small"]
    (actual,) = get_cli_rows(sample, "report", "sample", "scores", *flags)
    assert 10 < len(output) < 100
    assert actual["bleu"] == pytest.approx(sacrebleu.corpus_bleu(output, [reference]).score)
    assert actual["ter"] == pytest.approx(sacrebleu.corpus_ter(output, [reference]).score)


@pytest.mark.parametrize("selected_references", [["r1"], ["r1", "r3"], ["r1", "r2", "r3"]])
def test_any_choice_of_references(workspace, selected_references):
    references = {"r1": ["a b c d e f"], "r2": ["a b c x y z"], "r3": ["q r s x y z w"]}
    add_texts(workspace, {"mt": ["a b c x y z w w"]}, references)
    flags = [part for name in selected_references for part in ("--reference", name)]
    bleu_by_system = {row["system"]: row["bleu"] for row in get_cli_rows(workspace, "report", "t", "scores", *flags)}
    expected = sacrebleu.corpus_bleu(["a b c x y z w w"], [references[name] for name in selected_references]).score
    assert bleu_by_system["mt"] == pytest.approx(expected)
    assert set(bleu_by_system) == {"mt", *references} - set(selected_references)


def test_verify_finds_no_difference_until_a_value_is_wrong(writable_sample):
    result_rows = get_cli_rows(writable_sample, "verify", "sample", "--sample", 8)
    assert {"bleu", "chrf", "chrf_pp", "ter", "mtld", "hdd"} <= {row["metric"] for row in result_rows}
    with writable_sample.open_transaction() as transaction:
        transaction.execute(
            "UPDATE metric_score SET statistics = [statistics[1] + 1, statistics[2]] WHERE metric = 'ter'"
        )
        for testset_id in transaction.fetch_column("SELECT testset_id FROM testset"):
            transaction.mark_changed(testset_id)
    # For each of 4 systems, the TER of 8 segments and of their corpus.
    assert "36 figures differ" in run_cli(writable_sample, "verify", "sample", "--sample", 8, fails=True).err


def test_verify_in_chinese_with_a_blank_reference(workspace):
    references = {"r1": ["我们今天下午去北京。", "你好"], "r2": ["", "您好啊"]}
    add_texts(workspace, {"a": ["我们明天下午去北京。", "你好啊"]}, references, pair="en-zh")
    assert "No figure differs" in run_cli(workspace, "verify", "t", "--all").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["report", "nothing", "scores"], "no test set named 'nothing'"),
        (["report", "sample", "nothing"], "no table named 'nothing'"),
        (["report", "sample", "scores", "--system", "x"], "no system named 'x'"),
        (["report", "sample", "scores", "--domain", "x"], "There are: "),
    ],
)
def test_invalid_arguments_print_an_error(sample, arguments, message):
    result = run_cli(sample, *arguments, fails=True)
    assert message in result.err
    assert (result.exit_code, result.out) == (1, "")


@pytest.mark.parametrize(
    ("flags", "message"),
    [(["--tset", "x"], "--test"), (["--test", "x"], "bootstrap"), (["--metric"], "--metric"), (["extra"], "extra")],
)
def test_a_wrong_flag_of_a_table_is_a_usage_error(sample, flags, message):
    result = run_cli(sample, "report", "sample", "significance", *flags, fails=True)
    assert (result.exit_code, result.out, message in result.err) == (2, "", True)


def test_flags_lists_a_tables_own_flags(workspace):
    text = run_cli(workspace, "report", "any", "edits", "--flags").out
    assert re.findall(r"--[\w-]+", text) == ["--merged", "--no-merged", "--against"]


@pytest.mark.parametrize("command", [["list"], ["campaign", "list", "sample"]])
def test_the_workspace_may_precede_the_command(workspace, sample, command):
    assert get_cli_rows(workspace, "--workspace", sample.directory, *command) == get_cli_rows(sample, *command) != []


def test_help_imports_no_slow_library():
    script = "import mtassay.cli.main, sys; print({'numpy', 'duckdb', 'streamlit', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True) == "set()\n"


def list_commands():
    campaign_commands = {f"campaign {name}": command for name, command in get_command(campaign_app).commands.items()}
    return get_command(app).commands | campaign_commands


def test_every_command_and_option_has_help():
    commands = list_commands()
    assert [name for name, command in commands.items() if not command.help] == []
    assert [(name, p.name) for name, command in commands.items() for p in command.params if not p.help] == []


def test_every_command_that_writes_a_table_takes_output():
    flags = {name: {flag for p in command.params for flag in p.opts} for name, command in list_commands().items()}
    assert [name for name in flags if "--format" in flags[name] and "--output" not in flags[name]] == []


def test_every_command_table_and_table_flag_is_in_the_manual():
    lines = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8").splitlines()
    rows = [line.split("|")[1:] for line in lines if line.startswith("| `")]
    command_cells = " ".join(row[0] for row in rows)
    assert [name for name in COMMANDS if not re.search(f"`mtassay {name}[ `]", command_cells)] == []
    flags_by_table = {row[0].strip(" `"): re.findall(r"--[\w-]+", row[2]) for row in rows}
    for name, report in REPORTS.items():
        assert flags_by_table.get(name) == [field.flag.name for field in list_option_fields(report)], name
