"""Tests of the Metrics page's queries other than the correlation table."""

import numpy as np
import pytest
from scipy import stats

from mtassay.queries.core.score_definitions import get_score_definitions
from mtassay.queries.meta_evaluation import correlation_matrices, length_bias, metric_ranking, metric_scatter
from mtassay.queries.meta_evaluation.metric_correlation import build_correlation_table
from mtassay.queries.meta_evaluation.objectives import OBJECTIVES
from mtassay.queries.meta_evaluation.preference_accuracy import PREFERENCES_CRITERION
from mtassay.queries.summaries.meta_evaluation_summary import describe_metric_ranking, summarize_length_bias
from tests.support.synthetic_scores import add_scored_systems, build_score_set, import_score_rows
from tests.support.workspaces import add_texts, build_context, get_shared_workspace

RNG = np.random.default_rng(0)
HUMAN_SCORES = RNG.normal(np.array([[0], [0.1], [0.3], [0.4]]), 1, (4, 200)).round()
GOOD_METRIC_SCORES = HUMAN_SCORES + RNG.normal(0, 0.5, HUMAN_SCORES.shape)
POOR_METRIC_SCORES = HUMAN_SCORES + RNG.normal(np.array([[1], [0], [0], [-1]]), 2, HUMAN_SCORES.shape)
SPARSE_METRIC_SCORES = np.where(np.arange(200) < 20, HUMAN_SCORES, np.nan)


def add_metrics(workspace, human=HUMAN_SCORES, **metrics):
    score_sets = (build_score_set(name, "abcd", values, False) for name, values in metrics.items())
    add_scored_systems(workspace, build_score_set("h", "abcd", human), *score_sets, size=200)


@pytest.fixture(scope="module")
def context(tmp_path_factory):
    return build_context(
        get_shared_workspace(
            tmp_path_factory,
            "metaeval-metrics",
            lambda ws: add_metrics(ws, good=GOOD_METRIC_SCORES, poor=POOR_METRIC_SCORES, few=SPARSE_METRIC_SCORES),
        )
    )


@pytest.mark.parametrize("statistic", OBJECTIVES)
def test_a_large_difference_is_significant_and_matches_the_correlation_table(context, statistic):
    ranking_result = metric_ranking.rank_metrics(context, "h", statistic)
    assert describe_metric_ranking(ranking_result, "h").endswith(") is statistically significant.")
    assert describe_metric_ranking(ranking_result, "h").startswith("good correlates best with h")
    table = build_correlation_table(context, ("good",), ("h",), (OBJECTIVES[statistic].level,), (statistic,))
    assert metric_ranking.build_metric_ranking_table(ranking_result, "MQM")["value"][0] == pytest.approx(
        table["value"][0], abs=1e-5
    )
    assert (
        metric_ranking.build_metric_significance_table(ranking_result).filter_rows(metric_a="good", metric_b="poor")[
            "p_adjusted"
        ][0]
        < 0.05
    )
    assert "few" not in ranking_result.names and "few" in ranking_result.notes[0]


@pytest.mark.parametrize("statistic", OBJECTIVES)
def test_a_metric_does_not_beat_itself_on_another_scale(workspace, statistic):
    add_metrics(workspace, good=GOOD_METRIC_SCORES, twin=100 * GOOD_METRIC_SCORES + 7)
    ranking_result = metric_ranking.rank_metrics(build_context(workspace), "h", statistic)
    assert "is not statistically significant" in describe_metric_ranking(ranking_result, "h")


@pytest.mark.parametrize("human", [HUMAN_SCORES, 1.0 * (HUMAN_SCORES > 1)], ids=["few ties", "many ties"])
def test_noise_is_not_reported_as_correlated_with_human_scores(workspace, human):
    add_metrics(workspace, human, noise=np.random.default_rng(1).normal(size=HUMAN_SCORES.shape))
    for statistic in OBJECTIVES:
        ranking_result = metric_ranking.rank_metrics(build_context(workspace), "h", statistic)
        assert describe_metric_ranking(ranking_result, "h").startswith("No metric correlates significantly")


