"""Imported scores count only with the references and the source that they were computed from."""

import pytest

from mtassay.measures.metrics.imported import find_named_references, is_corpus_level
from mtassay.queries.scores.corpus_scores import build_score_table
from mtassay.queries.scores.leaderboard import build_leaderboard_table
from tests.support.journal_ratings import REFERENCE, SOURCES, populate_minimal_workspace
from tests.support.workspaces import add_texts, build_context, create_workspace_fixtures, import_score_table, run_cli

OTHER_REFERENCE = ["Der Geheimplan steht.", "Keiner darf ihn lesen."]
SEGMENT_SCORES = "system,segment,score\nalpha,1,0.5\nalpha,2,1\nbeta,1,0\nbeta,2,0.5\n"
SYSTEM_SCORES = "system,score\nalpha,30\nbeta,10\n"
ALL_SCORES = {"BLEU-ref": [30, 10], "COMET": [0.75, 0.25], "CometKiwi": [0.75, 0.25]}


def add_scored_testset(workspace):
    populate_minimal_workspace(workspace)
    for metric, scores in (("COMET", SEGMENT_SCORES), ("CometKiwi", SEGMENT_SCORES), ("BLEU-ref", SYSTEM_SCORES)):
        import_score_table(workspace, scores, "--metric", metric)


_, scored_workspace = create_workspace_fixtures("imported-metrics", add_scored_testset)


def get_imported_scores(workspace, **selection):
    """Return the imported columns of the `scores` table, and its notes on them."""
    table = build_score_table(build_context(workspace, systems=("alpha", "beta"), **selection))
    scores = {name: table[name] for name in ALL_SCORES if name in table.data}
    return scores, {name: note for note in table.notes for name in ALL_SCORES if note.startswith(f"{name} ")}


def list_metrics_in_sql(workspace):
    return workspace.open_snapshot().fetch_column("SELECT DISTINCT metric FROM imported_scores ORDER BY ALL")


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ("COMET-refA", ["refA"]),
        ("COMET-22-refB.refA", ["refA", "refB"]),
        ("chrF-my-ref", ["my-ref"]),
        *((name, []) for name in ("wmt22-cometkiwi-da", "MetricX-23-QE", "prismSrc-src", "comet_noref", "GEMBA-MQM")),
        *((name, None) for name in ("COMET", "XCOMET-XL", "BLEU-all", "BLEU-refC", "sequence")),
    ],
)
def test_a_metrics_name_can_state_its_references(metric, expected):
    assert find_named_references(metric, ["my-ref", "refA", "refB"]) == expected


def test_scores_stop_counting_when_the_reference_is_replaced_until_they_are_imported_again(scored_workspace):
    assert get_imported_scores(scored_workspace) == (ALL_SCORES, {})
    add_texts(scored_workspace, {}, {"ref": OTHER_REFERENCE}, may_replace=True)
    scores, notes = get_imported_scores(scored_workspace)
    assert (list(scores), list(notes)) == (["CometKiwi"], ["BLEU-ref", "COMET"])
    assert list_metrics_in_sql(scored_workspace) == ["CometKiwi"]
    error_text = run_cli(scored_workspace, "report", "t", "leaderboard", "--metric", "COMET", fails=True).err
    assert "reference that it was computed with has been replaced" in " ".join(error_text.split())

    import_score_table(scored_workspace, SYSTEM_SCORES, "--metric", "BLEU-ref")
    import_score_table(scored_workspace, "system,segment,score\nalpha,1,0.125\n", "--metric", "COMET")
    scores, notes = get_imported_scores(scored_workspace)
    assert scores == ALL_SCORES | {"COMET": [0.125, None]}
    assert list(notes) == ["COMET"] and notes["COMET"].startswith("COMET is left out for beta:")


def test_an_added_reference_is_noted_and_selecting_it_alone_excludes_the_scores(scored_workspace):
    add_texts(scored_workspace, {}, {"second": OTHER_REFERENCE})
    scores, notes = get_imported_scores(scored_workspace)
    assert scores == ALL_SCORES and "does not use the reference second" in notes["COMET"]
    assert get_imported_scores(scored_workspace, references=("ref",)) == (ALL_SCORES, {})
    scores, notes = get_imported_scores(scored_workspace, references=("second",))
    assert list(scores) == ["CometKiwi"] and "this selection uses the reference second" in notes["COMET"]
    assert list_metrics_in_sql(scored_workspace) == list(ALL_SCORES)


def test_scores_follow_the_references_text_and_not_its_name(scored_workspace):
    run_cli(scored_workspace, "remove", "t", "--system", "ref", "--yes")
    assert list(get_imported_scores(scored_workspace)[0]) == ["CometKiwi"]
    add_texts(scored_workspace, {}, {"restored": REFERENCE})
    assert get_imported_scores(scored_workspace) == (ALL_SCORES, {})


def test_a_replaced_source_excludes_the_metrics_that_read_it(scored_workspace):
    add_texts(scored_workspace, {}, sources=["Another plan.", SOURCES[1]], may_replace=True)
    assert list(get_imported_scores(scored_workspace)[0]) == ["BLEU-ref"]


def test_a_replaced_output_keeps_the_scores_of_its_unchanged_segments(scored_workspace):
    add_texts(scored_workspace, {"beta": ["Anders.", "Keiner."]}, may_replace=True)
    assert get_imported_scores(scored_workspace)[0] == {
        "BLEU-ref": [30, None],
        "COMET": [1, 0.5],
        "CometKiwi": [1, 0.5],
    }


def test_corpus_level_metrics_are_recognized_by_name():
    assert all(map(is_corpus_level, ["BLEU-refA", "spBLEU", "chrF++", "ter (imported)", "WER"]))
    assert not any(map(is_corpus_level, ["BLEURT-20", "COMET", "BERTScore", "MetricX", "Interpreter"]))


def test_an_imported_corpus_level_metric_shows_its_corpus_score_or_none(scored_workspace):
    for metric in ("BLEU-ref", "chrF-ref"):
        import_score_table(scored_workspace, SEGMENT_SCORES, "--metric", metric)
    context = build_context(scored_workspace, systems=("alpha", "beta"))
    for table in (build_score_table(context), build_leaderboard_table(context, "BLEU-ref")):
        assert (list(table["BLEU-ref"]), list(table["chrF-ref"])) == ([30, 10], [None, None])
