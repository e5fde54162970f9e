"""Browser tests of the SQL page, downloads, the cross-test-set view and restoring a backup."""

import io
from xml.etree import ElementTree

import openpyxl
import pytest
import sacrebleu
from playwright.sync_api import expect

from mtassay.server.page_names import PAGE_GROUPS
from tests.support.browser import serve_workspace
from tests.support.special_characters import (
    MARKUP_NAME,
    MARKUP_TEXT,
    REFERENCE,
    SOURCES,
    SPECIAL_CHARACTER_NAME,
    SYSTEMS,
    record_fluency_scores,
)
from tests.support.workspaces import add_texts, copy_workspace, run_cli


@pytest.fixture(scope="module")
def workspace_server(special_character_workspace, tmp_path_factory):
    """Yield a workspace and its base URL. In its test set 'later', one system's output equals the reference."""
    workspace = copy_workspace(special_character_workspace, tmp_path_factory.mktemp("served") / "workspace")
    add_texts(workspace, SYSTEMS | {MARKUP_NAME: REFERENCE}, {"ref": REFERENCE}, "later", sources=SOURCES)
    with serve_workspace(workspace) as base_url:
        yield workspace, base_url


def run_query(session, query):
    session.main.get_by_label("Query", exact=True).fill(query)
    return session.click("Run")


def test_a_query_gives_a_table_a_chart_and_a_link(workspace_server, create_session):
    session = create_session(workspace_server[1]).open("sql")
    sidebar = session.page.get_by_test_id("stSidebar")
    sidebar.get_by_text("segment_scores", exact=True).click()
    expect(sidebar.get_by_text("What the macro bleu() sums").filter(visible=True)).to_have_count(1)
    assert "per_cent" in session.choose("Example", "Outputs that equal a reference").get_table_rows()[0]

    where = f"WHERE testset = 't' AND system = '{SPECIAL_CHARACTER_NAME}'"
    run_query(session, f"SELECT system, bleu(bleu_stats) + 0 AS bleu -- #1\nFROM segment_scores {where} GROUP BY 1")
    second_session = create_session(workspace_server[1])
    second_session.page.goto(session.page.url)
    (row,) = second_session.wait_until_idle().get_table_rows()
    expected = sacrebleu.corpus_bleu(SYSTEMS[SPECIAL_CHARACTER_NAME], [REFERENCE]).score
    assert (row["system"], float(row["bleu"])) == (SPECIAL_CHARACTER_NAME, pytest.approx(expected))
    assert SPECIAL_CHARACTER_NAME in ElementTree.fromstring(second_session.download("SVG")).itertext()
    assert second_session.download("PNG").startswith(b"\x89PNG")
    assert rb"a\_b \& c, 50\%" in second_session.download("LaTeX")
    assert rb"| a\_b \& c, 50% |" in second_session.download("Markdown")
    assert (
        openpyxl.load_workbook(io.BytesIO(second_session.download("Excel"))).active["A2"].value
        == SPECIAL_CHARACTER_NAME
    )

    expect(run_query(session, f"SELECT error('{MARKUP_TEXT}')").main.locator(".problem")).to_contain_text(MARKUP_TEXT)
    expect(run_query(session, "DELETE FROM store.segment").main.locator(".problem")).to_contain_text("only read")
    expect(run_query(session, "FROM range(10000000)").main.locator(".warning")).to_contain_text("50,000 rows")


def test_the_overviews_report_has_its_selection_and_opens_offline(workspace_server, create_session, tmp_path):
    session = create_session(workspace_server[1]).open(testset="t", domain="<b>chat</b>", metric="ter")
    for label, name in {"Report": "report.html", "Workbook": "book.xlsx"}.items():
        with session.page.expect_download() as download_info:
            session.page.get_by_role("button", name=label).first.click()
        download_info.value.save_as(tmp_path / name)
    assert openpyxl.load_workbook(tmp_path / "book.xlsx")["segments"].max_row == 1 + 3 * 3

    page, requested_urls = create_session("", offline=True).page, []
    page.on("request", lambda request: requested_urls.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".answer")).to_have_text(session.main.locator(".answer").inner_text())
    expect(page.locator("body")).to_contain_text("domain: <b>chat</b>")
    better_x, worse_x = (page.locator(".dot").nth(index).bounding_box()["x"] for index in (0, 1))
    assert better_x < worse_x
    page.get_by_text(f"Where {SPECIAL_CHARACTER_NAME} leads most").click()
    expect(page.get_by_text(f"Source 4 says {MARKUP_TEXT}")).to_be_visible()
    assert requested_urls == [page.url]


