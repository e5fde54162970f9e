"""TER on segments whose alignment leaves sacrebleu's narrow band."""

import pytest

from tests.support.workspaces import add_texts, get_cli_rows, run_cli

WORDS = [f"w{index}" for index in range(6000)]


def drop_words(start, count):
    return " ".join(WORDS[:start] + WORDS[start + count :])


def test_long_segments_are_scored_and_ranked_by_the_wide_search(workspace):
    outputs = {
        "short-gap": [drop_words(0, 200)],
        "medium-gap": [drop_words(3000, 300)],
        "long-gap": [drop_words(0, 1500)],
    }
    add_texts(workspace, outputs, {"ref": [" ".join(WORDS)]})
    rows = get_cli_rows(workspace, "report", "t", "leaderboard", "--metric", "ter")
    assert [row["system"] for row in rows] == list(outputs)
    assert [row["ter"] for row in rows] == pytest.approx([100 * count / 6000 for count in (200, 300, 1500)])
    assert "search:wide-over-500" in run_cli(workspace, "report", "t", "scores", "--format", "markdown").out


def test_verify_checks_ter_on_the_other_segments_and_says_so(workspace):
    references, outputs = [" ".join(WORDS[:600]), "a b c d"], [" ".join(WORDS[100:600]), "a b c"]
    add_texts(workspace, {"mt": outputs}, {"ref": references})
    (row,) = (row for row in get_cli_rows(workspace, "verify", "t") if row["metric"] == "ter")
    assert (row["n"], row["ours"], row["differing"]) == (1, 25, 0)
    assert "TER is not checked" in run_cli(workspace, "verify", "t", "--format", "markdown").out
