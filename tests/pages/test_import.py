"""Browser and AppTest tests of the Import page."""

import pytest
import sacrebleu
from playwright.sync_api import expect

from mtassay.ingest.records import Score, ScoreSet
from tests.support.browser import get_page_html, render_page, serve_workspace
from tests.support.files import write_workbook
from tests.support.import_files import OUTPUT_A, OUTPUT_B, REFERENCE, SOURCES, write_tmx
from tests.support.workspaces import add_texts, get_cli_rows


def upload_and_preview(session, *files):
    session.upload(*files)
    expect(session.main.get_by_role("heading", name="Preview")).to_be_visible()
    return session.wait_until_idle()


def import_and_get_scores(session):
    session.main.get_by_role("button", name="Import", exact=True).click()
    expect(session.page.locator("h1")).to_have_text("Overview")
    return {row["system"]: float(row["chrf"]) for row in session.wait_until_idle().get_table_rows() if row["chrf"]}


def compute_expected_chrf(output, count=3):
    return sacrebleu.corpus_chrf(output[:count], [REFERENCE[:count]]).score


def test_from_a_spreadsheet_to_the_leaderboard_and_a_further_system(workspace, create_session, tmp_path):
    content = [["Source", "Anna", "DeepL", "Google"], *zip(SOURCES, REFERENCE, OUTPUT_A, OUTPUT_B, strict=True)]
    with serve_workspace(workspace) as base_url:
        session = create_session(base_url).open()
        expect(session.main).to_contain_text("The workspace is empty.")
        assert session.download("Get a template spreadsheet").startswith(b"PK")
        upload_and_preview(session, write_workbook(tmp_path / "May.xlsx", Sheet=content))
        expect(session.main).to_contain_text("3 segments · 3 systems · 0 references")
        session.choose("Anna", "Reference")
        expect(session.main).to_contain_text("3 segments · 2 systems · 1 reference")
        assert import_and_get_scores(session) == pytest.approx(
            {"DeepL": compute_expected_chrf(OUTPUT_A), "Google": compute_expected_chrf(OUTPUT_B)}
        )
        assert [(row["testset"], row["pair"]) for row in get_cli_rows(workspace, "list")] == [("May", "en-de")]

        session.open("import", tab="manage").click("Add a system")
        upload_and_preview(
            session,
            write_tmx(tmp_path / "own.tmx", [SOURCES[1], "A stray.", SOURCES[0]], [OUTPUT_B[1], "?", OUTPUT_A[0]]),
        )
        expect(session.main).to_contain_text("own.tmx: 1 of 3 units did not join")
        expected = {
            "DeepL": compute_expected_chrf(OUTPUT_A, 2),
            "Google": compute_expected_chrf(OUTPUT_B, 2),
            "own": compute_expected_chrf([OUTPUT_A[0], OUTPUT_B[1]], 2),
        }
        assert import_and_get_scores(session) == pytest.approx(expected)
        expect(session.main).to_contain_text("own lacks 1")


def test_the_manage_tab_renames_and_removes_systems_and_test_sets(workspace, monkeypatch):
    score_sets = [ScoreSet("q", True, [Score("a", 3, 1)], "ratings")]
    add_texts(workspace, {"a": OUTPUT_A, "b": OUTPUT_B}, {"ref": REFERENCE}, score_sets=score_sets)
    monkeypatch.setenv("MTASSAY_WORKSPACE", str(workspace.directory))
    app = render_page(workspace, "import", tab="manage")
    assert "Its 1 judgment will be lost" in get_page_html(app)
    app.text_input[3].set_value("a").run()
    assert "has a system named &#x27;a&#x27; already" in get_page_html(app)
    app.text_input[3].set_value("*b*").run()
    app.text_input[2].set_value("LLM").run()
    app.text_input[0].set_value("u").run()
    [button for button in app.button if button.label == "Yes, remove it"][2].click().run()
    assert "Its 1 judgments are kept" in get_page_html(app)
    assert [(row["system"], row["family"]) for row in get_cli_rows(workspace, "list", "u")] == [
        ("*b*", "LLM"),
        ("ref", None),
    ]
    next(button for button in app.button if button.label == "Yes, remove it").click().run()
    assert "The workspace is empty" in get_page_html(app)


def test_the_sample_button(workspace, monkeypatch):
    monkeypatch.setenv("MTASSAY_WORKSPACE", str(workspace.directory))
    monkeypatch.setattr(
        "mtassay.api.sample.add_sample",
        lambda target_workspace, _: add_texts(target_workspace, {"a": OUTPUT_A}, {"r": OUTPUT_B}, "sample"),
    )
    app = render_page(workspace, "import")
    next(button for button in app.button if button.label == "Try the sample").click().run()
    assert app.title[0].value == "Overview"
