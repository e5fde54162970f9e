"""Tests of the `correlation` table against SciPy, sacrebleu and mt-metrics-eval."""

from itertools import permutations

import numpy as np
import pytest
import sacrebleu
from scipy import stats

from mtassay.ingest.records import Score, ScoreSet
from tests.support.synthetic_scores import add_scored_systems, build_score_set, generate_texts, import_score_rows
from tests.support.workspaces import add_texts, create_shared_fixture, get_cli_rows, run_cli

REFERENCE, SYSTEMS = generate_texts(30, {"a": 0.1, "b": 0.25, "c": 0.4, "d": 0.5})
PENALTIES = np.random.default_rng(0).poisson(np.array([[1], [2], [4], [3]]), (4, 30)).astype(float)
PENALTIES[:, :4] = PENALTIES[1, 4] = np.nan
DOCUMENTS = [f"doc{n // 10}" for n in range(30)]


def populate_workspace(workspace):
    penalties = [*PENALTIES, np.zeros(30)]
    mqm = build_score_set("mqm", [*SYSTEMS, "ref"], penalties, direction=-1)
    add_texts(workspace, SYSTEMS, {"ref": REFERENCE}, documents=DOCUMENTS, score_sets=[mqm])


rated_workspace = create_shared_fixture("metaeval-rated", populate_workspace)


def get_correlations(workspace, *flags, testset="t"):
    result_rows = get_cli_rows(workspace, "report", testset, "correlation", *flags)
    return {(row["metric"], row["level"], row["statistic"]): row for row in result_rows}


