import pytest
from playwright.sync_api import expect

from mtassay.jobs.runner import run_jobs
from tests.support.browser import get_page_html, render_page, serve_workspace
from tests.support.terminology import (
    HUMAN_TRANSLATION,
    INCONSISTENT_OUTPUT,
    SOURCES,
    add_printer_manual,
    get_term_statistics,
)
from tests.support.workspaces import add_texts, create_shared_fixture, get_cli_rows, run_cli

TABS = ("equivalents", "agreement", "consistency", "term", "list", "glossary")


def populate_workspace(workspace):
    add_printer_manual(workspace)
    add_texts(workspace, {"<b>**a**": INCONSISTENT_OUTPUT}, name="alone", sources=SOURCES)
    add_texts(workspace, {"a": ["Ja."]}, {"human": ["Ja."]}, name="tiny", sources=["Yes."])
    glossary = workspace.directory / "glossary.csv"
    glossary.write_text("en,de\ncartridge,Patrone\n")
    for name in ("t", "tiny"):
        run_cli(workspace, "import-glossary", name, glossary)


manual_workspace = create_shared_fixture("manual", populate_workspace)


@pytest.mark.parametrize(
    ("testset", "sentences"),
    [
        (
            "t",
            (
                "No system renders terms in significantly",
                "is 80.0% in varied",
                "100.0% in human and 80.0% in varied",
                "4 equivalents in varied, and 1 in human",
                "3 terms stand out",
                "40.0% in varied",
            ),
        ),
        (
            "alone",
            (
                "2.00 in &lt;b&gt;**a**",
                "it needs both",
                "Consistency is 80.0%",
                "has 4 equivalents",
                "3 terms",
                "has no glossary",
            ),
        ),
        ("tiny", (*["no term to show"] * 4, "0 terms", "No term of the glossary occurs")),
    ],
)
def test_each_tab_starts_with_its_summary(manual_workspace, testset, sentences):
    for tab, sentence in zip(TABS, sentences, strict=True):
        assert sentence in get_page_html(render_page(manual_workspace, "terms", testset=testset, tab=tab))


def test_an_equivalent_opens_its_concordance_with_both_sides_marked(manual_workspace):
    page_html = get_page_html(
        render_page(manual_workspace, "terms", testset="t", tab="term", term="cartridge", equivalent="kartusche")
    )
    assert page_html.count('<section class="card"') == 1
    assert all(f">{word}</mark>" in page_html for word in ("cartridge", "Kartusche", "Patrone"))


def test_pending_work_is_shown_as_pending(workspace):
    add_texts(workspace, {"varied": INCONSISTENT_OUTPUT}, {"human": HUMAN_TRANSLATION}, sources=SOURCES)
    assert "are pending" in get_page_html(render_page(workspace, "terms", testset="t"))


def test_the_samples_view_has_the_reports_values(writable_sample):
    run_jobs(writable_sample)
    names = ("domain", "term", "system", "occurrences", "equivalents", "agreement", "consistency")
    view_rows, report_rows = (
        sorted(tuple(row[name] for name in names) for row in get_cli_rows(writable_sample, *command))
        for command in (
            ("sql", "FROM terms WHERE domain IS NOT NULL"),
            ("report", "sample", "terms", "--by-domain"),
        )
    )
    assert view_rows == report_rows
    assert ("manual", "control panel", "reference", 7, 1, None, 1) in view_rows
    assert "Mean agreement" in get_page_html(render_page(writable_sample, "terms", testset="sample", tab="agreement"))


def test_correcting_merging_and_importing_a_glossary_in_the_browser(workspace, create_session, tmp_path):
    add_printer_manual(workspace)
    with serve_workspace(workspace) as base_url:
        session = create_session(base_url).open("terms", tab="term", term="cartridge", of="varied")
        answer = session.main.locator(".answer")
        expect(answer).to_contain_text("4 equivalents in varied")
        session.click("Correct this")
        for word, nth in (("Patrone", 0), ("Sie", 1)):
            session.main.get_by_test_id("stForm").last.locator("button", has_text=word).nth(nth).click()
        session.click("Save")
        expect(session.main.locator(".card").first).to_contain_text("Segment 1 · Sie · corrected")
        expect(session.main.locator(".card .text").nth(1).locator("mark")).to_have_text("Sie")
        assert session.main.locator(".card .text").nth(1).inner_html().endswith("</mark> die Patrone.")
        session.click("Undo the correction")

        session.choose("Equivalent", "Kartusche").main.get_by_text("Merge equivalents").click()
        session.wait_until_idle().choose("Count these", "Kartusche").choose("as this one", "Patrone").click("Merge")
        expect(answer).to_contain_text("3 equivalents in varied")
        assert get_term_statistics(workspace, "cartridge", "varied") == (5, 3, 0.6, 0.6)

        (tmp_path / "terms.csv").write_text("English;German\ncartridge;Patrone\n")
        session.click("Glossary").click("Go to Import")
        session.upload(tmp_path / "terms.csv")
        session.click("Import the glossary").click("See who follows it")
        expect(answer).to_have_text("Adherence to the glossary is 40.0% in varied.")
        expect(session.main.locator(".card")).to_have_count(3)
