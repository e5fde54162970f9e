"""Tests against the scores that WMT23 published for English-German."""

import re

import pytest

from tests.support.corpora import require_corpus
from tests.support.files import read_text_lines
from tests.support.workspaces import get_cli_rows


def read_system_scores(path):
    return {line.split("\t")[0]: float(line.split("\t")[1]) for line in read_text_lines(path) if "None" not in line}


@pytest.mark.parametrize(("metric", "column"), [("bleu", 1), ("chrf", 2)])
def test_metrics(wmt23, metric, column):
    table = re.findall(
        r"^\| (\S+) \| ([\d.]+) \| ([\d.]+) \|", (require_corpus("wmt23-en-de") / "ORIGIN.md").read_text(), re.M
    )
    expected = {row[0]: float(row[column]) for row in table}
    actual = {row["system"]: row[metric] for row in get_cli_rows(wmt23, "report", "wmt23", "scores")}
    # The published figures count the BOM that AIRC's file starts with as part of its first word.
    assert actual.pop("AIRC") == pytest.approx(expected.pop("AIRC"), abs=0.005)
    assert len(actual) == 11
    assert actual == pytest.approx(expected, abs=0.00005)


@pytest.mark.parametrize(("criterion", "sign"), [("mqm", -1), ("da-sqm", 1)])
def test_human_scores(wmt23, criterion, sign):
    expected = read_system_scores(require_corpus("wmt23-en-de") / "human-scores" / f"en-de.{criterion}.sys.score")
    expected.pop("synthetic_ref", None)
    actual = {
        r["system"]: sign * r["mean"]
        for r in get_cli_rows(wmt23, "report", "wmt23", "human")
        if r["criterion"] == criterion
    }
    assert actual == pytest.approx(expected, abs=0.0005)


def test_the_reference_is_not_scored_and_imported_bleu_is_separate(wmt23):
    row_by_system = {row["system"]: row for row in get_cli_rows(wmt23, "report", "wmt23", "scores")}
    assert "refA" not in row_by_system
    for name in ("BLEU-refA", "chrF-refA"):
        expected = read_system_scores(require_corpus("wmt23-en-de") / "metric-scores" / "en-de" / f"{name}.sys.score")
        assert {system: row[name] for system, row in row_by_system.items()} == pytest.approx(
            {system: expected[system] for system in row_by_system}
        )


def test_errors_are_in_the_order_of_the_mqm_ranking(wmt23):
    expected = read_system_scores(require_corpus("wmt23-en-de") / "human-scores" / "en-de.mqm.sys.score")
    rows = get_cli_rows(wmt23, "report", "wmt23", "errors", "--criterion", "mqm", "--by", "system")
    names = [row["system"] for row in rows]
    assert len(names) > 10 and names == sorted(names, key=lambda name: -expected[name])
    assert [row["penalty"] for row in rows] == pytest.approx([-expected[name] for name in names], abs=0.0005)


def test_no_system_level_qa_issue_is_reported(wmt23):
    assert [row for row in get_cli_rows(wmt23, "report", "wmt23", "flags") if row["segment"] is None] == []
