"""Tests of `mtassay export` and `mtassay compare`."""

import openpyxl
import pytest
import sacrebleu
from lxml import html
from pyarrow import parquet

from mtassay.db.schema.base import VIEWS
from mtassay.exports.table_collection import OPT_IN_TABLES
from mtassay.exports.table_summaries import SUMMARIZERS
from mtassay.queries import registry
from mtassay.queries.reports.report import NoOptions, QueryReport
from mtassay.queries.scores.corpus_scores import build_score_table
from tests.support.special_characters import (
    MARKUP_NAME,
    MARKUP_TEXT,
    REFERENCE,
    SOURCES,
    SPECIAL_CHARACTER_NAME,
    SYSTEMS,
    record_fluency_scores,
)
from tests.support.workspaces import add_texts, get_cli_rows, run_cli


@pytest.fixture(autouse=True)
def change_to_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def export_html_report(workspace, *arguments):
    run_cli(workspace, "export", *arguments, "-o", "out.html", "--replace")
    return html.parse("out.html").getroot().body


def get_table_after_heading(page, heading):
    header_row, *body_rows = page.xpath("(//h3[.=$heading]/following::table[.//th])[1]//tr", heading=heading)
    names = [cell.text_content().split("\xa0")[0] for cell in header_row]
    return [dict(zip(names, (cell.text for cell in row), strict=True)) for row in body_rows]


def format_expected_chrf(system, segment_slice=slice(None)):
    return f"{sacrebleu.corpus_chrf(SYSTEMS[system][segment_slice], [REFERENCE[segment_slice]]).score:.1f}"


def test_the_report_has_the_verdict_the_scores_and_text_verbatim(special_character_workspace):
    page = export_html_report(special_character_workspace)
    assert page.find_class("answer")[0].text.startswith(
        f"Use {SPECIAL_CHARACTER_NAME}: it is significantly better on chrF"
    )
    assert {row["System"]: row["chrF"] for row in get_table_after_heading(page, "Leaderboard")} == {
        s: format_expected_chrf(s) for s in SYSTEMS
    }
    assert MARKUP_TEXT in page.find_class("card")[0].text_content()
    assert "tok:13a" in page.text_content()
    assert not page.xpath("//script | //img | //link | //b | //*[@src] | //*[@href][not(starts-with(@href, '#'))]")


def test_the_report_applies_the_selection_and_can_omit_examples(special_character_workspace):
    page = export_html_report(
        special_character_workspace, "t", "--domain", "news", "--examples", "0", "--metric", "ter"
    )
    assert "3 of 6 segments · reference: ref · domain: news" in page.text_content()
    assert "on chrF" in page.find_class("answer")[0].text  # --metric does not change the recommendation's basis
    assert "on TER" in page.xpath("//h2[.='Ranking']/following-sibling::p")[0].text
    assert get_table_after_heading(page, "Leaderboard")[0]["chrF"] == format_expected_chrf(
        SPECIAL_CHARACTER_NAME, slice(3)
    )
    assert not [word for word in ("Hund", "hund", "bold") if word in page.text_content()]


def test_the_report_has_ratings_agreement_and_the_glossary(writable_special_character_workspace, tmp_path):
    for rater, scores in {"ana": [5, 5, 4, 5, 5, 5], "bo": [5, 5, 4, 5, 5, 4]}.items():
        record_fluency_scores(writable_special_character_workspace, SPECIAL_CHARACTER_NAME, scores, rater)
        record_fluency_scores(writable_special_character_workspace, MARKUP_NAME, [1] * 6, rater)
    (tmp_path / "glossary.csv").write_text("en,de\nsource,Hund\n")
    run_cli(writable_special_character_workspace, "import-glossary", "t", "glossary.csv")
    page = export_html_report(writable_special_character_workspace)
    assert [
        row["Mean"] for row in get_table_after_heading(page, "Human scores") if row["System"] == SPECIAL_CHARACTER_NAME
    ] == ["4.75"]
    assert f"{SPECIAL_CHARACTER_NAME} is best on Fluency" in page.text_content()
    cells = [cell.text for cell in page.iter("td")]
    assert {"0.917", "100.0%", "16.7%"} <= set(cells)  # 11 of 12 ratings agree; 6 and 1 of 6 follow the term


def test_the_sample_report_summarizes_every_table_type(full_sample):
    page = export_html_report(full_sample, "sample")
    assert [heading.text for heading in page.iter("h2") if heading.text != "More"] == [
        *("Ranking", "Ratings", "Terminology", "Head to head", "Edits and vocabulary"),
        *("The source text", "Checks", "Method"),
    ]
    summarized_headings = page.xpath("//h3[following-sibling::*[1][@class='aside']]")
    assert len(summarized_headings) == len(SUMMARIZERS)
    assert {"model-labelled" in verdict.text for verdict in page.find_class("lead")[:-1]} == {True}