def test_systems_are_compared_across_test_sets(workspace_server, create_session):
    session = create_session(workspace_server[1]).open(testset="later").click("Across test sets")
    answer = session.main.locator(".answer")
    expect(answer).to_contain_text("best or tied for best on chrF")
    assert {(row["system"], row["testset"]) for row in session.get_table_rows(2)} == {
        (system, testset) for system in SYSTEMS for testset in ("t", "later")
    }
    session.click("Release by system").choose("This release", MARKUP_NAME)
    assert {row["testset"]: float(row["delta"]) > 0 for row in session.get_table_rows()} == {"t": False, "later": True}
    session.click("Release by test set")
    deltas = {row["system"]: float(row["delta"]) for row in session.get_table_rows()}
    before = sacrebleu.corpus_chrf(SYSTEMS[MARKUP_NAME], [REFERENCE]).score
    assert deltas == pytest.approx({SPECIAL_CHARACTER_NAME: 0, MARKUP_NAME: 100 - before})


def assert_text_escaped(session):
    text = session.page.locator("body").inner_text().replace("\u2060", "")
    assert text.count("**$x$**") == text.count(MARKUP_NAME)
    assert text.count("picture.png") == text.count(MARKUP_TEXT)
    assert not session.page.locator(
        '.katex, img[src*="picture"], strong:text-is("bold"), strong:has-text("$x$"), b:text-is("chat")'
    ).count()
    return text


def test_every_page_shows_names_and_texts_verbatim(workspace_server, create_session):
    for system, scores in {SPECIAL_CHARACTER_NAME: [5, 4, 5, 4], MARKUP_NAME: [1, 2, 2, 1]}.items():
        for rater in ("ana", MARKUP_NAME):
            record_fluency_scores(workspace_server[0], system, scores, rater)
    session, dialogs = create_session(workspace_server[1]), []
    session.page.on("dialog", lambda dialog: (dialogs.append(dialog), dialog.dismiss()))
    paths = [name.lower().replace("overview", "") for names in PAGE_GROUPS.values() for name in names]
    texts = {path: assert_text_escaped(session.open(path, testset="t")) for path in paths}
    assert all(MARKUP_NAME in texts[path] for path in ("", "compare", "segments", "ratings"))
    assert MARKUP_TEXT in texts["segments"]
    assert f"'{MARKUP_TEXT}'" in assert_text_escaped(session.open("compare", testset="t", a=MARKUP_TEXT))
    session.open("compare", testset="t", a=MARKUP_NAME, b=SPECIAL_CHARACTER_NAME)
    expect(session.main.locator(".aside").first).to_contain_text(
        f"{MARKUP_NAME} wins 0, {SPECIAL_CHARACTER_NAME} wins 6"
    )
    assert not dialogs


def test_backup_and_restore_work_while_it_is_served(workspace_server, create_session, tmp_path):
    workspace, base_url = workspace_server
    record_fluency_scores(workspace, SPECIAL_CHARACTER_NAME, [2], name="later")
    run_cli(workspace, "backup", tmp_path / "saved.zip")
    record_fluency_scores(workspace, SPECIAL_CHARACTER_NAME, [5, 5], name="later")
    session = create_session(base_url).open(
        "sql", query="SELECT sum(score) AS total FROM ratings WHERE testset = 'later'"
    )
    assert session.get_table_rows() == [{"total": "10.0"}]
    run_cli(workspace, "restore", tmp_path / "saved.zip", "--replace")
    assert session.click("Run").get_table_rows() == [{"total": "2.0"}]
