"""Tests of Gdaniec's published results, the import of QI and TI, and the built-in index of a test set."""

import numpy as np
import pytest

from mtassay.db.repositories import translatability as translatability_repository
from mtassay.ingest.pipeline import import_batch
from mtassay.ingest.records import ImportBatch, Score, ScoreSet
from mtassay.ingest.sample.logos import LOGOS_CSV_PATH, add_logos_testsets
from mtassay.measures.translatability.scoring import load_default_weights
from mtassay.queries.translatability.index_tables import build_translatability_table, list_poolable_contexts
from mtassay.queries.translatability.quality_prediction import (
    build_predictor_table,
    build_system_disagreement_table,
    build_ti_prediction_table,
    build_ti_scatter_table,
    build_verdict_confusion_table,
)
from mtassay.queries.translatability.text_scoring import score_texts
from mtassay.queries.translatability.weight_calibration import calibrate_rule_weights
from tests.support.workspaces import (
    add_texts,
    build_context,
    create_shared_fixture,
    get_cli_rows,
    import_score_table,
    run_cli,
)

SOURCES = ["Open the flurbo.", "Is it red, or is it blue? Look.", "Close the door."]
OUTPUTS = {"a": ["eins zwei", "drei vier", "fünf"], "b": ["eins zwei", "drei acht", "neun"]}


logos_workspace = create_shared_fixture("logos", add_logos_testsets)


@pytest.fixture
def unrated_workspace(workspace):
    add_texts(workspace, OUTPUTS, sources=SOURCES, documents=["x", "x", "y"])
    return workspace


def get_ti_and_qi(workspace, *flags, name="t"):
    return {
        row["document"]: (row["ti"], row["qi"])
        for row in get_cli_rows(workspace, "report", name, "translatability", *flags)
    }


def test_a_stored_test_set_takes_the_rows_of_its_own_pair(unrated_workspace):
    result = import_score_table(unrated_workspace, "pair,document,ti\nen-de,x,5.5\nen-fr,x,3\nen-de,y,4\n")
    assert "Left out: the rows of en-fr" in result.err
    assert get_ti_and_qi(unrated_workspace) == {"x": (5.5, None), "y": (4, None)}
    assert len(get_cli_rows(unrated_workspace, "list")) == 1


def test_table_1(logos_workspace):
    first_row = build_ti_prediction_table(build_context(logos_workspace, "sample-logos-en-de")).to_rows()[0]
    assert (round(first_row["closeness"], 3), round(first_row["pearson"], 3), first_row["n"]) == (0.955, 0.811, 9)
    assert sum(build_translatability_table(build_context(logos_workspace, "sample-logos-en-de"))["sentences"]) == 541


def test_table_2_pools_the_german_test_sets(logos_workspace):
    context = build_context(logos_workspace, "sample-logos-de-fr")
    table = build_ti_scatter_table([context, *list_poolable_contexts(context, "qi")], "document", "qi")
    assert round(build_predictor_table(table, "document")["pearson"][0], 3) == 0.752
    names = list(zip(table["document"], table["target"], strict=True))
    without_outliers = table.select_rows(
        index for index, name in enumerate(names) if name not in [("EDITO", "en"), ("PEET1", "en")]
    )
    actual = build_predictor_table(without_outliers, "document").filter_rows(predictor="TI")
    assert dict(zip(actual["target"], actual["closeness"], strict=True)) == pytest.approx(
        {"all": 0.935, "fr": 0.94, "en": 0.929}, abs=0.001
    )
    assert [list(row.values())[1:] for row in build_verdict_confusion_table(table).to_rows()] == [
        [5, 6, 0],
        [1, 5, 1],
        [0, 0, 1],
    ]


def test_a_constant_baseline_is_nearly_as_close(logos_workspace):
    contexts = [build_context(logos_workspace, f"sample-logos-{pair}") for pair in ("en-de", "de-en", "de-fr")]
    actual = build_predictor_table(build_ti_scatter_table(contexts, "document", "qi"), "document").filter_rows(
        target="all"
    )
    closeness_by_predictor = dict(zip(actual["predictor"], actual["closeness"], strict=True))
    assert (
        round(closeness_by_predictor["TI"], 3),
        round(closeness_by_predictor["Constant baseline"], 3),
        actual["n"][0],
    ) == (0.919, 0.909, 28)