@pytest.mark.parametrize(
    ("systems", "references", "expected_summary"),
    [
        ({"a": ["你好"] * 6, "b": ["再见"] * 6}, {}, "nothing to rank without a reference"),
        ({}, {}, "nothing to rank without a system"),
        ({"a": ["你好世界"] * 6}, {"ref": ["你好世界"] * 6}, "a scores 100.0 on chrF"),
        ({"a": [""] * 6, "b": [""] * 6}, {"ref": ["你好"] * 6}, "no significant difference"),
    ],
)
def test_a_minimal_test_set_has_a_report_and_a_workbook(workspace, systems, references, expected_summary):
    add_texts(workspace, systems, references, pair="en-zh", sources=SOURCES)
    assert expected_summary in export_html_report(workspace).find_class("answer")[0].text
    run_cli(workspace, "export", "--format", "xlsx")
    assert openpyxl.load_workbook("t.xlsx").sheetnames[0] == "Contents"


def test_a_newly_registered_table_is_exported(special_character_workspace, request):
    registry.REPORTS.register("novel", QueryReport("A new table", build_score_table, NoOptions))
    request.addfinalizer(lambda: registry.REPORTS.unregister("novel"))
    assert len(get_table_after_heading(export_html_report(special_character_workspace), "Scores")) == 2
    run_cli(special_character_workspace, "export", "-o", "out.xlsx")
    assert "novel" in openpyxl.load_workbook("out.xlsx").sheetnames


def test_the_workbook_has_what_report_prints(full_sample):
    run_cli(
        full_sample,
        "export",
        "sample",
        "-o",
        "out.xlsx",
        "--domain",
        "recipes",
        *(f"--table={n}" for n in OPT_IN_TABLES),
    )
    excel_workbook = openpyxl.load_workbook("out.xlsx", read_only=True)
    contents_by_table = {
        name: (count, reason) for name, _, count, reason in list(excel_workbook["Contents"].values)[2:]
    }
    assert set(contents_by_table) == set(registry.REPORTS)
    assert all(bool(count) != bool(reason) for count, reason in contents_by_table.values())
    assert {"scores", "significance", "segments", "terms", *OPT_IN_TABLES} <= set(excel_workbook.sheetnames)
    for name in (name for name, (count, _) in contents_by_table.items() if count):
        heading, *cells = excel_workbook[name].values
        report_rows = get_cli_rows(full_sample, "report", "sample", name, "--domain", "recipes")
        assert len(cells) == len(report_rows)
        assert dict(zip(heading, cells[-1], strict=True)) == pytest.approx(report_rows[-1])


def test_parquet_has_every_view_with_pending_judgments(writable_special_character_workspace):
    add_texts(writable_special_character_workspace, {"a": ["geheim"]}, name="confidential", sources=["secret"])
    record_fluency_scores(writable_special_character_workspace, SPECIAL_CHARACTER_NAME, [2, 5])
    run_cli(writable_special_character_workspace, "export", "--format", "parquet")
    for view in VIEWS:
        assert parquet.read_schema(f"mtassay-parquet/{view.name}.parquet").names == list(view.columns)
    assert parquet.read_table("mtassay-parquet/translations.parquet").num_rows == 19

    run_cli(writable_special_character_workspace, "export", "t", "--format", "parquet")
    assert parquet.read_table("t-parquet/translations.parquet").num_rows == 18
    ratings = parquet.read_table("t-parquet/ratings.parquet")
    assert sorted(ratings["score"].to_pylist()) == [2, 5]
    assert ratings.schema.field("rater").metadata == {b"comment": b"Who judged."}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "mine.html"], "exists"),
        (["nothing"], "no test set named 'nothing'"),
        (["-o", "out.pdf"], "--format"),
        (["--table", "nothing"], "no table named 'nothing'"),
        (["--metric", "length_ratio"], "ranks nothing"),
        (["--min-words", "999"], "No segment passes"),
        (["--format", "parquet", "--domain", "news"], "whole test sets"),
    ],
)
def test_a_rejected_export_writes_nothing(special_character_workspace, tmp_path, arguments, message):
    (tmp_path / "mine.html").write_text("mine")
    assert message in run_cli(special_character_workspace, "export", *arguments, fails=True).err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("mine.html", "mine")]


def test_compare_goes_from_files_to_a_report_and_keeps_nothing_else(workspace, tmp_path):
    for name, lines in {"ref": REFERENCE, "a": SYSTEMS[SPECIAL_CHARACTER_NAME], "b": SYSTEMS[MARKUP_NAME]}.items():
        (tmp_path / f"{name}.txt").write_text("\n".join(lines), "utf-8")
    run_cli(workspace, "compare", "--pair", "en-de", "--reference", "ref.txt", "a.txt", "b.txt")
    leaderboard = get_table_after_heading(html.parse("report.html").getroot(), "Leaderboard")
    assert [(row["System"], row["chrF"]) for row in leaderboard] == [
        ("a", format_expected_chrf(SPECIAL_CHARACTER_NAME)),
        ("b", format_expected_chrf(MARKUP_NAME)),
    ]
    assert {path.name for path in tmp_path.iterdir()} == {"a.txt", "b.txt", "ref.txt", "report.html"}
