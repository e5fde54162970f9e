import numpy as np
import pytest
from sacrebleu.metrics import BLEU
from sacrebleu.significance import PairedTest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from mtassay.db.repositories.catalog import load_translations
from mtassay.measures.metrics.score_definition import compute_mean_score
from mtassay.measures.stats.resampling import apply_holm_correction, assign_blocks, assign_rank_groups, resample_scores
from mtassay.queries.core.score_definitions import require_score_definition
from mtassay.queries.scores import system_comparison
from mtassay.queries.scores.ranking import SignificanceOptions
from mtassay.queries.scores.significance import build_significance_table
from mtassay.queries.summaries.scores_summary import summarize_comparison
from tests.support.workspaces import add_texts, build_context, get_cli_rows, run_cli

TEST_METHODS = ["bootstrap", "randomisation"]


def build_mean_statistics(scores):
    scores = np.asarray(scores, float)
    return np.stack([scores, np.ones_like(scores)])


@pytest.mark.parametrize("test_method", TEST_METHODS)
def test_identical_systems_and_one_changed_segment(workspace, test_method):
    reference = [f"the {n} quick brown foxes jump over dog {n}" for n in range(100)]
    output = [line.replace("quick", "fast") for line in reference]
    add_texts(workspace, {"a": output, "b": output, "c": ["nothing alike", *output[1:]]}, {"ref": reference})
    result_rows = get_cli_rows(workspace, "report", "t", "significance", "--metric", "bleu", "--test", test_method)
    assert [(row["system_a"], row["system_b"]) for row in result_rows] == [("a", "b"), ("a", "c"), ("b", "c")]
    assert (result_rows[0]["delta"], result_rows[0]["p_value"]) == (0, 1)
    assert result_rows[1]["delta"] > 0
    assert result_rows[1]["p_value"] > 0.05


@pytest.mark.parametrize("test_method", TEST_METHODS)
def test_large_differences_stay_significant_after_holm_correction_with_26_systems(test_method):
    scores = np.random.default_rng(0).normal(size=(26, 200)) + 2 * np.arange(26)[:, None]
    assert (
        resample_scores(build_mean_statistics(scores), compute_mean_score, test_method).p_adjusted[
            np.triu_indices(26, 1)
        ]
        < 0.05
    ).all()


def test_holm_matches_statsmodels():
    p_values = np.random.default_rng(0).random(40) ** 4
    assert apply_holm_correction(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


@pytest.mark.parametrize("test_method", TEST_METHODS)
@pytest.mark.parametrize("size", [400, 20_000])
def test_means_agree_with_the_t_test_also_in_blocks(test_method, size):
    scores = np.random.default_rng(size).normal(size=(2, size))
    scores[0] += 1.8 * np.sqrt(2 / size) - (scores[0] - scores[1]).mean()
    units = np.array(
        [[np.bincount(assign_blocks(size), row) for row in side] for side in build_mean_statistics(scores)]
    )
    actual, expected = resample_scores(units, compute_mean_score, test_method), stats.ttest_rel(*scores)
    standard_error = stats.sem(scores[0] - scores[1])
    assert actual.p_value[0, 1] == pytest.approx(expected.pvalue, abs=0.025)
    assert (actual.delta_low[0, 1], actual.delta_high[0, 1]) == pytest.approx(
        expected.confidence_interval(), abs=0.25 * standard_error
    )
    assert actual.min_detectable_difference[0, 1] == pytest.approx(2.8 * standard_error, rel=0.1)


def test_randomization_and_intervals_agree_with_sacrebleu(sample):
    context = build_context(sample, "sample", systems=("t5-small", "t5-small-beam"))
    named_outputs = [
        (system.name, load_translations(context.db, context.testset, system)) for system in context.outputs
    ]
    metrics = {"BLEU": BLEU(references=[load_translations(context.db, context.testset, context.references[0])])}
    pair_flags = ["--system", "t5-small", "--system", "t5-small-beam", "--metric", "bleu", "--resample", "segment"]
    (actual,) = get_cli_rows(sample, "report", "sample", "significance", *pair_flags, "--test", "randomisation")
    expected = PairedTest(named_outputs, metrics, None, "ar", 3000)()[1]["BLEU"][1]
    assert actual["p_value"] == pytest.approx(expected.p_value, abs=0.04)
    leaderboard = {row["system"]: row for row in get_cli_rows(sample, "report", "sample", "leaderboard", *pair_flags)}
    half_width = PairedTest(named_outputs, metrics, None, "bs", 1000)()[1]["BLEU"][0].ci
    assert leaderboard["t5-small"]["high"] - leaderboard["t5-small"]["low"] == pytest.approx(2 * half_width, rel=0.1)


def test_a_group_ends_at_the_first_system_that_a_member_beats():
    p_values = np.ones((4, 4))
    p_values[0, 2] = p_values[2, 0] = 0.01
    assert assign_rank_groups(np.arange(4), p_values).tolist() == [1, 1, 2, 2]


def test_document_resampling_widens_the_interval_for_correlated_segments(workspace):
    reference = [f"one two three four {n}" for n in range(120)]
    output = [line if n // 20 % 2 else "one" for n, line in enumerate(reference)]
    add_texts(workspace, {"a": output}, {"ref": reference}, documents=[f"d{n // 20}" for n in range(120)])
    (narrow,), (wide,) = (
        get_cli_rows(workspace, "report", "t", "leaderboard", "--resample", unit) for unit in ("segment", "document")
    )
    assert wide["high"] - wide["low"] > 3 * (narrow["high"] - narrow["low"])


@pytest.mark.parametrize(("document_count", "expected_unit"), [(9, "segment"), (10, "document")])
def test_documents_are_resampled_by_default_where_there_are_enough(workspace, document_count, expected_unit):
    reference = [f"one two three four {n}" for n in range(90)]
    outputs = {
        name: [line if n % step else "one" for n, line in enumerate(reference)] for name, step in (("a", 4), ("b", 7))
    }
    add_texts(workspace, outputs, {"ref": reference}, documents=[f"d{n % document_count}" for n in range(90)])
    arguments = ("report", "t", "significance", "--metric", "chrf")
    assert get_cli_rows(workspace, *arguments) == get_cli_rows(workspace, *arguments, "--resample", expected_unit)
    method_note = build_significance_table(build_context(workspace), ("chrf",)).notes[0]
    assert (
        "of 10 documents." if expected_unit == "document" else "of 90 segments. With only 9 documents"
    ) in method_note


def test_documents_cannot_be_resampled_where_there_are_none(workspace):
    add_texts(workspace, {"a": ["x"]}, {"ref": ["x"]})
    result = run_cli(workspace, "report", "t", "leaderboard", "--resample", "document", fails=True)
    assert "no documents" in result.err


def test_wins_ties_and_losses_sum_to_the_segment_count(workspace):
    add_texts(workspace, {"a": ["x y", "x", "q", "x y"], "b": ["x", "x", "x y", ""]}, {"ref": ["x y"] * 4})
    context = build_context(workspace)
    comparison = system_comparison.PairwiseComparison(*context.outputs, SignificanceOptions())
    for metric in ("chrf", "ter"):
        assert system_comparison.build_outcomes_table(context, comparison, require_score_definition(context, metric))[
            "segments"
        ] == [2, 1, 1]
    assert "no significant difference" in summarize_comparison(
        context, comparison, require_score_definition(context, "ter")
    )
