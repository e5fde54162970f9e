"""Seeded simulations of error rates, coverage and power. `pytest -s` prints each rate."""

import numpy as np
import pytest
from scipy import stats

from mtassay.measures.metrics.score_definition import compute_mean_score
from mtassay.measures.stats.inference import compute_error_margins, run_welch_tests
from mtassay.measures.stats.intervals import approximate_t_quantile
from mtassay.measures.stats.resampling import resample_scores

TRIAL_COUNT = 400
# The nominal 5%, plus 2.5 standard errors of the simulation.
MAX_ERROR_RATE = 0.05 + 2.5 * np.sqrt(0.05 * 0.95 / TRIAL_COUNT)


def resample_means(means, sizes=None, test="auto"):
    weights = np.ones_like(means) * (1 if sizes is None else sizes)
    return resample_scores(np.stack([means * weights, weights]), compute_mean_score, test, sizes)


def simulate_rates(run_trial, trial_count=TRIAL_COUNT):
    generator = np.random.default_rng(0)
    rates = np.mean([run_trial(generator) for _ in range(trial_count)], axis=0)
    print(rates)
    return rates


def draw_document_means(generator, document_count):
    """Return two equal systems' means on documents of unequal size. A fifth of the variance is between documents."""
    sizes = generator.geometric(1 / 8, document_count)
    return generator.normal(size=(2, document_count)) * np.sqrt(0.2 + 0.8 / sizes), sizes


@pytest.mark.parametrize("document_count", [10, 20, 60])
def test_documents_keep_the_false_positive_rate_and_coverage(document_count):
    def run_trial(generator):
        result = resample_means(*draw_document_means(generator, document_count))
        return result.p_value[0, 1] < 0.05, not result.low[0] <= 0 <= result.high[0]

    assert (simulate_rates(run_trial) < MAX_ERROR_RATE).all()


def test_resampling_correlated_segments_inflates_the_false_positive_rate():
    def run_trial(generator):
        scores = generator.normal(0, 0.2**0.5, (2, 10)).repeat(8, axis=1) + generator.normal(0, 0.8**0.5, (2, 80))
        return resample_means(scores).p_value[0, 1] < 0.05

    assert simulate_rates(run_trial) > 0.15


@pytest.mark.parametrize(("unit_count", "test"), [(6, "auto"), (10, "auto"), (30, "auto"), (10, "bootstrap")])
def test_small_sample_intervals_cover_and_agree_with_p(unit_count, test):
    def run_trial(generator):
        result = resample_means(generator.normal([[1], [0]], 1, (2, unit_count)), test=test)
        low, high = result.delta_low[0, 1], result.delta_high[0, 1]
        assert (result.p_value[0, 1] < 0.05) == (low > 0 or high < 0)
        return not low <= 1 <= high, not result.low[0] <= 1 <= result.high[0]

    assert (simulate_rates(run_trial) < MAX_ERROR_RATE).all()


def test_intervals_of_skewed_scores_cover():
    def run_trial(generator):
        result = resample_means(generator.exponential(size=(1, 20)))
        return not result.low[0] <= 1 <= result.high[0]

    assert simulate_rates(run_trial) < MAX_ERROR_RATE


def test_five_units_give_no_significance_and_no_bounded_difference():
    result = resample_means(np.array([[5.0, 6, 7, 8, 9], [0, 0, 0, 0, 0]]))
    assert result.p_value[0, 1] >= 2 / 2**5
    assert np.isnan([result.delta_low[0, 1], result.delta_high[0, 1], result.min_detectable_difference[0, 1]]).all()


@pytest.mark.parametrize(("system_count", "unit_count"), [(2, 100), (6, 12), (6, 20), (6, 100)])
def test_the_minimum_detectable_difference_has_80_percent_power_after_holm_correction(system_count, unit_count):
    def draw_scores(generator):
        return generator.normal(size=(system_count, unit_count))

    def run_trial(generator):
        scores = draw_scores(generator)
        scores[0] += difference
        return resample_means(scores).p_adjusted[0, 1] < 0.05

    difference = simulate_rates(lambda g: resample_means(draw_scores(g)).min_detectable_difference[0, 1], 30)
    assert 0.75 < simulate_rates(run_trial, 300) < 0.92


def test_welch_tests_and_student_intervals_keep_their_error_rates():
    def run_trial(generator):
        samples = generator.normal(0, 1, 40), generator.normal(0, 3, 8)
        means, deviations, counts = np.array([(s.mean(), s.std(ddof=1), len(s)) for s in samples]).T
        p_value = run_welch_tests(means, deviations, counts, np.array([0]), np.array([1]))[0]
        return p_value < 0.05, abs(means[1]) > compute_error_margins(deviations, counts)[1]

    assert (simulate_rates(run_trial) < MAX_ERROR_RATE).all()


@pytest.mark.parametrize("probability", [0.8, 0.975, 0.999])
def test_t_quantiles_match_scipy(probability):
    degrees_of_freedom = np.array([5.0, 9, 49, 999])
    expected = stats.t.ppf(probability, degrees_of_freedom)
    assert approximate_t_quantile(probability, degrees_of_freedom) == pytest.approx(expected, rel=0.03)
