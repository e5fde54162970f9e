import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mtassay.core.errors import InputError
from mtassay.ingest.score_import import import_scores
from tests.support.files import write_workbook
from tests.support.judgments import (
    SOURCES,
    SYSTEMS,
    get_scores_by_key,
    import_score_text,
    parse_score_text,
    write_score_file,
)
from tests.support.workspaces import get_cli_rows, run_cli

LONG_TABLE = "segment,system,rater,criterion,score\n1,smt,Ana,fluency,2\n1,smt,Bo,fluency,3\n2,smt,Ana,fluency,4\n"
EXPECTED = {("fluency", "smt", 1, "Ana"): 2, ("fluency", "smt", 1, "Bo"): 3, ("fluency", "smt", 2, "Ana"): 4}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (LONG_TABLE, {}),
        (
            "Round 1\n\nLine;Engine;Annotator;Fluency\n1;SMT;Ana;2,0\n;;;\n1;smt;Bo;3\n2;smt;ana;4\n3;smt;Bo;nan\n",
            {},
        ),
        ("segment,Ana,Bo,mean\n1,2,3,2.5\n2,4,,4\n", {"criterion": "Fluency", "system": "smt"}),
        ("segment,category,system,criterion,Ana,Bo\n1,news,smt,fluency,2,3\n2,news,smt,fluency,4,None\n", {}),
        ("segment,system,fluency_Ana,Bo (fluency)\n1,smt,2,3\n2,smt,4,\n", {}),
        ("segment,rater,smt,nmt\n1,Ana,2,\n1,Bo,3,\n2,Ana,4,\n", {"criterion": "fluency"}),
        ("id,system,rater,fluency\nk1,smt,Ana,2\nk1,smt,Bo,3\nk2,smt,Ana,4\nk2,smt,Ana,4\n", {}),
        (
            f"source,system,rater,fluency\n{SOURCES[0]},smt,Ana,2\n{SOURCES[0]},smt,Bo,3\n{SOURCES[1]},smt,Ana,4",
            {},
        ),
        (LONG_TABLE + "1,smt,Ana,adequacy,5\n", {"criterion": "fluency"}),
        (LONG_TABLE.replace("rater", "Prüfer"), {"columns": {"Prüfer": "rater"}}),
        (LONG_TABLE.replace(",", "\t").replace("\n", "\r\n"), {"encoding": "utf-16"}),
    ],
)
def test_long_and_wide_tables_give_the_same_scores(rating_workspace, text, options):
    assert get_scores_by_key(parse_score_text(rating_workspace, text, **options)) == EXPECTED


@settings(max_examples=25)
@given(st.dictionaries(st.tuples(st.integers(1, 4), st.sampled_from("xyz")), st.integers(0, 1000), min_size=1))
def test_any_ratings_round_trip_through_a_wide_table(shared_rating_workspace, cells):
    lines = [
        [str(n), *(f"{cells[n, r] / 10}".replace(".", ",") if (n, r) in cells else "" for r in "xyz")]
        for n in range(1, 5)
    ]
    text = "\n".join(map(";".join, [["segment", "x", "y", "z"], *lines]))
    actual = get_scores_by_key(parse_score_text(shared_rating_workspace, text, criterion="da", system="nmt"))
    assert actual == {("da", "nmt", n, r): value / 10 for (n, r), value in cells.items()}


def test_a_workbook_reads_as_a_table(rating_workspace, tmp_path):
    path = write_workbook(
        tmp_path / "scores.xlsx", Sheet=[["Segment", "System", "Rater 1", "Rater 2"], [1, "smt", 2, 5]]
    )
    run_cli(rating_workspace, "import-scores", "t", path, "--criterion", "adequacy")
    assert [
        (row["system"], row["mean"], row["n"]) for row in get_cli_rows(rating_workspace, "report", "t", "human")
    ] == [("smt", 3.5, 1)]


def test_document_level_and_system_level_ratings_are_read(rating_workspace):
    assert get_scores_by_key(parse_score_text(rating_workspace, "document,system,qi\nb,smt,6.5\n")) == {
        ("qi", "smt", "b", "(unnamed)"): 6.5
    }
    assert get_scores_by_key(parse_score_text(rating_workspace, "system,style\nsmt,3\n")) == {
        ("style", "smt", None, "(unnamed)"): 3
    }
    document_relative_judgments = parse_score_text(rating_workspace, "document,segment,system,qi\nb,1,smt,6\n")
    assert get_scores_by_key(document_relative_judgments) == {("qi", "smt", 3, "(unnamed)"): 6}


