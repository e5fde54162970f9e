"""Tests of the Metrics and Translationese pages: every tab on edge-case test sets, and a browser workflow."""

from html import unescape

import numpy as np
import pytest
from playwright.sync_api import expect

from mtassay.ingest.records import Score, ScoreSet
from tests.support.browser import get_page_html, render_page, serve_workspace
from tests.support.synthetic_scores import add_scored_systems, build_score_set, generate_texts, import_score_rows
from tests.support.workspaces import add_texts, get_cli_rows

METRICS_VIEWS = [{"tab": tab} for tab in ("ranking", "correlations", "scatter", "disagreements", "grids", "length")]
METRICS_VIEWS += [{"tab": "preprocessing", "question": question} for question in ("scores", "people", "order")]
TRANSLATIONESE_VIEWS = [{"tab": tab} for tab in ("scores", "lengths", "texts", "groups", "labels")]
REFERENCE, SYSTEMS = generate_texts(12, {"a-run1": 0.1, "a-run2": 0.4, "<b>$x$": 0.6})
ORIGLANGS = ["en"] * 6 + ["de"] * 6


def add_single_segment(workspace):
    score_sets = [build_score_set("h", ["甲"], [[3]])]
    add_texts(
        workspace,
        {"甲": ["今天"]},
        {"ref": ["明天"]},
        pair="fa-zh",
        sources=["امروز"],
        origlangs=["zh"],
        score_sets=score_sets,
    )


def add_outputs_only(workspace):
    add_texts(workspace, SYSTEMS, origlangs=ORIGLANGS)


def add_identical_systems(workspace):
    score_sets = [build_score_set("h", "ab", np.ones((2, 12)))]
    add_texts(
        workspace, {"a": [""] * 12, "b": [""] * 12}, {"ref": REFERENCE}, origlangs=ORIGLANGS, score_sets=score_sets
    )


def add_system_level_scores(workspace):
    score_sets = [ScoreSet("h", True, list(map(Score, SYSTEMS, (3, 2, 1), strict=False)), "h")]
    add_texts(
        workspace, SYSTEMS, {"ref": REFERENCE, "other": REFERENCE[::-1]}, origlangs=ORIGLANGS, score_sets=score_sets
    )


def add_disjoint_systems(workspace):
    systems = {"a": [*REFERENCE[:6], *[None] * 6], "b": [*[None] * 6, *REFERENCE[6:]]}
    score_sets = [build_score_set("h", "a", [[1, 2, 3]])]
    add_texts(workspace, systems, {"ref": REFERENCE}, sources=REFERENCE, origlangs=ORIGLANGS, score_sets=score_sets)


def add_preferences_only(workspace):
    add_texts(workspace, SYSTEMS, {"ref": REFERENCE}, sources=REFERENCE)
    import_score_rows(workspace, [("segment", "system_a", "system_b", "better"), (1, "a-run1", "a-run2", "left")])


@pytest.mark.parametrize(
    "populate",
    [
        add_single_segment,
        add_outputs_only,
        add_identical_systems,
        add_system_level_scores,
        add_disjoint_systems,
        add_preferences_only,
    ],
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_every_tab_shows_a_message_and_reports_no_winner(workspace, populate):
    populate(workspace)
    for page, views in (("metrics", METRICS_VIEWS), ("translationese", TRANSLATIONESE_VIEWS)):
        for view in views:
            page_html = get_page_html(render_page(workspace, page, testset="t", **view))
            assert 'class="answer"' in page_html or 'class="box info"' in page_html, view
            assert not any(
                marker in page_html for marker in ("box problem", " nan", ") is statistically significant", "<b>")
            ), (
                view,
                page_html,
            )


def test_an_imported_metric_is_on_the_overview_and_compare(workspace):
    add_scored_systems(
        workspace, build_score_set("comet", "ab", np.arange(60) % 5 + np.array([[1], [0]]), False), systems="ab"
    )
    assert "a is best on comet" in get_page_html(render_page(workspace, "overview", testset="t", metric="comet"))
    assert "a beats b by 1.000 on comet" in get_page_html(
        render_page(workspace, "compare", testset="t", a="a", b="b", metric="comet")
    )


def test_the_sample_is_called_model_labeled_and_mixed(sample):
    assert "(model-labelled)" in unescape(get_page_html(render_page(sample, "metrics", testset="sample")))
    assert "mixes directions" in get_page_html(render_page(sample, "overview", testset="sample"))


def test_from_a_point_to_its_segment_and_from_labels_to_a_derived_system(workspace, create_session):
    score_sets = [build_score_set("h", SYSTEMS, np.random.default_rng(0).normal(size=(3, 12)))]
    documents = ["first"] * 6 + ["second"] * 6
    add_texts(workspace, SYSTEMS, {"ref": REFERENCE}, documents=documents, score_sets=score_sets)
    with serve_workspace(workspace) as base_url:
        session = create_session(base_url).open("metrics", testset="t", tab="scatter", level="segment")
        session.main.locator(".mark-symbol.role-mark path").last.click()
        expect(session.page.locator("h1")).to_have_text("Segments")
        query_parameters = session.wait_until_idle().get_query_parameters()
        expect(session.main.locator(".card header")).to_have_text("Segment 12 · second")
        assert query_parameters["show"] == ["a-run2"]

        session.open("translationese", testset="t", tab="labels")
        for segments, language in (("1-6", "en"), ("7-12", "de")):
            session.main.get_by_label("Or segments").fill(segments)
            session.main.get_by_label("Original language", exact=True).fill(language)
            session.click("Save the labels")
        expect(session.main.locator(".answer")).to_contain_text("chrF")
        session.choose("First written in en", "a-run1").choose("First written in de", "a-run2")
        session.click("Add the system")
        expect(session.main).to_contain_text("6 from a-run1, 6 from a-run2")
    result_rows = get_cli_rows(workspace, "report", "t", "segments", "--system", "custom")
    assert [row["text"] for row in result_rows if row["system"] == "custom"] == SYSTEMS["a-run1"][:6] + SYSTEMS[
        "a-run2"
    ][6:]