@pytest.mark.parametrize("command", ["import", "import-scores"])
def test_the_published_file_imports_as_it_is_and_once(workspace, command):
    run_cli(workspace, command, "logos", LOGOS_CSV_PATH)
    assert "Unchanged" in run_cli(workspace, command, "logos", LOGOS_CSV_PATH).out
    counts = get_cli_rows(
        workspace, "sql", "SELECT testset, count(qi + ti) n FROM translatability GROUP BY 1 ORDER BY 1"
    )
    assert [tuple(row.values()) for row in counts] == [
        ("logos-de-en", 10),
        ("logos-de-fr", 9),
        ("logos-en-de", 9),
    ]
    assert get_ti_and_qi(workspace, name="logos-de-en")["PEET1"] == (1.74, 3.15)


@pytest.mark.parametrize("numbers", [(1, 2, 3), (1, 2, 1)])
def test_values_by_sentence_without_texts(workspace, numbers):
    table = "Doc;Sentence;QI;TI\nx;{};4;5,5\nx;{};6;6,5\ny;{};3;\n".format(*numbers)
    assert "--pair" in import_score_table(workspace, table, fails=True).err
    import_score_table(workspace, table, "--pair", "en-de")
    assert get_ti_and_qi(workspace) == {"x": (6, 5), "y": (None, 3)}


def test_an_imported_ti_coexists_with_the_built_in_index_and_a_qi_is_a_rating(unrated_workspace):
    built_in_values = get_ti_and_qi(unrated_workspace)
    import_score_table(unrated_workspace, "document,system,qi,ti\nx,a,4,3\nx,b,6,3\ny,a,2,5\n")
    assert get_ti_and_qi(unrated_workspace) == {"y": (5, 2), "x": (3, 5)}
    assert get_ti_and_qi(unrated_workspace, "--system", "b", "--index", "built-in") == {
        "x": (built_in_values["x"][0], 6),
        "y": (7, None),
    }
    assert get_cli_rows(unrated_workspace, "sql", "SELECT count(*) n FROM ratings WHERE criterion = 'qi'") == [{"n": 3}]
    assert "--replace" in import_score_table(unrated_workspace, "document,ti\nx,4\n", fails=True).err
    import_score_table(unrated_workspace, "document,ti\nx,4\n", "--replace")
    assert get_ti_and_qi(unrated_workspace)["x"] == (4, 5)


@pytest.mark.parametrize(
    ("table", "expected_message"),
    [
        ("document,ti\nx,5\ny,8\n", "line 3: ti runs from 1 to 7"),
        ("document,ti\nx,5\nz,5\n", "line 3: the test set has no document 'z'"),
        ("segment,ti\n4,5\n", "line 2: the test set has no segment 4"),
        ("document,ti\nx,5\nx,6\n", "line 3: an earlier row"),
        ("document,system,qi,ti\nx,c,5,5\n", "no system 'c'"),
        ("document,pair,ti\nx,de-en,5\n", "it is de-en"),
    ],
)
def test_an_invalid_table_is_rejected_and_changes_nothing(unrated_workspace, table, expected_message):
    before = unrated_workspace.list_generations()
    assert expected_message in import_score_table(unrated_workspace, table, fails=True).err
    assert unrated_workspace.list_generations() == before


def test_an_imported_ti_is_archived_when_its_source_is_replaced(unrated_workspace):
    import_score_table(unrated_workspace, "segment,ti\n1,3\n3,4\n")
    add_texts(unrated_workspace, {}, sources=["Open the door.", *SOURCES[1:]], may_replace=True)
    assert get_ti_and_qi(unrated_workspace) == {"y": (4, None), "x": (None, None)}
    assert get_cli_rows(unrated_workspace, "sql", "SELECT segment, kind FROM set_aside_judgments") == [
        {"segment": 1, "kind": "ti"}
    ]


