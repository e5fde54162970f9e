import pytest

from mtassay.core.errors import InputError
from mtassay.db.storage.workspace import Workspace
from mtassay.ingest.records import Score, ScoreSet
from mtassay.jobs import lexical_metrics
from tests.support.workspaces import add_texts, get_cli_rows, run_cli

REFERENCES = {"ref": ["der Hund bellt laut", "die Katze schläft"]}
OUTPUT_A, OUTPUT_B = ["der Hund bellt", "die Katze schläft"], ["ein Hund", "eine Katze schläft"]
SCORE_SETS = [ScoreSet("q", True, [Score("a", 3, 1), Score("a", 5, 2)], "ratings")]


def get_score_rows(workspace, name="t"):
    return get_cli_rows(workspace, "report", name, "scores")


def test_the_same_import_again_changes_nothing(workspace):
    add_texts(workspace, {"a": OUTPUT_A}, REFERENCES, score_sets=SCORE_SETS)
    before = workspace.list_generations()
    assert add_texts(workspace, {"a": OUTPUT_A}, REFERENCES, score_sets=SCORE_SETS).added == []
    assert workspace.list_generations() == before


def test_other_content_needs_replace_and_a_rejection_changes_nothing(workspace):
    add_texts(workspace, {"a": OUTPUT_A}, REFERENCES)
    before = get_score_rows(workspace)
    with pytest.raises(InputError, match="--replace"):
        add_texts(workspace, {"new": OUTPUT_A, "a": OUTPUT_B})
    assert get_score_rows(workspace) == before
    add_texts(workspace, {"a": REFERENCES["ref"]}, may_replace=True)
    assert get_score_rows(workspace)[0]["ter"] == 0


def test_adding_a_system_scores_only_that_system(workspace, monkeypatch):
    add_texts(workspace, {"a": OUTPUT_A}, REFERENCES)
    scored_outputs, original_function = [], lexical_metrics.score_outputs

    def record_call(outputs, *arguments, **options):
        scored_outputs.extend(outputs)
        return original_function(scored_outputs, *arguments, **options)

    monkeypatch.setattr(lexical_metrics, "score_outputs", record_call)
    add_texts(workspace, {"b": OUTPUT_B})
    assert scored_outputs == [OUTPUT_B]


def test_the_order_of_import_changes_no_value(workspace, tmp_path):
    second_reference, other_workspace = {"ref2": ["ein Hund bellt", "eine Katze"]}, Workspace(tmp_path / "other")
    add_texts(workspace, {"a": OUTPUT_A, "b": OUTPUT_B}, REFERENCES | second_reference)
    for systems, references in (({"b": OUTPUT_B}, {}), ({}, second_reference), ({"a": OUTPUT_A}, {}), ({}, REFERENCES)):
        add_texts(other_workspace, systems, references)
    for table in ("scores", "significance", "diversity"):
        assert get_cli_rows(other_workspace, "report", "t", table) == get_cli_rows(workspace, "report", "t", table)


def test_missing_is_not_empty(workspace):
    add_texts(workspace, {"gap": [OUTPUT_A[0], None], "blank": [OUTPUT_A[0], ""]}, REFERENCES)
    result = run_cli(workspace, "report", "t", "scores")
    assert "1 of 2 segments" in result.err
    assert "gap lacks 1" in result.err
    assert [row["ter"] for row in get_score_rows(workspace)] == [25, 25]
    assert get_cli_rows(workspace, "report", "t", "scores", "--system", "blank")[0]["ter"] == pytest.approx(400 / 7)


def test_a_segment_without_a_reference_is_excluded_and_counted(workspace):
    add_texts(workspace, {"a": OUTPUT_A}, {"ref": [REFERENCES["ref"][0], " "]})
    assert get_score_rows(workspace)[0]["ter"] == 25
    assert "left out of the metrics: 1." in run_cli(workspace, "report", "t", "scores").err


def test_without_a_reference_scores_are_undefined(workspace):
    add_texts(workspace, {"a": OUTPUT_A})
    assert get_score_rows(workspace)[0]["bleu"] is None


def test_replacing_a_text_archives_its_judgments(workspace):
    add_texts(workspace, {"a": OUTPUT_A}, REFERENCES, score_sets=SCORE_SETS)
    add_texts(workspace, {"a": ["anders", OUTPUT_A[1]]}, may_replace=True)
    assert [(row["mean"], row["n"]) for row in get_cli_rows(workspace, "report", "t", "human")] == [(5, 1)]
    assert get_cli_rows(workspace, "sql", "SELECT segment, text FROM set_aside_judgments") == [
        {"segment": 1, "text": OUTPUT_A[0]}
    ]


def test_list_rename_and_remove(workspace):
    add_texts(workspace, {"a": OUTPUT_A, "b": OUTPUT_B}, REFERENCES, score_sets=SCORE_SETS)
    before = get_score_rows(workspace)[0]
    run_cli(workspace, "rename", "t", "u")
    run_cli(workspace, "rename", "u", "a2", "--system", "a")
    assert "already" in run_cli(workspace, "rename", "u", "b", "--system", "a2", fails=True).err
    run_cli(workspace, "remove", "u", "--system", "b")
    assert get_score_rows(workspace, "u") == [before | {"system": "a2"}]
    assert [row["system"] for row in get_cli_rows(workspace, "list", "u")] == ["a2", "ref"]
    assert "2 judgments" in run_cli(workspace, "remove", "u", fails=True).err
    run_cli(workspace, "remove", "u", "--yes")
    assert get_cli_rows(workspace, "list") == []
    assert workspace.open_snapshot().fetch_value("SELECT count(*) FROM translation") == 0


def test_removing_a_reference_scores_again(workspace):
    add_texts(workspace, {"a": OUTPUT_A}, REFERENCES | {"same": OUTPUT_A})
    assert get_score_rows(workspace)[0]["ter"] == 0
    run_cli(workspace, "remove", "t", "--system", "same")
    assert get_score_rows(workspace)[0]["ter"] == pytest.approx(100 / 7)
