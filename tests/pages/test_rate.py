"""End-to-end tests of the Rate page for campaign owners and raters."""

import io
from html import unescape
from unittest import mock

import openpyxl
import pytest
from playwright.sync_api import expect
from sklearn.metrics import cohen_kappa_score

from mtassay.annotation.assignments import get_rater_assignments
from tests.support.browser import get_page_html, render_page, serve_workspace
from tests.support.campaigns import (
    OUTPUT_A,
    REFERENCE,
    get_answer_counts,
    load_campaign,
    query_published_rows,
    query_sorted_rows,
    start_campaign,
)
from tests.support.workspaces import add_texts, get_cli_rows, run_cli


def get_rater_key(workspace, rater, name="c"):
    links = {row["rater"]: row["link"] for row in get_cli_rows(workspace, "campaign", "links", "t", name)}
    return links[rater].partition("key=")[2]


def press_keys(session, *keys, expected_text):
    """Press `keys`, then wait until the page contains `expected_text` and accepts input again."""
    for key in keys:
        session.page.keyboard.press(key)
    expect(session.main).to_contain_text(expected_text)
    expect(session.page.locator(".panel:not([aria-busy])")).to_be_visible()


def get_displayed_texts(session):
    return session.page.locator(".question .text").all_inner_texts()