def test_report_views_and_standalone_text_agree_and_use_the_glossary(unrated_workspace, tmp_path):
    import_score_table(unrated_workspace, "segment,system,qi\n1,a,2\n1,b,4\n2,a,7\n")
    for glossary_words in (frozenset(), frozenset(["flurbo"])):
        if glossary_words:
            (glossary := tmp_path / "glossary.csv").write_text("source,target\nflurbo,Flurbo\n")
            run_cli(unrated_workspace, "import-glossary", "t", glossary)
        scored_texts = score_texts({"x": SOURCES[:2]}, "en", glossary_words)
        assert get_ti_and_qi(unrated_workspace)["x"] == (pytest.approx(scored_texts.document_index.ti[0]), 5)
        view_rows = get_cli_rows(unrated_workspace, "sql", "SELECT document, ti, qi FROM translatability")
        assert {row["document"]: (row["ti"], row["qi"]) for row in view_rows} == get_ti_and_qi(unrated_workspace)
        by_segment = get_cli_rows(
            unrated_workspace, "sql", "SELECT ti FROM segment_translatability ORDER BY segment LIMIT 2"
        )
        assert [row["ti"] for row in by_segment] == scored_texts.line_index.ti.tolist()
        assert len(build_translatability_table(build_context(unrated_workspace), "word")) == 1 - len(glossary_words)


def test_a_long_source_is_analyzed_after_the_import(workspace, monkeypatch):
    monkeypatch.setattr(translatability_repository, "MAX_SYNCHRONOUS_WORDS", 5)
    assert "source is long" in " ".join(add_texts(workspace, {}, sources=SOURCES).notes)
    view_command = ("sql", "SELECT ti FROM translatability")
    assert get_cli_rows(workspace, *view_command) == [{"ti": None}]
    (report_row,) = get_cli_rows(workspace, "report", "t", "translatability")
    assert get_cli_rows(workspace, "translatability", "--testset", "t") == [report_row]
    assert get_cli_rows(workspace, *view_command) == [{"ti": report_row["ti"]}]


def test_disagreement_needs_no_ratings(unrated_workspace):
    table = build_system_disagreement_table(build_context(unrated_workspace))
    assert (table["segment"], table["disagreement"]) == ([3, 2, 1], [1, 0.5, 0])
    assert len(build_system_disagreement_table(build_context(unrated_workspace, systems=("a",)))) == 0


def test_errors_count_by_the_sentence_and_lower_is_better(unrated_workspace):
    scores = [Score("a", value, segment) for segment, value in ((1, 2), (2, 10), (3, 0))]
    import_batch(unrated_workspace, "t", ImportBatch(3, score_sets=[ScoreSet("mqm", True, scores, "", -1, 0)]))
    assert build_translatability_table(build_context(unrated_workspace), "segment", "mqm")["qi"] == [2, 5, 0]
    assert get_ti_and_qi(unrated_workspace, "--criterion", "mqm")["x"][1] == 12 / 3
    assert build_ti_prediction_table(build_context(unrated_workspace), "segment", "mqm")["spearman"][
        0
    ] == pytest.approx(1)
    assert (
        "no criterion named 'da'"
        in run_cli(unrated_workspace, "report", "t", "translatability", "--criterion", "da", fails=True).err
    )


def test_calibrated_weights_are_used_only_if_they_predict_better(workspace):
    rng = np.random.default_rng(0)
    question_flags, lengths = rng.integers(0, 2, 200), rng.integers(3, 25, 200)
    sources = [
        "The " + "big " * n + "door" + ".?"[is_question] for is_question, n in zip(question_flags, lengths, strict=True)
    ]
    add_texts(
        workspace,
        dict.fromkeys("ab", ["Tür"] * 200),
        sources=sources,
        documents=[str(n // 10) for n in range(200)],
    )
    # System a scores low on questions, and system b has random scores.
    qi = {"a": 6 - 3 * question_flags + rng.integers(0, 2, 200), "b": rng.integers(1, 8, 200)}
    lines = [f"{index},{system},{value}" for system, values in qi.items() for index, value in enumerate(values, 1)]
    import_score_table(workspace, "\n".join(["segment,system,qi", *lines]))
    for system, is_better in (("a", True), ("b", False)):
        actual = calibrate_rule_weights(build_context(workspace, systems=(system,)))
        assert actual.is_improvement == is_better == (actual.weights != load_default_weights("en")).any()
        flags = ("--system", system, "--index")
        assert (
            get_ti_and_qi(workspace, *flags, "calibrated") != get_ti_and_qi(workspace, *flags, "built-in")
        ) == is_better
    assert "needs ratings of 100" in calibrate_rule_weights(build_context(workspace, documents=("1",))).conclusion
