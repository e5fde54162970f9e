"""Tests of the sign test, the Wilson interval and Welch's test against scipy.stats."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from mtassay.measures.stats.inference import (
    compute_error_margins,
    compute_group_statistics,
    compute_wilson_interval,
    run_sign_test,
    run_welch_tests,
)


def test_the_sign_test_gives_stymnes_values():
    assert run_sign_test(np.array([26, 12, 0]), np.array([9, 11, 0])) == pytest.approx([0.0060, 1, 1], abs=5e-5)


@settings(max_examples=50)
@given(st.tuples(st.integers(0, 500), st.integers(0, 500)).filter(any))
def test_the_sign_test_and_the_wilson_interval_match_scipy(counts):
    wins, losses = counts
    expected = stats.binomtest(wins, wins + losses)
    assert run_sign_test(wins, losses) == pytest.approx(expected.pvalue, rel=1e-9, abs=0)
    assert compute_wilson_interval(wins, wins + losses) == pytest.approx(tuple(expected.proportion_ci(method="wilson")))


@settings(max_examples=30)
@given(st.integers(2, 60), st.integers(2, 60), st.integers(0, 1000))
def test_welchs_test_and_the_error_margins_match_scipy(first_size, second_size, seed):
    generator = np.random.default_rng(seed)
    samples = generator.normal(0, 1, first_size), generator.normal(1, 3, second_size)
    groups = np.repeat([0, 1], [first_size, second_size])
    means, deviations, counts = compute_group_statistics(groups, np.concatenate(samples), 2)
    expected_p_value = stats.ttest_ind(*samples, equal_var=False).pvalue
    assert run_welch_tests(means, deviations, counts, [0], [1]) == pytest.approx([expected_p_value], rel=1e-9, abs=0)
    expected_bounds = [stats.ttest_1samp(sample, 0).confidence_interval().high for sample in samples]
    assert means + compute_error_margins(deviations, counts) == pytest.approx(expected_bounds)
