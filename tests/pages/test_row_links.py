"""Row links are built in callbacks, after the snapshot of the page run was released."""

from unittest import mock

import pytest

from mtassay.ingest.management import remove_system
from mtassay.pages.components import data_grid, url
from mtassay.queries.core import cache
from tests.support.browser import render_page


def capture_row_click(workspace, page, tab):
    """Render `tab`, and return the first row of its first table with links and a function that clicks it."""
    with mock.patch.object(data_grid, "render_grid", wraps=data_grid.render_grid) as render_grid:
        render_page(workspace, page, testset="sample", tab=tab)
    table, _, _, on_row_click = next(call.args for call in render_grid.call_args_list if call.args[3])

    def click_row():
        with (
            mock.patch.dict("os.environ", MTASSAY_WORKSPACE=str(workspace.directory)),
            mock.patch.object(url, "follow_link") as follow_link,
        ):
            on_row_click(table.get_row(0))
        return [call.args[0] for call in follow_link.call_args_list]

    return table.get_row(0), click_row


@pytest.mark.parametrize(
    ("page", "tab", "expected_page", "expected_parameter"),
    [
        ("ratings", "errors", "segments", "segment"),
        ("ratings", "preferences", "segments", "segment"),
        ("ratings", "verdicts", "segments", "segment"),
        ("metrics", "correlations", "metrics", "metric"),
        ("terms", "equivalents", "terms", "term"),
    ],
)
def test_a_row_link_needs_neither_the_snapshot_nor_the_cache(full_sample, page, tab, expected_page, expected_parameter):
    _, click_row = capture_row_click(full_sample, page, tab)
    cache._result_cache.clear()
    (link,) = click_row()
    assert link.page == expected_page and link.parameters[expected_parameter]


def test_a_link_to_a_removed_system_shows_an_error(writable_sample):
    row, click_row = capture_row_click(writable_sample, "ratings", "verdicts")
    remove_system(writable_sample, "sample", row["system"])
    with mock.patch("streamlit.toast") as toast:
        assert click_row() == []
    assert "no system" in toast.call_args.args[0]
