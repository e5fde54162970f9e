from itertools import combinations

import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats import inter_rater

from mtassay.measures.stats import agreement as formulas
from mtassay.measures.stats.agreement import RatingDesign, RatingValues, describe_agreement_strength, estimate_agreement
from mtassay.measures.stats.cohen_kappa import RaterPairs, RaterPairSums
from mtassay.measures.stats.cohen_kappa import compute_light_kappa as mean_kappa

SHAPES = st.tuples(st.integers(2, 5), st.integers(6, 30))
COMPLETE_MATRICES = arrays(float, SHAPES, elements=st.sampled_from([1.0, 2.0, 3.0, 5.0]), fill=st.nothing())
SPARSE_MATRICES = arrays(float, SHAPES, elements=st.sampled_from([1.0, 2.0, 3.0, 5.0, np.nan]), fill=st.nothing())


def build_answers(matrix, level="nominal"):
    """Build answers from `matrix`, which has one row per rater and one column per item."""
    raters, items = np.nonzero(~np.isnan(matrix))
    return RatingValues(RatingDesign.from_ratings(items, raters, items), matrix[raters, items], level)


def compute_light_kappa(matrix, weights="none"):
    answers = build_answers(matrix)
    return mean_kappa(RaterPairSums(answers, RaterPairs.from_design(answers.design)), weights)


@settings(max_examples=60)
@given(SPARSE_MATRICES, st.sampled_from(["nominal", "ordinal", "interval"]))
def test_alpha_matches_the_krippendorff_package(matrix, level):
    answers = build_answers(matrix, level)
    assume(len(answers.distinct_values) > 1)
    assert formulas.compute_krippendorff_alpha(answers).value == pytest.approx(
        krippendorff.alpha(matrix, level_of_measurement=level)
    )


@settings(max_examples=40)
@given(COMPLETE_MATRICES)
def test_fleiss_matches_statsmodels(matrix):
    assume(np.ptp(matrix))
    expected = inter_rater.fleiss_kappa(inter_rater.aggregate_raters(matrix.T)[0])
    assert formulas.compute_fleiss_kappa(build_answers(matrix)).value == pytest.approx(expected)


@settings(max_examples=40)
@given(SPARSE_MATRICES, st.sampled_from(["none", "linear", "quadratic"]))
def test_light_is_the_mean_of_scikit_learns_kappas(matrix, weights):
    paired_ratings = [np.array(pair)[:, ~np.isnan(pair).any(axis=0)].astype(int) for pair in combinations(matrix, 2)]
    options = {"labels": range(1, 6), "weights": None if weights == "none" else weights}
    kappas = [cohen_kappa_score(*pair, **options) for pair in paired_ratings if pair.shape[1] >= 5 and np.ptp(pair)]
    assume(kappas)
    assert compute_light_kappa(matrix, weights).value == pytest.approx(np.mean(kappas), abs=1e-9)


def test_cohens_interval_matches_statsmodels():
    table = np.array([[20, 5], [10, 15]])
    matrix = np.repeat([[0.0, 0, 1, 1], [0, 1, 0, 1]], table.ravel(), axis=1)
    actual, expected = compute_light_kappa(matrix), inter_rater.cohens_kappa(table)
    assert actual.value == pytest.approx(0.4)
    assert (actual.low, actual.high) == pytest.approx((expected.kappa_low, expected.kappa_upp), abs=0.015)
    assert formulas.compute_raw_agreement(build_answers(matrix)).value == pytest.approx(0.7)


def compute_chance_corrected_estimates(matrix):
    answers = build_answers(matrix)
    return [
        *(compute_light_kappa(matrix, weights) for weights in ("none", "linear", "quadratic")),
        formulas.compute_fleiss_kappa(answers),
        formulas.compute_wmt_kappa(answers),
        *(formulas.compute_krippendorff_alpha(build_answers(matrix, level)) for level in ("nominal", "ordinal")),
    ]


def test_kappas_p_value_is_the_t_test_of_its_jackknife():
    matrix = np.repeat([[0.0, 0, 1, 1], [0, 1, 0, 1]], [2, 3, 3, 42], axis=1)
    replicates = [cohen_kappa_score(*np.delete(matrix, item, axis=1)) for item in range(50)]
    actual = compute_light_kappa(matrix)
    assert actual.p_value == pytest.approx(2 * stats.t.sf(1 / 3 / np.sqrt(49 * np.var(replicates)), 49))
    assert actual.low < 0 and actual.p_value > 0.05


