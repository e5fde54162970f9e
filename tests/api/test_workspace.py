import re

import pandas as pd
import pytest
import sacrebleu

import mtassay
from mtassay.jobs.runner import find_next_stage
from tests.support.files import write_text_file
from tests.support.workspaces import copy_workspace, create_shared_fixture, get_cli_rows

SOURCES = ["The cat sleeps here.", "The dog barks loudly.", "The bird sings today."]
REFERENCE = ["Die Katze schläft hier.", "Der Hund bellt laut.", "Der Vogel singt heute."]
OUTPUT = ["Die Katze schläft dort.", "Der Hund bellt laut.", "Ein Vogel singt heute."]


def import_three_segments(storage):
    mtassay.open_workspace(storage.directory).import_texts(
        "t",
        pair="en-de",
        sources=pd.Series(SOURCES),
        references={"ref": tuple(REFERENCE)},
        systems={"mt": OUTPUT, "copy": REFERENCE},
        documents=["a", "a", "b"],
        domains=pd.Series(["pets", "pets", None]),
        origlangs=["EN", "EN", "deu"],
    )


three_segments = create_shared_fixture("three-segments", import_three_segments)


@pytest.fixture
def api_workspace(three_segments, tmp_path):
    return mtassay.open_workspace(copy_workspace(three_segments, tmp_path / "copy").directory)


def test_an_import_leaves_no_job_pending(three_segments):
    assert find_next_stage(three_segments) is None


def test_a_slice_of_imported_lists_has_sacrebleus_score(api_workspace):
    frame = api_workspace.get_report("t", "scores", domain="pets", origlang="en", system=["mt"])
    assert frame["bleu"].tolist() == [pytest.approx(sacrebleu.corpus_bleu(OUTPUT[:2], [REFERENCE[:2]]).score)]


def test_a_report_equals_the_commands(sample):
    frame = mtassay.open_workspace(sample.directory).get_report("sample", "terms", least=3, per="list", keywords=4)
    rows = get_cli_rows(sample, "report", "sample", "terms", "--least", 3, "--per", "list", "--keywords", 4)
    pd.testing.assert_frame_equal(frame, pd.DataFrame(rows))


def test_changing_a_frame_does_not_change_the_next_one(api_workspace):
    frame = api_workspace.get_report("t", "leaderboard")
    expected = frame.copy()
    frame.loc[0, "chrf"] = -1
    pd.testing.assert_frame_equal(api_workspace.get_report("t", "leaderboard"), expected)


def test_an_undefined_figure_is_nan_with_a_note(api_workspace):
    frame = api_workspace.get_report("t", "diversity")
    assert (frame["hdd"].dtype, frame["hdd"].isna().all(), bool(frame.attrs["notes"])) == (float, True, True)


def test_a_missing_translation_needs_allow_missing(api_workspace):
    systems = {"partial": pd.Series([OUTPUT[0], None, ""])}
    with pytest.raises(mtassay.InputError, match=re.escape("systems['partial'][1] must be a string")):
        api_workspace.import_texts("t", systems=systems)
    api_workspace.import_texts("t", systems=systems, allow_missing=True)
    assert api_workspace.list_systems("t").set_index("system")["segments"]["partial"] == 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w: w.get_report("t", "score"), "no table named 'score'"),
        (lambda w: w.get_report("t", "scores", domains="pets"), "no option named 'domains'"),
        (lambda w: w.get_report("t", "scores", min_words="3"), "min_words must be an integer"),
        (lambda w: w.get_report("t", "scores", system=[1]), "system must be a string"),
        (lambda w: w.get_report("t", "edits", against="x"), "against must be one of 'reference', 'post-edit'"),
        (lambda w: w.get_report("t", "edits", merged="no"), "merged must be True or False"),
        (lambda w: w.get_report("t", "leaderboard", metric=["bleu"]), "metric must be a string"),
        (lambda w: w.import_texts("t"), "nothing to import"),
        (lambda w: w.import_texts("u", sources=SOURCES), "pair is required"),
        (lambda w: w.import_texts("t", references=[REFERENCE]), "references must be a dict"),
        (lambda w: w.import_texts("t", systems={"x": OUTPUT[:2]}), "that of systems['x'] is 2"),
        (lambda w: w.import_texts("t", sources=SOURCES, domains="pet"), "domains must be a list"),
        (lambda w: w.import_texts("t", systems={"mt": SOURCES}), "systems['mt']"),
        (lambda w: w.import_texts("t", systems={"mt": SOURCES}, replace="no"), "replace must be True or False"),
        (lambda w: w.import_scores("t", "x.csv", scale=(5, 1)), "scale must be the lowest and the highest"),
        (lambda w: w.run_sql("SELECT 1", seconds=0), "seconds must be above 0"),
        (lambda w: w.label_segments("t", domain="x"), "Pass documents or segments"),
        (lambda w: w.export_report("t", domian="x"), "no filter named 'domian'"),
        (lambda w: w.add_key("rater"), "role must be one of"),
        (lambda w: mtassay.open_workspace(w.directory / "mtassay.duckdb"), "is a file"),
    ],
)
def test_an_invalid_argument_is_named_and_changes_nothing(three_segments, call, message):
    generations = three_segments.list_generations()
    with pytest.raises(mtassay.InputError, match=re.escape(message)):
        call(mtassay.open_workspace(three_segments.directory))
    assert three_segments.list_generations() == generations


def test_files_are_imported_under_the_given_names(api_workspace, tmp_path):
    path = write_text_file(tmp_path / "output.txt", "\n".join(OUTPUT))
    assert api_workspace.import_files("t", systems={"lr=0.1": path}).added == ["lr=0.1"]


def test_labels_select_the_engines_of_a_derived_system(api_workspace):
    assert api_workspace.label_segments("t", segments=range(2, 4), origlang="de") == 1
    api_workspace.derive_system("t", "mixed", {"de": "mt"}, otherwise="copy")
    assert api_workspace.get_report("t", "segments").query("system == 'mixed'")["text"].tolist() == [
        REFERENCE[0],
        *OUTPUT[1:],
    ]


def test_a_test_set_with_judgments_is_removed_only_on_request(api_workspace, tmp_path):
    path = write_text_file(tmp_path / "ratings.csv", "system,segment,score\nmt,1,4\nmt,2,2\n")
    api_workspace.import_scores("t", path, criterion="fluency", scale=(1, 5))
    with pytest.raises(mtassay.InputError, match="2 judgments"):
        api_workspace.remove_testset("t")
    api_workspace.remove_testset("t", discard_judgments=True)
    assert api_workspace.list_testsets().empty
