import pytest
import sacrebleu

from mtassay.measures.metrics import METRICS
from mtassay.queries.scores import cross_testset
from mtassay.queries.summaries.scores_summary import summarize_changes
from tests.support.workspaces import add_texts, build_context, create_shared_fixture

CHRF = METRICS["chrf"]
SOURCES = [f"the small dog number {n} runs home" for n in range(60)]
REFERENCE = [f"der kleine Hund Nummer {n} läuft nach Hause" for n in range(60)]
GOOD_OUTPUT = [line.replace("kleine", "junge") for line in REFERENCE]
POOR_OUTPUT = [line.replace("kleine Hund", "Kater").replace("läuft", "geht") for line in REFERENCE]


def compute_expected_chrf(lines, segment_slice=slice(None)):
    return sacrebleu.corpus_chrf(lines[segment_slice], [REFERENCE[segment_slice]]).score


def populate_workspace(workspace):
    def add_testset(name, pair, systems, segment_slice=slice(None), sources=SOURCES):
        outputs = {system: lines[segment_slice] for system, lines in systems.items()}
        add_texts(workspace, outputs, {"ref": REFERENCE[segment_slice]}, name, pair, sources=sources[segment_slice])

    add_testset("march", "en-de", {"acme": POOR_OUTPUT, "rival": GOOD_OUTPUT, "steady": GOOD_OUTPUT})
    add_testset("june", "en-de", {"acme": GOOD_OUTPUT, "rival": POOR_OUTPUT, "steady": GOOD_OUTPUT}, slice(None, 4, -1))
    add_testset("other", "en-de", {"acme": GOOD_OUTPUT}, sources=[f"another text {n}" for n in range(60)])
    add_testset("french", "fr-de", {"acme": GOOD_OUTPUT, "rival": POOR_OUTPUT})


release_workspace = create_shared_fixture("releases", populate_workspace)


def test_each_test_set_is_ranked_independently(release_workspace):
    score_table = cross_testset.build_testset_scores_table(build_context(release_workspace, "june"), CHRF)
    acme = {row["testset"]: (row["is_top"], row["score"]) for row in score_table.filter_rows(system="acme").to_rows()}
    assert acme == {
        "march": (False, pytest.approx(compute_expected_chrf(POOR_OUTPUT))),
        "june": (True, pytest.approx(compute_expected_chrf(GOOD_OUTPUT, slice(5, None)))),
        "other": (None, pytest.approx(compute_expected_chrf(GOOD_OUTPUT))),
        "french": (True, pytest.approx(compute_expected_chrf(GOOD_OUTPUT))),
    }
    pairs = cross_testset.build_language_pair_table(score_table)
    assert dict(zip(pairs["pair"], pairs["top"], strict=True)) == {
        "en-de": "steady (2 of 3)",
        "fr-de": "acme",
    }


def test_two_systems_are_compared_in_each_test_set_that_has_both(release_workspace):
    changes = cross_testset.build_system_changes_table(build_context(release_workspace, "june"), CHRF, "acme", "rival")
    assert summarize_changes(changes, "testset") == "better in june and french; worse in march"
    assert changes.filter_rows(testset="french")["delta"] == [
        pytest.approx(compute_expected_chrf(GOOD_OUTPUT) - compute_expected_chrf(POOR_OUTPUT))
    ]
    ter_changes = cross_testset.build_system_changes_table(
        build_context(release_workspace, "june"), METRICS["ter"], "acme", "rival"
    )
    assert ter_changes["change"] == changes["change"]


def test_two_releases_are_compared_on_the_segments_that_they_share_in_any_order(release_workspace):
    context = build_context(release_workspace, "june")
    baseline_testsets = cross_testset.find_comparable_testsets(context)
    assert [testset.name for testset in baseline_testsets] == ["march", "other"]
    changes = cross_testset.build_testset_changes_table(context, CHRF, baseline_testsets[0])
    assert summarize_changes(changes, "system") == "better for acme; worse for rival; no significant change for steady"
    (acme,) = changes.filter_rows(system="acme").to_rows()
    shared_slice = slice(5, None)
    assert (acme["old"], acme["new"], acme["n"]) == pytest.approx(
        (compute_expected_chrf(POOR_OUTPUT, shared_slice), compute_expected_chrf(GOOD_OUTPUT, shared_slice), 55)
    )
    assert changes.filter_rows(system="steady")["p_value"] == [1]


def test_scores_on_other_texts_are_not_compared(release_workspace):
    context = build_context(release_workspace, "june")
    changes = cross_testset.build_testset_changes_table(
        context, CHRF, cross_testset.find_comparable_testsets(context)[1]
    )
    assert not len(changes)
    assert "other texts" in changes.notes[0]