def get_segment_groups(level, rated_segments):
    if level == "system":
        return [range(5, 30)]
    if level == "document":
        return [[n for n in rated_segments if n // 10 == document] for document in range(3)]
    size = 8 if level == "block" else 1
    return [rated_segments[n : n + size] for n in range(0, len(rated_segments) - size + 1, size)]


@pytest.mark.parametrize("level", ["system", "document", "block", "segment"])
def test_each_level_matches_scipy_on_sacrebleu_scores_of_the_rated_segments(rated_workspace, level):
    """The rated reference is excluded, and both TER and MQM are negated."""
    correlations = get_correlations(rated_workspace, "--level", level, "--block", 8)
    for name, sacrebleu_metric, sign in (("chrf", sacrebleu.CHRF(), 1), ("ter", sacrebleu.TER(), -1)):
        points = [
            (
                sign * sacrebleu_metric.corpus_score([lines[n] for n in group], [[REFERENCE[n] for n in group]]).score,
                -system_penalties[group].mean(),
            )
            for lines, system_penalties in zip(SYSTEMS.values(), PENALTIES, strict=True)
            for group in get_segment_groups(level, np.flatnonzero(~np.isnan(system_penalties)))
        ]
        for statistic, scipy_function in (
            ("pearson", stats.pearsonr),
            ("spearman", stats.spearmanr),
            ("kendall", stats.kendalltau),
        ):
            x, y = np.array(points).round(10).T
            row, (value, p_value) = correlations[name, level, statistic], scipy_function(x, y)
            if level == "system" and statistic != "pearson":  # the p-value of four ranks is exact
                p_value = np.mean([abs(scipy_function(x, order)[0]) > abs(value) - 1e-9 for order in permutations(y)])
            assert (row["value"], row["p_value"]) == pytest.approx((value, p_value), abs=1e-6)
            assert row["n"] == len(points)


def test_two_systems_have_an_accuracy_and_no_correlation(rated_workspace):
    flags = ("--system", "a", "--system", "c", "--level", "system")
    correlations = get_correlations(rated_workspace, *flags)
    assert (
        correlations["bleu", "system", "accuracy"]["value"],
        correlations["bleu", "system", "pearson"]["value"],
    ) == (
        1,
        None,
    )
    assert "at least 3 systems" in run_cli(rated_workspace, "report", "t", "correlation", *flags).err


@pytest.mark.parametrize("flags", [("--metric", "blue"), ("--criterion", "x"), ("--block", "0"), ("--level", "word")])
def test_invalid_flags_are_named(rated_workspace, flags):
    assert flags[1] in run_cli(rated_workspace, "report", "t", "correlation", *flags, fails=True).err


def test_a_constant_metric_has_no_correlation_and_the_baselines_accuracy(workspace):
    human = np.array([[1, 1], [1, 2], [2, 3]])
    add_scored_systems(
        workspace,
        build_score_set("h", "abc", human),
        build_score_set("m", "abc", np.ones((3, 2)), False),
        systems="abc",
        size=2,
    )
    correlations = get_correlations(workspace)
    assert correlations["m", "segment", "pearson"]["value"] is None
    row = correlations["m", "segment", "tie_accuracy"]
    assert row["value"] == row["baseline"] == pytest.approx(1 / 6)


def test_systems_rated_on_different_segments_keep_every_rating(workspace):
    metric, human = np.random.default_rng(0).normal(size=(2, 4, 60))
    human[np.arange(60) % 4 != np.arange(4)[:, None]] = np.nan
    add_scored_systems(workspace, build_score_set("h", "abcd", human), build_score_set("m", "abcd", metric, False))
    correlations, is_rated = get_correlations(workspace), ~np.isnan(human)
    assert correlations["m", "segment", "pearson"]["value"] == pytest.approx(
        stats.pearsonr(metric[is_rated], human[is_rated])[0]
    )
    means = metric.mean(axis=1, where=is_rated), np.nanmean(human, axis=1)
    assert correlations["m", "system", "pearson"]["value"] == pytest.approx(stats.pearsonr(*means)[0])
    assert (
        correlations["m", "segment", "tie_accuracy"]["value"]
        is correlations["m", "system", "soft_accuracy"]["value"]
        is None
    )


def test_scores_of_documents_and_of_systems_count_at_their_own_levels(workspace):
    rng, documents = np.random.default_rng(0), ["x"] * 10 + ["y"] * 45 + ["z"] * 5
    metric, by_document, by_system = (
        rng.normal(size=(4, 60)),
        rng.normal(size=(4, 2)),
        rng.normal(size=4),
    )
    document_scores = [
        Score(s, by_document[row, index], document=d) for row, s in enumerate("abcd") for index, d in enumerate("xy")
    ]
    system_score_set = ScoreSet("whole", False, list(map(Score, "abcd", by_system, strict=False)), "whole")
    add_scored_systems(
        workspace,
        ScoreSet("h", True, document_scores, "h"),
        build_score_set("m", "abcd", metric, False),
        system_score_set,
        documents=documents,
    )
    correlations, human = get_correlations(workspace), by_document.mean(axis=1)
    means = np.column_stack([metric[:, :10].mean(axis=1), metric[:, 10:55].mean(axis=1)])
    assert correlations["m", "document", "pearson"]["value"] == pytest.approx(
        stats.pearsonr(means.ravel(), by_document.ravel())[0]
    )
    assert correlations["m", "system", "pearson"]["value"] == pytest.approx(
        stats.pearsonr(metric[:, :55].mean(axis=1), human)[0]
    )
    assert correlations["whole", "system", "pearson"]["value"] == pytest.approx(stats.pearsonr(by_system, human)[0])
    assert correlations["whole", "document", "pearson"]["value"] is None
    assert {level for _, level, _ in correlations} == {"system", "document"}


def test_the_ceiling_is_each_rater_against_the_mean_of_the_others(workspace):
    rng = np.random.default_rng(0)
    quality = rng.normal(size=(4, 60))
    raters = quality + rng.normal(size=(3, 4, 60))
    score_sets = [build_score_set("h", "abcd", rater_scores, rater=f"r{n}") for n, rater_scores in enumerate(raters)]
    add_scored_systems(workspace, *score_sets, build_score_set("m", "abcd", quality, False))
    rater_correlations = [
        stats.pearsonr(rater_scores.ravel(), (raters.sum(axis=0) - rater_scores).ravel())[0] for rater_scores in raters
    ]
    assert get_correlations(workspace)["m", "segment", "pearson"]["ceiling"] == pytest.approx(
        np.mean(rater_correlations)
    )


def test_agreement_with_preferences_matches_manual_calculation(workspace):
    distance = build_score_set("m", "ab", [[1, 1, 5, 2, 1], [2, 3, 1, 2, 9]], False, direction=-1)
    add_scored_systems(workspace, distance, systems="ab", size=5)
    preference_rows = [
        (1, "a", "b", "a"),
        (2, "b", "a", "right"),
        (3, "a", "b", "a"),
        (4, "a", "b", "b"),
        (5, "a", "b", "tie"),
    ]
    import_score_rows(workspace, [("segment", "system_a", "system_b", "better"), *preference_rows])
    row = get_correlations(workspace)["m", "segment", "accuracy"]
    # Two concordant pairs, one discordant, and a metric tie that counts as 0.5. The human tie is excluded.
    assert (row["criterion"], row["value"], row["n"]) == ("(preferences)", 2.5 / 4, 4)


def test_the_ceiling_of_preferences_matches_manual_calculation(workspace):
    add_scored_systems(workspace, build_score_set("m", "ab", [[1, 1], [2, 2]], False), systems="ab", size=2)
    preference_rows = [(1, "x", "a"), (1, "y", "a"), (1, "z", "b"), (2, "x", "b"), (2, "y", "b")]
    header = ("system_a", "system_b", "segment", "rater", "better")
    import_score_rows(workspace, [header, *(("a", "b", *row) for row in preference_rows)])
    assert get_correlations(workspace)["m", "segment", "accuracy"]["ceiling"] == 2 / 4


def test_an_imported_metric_is_ranked_tested_and_correlated(workspace):
    add_texts(
        workspace,
        SYSTEMS,
        {"ref": REFERENCE},
        score_sets=[build_score_set("mqm", SYSTEMS, PENALTIES, direction=-1)],
    )
    values = [
        (s, n + 1, 1 - np.nan_to_num(p) / 8)
        for s, system_penalties in zip(SYSTEMS, PENALTIES, strict=True)
        for n, p in enumerate(system_penalties)
    ]
    import_score_rows(workspace, [("system", "segment", "score"), *values], "--metric", "comet")
    assert get_correlations(workspace)["comet", "segment", "pearson"]["value"] == pytest.approx(1)
    assert get_cli_rows(workspace, "report", "t", "leaderboard", "--metric", "comet")[0]["system"] == "a"
    assert sum(row["metric"] == "comet" for row in get_cli_rows(workspace, "report", "t", "significance")) == 6


# Results of mt-metrics-eval on WMT23 English-German, against MQM.
PUBLISHED_CORRELATIONS = {
    "bleu": (0.9267, 59 / 66, 0.857, 0.1921, 0.1929, 0.1366, 0.5196),
    "chrf": (0.8756, 54 / 66, 0.837, 0.2320, 0.2617, 0.1860, 0.5192),
    "COMET-refA": (0.9881, 64 / 66, 0.960, 0.4324, 0.5784, 0.4184, 0.5740),
}


def test_the_values_of_mt_metrics_eval(wmt23):
    correlations = get_correlations(wmt23, "--criterion", "mqm", testset="wmt23")
    keys = [("system", s) for s in ("pearson", "accuracy", "soft_accuracy")]
    keys += [("segment", s) for s in ("pearson", "spearman", "kendall", "tie_accuracy")]
    for metric, published in PUBLISHED_CORRELATIONS.items():
        for key, expected in zip(keys, published, strict=True):
            # mt-metrics-eval estimates soft accuracy by sampling, so its tolerance is larger.
            assert correlations[metric, *key]["value"] == pytest.approx(
                expected, abs=0.01 if "soft" in key[1] else 5.1e-5
            )
