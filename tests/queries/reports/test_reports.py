import inspect
import subprocess
import sys
from dataclasses import dataclass
from typing import Annotated, Literal, get_type_hints

import openpyxl
import pytest

import mtassay
from mtassay.jobs import JOBS
from mtassay.queries.core.table import SYSTEM, Column, Table
from mtassay.queries.registry import REPORTS
from mtassay.queries.reports.report import Flag, list_option_fields
from tests.support.files import ROOT
from tests.support.workspaces import add_texts, get_cli_rows, run_cli

PUBLIC_FLAG_DEFAULTS = {
    "leaderboard": {"--metric": "", "--resample": "auto", "--test": "auto"},
    "significance": {"--metric": (), "--resample": "auto", "--test": "auto"},
    "edits": {"--merged": False, "--against": "reference"},
    "hter": {"--per": "system"},
    "diversity": {"--lemmas": False, "--by-domain": False, "--by-family": False},
    "terms": {"--keywords": 10, "--expressions": 15, "--least": 5, "--term": (), "--by-domain": False, "--per": "term"},
    "glossary": {"--per": "system"},
    "errors": {"--criterion": "", "--by": "both", "--on": "shared"},
    "preferences": {"--count": "segments", "--rater": ()},
    "verdicts": {"--rater": ()},
    "agreement": {"--criterion": "", "--by": "overall", "--coefficient": (), "--rater": ()},
    "correlation": {"--metric": (), "--criterion": (), "--level": (), "--statistic": (), "--block": 40},
    "preprocessing": {"--metric": (), "--sample": False},
    "runs": {"--metric": (), "--by": "auto"},
    "translatability": {"--per": "document", "--criterion": "qi", "--index": "auto", "--pool": False},
    "ti-prediction": {"--per": "document", "--criterion": "", "--index": "auto", "--pool": False},
    "recommendation": {"--resample": "auto", "--test": "auto"},
}


@pytest.mark.parametrize("name", REPORTS)
def test_a_report_keeps_its_flags_and_matches_its_query(name):
    report = REPORTS[name]
    fields = list_option_fields(report)
    assert {field.flag.name: field.default for field in fields} == PUBLIC_FLAG_DEFAULTS.get(name, {})
    _, *parameters = inspect.signature(report.query).parameters.values()
    assert {p.name: p.default for p in parameters} == {field.name: field.default for field in fields}
    assert get_type_hints(report.options_type).items() <= get_type_hints(report.query).items()
    assert set(report.jobs) <= set(JOBS)


def test_a_command_imports_only_its_report_and_no_pandas(sample):
    script = """import atexit, sys
from mtassay.cli.main import main
atexit.register(lambda: print(sorted(name for name in sys.modules if ".reports." in name or name == "pandas")))
main()"""
    arguments = ["report", "sample", "scores", "--domain", "recipes", "--workspace", sample.directory]
    output = subprocess.check_output([sys.executable, "-c", script, *arguments], cwd=ROOT, encoding="utf-8")
    assert output.splitlines()[-1] == "['mtassay.queries.reports.report', 'mtassay.queries.reports.scores']"


def test_diversity_by_family_keeps_the_legend(sample):
    workspace = mtassay.open_workspace(sample.directory)
    legends = [workspace.get_report("sample", "diversity", by_family=value).attrs["legend"] for value in (False, True)]
    assert legends[0] == legends[1]


@dataclass(frozen=True)
class NameOptions:
    repeat_count: Annotated[int, Flag("--times", "How often to repeat the name.")] = 1
    suffixes: Annotated[tuple[Literal["!", "?"], ...], Flag("--end-with", "Append this.")] = ()


class NameReport:
    description = "Each system's name"
    options_type = NameOptions
    jobs = ("qa",)

    def build_table(self, context, options):
        names = [system.name for system in context.outputs]
        texts = [name * options.repeat_count + "".join(options.suffixes) for name in names]
        return Table.from_columns("Names", {SYSTEM: names, Column("text", "Text"): texts})


@pytest.fixture
def external_report():
    REPORTS.register("names", NameReport())
    yield
    REPORTS.unregister("names")


def test_an_external_report_reaches_the_command_the_api_and_the_export(workspace, external_report, tmp_path):
    add_texts(workspace, {"mt": ["a b"]}, {"ref": ["a c"]})
    rows = get_cli_rows(workspace, "report", "t", "names", "--times", 2, "--end-with", "?", "--end-with=!")
    assert rows == [{"system": "mt", "text": "mtmt?!"}]
    assert "How often to repeat" in run_cli(workspace, "report", "t", "names", "--flags").out
    assert "Each system's name" in run_cli(workspace, "report", "--help").out
    api_workspace = mtassay.open_workspace(workspace.directory)
    assert api_workspace.get_report("t", "names", end_with="!")["text"].tolist() == ["mt!"]
    assert "names" in openpyxl.load_workbook(api_workspace.export_report("t", tmp_path / "t.xlsx")).sheetnames
