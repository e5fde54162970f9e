"""Performance optimizations for large test sets must not change what pages show."""

from playwright.sync_api import expect

from mtassay.queries.diversity.diversity_tables import build_diversity_table
from tests.support.browser import serve_workspace
from tests.support.workspaces import add_texts, build_context


def test_a_long_document_list_is_collapsed_and_still_filters(workspace, create_session):
    lines = [f"Zeile {number}" for number in range(2001)]
    add_texts(workspace, {"a": lines}, {"ref": lines}, documents=[f"doc{n}" for n in range(2001)])
    with serve_workspace(workspace) as base_url:
        session = create_session(base_url).open("segments")
        sidebar = session.page.get_by_test_id("stSidebar")
        expander, multiselect = sidebar.locator("summary"), sidebar.get_by_test_id("stMultiSelect")
        expect(multiselect).to_have_count(0)
        expander.click()
        session.wait_until_idle().choose("Documents", "doc1999")
        assert session.get_query_parameters()["document"] == ["doc1999"]
        expander.click()
        expect(session.wait_until_idle().main).to_contain_text("1 of 2,001 segments")

        linked_session = create_session(base_url).open("segments", document="doc7")
        expect(linked_session.page.get_by_test_id("stSidebar").get_by_test_id("stMultiSelect")).to_contain_text("doc7")
        expect(linked_session.main).to_contain_text("Zeile 7")


def test_equivalent_calls_share_one_cache_entry(sample):
    context = build_context(sample, "sample")
    assert (
        build_diversity_table(context)
        is build_diversity_table(context, False)
        is build_diversity_table(context, by_family=False)
    )
    assert build_diversity_table(context) is not build_diversity_table(context, by_domain=True)
