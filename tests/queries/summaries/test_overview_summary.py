"""Tests of the summary at the top of the Overview page and the HTML report."""

from html import unescape

from mtassay.core.languages import LanguagePair
from mtassay.ingest.pipeline import import_batch
from mtassay.ingest.records import ImportBatch, SystemRecord
from mtassay.queries.segments.segment_search import load_segment_details
from mtassay.queries.segments.word_diff import Span, compute_word_diffs
from tests.support.browser import get_page_html, render_page
from tests.support.files import write_text_file
from tests.support.workspaces import add_texts, build_context, get_cli_rows, import_score_table, run_cli

REFERENCE = [f"Der Hund bellt {n} Mal." for n in range(12)]
SOURCES = [f"The dog barks {n} times." for n in range(12)]
OUTPUTS = {"a": REFERENCE, "b": [line.replace("Hund", "Köter") for line in REFERENCE]}


def get_overview_summaries(workspace, tmp_path):
    run_cli(workspace, "export", "t", "-o", tmp_path / "r.html")
    report = (tmp_path / "r.html").read_text().partition("<nav>")[0]
    return unescape(get_page_html(render_page(workspace, "overview", testset="t"))), unescape(report)


def test_the_summary_covers_every_result_type(workspace, tmp_path):
    add_texts(workspace, OUTPUTS, {"ref": REFERENCE}, sources=SOURCES)
    preference_rows = "".join(f"{n},a,b,{'a' if n > 1 else 'b'},r\n" for n in range(1, 13))
    import_score_table(workspace, f"segment,system a,system b,better,rater\n{preference_rows}")
    import_score_table(workspace, "segment,system,fluency\n1,a,5\n1,b,3\n2,a,4\n2,b,3\n")
    run_cli(
        workspace,
        "import-glossary",
        "t",
        write_text_file(tmp_path / "g.csv", "Term,Approved translation\ndog,Hund\n"),
    )
    for text in get_overview_summaries(workspace, tmp_path):
        assert "a is best on chrF" in text
        assert "Raters prefer a to b, by 11 segments to 1." in text
        assert "a and b show no significant difference on Fluency, with only 2 segments." in text
        assert "Adherence to the glossary is 100.0% in a and 0.0% in b." in text


def test_post_edits_alone_give_a_summary_and_diff_spans(workspace, tmp_path):
    systems = [
        SystemRecord("mt", ["Der Köter bellt laut", "Die Katze schläft hier"], "mt"),
        SystemRecord("pe", ["Der Hund bellt laut", "Die Katze schläft hier"], "pe", "post-edit", None, "mt"),
    ]
    import_batch(workspace, "t", ImportBatch(2, LanguagePair("en", "de"), systems=systems))
    for text in get_overview_summaries(workspace, tmp_path):
        assert (
            "Post-editing mt took 12.5 edits per 100 words (post-edit distance, HTER), and left 50% of 2 segments"
            in text
        )
    context = build_context(workspace)
    diff_spans = compute_word_diffs(context, load_segment_details(context, context.segments))
    assert diff_spans == {(1, context.outputs[0].id): [Span(4, 9, "substitution", "Hund")]}


def test_a_rated_reference_does_not_split_tied_engines(workspace):
    """The reference is significantly better only than b, so grouping it with a would move b to the next group."""
    add_texts(workspace, OUTPUTS, {"ref": REFERENCE})
    scores = {"ref": [5] * 12, "a": [5] * 11 + [1], "b": [4] * 12}
    lines = (
        f"{n},{name},{score}\n" for name, system_scores in scores.items() for n, score in enumerate(system_scores, 1)
    )
    import_score_table(workspace, "segment,system,fluency\n" + "".join(lines))
    leaderboard = get_cli_rows(workspace, "report", "t", "leaderboard", "--metric", "fluency")
    assert [(row["system"], row["group"]) for row in leaderboard] == [("ref", None), ("a", 1), ("b", 1)]
