"""Browser tests of copied links, the agenda and automatic page refresh."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from mtassay.db.repositories import agenda
from tests.support.browser import find_free_port, get_page_html, render_page, serve_workspace
from tests.support.journal_ratings import REFERENCE
from tests.support.workspaces import add_texts, run_cli

SPECIAL_CHARACTER_NAME = "a_b & c, 50%"
CLIPBOARD_OPTIONS = {"permissions": ["clipboard-read", "clipboard-write"]}


def copy_link(session):
    session.page.get_by_role("button", name="Copy link").click()
    expect(session.main).to_contain_text("Copied")
    return session.page.evaluate("(window.realClipboard ?? navigator.clipboard).readText()")


def test_a_copied_link_shows_the_same_after_a_restart_and_more_systems(minimal_workspace, create_session):
    add_texts(minimal_workspace, {SPECIAL_CHARACTER_NAME: ["Der Plan ist fertig.", "Niemand liest."]})
    port = find_free_port()
    with serve_workspace(minimal_workspace, port=port) as base_url:
        sender = (
            create_session(base_url, **CLIPBOARD_OPTIONS)
            .open("compare")
            .choose("System B", SPECIAL_CHARACTER_NAME)
            .choose("Metric", "TER")
        )
        answer, comparison_url = sender.main.locator(".answer").inner_text(), copy_link(sender)
        ranking = sender.open().get_table_rows()
        # Simulate an insecure remote origin, where the Clipboard API is unavailable.
        sender.page.evaluate(
            "window.realClipboard = navigator.clipboard; Object.defineProperty(navigator, 'clipboard', {})"
        )
        overview_url = copy_link(sender)
        sender.context.close()
    assert SPECIAL_CHARACTER_NAME in answer and "TER" in answer
    add_texts(minimal_workspace, {"a perfect newcomer": REFERENCE}, {"another reference": ["Ein Plan.", "Keiner."]})
    with serve_workspace(minimal_workspace, port=port) as base_url:
        recipient = create_session(base_url)
        recipient.page.goto(comparison_url)
        assert recipient.wait_until_idle().main.locator(".answer").inner_text() == answer
        recipient.page.goto(overview_url)
        assert recipient.wait_until_idle().get_table_rows() == ranking

        run_cli(minimal_workspace, "rename", "t", "--system", SPECIAL_CHARACTER_NAME, "renamed")
        expect(recipient.main).to_contain_text(
            f"This link asks for the system '{SPECIAL_CHARACTER_NAME}', which is not here."
        )
        expect(recipient.main.locator(".answer")).to_have_count(0)
        recipient.click("Show this page without it")
        assert "renamed" in [row["system"] for row in recipient.get_table_rows()]


@pytest.mark.parametrize(
    ("page", "parameters", "expected_text"),
    [
        ("overview", {"testset": "old"}, "test set &#x27;old"),
        ("overview", {"reference": "old"}, "reference &#x27;old"),
        ("overview", {"domain": "law"}, "domain &#x27;law"),
        ("overview", {"tab": "old"}, "tab &#x27;old"),
        ("overview", {"metric": "comet"}, "&#x27;comet"),
        ("compare", {"a": "old"}, "&#x27;old"),
        ("segments", {"segment": "3"}, "segment 3"),
    ],
)
def test_an_invalid_query_parameter_shows_only_an_error(minimal_workspace, page, parameters, expected_text):
    app = render_page(minimal_workspace, page, **{"testset": "t"} | parameters)
    assert "This link asks for" in get_page_html(app) and expected_text in get_page_html(app)
    assert 'class="answer"' not in get_page_html(app) and not app.dataframe


def test_an_agenda_is_saved_ordered_and_stepped_through(minimal_workspace, create_session):
    title = "<b>Is</b> **alpha** :red[good]?"
    with serve_workspace(minimal_workspace) as base_url:
        editor = create_session(base_url).open("segments", testset="t", segment=2)
        for page, name in (("compare", title), ("agenda", "Decide")):
            editor.click("Save view").page.get_by_label("Title", exact=True).fill(name)
            editor.page.get_by_label("Note", exact=True).fill("Costs $5 or $6")
            editor.click("Add to the agenda").open(page)
        editor.click("Down")
        assert [view.page for view in agenda.list_saved_views(minimal_workspace.open_snapshot())] == [
            "compare",
            "segments",
        ]

        editor.click("Open")
        expect(editor.main).to_contain_text("1 of 2: Decide")
        editor.click("Next")
        expect(editor.main).to_contain_text(f"2 of 2: {title}Costs $5 or $6")
        expect(editor.main.locator(".card")).to_have_count(1)
        expect(editor.main.locator(".card")).to_contain_text(REFERENCE[1])

        editor.page.go_back()
        expect(editor.main).to_contain_text("1 of 2: Decide")
        assert urlsplit(editor.wait_until_idle().page.url).path == "/compare"
        assert "segment" not in editor.get_query_parameters()

        editor.open("agenda").click("Edit").click("Remove from the agenda")
        assert [view.title for view in agenda.list_saved_views(minimal_workspace.open_snapshot())] == [title]

        editor.open()
        add_texts(minimal_workspace, {"newcomer": REFERENCE})
        expect(editor.main.get_by_test_id("stVegaLiteChart").first).to_contain_text("newcomer")
        expect(editor.main.get_by_text("Show the new data")).to_be_hidden()


def test_a_saved_view_persists_after_its_test_set_is_removed(minimal_workspace):
    agenda.add_view(minimal_workspace, "Last quarter", "We chose alpha.", "overview", "testset=t")
    run_cli(minimal_workspace, "remove", "t", "--yes")
    assert minimal_workspace.open_snapshot().fetch_rows("FROM main.agenda") == [
        (1, "Last quarter", "We chose alpha.", "/?testset=t")
    ]
    (view,) = agenda.list_saved_views(minimal_workspace.open_snapshot())
    page_html = get_page_html(render_page(minimal_workspace, "overview", testset="t", agenda=view.view_id))
    assert "We chose alpha." in page_html and "which is not here" in page_html