def test_metrics_are_ranked_by_preferences_alone(workspace):
    add_scored_systems(
        workspace,
        build_score_set("good", "abcd", GOOD_METRIC_SCORES, False),
        build_score_set("bad", "abcd", -GOOD_METRIC_SCORES, False),
        size=200,
    )
    preference_rows = [
        (n + 1, "a", "b", "a" if GOOD_METRIC_SCORES[0, n] > GOOD_METRIC_SCORES[1, n] else "b") for n in range(30)
    ]
    import_score_rows(workspace, [("segment", "system_a", "system_b", "better"), *preference_rows], "--model")
    context = build_context(workspace)
    table = metric_ranking.build_metric_ranking_table(
        metric_ranking.rank_metrics(context, PREFERENCES_CRITERION, ""), "preferences"
    )
    assert list(zip(table["metric"], table["value"], strict=True)) == [
        ("good", 1),
        ("A random baseline", 0.5),
        ("bad", 0),
    ]
    assert "model-labelled" in metric_ranking.get_gold_criteria(context)[PREFERENCES_CRITERION]


def test_a_scatter_point_lists_its_segments(context):
    definitions = get_score_definitions(context)
    point = metric_scatter.build_scatter_table(context, definitions["good"], definitions["h"], "block", 40).to_rows()[6]
    assert (point["system"], point["segments"]) == ("b", list(range(41, 81)))
    assert (point["metric_score"], point["human_score"]) == pytest.approx(
        (GOOD_METRIC_SCORES[1, 40:80].mean(), HUMAN_SCORES[1, 40:80].mean())
    )


def test_ranks_and_disagreements(context):
    definitions = get_score_definitions(context)
    ranks = {
        row["system"]: row
        for row in metric_scatter.build_rank_comparison_table(context, definitions["poor"], definitions["h"]).to_rows()
    }
    for column, values in (("metric_rank", POOR_METRIC_SCORES), ("human_rank", HUMAN_SCORES)):
        assert [ranks[name][column] for name in "abcd"] == list(stats.rankdata(-values.mean(axis=1)))
    rank_differences = (stats.rankdata(POOR_METRIC_SCORES) - stats.rankdata(HUMAN_SCORES)).reshape(HUMAN_SCORES.shape)
    for overrated, index in ((True, rank_differences.argmax()), (False, rank_differences.argmin())):
        first = metric_scatter.build_metric_disagreement_table(
            context, definitions["poor"], definitions["h"], overrated
        ).to_rows()[0]
        assert first["text"] == f"{'abcd'[index // 200]} text {index % 200}"


def test_correlation_between_metrics(context):
    matrix = correlation_matrices.build_correlation_matrix_table(context, False, "segment", "spearman")
    assert matrix.filter_rows(down="poor", across="good")["value"][0] == pytest.approx(
        stats.spearmanr(GOOD_METRIC_SCORES.ravel(), POOR_METRIC_SCORES.ravel())[0]
    )
    assert matrix.filter_rows(down="few", across="good")["n"] == [80]


def test_metrics_against_error_classes(workspace):
    omitted, lexical = np.random.default_rng(0).integers(3, size=(2, 20))
    add_scored_systems(workspace, build_score_set("m", "a", [-omitted - lexical / 4], False), systems="a", size=20)
    counts = [("a", n + 1, omitted[n], lexical[n]) for n in range(20)]
    import_score_rows(workspace, [("system", "segment", "omitted", "lexical"), *counts], "--wide", "errors")
    matrix = correlation_matrices.build_error_class_table(build_context(workspace), "segment", "pearson")
    expected = {
        name: stats.pearsonr(omitted + lexical / 4, error_counts)[0]
        for name, error_counts in (("omitted", omitted), ("lexical", lexical))
    }
    assert dict(zip(matrix["down"], matrix["value"], strict=True)) == pytest.approx(expected)


def test_length_bias_is_relative_to_the_human_preference(workspace):
    lengths = np.random.default_rng(0).permuted(np.tile([[3], [5]], 80), axis=0)
    length_biased_scores = np.where(np.arange(80) < 60, lengths, -lengths)
    score_sets = [
        build_score_set("h", "ab", length_biased_scores),
        *(
            build_score_set(n, "ab", v, False)
            for n, v in {"long": lengths, "short": -lengths, "fair": length_biased_scores}.items()
        ),
    ]
    add_texts(
        workspace,
        {s: ["word " * n for n in system_lengths] for s, system_lengths in zip("ab", lengths, strict=True)},
        score_sets=score_sets,
    )
    table = length_bias.build_length_bias_table(build_context(workspace), "h")
    assert (table["metric"], table["people"], table["bias"]) == (
        ["long", "fair", "short"],
        [0.75] * 3,
        [0.25, 0, -0.75],
    )
    assert summarize_length_bias(table) == (
        "long favours the longer translation more than raters do. "
        "short favours the shorter translation more than raters do."
    )
