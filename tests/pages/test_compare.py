from tests.support.browser import get_page_html, render_page
from tests.support.workspaces import add_texts


def test_the_caption_counts_the_segments_of_the_two_compared_systems(workspace):
    reference = [f"one two three {n}" for n in range(8)]
    add_texts(workspace, {"a": reference, "b": reference[::-1], "c": reference[:3] + [None] * 5}, {"ref": reference})
    assert "2 systems · 8 segments" in get_page_html(render_page(workspace, "compare", testset="t", a="a", b="b"))
    assert "2 systems · 3 of 8 segments" in get_page_html(render_page(workspace, "compare", testset="t", a="a", b="c"))