def test_two_raters_finish_a_campaign_and_find_their_kappa(campaign_workspace, create_session):
    with serve_workspace(campaign_workspace) as base_url:
        owner = create_session(base_url).open("rate", testset="t")
        owner.choose("Criteria", "adequacy (1–5)")
        owner.page.get_by_label("Campaign's name").fill("c")
        owner.page.get_by_role("textbox", name="Raters", exact=True).fill("r1, r2")
        owner.click("Create the campaign")
        expect(owner.main).to_contain_text("0 of 2 raters finished; 0 of 16 answers are in.")
        links = owner.page.get_by_test_id("stCode").all_inner_texts()

        scores = [{}, {}]
        for link, rater_scores, step in zip(links, scores, (7, 8), strict=True):
            rater, received = create_session(base_url), []
            rater.page.on(
                "websocket", lambda ws, append_frame=received.append: ws.on("framereceived", lambda f: append_frame(f))
            )
            rater.page.goto(link.strip())
            press_keys(rater, expected_text="Item 1 of 8")
            for answer_count in range(1, 9):
                displayed_text = get_displayed_texts(rater)[-1]
                rater_scores[displayed_text] = min(5, 1 + len(displayed_text) // step)
                press_keys(rater, str(rater_scores[displayed_text]), expected_text=f"{answer_count} answered")
            expect(rater.main).to_contain_text("You have answered every item.")
            websocket_payload = b"".join(received).decode(errors="ignore")
            assert OUTPUT_A[2] in websocket_payload and not any(
                s in websocket_payload for s in ("alpha-mt", "zeta-mt", REFERENCE[2])
            )

        owner.click("Refresh")
        expect(owner.main).to_contain_text("2 of 2 raters finished")
        translations = [
            text
            for (text,) in query_sorted_rows(campaign_workspace, "SELECT text FROM translations WHERE role = 'engine'")
        ]
        kappa = cohen_kappa_score(*([rater_scores[text] for text in translations] for rater_scores in scores))
        assert 0 < kappa < 1
        owner.click("See the agreement")
        expect(owner.page.locator("h1")).to_have_text("Agreement")
        (cohen,) = [row for row in owner.get_table_rows() if row["coefficient"] == "Cohen's kappa"]
        assert float(cohen["value"]) == pytest.approx(kappa)


def test_a_rater_goes_back_and_resumes_after_the_server_is_killed(campaign_workspace, create_session):
    start_campaign(campaign_workspace, "edits")
    with serve_workspace(campaign_workspace) as base_url:
        rater = create_session(base_url).open("rate", key=get_rater_key(campaign_workspace, "r1"))
        press_keys(rater, expected_text="Item 1 of 6")
        first_item = rater.page.locator("mark.target").inner_text(), get_displayed_texts(rater)
        press_keys(rater, "y", expected_text="Item 2 of 6")
        press_keys(rater, "y", expected_text="Item 3 of 6")
        third_item = get_displayed_texts(rater)
        press_keys(rater, "ArrowLeft", expected_text="Item 2 of 6")
        press_keys(rater, "ArrowLeft", expected_text="Item 1 of 6")
        assert (rater.page.locator("mark.target").inner_text(), get_displayed_texts(rater)) == first_item
        expect(rater.page.get_by_role("button", pressed=True)).to_contain_text("Yes")
        press_keys(rater, "n", expected_text="Item 3 of 6")
    assert query_sorted_rows(campaign_workspace, "SELECT would_fix FROM verdict") == [(False,), (True,)]
    start_campaign(campaign_workspace, "errors", name="errors")
    start_campaign(campaign_workspace, "scale", "--criterion", "da", name="da")
    with serve_workspace(campaign_workspace) as base_url:
        rater = create_session(base_url).open("rate", key=get_rater_key(campaign_workspace, "r1"))
        press_keys(rater, expected_text="Item 3 of 6 · 2 answered")
        assert get_displayed_texts(rater) == third_item

        press_keys(
            rater.open("rate", key=get_rater_key(campaign_workspace, "r1", "errors")), expected_text="Item 1 of 8"
        )
        press_keys(rater, "2", "0", "4", "4", "6", "Enter", expected_text="Item 2 of 8")
        press_keys(
            rater, "1", "ArrowLeft", expected_text="Save 1 error"
        )  # navigating back would discard the unsaved count
        expect(rater.page.get_by_role("button", name="Back")).to_be_disabled()
        assert query_published_rows(campaign_workspace, "SELECT category, count FROM error_marks") == [
            ("lexical", 2),
            ("punctuation", 1),
        ]

        press_keys(rater.open("rate", key=get_rater_key(campaign_workspace, "r1", "da")), expected_text="Item 1 of 8")
        press_keys(rater, "7", "5", "Enter", expected_text="Item 2 of 8")
        # The text on the screen is replaced before the rater answers.
        name = get_rater_assignments(*load_campaign(campaign_workspace, "da"), "r1")[1].item.first_name
        add_texts(campaign_workspace, {name: ["neu"] * 4}, may_replace=True)
        press_keys(rater, "9", "Enter", expected_text="no longer asked")
        score_query = "SELECT score FROM rating UNION SELECT (judgment->>'score')::DOUBLE FROM set_aside"
        assert (75,) in query_sorted_rows(campaign_workspace, score_query) and (9,) not in query_sorted_rows(
            campaign_workspace, score_query
        )


def test_an_owner_exports_a_sheet_and_imports_its_answers(campaign_workspace, create_session, tmp_path):
    start_campaign(campaign_workspace, "edits")
    with serve_workspace(campaign_workspace) as base_url:
        owner = create_session(base_url).open("rate", testset="t")
        excel_workbook = openpyxl.load_workbook(io.BytesIO(owner.download("Excel sheet", 1)))
        for row in list(excel_workbook["Items"].rows)[1:]:
            row[3].value = "yes"
        excel_workbook.save(tmp_path / "r2.xlsx")
        owner.page.get_by_text("Import filled-in sheets").click()
        owner.upload(tmp_path / "r2.xlsx")
        expect(owner.page.get_by_role("button", name="Import the answers")).to_be_enabled()
        owner.click("Import the answers")
        expect(owner.main).to_contain_text("1 of 2 raters finished")
        expect(owner.page.get_by_text("Added: 6 answers to 'c'.")).to_be_visible()
    assert get_answer_counts(campaign_workspace) == [(0, 6), (6, 6)]


def render_as_rater(workspace, campaign_id, rater):
    with mock.patch("mtassay.pages.components.access.get_rater_identity", return_value=(campaign_id, rater)):
        return unescape(get_page_html(render_page(workspace, "rate")))


def test_a_stale_rater_link_shows_a_message(campaign_workspace):
    start_campaign(campaign_workspace, "scale")
    campaign = load_campaign(campaign_workspace)[1]
    assert "Source" not in render_as_rater(campaign_workspace, campaign.id, "r1")  # fluency comes first
    assert "How well does the translation read" in render_as_rater(campaign_workspace, campaign.id, "r1")
    assert "leads to no campaign" in render_as_rater(campaign_workspace, campaign.id, "r3")
    run_cli(campaign_workspace, "campaign", "close", "t", "c")
    assert "is closed" in render_as_rater(campaign_workspace, campaign.id, "r1")


def test_a_viewer_sees_progress_and_no_links(campaign_workspace):
    start_campaign(campaign_workspace, "errors")
    assert len(render_page(campaign_workspace, "rate").code) == 2
    with mock.patch("mtassay.pages.components.access.can_edit", return_value=False):
        app = render_page(campaign_workspace, "rate", tab="new")
    assert not app.code and not app.text_input and "0 of 16 answers" in get_page_html(app)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("scale", "gets 8 items"),
        ("errors", "gets 4 items"),
        ("preference", "needs two"),
        ("edits", "no reference"),
    ],
)
def test_the_form_handles_one_system_and_no_reference(workspace, kind, expected):
    add_texts(workspace, {"only": OUTPUT_A})
    assert expected in get_page_html(render_page(workspace, "rate", kind=kind))