@settings(max_examples=60)
@given(COMPLETE_MATRICES)
def test_p_is_significant_exactly_when_the_interval_excludes_zero(matrix):
    for actual in compute_chance_corrected_estimates(matrix):
        assert np.isnan(actual.p_value) == np.isnan(actual.low)
        assert (actual.p_value < 0.05) == (actual.low > 0 or actual.high < 0)


@pytest.mark.parametrize("shares", [(1 / 3, 1 / 3, 1 / 3), (0.05, 0.9, 0.05)])
def test_random_raters_are_rarely_significant_even_with_rare_answers(shares):
    matrices = np.random.default_rng(3).choice([-1.0, 0, 1], (300, 2, 50), p=shares)
    p_values = np.array([[e.p_value for e in compute_chance_corrected_estimates(matrix)] for matrix in matrices])
    assert (p_values < 0.05).mean(axis=0).max() < 0.08


def test_every_coefficient_has_power_and_coverage_at_moderate_agreement():
    rng, estimates = np.random.default_rng(4), []
    for _ in range(300):  # the second rater copies half of the answers, so every coefficient is 0.5
        first, second = rng.choice([-1.0, 0, 1], (2, 60))
        matrix = np.array([first, np.where(rng.random(60) < 0.5, first, second)])
        estimates.append([(e.p_value < 0.05, e.low < 0.5 < e.high) for e in compute_chance_corrected_estimates(matrix)])
    power, coverage = np.mean(estimates, axis=0).T
    assert power.min() > 0.9
    assert 0.91 < coverage.min() <= coverage.max() < 0.985


def test_lights_test_has_a_5_percent_false_positive_rate():
    rng = np.random.default_rng(1)
    p_values = [
        compute_light_kappa(rng.choice(3, (4, 60), p=[0.6, 0.3, 0.1]).astype(float)).p_value for _ in range(600)
    ]
    assert 0.03 < np.mean(np.array(p_values) < 0.05) < 0.07


def test_alphas_interval_has_95_percent_coverage():
    rng, coverage_results = np.random.default_rng(2), []
    for _ in range(600):  # rater noise variance equals item variance, so alpha is 0.5
        matrix = rng.normal(size=100) + rng.normal(size=(4, 100))
        matrix[rng.random(matrix.shape) < 0.3] = np.nan
        actual = formulas.compute_krippendorff_alpha(build_answers(matrix, "interval"))
        coverage_results.append(actual.low < 0.5 < actual.high)
    assert 0.92 < np.mean(coverage_results) < 0.98


def test_wmts_kappa_takes_ties_from_all_judgments():
    matrix = np.array([[1, 1, 0, -1, 0], [1, -1, 0, -1, np.nan]])
    chance_agreement = (3 / 9) ** 2 + 2 * (3 / 9) ** 2
    assert formulas.compute_wmt_kappa(build_answers(matrix)).value == pytest.approx(
        (0.75 - chance_agreement) / (1 - chance_agreement)
    )


@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval"])
def test_one_label_throughout_leaves_only_raw_agreement(level):
    answers = build_answers(matrix := np.full((3, 9), 0.1), level)
    assert formulas.compute_raw_agreement(answers).value == 1
    kappas = [compute_light_kappa(matrix, weights) for weights in ("none", "linear", "quadratic")]
    for actual in (formulas.compute_krippendorff_alpha(answers), formulas.compute_fleiss_kappa(answers), *kappas):
        assert np.isnan(actual.value) and "same answer" in actual.reason


def test_sparse_data_gives_no_interval_and_disjoint_raters_give_no_value():
    skewed_matrix = np.zeros((2, 200))
    skewed_matrix[0, :3] = 1
    assert np.isnan(estimate_agreement(formulas.compute_krippendorff_alpha, build_answers(skewed_matrix), False).low)
    disjoint_answers = build_answers(np.array([[1, np.nan], [np.nan, 2]]))
    assert (
        estimate_agreement(formulas.compute_raw_agreement, disjoint_answers, False).reason == "no item has two ratings"
    )


def test_landis_and_koch_labels():
    expected = ["poor", "slight", "slight", "fair", "moderate", "substantial", "almost perfect"]
    assert [describe_agreement_strength(value) for value in (-0.1, 0.166, 0.2, 0.332, 0.5, 0.8, 0.81)] == expected
