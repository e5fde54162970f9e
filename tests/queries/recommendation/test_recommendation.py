"""Tests of the basis rule, the evidence, the risks and the exports of the recommendation."""

import io

import openpyxl
import pytest

from mtassay.queries.core.evidence_kinds import classify_metric
from mtassay.queries.recommendation.metric_thresholds import estimate_human_agreement
from mtassay.queries.recommendation.recommendation import get_evidence, get_leader_risks, get_recommendation
from mtassay.queries.scores.ranking import SignificanceOptions
from tests.support.browser import get_page_html, render_page
from tests.support.files import write_text_file
from tests.support.workspaces import add_texts, build_context, get_cli_rows, import_score_table, run_cli

SEGMENT_COUNT = 80
SOURCES = [f"The dog barks {n} times in the large garden." for n in range(SEGMENT_COUNT)]
REFERENCE = [f"Der Hund bellt {n} Mal in dem großen Garten." for n in range(SEGMENT_COUNT)]
OUTPUTS = {
    "literal": [line.replace("dem", "einem") for line in REFERENCE],
    "free": [line.replace("Hund bellt", "Köter kläfft").replace("Garten", "Hof") for line in REFERENCE],
    "other": [line.replace("großen Garten", "Park dort") for line in REFERENCE],
}
OPTIONS = SignificanceOptions()


@pytest.fixture
def texts(workspace):
    add_texts(workspace, OUTPUTS, {"ref": REFERENCE}, sources=SOURCES)
    return workspace


def import_scores(workspace, column, scores, *flags, segments=range(1, SEGMENT_COUNT + 1)):
    rows = "".join(f"{n},{system},{score + n % 2}\n" for system, score in scores.items() for n in segments)
    import_score_table(workspace, f"segment,system,{column}\n{rows}", *flags)


def get_basis(workspace):
    row = get_cli_rows(workspace, "report", "t", "recommendation")[0]
    return row["system"], row["basis"], row["basis_kind"]


def test_each_stronger_kind_of_evidence_replaces_the_basis(texts):
    assert get_basis(texts) == ("literal", "chrf", "surface")
    import_scores(texts, "score", {"literal": 1, "free": 9, "other": 5}, "--metric", "in-house")
    assert get_basis(texts) == ("literal", "chrf", "surface")
    import_scores(texts, "score", {"literal": 1, "free": 5, "other": 9}, "--metric", "COMET-22")
    assert get_basis(texts) == ("other", "COMET-22", "trained")
    import_scores(texts, "esa", {"literal": 90, "free": 50, "other": 10}, "--model", "--rater", "llm")
    assert get_basis(texts) == ("literal", "esa", "judge")
    import_scores(texts, "fluency", {"literal": 1, "free": 4, "other": 2})
    assert get_basis(texts) == ("free", "fluency", "human")
    import_scores(texts, "adequacy", {"literal": 1, "free": 2, "other": 4})
    assert get_basis(texts) == ("other", "adequacy", "human")
    assert get_cli_rows(texts, "report", "t", "leaderboard")[0]["system"] == "other"


@pytest.mark.parametrize(
    ("scores", "segment_count", "expected"),
    [
        ({"literal": 1, "free": 4}, 29, "chrf"),
        ({"literal": 1, "free": 4}, 30, "fluency"),
        ({"free": 4, "ref": 4}, 80, "chrf"),
    ],
)
def test_a_basis_needs_two_engines_on_30_segments(texts, scores, segment_count, expected):
    import_scores(texts, "fluency", scores, segments=range(1, segment_count + 1))
    assert get_basis(texts)[1] == expected


def test_unrated_systems_and_conflicts_are_named_and_references_are_not_recommended(texts):
    add_texts(texts, {}, {"second": [line.replace("Hund", "Dackel") for line in REFERENCE]})
    import_scores(texts, "da", {"literal": 20, "free": 70, "ref": 95, "second": 95})
    rows = get_cli_rows(texts, "report", "t", "recommendation", "--reference", "ref")
    assert [(row["system"], row["recommended"], row["score"]) for row in rows] == [
        ("free", True, 70.5),
        ("literal", False, 20.5),
        ("other", False, None),
    ]
    page_html = get_page_html(render_page(texts, "overview", testset="t", reference="ref"))
    assert "Use free: it is significantly better on DA than every other scored system." in page_html
    assert "Not considered, for lack of DA scores: other." in page_html
    assert "Other evidence disagrees: free is significantly worse than literal on chrF" in page_html
    assert page_html.count('<td class="conflict">') == 2


