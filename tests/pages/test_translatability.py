"""AppTest and browser tests of the Translatability page."""

from playwright.sync_api import expect

from mtassay.db.repositories import translatability as translatability_repository
from mtassay.db.repositories.catalog import require_testset
from mtassay.ingest.sample.logos import add_logos_testsets
from mtassay.server.job_requests import request_jobs
from tests.support.browser import get_page_html, render_page, serve_workspace
from tests.support.workspaces import add_texts, get_cli_rows

TABS = ("documents", "reasons", "words", "quality", "calibration", "disagreement", "text")


def render_translatability_html(workspace, **parameters):
    return get_page_html(render_page(workspace, "translatability", **parameters))


def test_each_tab_shows_a_summary_on_the_sample(sample):
    expected_summaries = (
        "15 documents",
        "above all to",
        "unknown word",
        "Sentence length alone",
        "unseen",
        "differ in",
        "Paste",
    )
    for tab, answer in zip(TABS, expected_summaries, strict=True):
        assert answer in render_translatability_html(sample, testset="sample", tab=tab)


def test_the_summary_leads_with_the_difficulties_and_validates_the_ti(sample):
    page_html = render_translatability_html(sample, testset="sample")
    phrases = (
        "documents hard to translate: “",
        "set for a rule-based system",
        "the TI correlates with QI",
        "Sentence length alone",
    )
    offsets = [page_html.index(phrase) for phrase in phrases]
    assert offsets == sorted(offsets)
    assert "suitable for machine translation" not in page_html


def test_a_pool_has_each_test_sets_own_ti_and_says_so(writable_sample):
    add_logos_testsets(writable_sample)
    page_html = render_translatability_html(writable_sample, testset="sample-logos-en-de", tab="quality", pool="True")
    assert "Over 24 documents" in page_html
    assert "some built in" in page_html


def test_a_document_opens_for_editing_with_the_same_ti(sample_server, create_session):
    session = create_session(sample_server).open("translatability", testset="sample")
    hardest_row = session.get_table_rows()[-1]
    session.open("translatability", testset="sample", tab="reasons", doc=hardest_row["document"])
    session.click("Edit this text")
    expect(session.main.locator(".answer")).to_contain_text(f"The TI is {float(hardest_row['ti']):.2f}")
    session.main.get_by_label("Text", exact=True).fill("The door is open.")
    session.click("Score")
    expect(session.main.locator(".answer")).to_contain_text(f"from {float(hardest_row['ti']):.2f} to 7.00")


def test_each_tab_shows_a_summary_without_texts(workspace):
    add_logos_testsets(workspace)
    missing_source_message = "no source text"
    expected_summaries = (
        "1 “not suitable”",
        missing_source_message,
        missing_source_message,
        "Over 10 documents",
        missing_source_message,
        "two engines",
        "Paste",
    )
    for tab, answer in zip(TABS, expected_summaries, strict=True):
        assert answer in render_translatability_html(workspace, testset="sample-logos-de-en", tab=tab)
    assert "Over 19 documents" in render_translatability_html(
        workspace, testset="sample-logos-de-en", tab="quality", pool="True"
    )


def test_other_languages_show_a_notice_and_markup_is_escaped(workspace):
    add_texts(workspace, {}, pair="zh-en", sources=["门开着吗？<b>", "", "我们走吧。"])
    assert "no ratings to validate the TI" in render_translatability_html(workspace, testset="t")
    assert "language-neutral" in render_translatability_html(workspace, testset="t")
    reasons = render_translatability_html(workspace, testset="t", tab="reasons", rule="question")
    assert 'Make a statement where you can.">？</mark>&lt;b&gt;' in reasons
    assert "Nobody has rated" in render_translatability_html(workspace, testset="t", tab="quality")


def test_a_long_source_is_analyzed_in_the_background(workspace, monkeypatch):
    monkeypatch.setattr(translatability_repository, "MAX_SYNCHRONOUS_WORDS", 2)
    add_texts(workspace, {}, sources=["Close the door."])
    assert "being examined" in render_translatability_html(workspace, testset="t")
    testset = require_testset(workspace.open_snapshot(), "t")
    assert request_jobs(workspace, testset, ("translatability",)).result() is None
    assert "has a TI of 7.00" in render_translatability_html(workspace, testset="t")
    assert get_cli_rows(workspace, "sql", "SELECT ti FROM translatability") == [{"ti": 7}]


def test_paste_edit_and_upload_in_an_empty_workspace(workspace, create_session, tmp_path):
    with serve_workspace(workspace) as base_url:
        session = create_session(base_url).open("translatability")
        text_area, answer = session.main.get_by_label("Text", exact=True), session.main.locator(".answer")
        text_area.fill("Is the flurbo open?")
        session.click("Score")
        expect(session.main.locator(".text mark.major")).to_have_text("flurbo")
        text_area.fill("The door is open.")
        session.click("Score")
        expect(answer).to_contain_text("raises the TI")
        expect(session.main).to_contain_text("After: TI 7.00")
        (file := tmp_path / "text.txt").write_text("Schließen Sie die Tür.", "utf-16")
        session.click("German").click("Upload a file")
        session.upload(file)
        expect(text_area).to_have_value("Schließen Sie die Tür.")