def test_scores_without_raters_names_are_all_kept(rating_workspace):
    judgments = parse_score_text(rating_workspace, "segment,system,fluency\n1,smt,4\n1,smt,4\n1,smt,1\n")
    assert sorted(get_scores_by_key(judgments).values()) == [1, 4, 4]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LONG_TABLE + "3,smt,Ana,fluency,7\n", "line 5: 7 is outside the scale of fluency, 1-5"),
        (LONG_TABLE + "3,rbmt,Ana,fluency,1\n", "line 5: there is no system named 'rbmt'"),
        (LONG_TABLE + "5,smt,Ana,fluency,1\n", "line 5: there is no segment '5'"),
        (LONG_TABLE + "0,smt,Ana,fluency,1\n", "line 5: there is no segment '0'"),
        (LONG_TABLE + "3,smt,Ana,fluency,good\n", "line 5: expected a number"),
        (LONG_TABLE + "3,smt,,fluency,1\n", "line 5: the rater is blank"),
        (LONG_TABLE + "1,smt,Ana,fluency,5\n", "line 5: Ana gives 5 here and 2 on line 2"),
        ("segment,fluency\n1,2\n", "does not say which system"),
        ("segment,system,Ana,Bo\n1,smt,2,3\n", "may be raters or criteria"),
        (
            "segment,system,translation,fluency\n1,smt,Es ist regnen.,2\n",
            "line 2: it judges 'Es ist regnen.'",
        ),
        ("document,system,fluency\nc,smt,2\n", "line 2: there is no document named 'c'"),
        ("system,fluency\nsmt,2\nsmt,3\n", "smt has 2 rows for 4 segments"),
        ("1,3\n2,4\n3,1\n4,5\n", "looks like two columns"),
        ("segment,system,fluency\n1,smt,\n", "holds no scores"),
    ],
)
def test_an_invalid_table_is_rejected_and_changes_nothing(rating_workspace, text, message):
    before = rating_workspace.list_generations()
    with pytest.raises(InputError, match=message):
        import_score_text(rating_workspace, text)
    assert rating_workspace.list_generations() == before


def test_a_second_import_is_idempotent_and_changes_require_replace(rating_workspace):
    import_score_text(rating_workspace, LONG_TABLE)
    assert import_score_text(rating_workspace, LONG_TABLE).unchanged == ["fluency"]
    with pytest.raises(InputError, match="--replace"):
        import_score_text(rating_workspace, LONG_TABLE.replace(",4", ",5"))
    import_score_text(rating_workspace, LONG_TABLE.replace(",4", ",5"), may_replace=True)
    assert rating_workspace.open_snapshot().fetch_column("SELECT score FROM ratings ORDER BY ALL") == [2, 3, 5]


def test_one_name_has_one_scale(rating_workspace):
    import_score_text(rating_workspace, LONG_TABLE)
    off_scale_table = "segment,system,rater,fluency\n3,smt,Cy,80\n"
    with pytest.raises(InputError, match="80 is outside the scale"):
        import_score_text(rating_workspace, off_scale_table)
    with pytest.raises(InputError, match="stored as a scale of 1-5"):
        import_score_text(rating_workspace, off_scale_table, scale=(0, 100))
    with pytest.raises(InputError, match="stored score of"):
        import_score_text(rating_workspace, off_scale_table, scale=(50, 100), may_replace=True)


def test_users_define_criteria_and_models_are_labeled(rating_workspace):
    path = write_score_file(rating_workspace, "segment,system,score\n1,smt,3\n1,nmt,0\n")
    criterion_flags = ("--criterion", "effort", "--scale", "0-3", "--lower-is-better", "--description", "How hard?")
    run_cli(rating_workspace, "import-scores", "t", path, *criterion_flags, "--rater", "judge-1", "--model")
    assert rating_workspace.open_snapshot().fetch_rows("SELECT low, high, direction, description FROM criterion") == [
        (0, 3, -1, "How hard?")
    ]
    assert get_cli_rows(rating_workspace, "report", "t", "leaderboard", "--metric", "effort")[0]["system"] == "nmt"
    assert "effort (model-labelled)" in run_cli(rating_workspace, "report", "t", "human").err


