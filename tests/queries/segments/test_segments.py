import pytest

from mtassay.db.storage.workspace import Workspace
from mtassay.measures.metrics import METRICS
from mtassay.queries.scores.ranking import SignificanceOptions
from mtassay.queries.scores.system_comparison import PairwiseComparison
from mtassay.queries.scores.word_accuracy import build_distinctive_ngram_table, build_word_accuracy_table
from mtassay.queries.segments.segment_search import SegmentFilter, load_segment_details, search_segments
from mtassay.queries.segments.word_diff import compute_word_diffs
from tests.support.workspaces import add_texts, build_context


@pytest.fixture(scope="module")
def context(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("segments"))
    reference = ["das rote Haus", "das rote Haus steht", "ein Baum"]
    systems = {
        "a": ["das rote Haus", "das rote Haus", "ein Strauch"],
        "b": ["ein Bau", "es steht", "ein Strauch"],
    }
    add_texts(workspace, systems, {"ref": reference}, sources=["the red house", "the red house stands", "a (tree"])
    return build_context(workspace)


@pytest.mark.parametrize(
    ("text", "expected_indices"), [("RED house", [0, 1]), ("strauch", [2]), ("(tree", [2]), (".*", [])]
)
def test_search_is_for_plain_text_on_every_side(context, text, expected_indices):
    assert search_segments(context, SegmentFilter(text), "number", None).tolist() == expected_indices


@pytest.mark.parametrize(("order", "expected_indices"), [("spread", [0, 1, 2]), ("longest", [1, 0, 2])])
def test_sort_orders(context, order, expected_indices):
    assert search_segments(context, SegmentFilter(), order, METRICS["ter"]).tolist() == expected_indices


def test_the_word_diff_marks_the_outputs_characters(context):
    spans = compute_word_diffs(context, load_segment_details(context, context.segments))
    a = context.outputs[0].id
    assert (1, a) not in spans
    assert [tuple(vars(span).values()) for span in spans[2, a]] == [(13, 13, "deletion", "steht")]
    assert [tuple(vars(span).values()) for span in spans[3, a]] == [(4, 11, "substitution", "Baum")]


def test_words_and_phrases_that_each_system_matches(context):
    comparison = PairwiseComparison(*context.outputs, SignificanceOptions())
    assert (
        "das rote haus" in build_distinctive_ngram_table(context, comparison).filter_rows(system="a", a=2, b=0)["ngram"]
    )
    # Three reference words occur once. System a matches one: precision 1, recall 1/3.
    singleton_row = build_word_accuracy_table(context, comparison).filter_rows(part="1").to_rows()[0]
    assert (singleton_row["words"], singleton_row["a"]) == (3, pytest.approx(50))
