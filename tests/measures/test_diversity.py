import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import power_divergence

from mtassay.measures.diversity import compute_diversity, compute_log_likelihood, compute_vocabulary_growth
from mtassay.queries.scores.verification import import_lexical_diversity

PACKAGE_FUNCTION_NAMES = {
    "ttr": "ttr",
    "sttr": "msttr",
    "mattr": "mattr",
    "mtld": "mtld",
    "hdd": "hdd",
    "maas": "maas_ttr",
}
LEXICAL_DIVERSITY = import_lexical_diversity()


@given(st.integers(0, 10**6), st.integers(2, 600), st.floats(1.05, 2))
def test_measures_match_the_lexical_diversity_package(seed, length, zipf_exponent):
    ids = np.random.default_rng(seed).zipf(zipf_exponent, length) % 1000
    for name, function in PACKAGE_FUNCTION_NAMES.items():
        actual, expected = getattr(compute_diversity(ids), name), getattr(LEXICAL_DIVERSITY, function)(ids.tolist())
        assert expected == 0 if math.isnan(actual) else actual == pytest.approx(expected)


@pytest.mark.parametrize("length", [0, 52])
def test_mtld_is_undefined_without_a_repeated_word(length):
    actual = compute_diversity(np.arange(length))
    assert (actual.tokens, actual.types) == (length, length)
    assert math.isnan(actual.mtld)


def test_vocabulary_grows_at_each_new_word():
    assert compute_vocabulary_growth(np.array([4, 4, 0, 7, 0])).tolist() == [1, 1, 2, 3, 3]


def test_log_likelihood_matches_scipy_with_a_sign():
    actual = compute_log_likelihood(np.array([30, 70]), np.array([10.0, 190.0]))
    overused, underused = (
        power_divergence(counts, np.array([1, 2]) * sum(counts) / 3, lambda_="log-likelihood").statistic
        for counts in ([30, 10], [70, 190])
    )
    assert actual == pytest.approx([overused, -underused])