def test_preferences_are_human_evidence(texts):
    rows = "".join(f"{n},literal,free,{'free' if n > 2 else 'literal'},r\n" for n in range(1, 21))
    import_score_table(texts, f"segment,system a,system b,better,rater\n{rows}")
    conflict = get_recommendation(build_context(texts), OPTIONS).conflicting_evidence[0]
    assert (conflict.kind, conflict.scores, conflict.top_names) == ("human", {"free": 0.9, "literal": 0.1}, ("free",))


def test_a_surface_basis_has_a_caveat_and_the_next_steps(texts):
    app = render_page(texts, "overview", testset="t")
    assert "underrate LLMs" in get_page_html(app)
    assert "is about 93%" in get_page_html(app)  # the asymptote of chrF's curve
    assert {"Start a rating campaign", "Import scores"} <= {button.label for button in app.button}


def test_without_evidence_nothing_is_ranked(workspace):
    add_texts(workspace, OUTPUTS, sources=SOURCES)
    assert get_cli_rows(workspace, "report", "t", "recommendation") == []
    assert get_evidence(build_context(workspace), OPTIONS) == ()
    app = render_page(workspace, "overview", testset="t")
    assert {"Start a rating campaign", "Import scores"} <= {button.label for button in app.button}


def test_the_risks_of_the_leader(workspace, tmp_path):
    leader_lines = ["", *OUTPUTS["free"][1:]]
    outputs = {"leader": leader_lines, "copy": leader_lines[:60] + OUTPUTS["other"][60:], "literal": OUTPUTS["literal"]}
    add_texts(workspace, outputs, {"ref": REFERENCE}, sources=SOURCES, domains=["news"] * 50 + ["legal"] * 30)
    import_scores(workspace, "da", {"leader": 90, "copy": 10, "literal": 20}, segments=range(1, 51))
    import_scores(workspace, "da", {"leader": 50, "copy": 10, "literal": 60}, segments=range(51, 81))
    glossary_path = write_text_file(tmp_path / "g.csv", "Term,Approved translation\ndog,Hund\n")
    run_cli(workspace, "import-glossary", "t", glossary_path)
    violation_rows = get_cli_rows(workspace, "report", "t", "glossary")
    risks = get_leader_risks(build_context(workspace), OPTIONS)
    assert risks.critical_issue_counts == {"empty": 1}
    assert (
        risks.glossary_violation_count == next(r["violations"] for r in violation_rows if r["system"] == "leader") >= 79
    )
    assert [(loss.domain, loss.winner_name, loss.difference) for loss in risks.domain_losses] == [
        ("legal", "literal", 10)
    ]
    assert risks.duplicate_shares == {"copy": pytest.approx(59 / 79)}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("COMET-refA", "trained"),
        ("BLEURT-20", "trained"),
        ("BLEU-refA", "surface"),
        ("GEMBA-MQM", "judge"),
        ("BERTscore", "surface"),
        ("mine", "surface"),
    ],
)
def test_metrics_are_classified_by_name(name, expected):
    assert classify_metric(name)[0] == expected


def test_human_agreement_matches_the_figures_of_mt_thresholds():
    assert estimate_human_agreement("bleu", 1.0) == pytest.approx(0.63989, abs=1e-5)
    assert estimate_human_agreement("chrf", 0.710) == pytest.approx(0.63989, abs=2e-4)
    assert estimate_human_agreement("chrf", 0) == 0.5
    assert estimate_human_agreement("ter", 1) is None


def test_the_brief_has_the_recommendation_and_escapes_names(workspace, tmp_path):
    add_texts(workspace, {"<b>x": OUTPUTS["literal"], "free": OUTPUTS["free"]}, {"ref": REFERENCE})
    run_cli(workspace, "export", "t", "--format", "brief", "-o", tmp_path)
    brief = (tmp_path / "t-brief.html").read_text("utf-8")
    assert "Use &lt;b&gt;x: it is significantly better on chrF" in brief
    assert "<b>x" not in brief
    assert "metric" in run_cli(workspace, "export", "t", "--format", "brief", "--metric", "bleu", fails=True).err


def test_the_workbook_follows_the_metric_and_the_significance_test(workspace):
    from mtassay.exports.xlsx_report import export_xlsx_report

    add_texts(workspace, OUTPUTS, {"ref": REFERENCE})
    content = export_xlsx_report(build_context(workspace), (), "wer", SignificanceOptions("segment", "randomisation"))
    workbook = openpyxl.load_workbook(io.BytesIO(content))
    assert next(workbook["leaderboard"].values)[:3] == ("group", "system", "wer")
    notes = " ".join(str(cell) for row in workbook["Notes"].values for cell in row if row[0] == "leaderboard")
    assert "approximate randomisation" in notes