def test_several_files_are_one_import(rating_workspace):
    first, second = (
        write_score_file(rating_workspace, LONG_TABLE, "1.csv"),
        write_score_file(rating_workspace, LONG_TABLE.replace("Ana", "Cy"), "2.csv"),
    )
    assert import_scores(rating_workspace, "t", [first, second]).added == ["fluency (5 scores)"]
    with pytest.raises(InputError, match="different answers"):
        import_scores(
            rating_workspace, "t", [first, write_score_file(rating_workspace, LONG_TABLE.replace(",4", ",1"), "3.csv")]
        )


def build_comet_records(system):
    return [{"src": "", "mt": text, "COMET": n / 10} for n, text in enumerate(SYSTEMS[system], 1)]


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("c.csv", "segment,system,score\n" + "".join(f"{n},nmt,0.{n}\n" for n in range(1, 5)), {}),
        ("c.csv", "segment;nmt\n" + "".join(f"{n};0,{n}\n" for n in range(1, 5)), {}),
        ("c.txt", "0.1\r\n0.2\r\n0.3\r\n0.4\r\n\r\n", {"system": "nmt"}),
        ("comet.nmt.txt", "score\n0,1\n0,2\n0,3\n4e-1", {}),
        ("en-de.x.seg.score", "".join(f"nmt\t0.{n}\n" for n in range(1, 5)) + "smt\tNone\n" * 4, {}),
        ("c.json", json.dumps({"out/hyp2.de": build_comet_records("nmt")}, indent=4), {}),
        (
            "c.txt",
            "".join(f"nmt.de\tSegment {n}\tscore: 0.{n + 1}\n" for n in range(4)) + "nmt.de\tscore: 0.25\n",
            {},
        ),
    ],
)
def test_metric_scores_are_read_from_every_format(rating_workspace, name, text, options):
    judgments = parse_score_text(rating_workspace, text, name, metric="COMET", **options)
    assert not judgments.score_sets[0].is_human
    assert get_scores_by_key(judgments) == {("COMET", "nmt", n, "(unnamed)"): n / 10 for n in range(1, 5)}


def test_metric_scores_are_never_assigned_to_a_different_text(rating_workspace):
    with pytest.raises(InputError, match="3 lines of scores, and the test set 4"):
        parse_score_text(rating_workspace, "1\n2\n3\n", "c.txt", metric="m", system="smt")
    with pytest.raises(InputError, match="smt has other text in segment 1"):
        parse_score_text(rating_workspace, json.dumps({"smt.txt": build_comet_records("nmt")}), "c.json")
    judgments_with_blank = parse_score_text(rating_workspace, "1\n\n3\n4\n", "c.txt", metric="m", system="smt")
    assert [score.segment for score in judgments_with_blank.score_sets[0].scores] == [1, 3, 4]


def test_an_imported_metric_is_scored_and_tested_like_any(rating_workspace):
    higher_scores = [entry | {"COMET": 0.9} for entry in build_comet_records("nmt")]
    run_cli(
        rating_workspace,
        "import-scores",
        "t",
        write_score_file(rating_workspace, json.dumps({"a": build_comet_records("smt"), "b": higher_scores}), "c.json"),
    )
    assert {
        row["system"]: row["COMET"] for row in get_cli_rows(rating_workspace, "report", "t", "scores")
    } == pytest.approx({"smt": 0.25, "nmt": 0.9})
    (pair,) = get_cli_rows(rating_workspace, "report", "t", "significance", "--metric", "COMET")
    assert (pair["system_a"], pair["system_b"], pair["delta"]) == ("nmt", "smt", pytest.approx(0.9 - 0.25))
    assert "COMET" in {row["metric"] for row in get_cli_rows(rating_workspace, "report", "t", "significance")}


def test_penalty_metrics_are_detected_by_name(rating_workspace):
    assert (
        parse_score_text(rating_workspace, "1\n2\n3\n4\n", "m.txt", metric="MetricX-24", system="smt")
        .score_sets[0]
        .direction
        == -1
    )
    negated_judgments = parse_score_text(rating_workspace, "segment,system,mqm\n1,smt,-5\n2,smt,0\n")
    assert (negated_judgments.score_sets[0].direction, sorted(get_scores_by_key(negated_judgments).values())) == (
        -1,
        [0, 5],
    )


def test_two_integer_columns_under_a_header_are_not_decimal_numbers(rating_workspace):
    judgments = parse_score_text(rating_workspace, "segment,fluency\n1,3\n3,4\n4,5\n", system="smt")
    assert [(score.segment, score.value) for score in judgments.score_sets[0].scores] == [(1, 3), (3, 4), (4, 5)]
