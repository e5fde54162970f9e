"""Tests of correlation coefficients against SciPy, and of pairwise accuracies against their definitions."""

import math
from itertools import permutations

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from mtassay.measures.stats import pairwise
from mtassay.measures.stats.correlation import compute_correlation
from tests.support import naive_accuracy

FAST_SETTINGS = settings(max_examples=60)
SCIPY_FUNCTIONS = {"pearson": stats.pearsonr, "spearman": stats.spearmanr, "kendall": stats.kendalltau}


@FAST_SETTINGS
@given(st.integers(10, 60), st.sampled_from([3, 10, 10**6]), st.integers(0, 999))
def test_coefficients_and_p_values_match_scipy(size, levels, seed):
    x, y = np.random.default_rng(seed).integers(levels, size=(2, size)).astype(float)
    assume(np.ptp(x) and np.ptp(y))
    for name, scipy_function in SCIPY_FUNCTIONS.items():
        actual, expected = compute_correlation(x, y, name), scipy_function(x, y)
        assert (actual.value, actual.p_value) == pytest.approx((expected.statistic, expected.pvalue), abs=1e-7)


@pytest.mark.parametrize("coefficient", ["spearman", "kendall"])
@pytest.mark.parametrize("size", [3, 4, 5, 9, 12])
def test_identical_ranks_have_the_exact_p_value_and_no_interval(coefficient, size):
    actual = compute_correlation(range(size), np.arange(size) ** 2, coefficient)
    assert actual.p_value == pytest.approx(2 / math.factorial(size), rel=1e-9, abs=0)
    assert np.isnan(actual.low)


@settings(max_examples=20)
@given(st.integers(3, 5), st.sampled_from([3, 10**6]), st.integers(0, 999))
def test_small_samples_match_enumeration_with_scipy(size, levels, seed):
    x, y = np.random.default_rng(seed).integers(levels, size=(2, size)).astype(float)
    assume(np.ptp(x) and np.ptp(y))
    assert compute_correlation(x, y).p_value == pytest.approx(stats.pearsonr(x, y).pvalue, abs=1e-7)
    for name in ("spearman", "kendall"):
        values = np.array([SCIPY_FUNCTIONS[name](x, order).statistic for order in permutations(y)])
        actual = compute_correlation(x, y, name)
        assert (actual.value, actual.p_value) == pytest.approx(
            (values[0], np.mean(abs(values) > abs(values[0]) - 1e-9))
        )


@pytest.mark.parametrize("coefficient", ["spearman", "kendall"])
@pytest.mark.parametrize("size", [4, 5, 8, 12])
def test_rank_tests_keep_their_false_positive_rate(coefficient, size):
    samples = np.random.default_rng(size).normal(size=(1000, 2, size))
    correlations = [compute_correlation(x, y, coefficient) for x, y in samples]
    assert np.mean([actual.p_value < 0.05 for actual in correlations]) < 0.065
    assert all(actual.p_value < 0.05 for actual in correlations if actual.low > 0 or actual.high < 0)


def test_pearsons_interval_matches_scipy():
    x, y = np.random.default_rng(0).normal(size=(2, 25))
    actual = compute_correlation(x, x + y)
    assert (actual.low, actual.high) == pytest.approx(tuple(stats.pearsonr(x, x + y).confidence_interval()))


@pytest.mark.parametrize("coefficient", ["spearman", "kendall"])
def test_rank_intervals_have_95_percent_coverage(coefficient):
    rho, rng = 0.6, np.random.default_rng(0)
    true_value = 6 / np.pi * np.arcsin(rho / 2) if coefficient == "spearman" else 2 / np.pi * np.arcsin(rho)
    samples = rng.multivariate_normal([0, 0], [[1, rho], [rho, 1]], (500, 40))
    actual = [compute_correlation(*sample.T, coefficient) for sample in samples]
    assert (
        0.92
        < np.mean([correlation_result.low < true_value < correlation_result.high for correlation_result in actual])
        < 0.985
    )


@pytest.mark.parametrize(
    ("x", "y", "reason"),
    [
        ([1, 2], [2, 1], "at least 3"),
        ([0.3, 0.1 + 0.2, 0.3], [1, 2, 3], "the same"),
        ([1, np.nan, 2], [1, 2, 3], "at least 3"),
    ],
)
def test_an_undefined_correlation_has_its_reason(x, y, reason):
    actual = compute_correlation(x, y)
    assert np.isnan(actual.value)
    assert reason in actual.reason


@FAST_SETTINGS
@given(st.data(), st.integers(2, 5), st.integers(1, 8))
def test_tie_accuracy_is_the_best_of_all_thresholds(data, systems, segments):
    metric = data.draw(
        arrays(
            float,
            (systems, segments),
            elements=st.sampled_from([0, 0.5, 1, 2, 4, 7, np.nan]),
            fill=st.nothing(),
        )
    )
    human = data.draw(
        arrays(float, (systems, segments), elements=st.sampled_from([0, 0, 1, 2, np.nan]), fill=st.nothing())
    )
    assume((np.count_nonzero(~np.isnan(metric + human), axis=0) > 1).any())
    assert np.nanmean(pairwise.compute_tie_accuracy(metric, human).by_segment) == pytest.approx(
        naive_accuracy.compute_tie_accuracy(metric, human)
    )


def test_the_threshold_predicts_a_human_tie():
    actual = pairwise.compute_tie_accuracy(np.array([[7.0], [6], [2]]), np.array([[3.0], [3], [1]]))
    assert (actual.by_segment[0], actual.all_ties_baseline[0], actual.threshold) == pytest.approx((1, 1 / 3, 1))


def test_a_threshold_calibrated_on_a_sample_is_near_optimal(monkeypatch):
    rng = np.random.default_rng(0)
    human = rng.integers(3, size=(6, 3000)).astype(float)
    metric = human + rng.normal(0, 0.4, human.shape)
    exact = pairwise.compute_tie_accuracy(metric, human).by_segment.mean()
    monkeypatch.setattr(pairwise, "MAX_CALIBRATION_PAIRS", 9000)
    assert exact - 0.005 < pairwise.compute_tie_accuracy(metric, human).by_segment.mean() <= exact


def test_pairwise_accuracy_matches_manual_calculation():
    # Of six pairs, the metric reverses one and breaks one human tie.
    assert pairwise.compute_pairwise_accuracy(np.array([1.0, 3, 2, 4]), np.array([1.0, 2, 3, 3])) == pytest.approx(
        4 / 6
    )


@pytest.mark.parametrize(("segments", "trials"), [(3, None), (12, None), (50, 20_000), (300, 20_000)])
def test_soft_accuracy_matches_the_permutation_test(segments, trials):
    rng = np.random.default_rng(segments)
    human = -rng.poisson(0.6, (6, segments)) * rng.choice([1.0, 5], (6, segments))
    metric = human + rng.normal(0, 4, human.shape)
    actual = pairwise.compute_soft_accuracy(metric, human)
    assert actual == pytest.approx(naive_accuracy.compute_soft_accuracy(metric, human, trials), abs=0.01)
    assert pairwise.compute_soft_accuracy(metric[::-1], human[::-1]) == pytest.approx(actual)
