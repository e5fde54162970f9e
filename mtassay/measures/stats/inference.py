"""Significance tests and confidence intervals for counts and for unpaired means.

They use the distribution functions of scipy.special, and the tests compare them with scipy.stats, which is too slow to
import in a command.
"""

import numpy as np
from scipy.special import bdtr, ndtri, stdtr, stdtrit

from mtassay.measures.arrays import FloatArray, IntArray, safe_divide
from mtassay.measures.stats.resampling import ALPHA


def run_sign_test(wins: IntArray, losses: IntArray) -> FloatArray:
    """Return the two-sided sign test p-value of `wins` against `losses`, excluding ties: 26 against 9 gives 0.006."""
    return np.minimum(1.0, 2 * bdtr(np.minimum(wins, losses), wins + losses, 0.5))


def compute_wilson_interval(successes: IntArray, trials: IntArray) -> tuple[FloatArray, FloatArray]:
    """Return the bounds of the 95% Wilson score interval, without continuity correction. Both are NaN for 0 trials."""
    z = ndtri(1 - ALPHA / 2)
    center = (successes + z**2 / 2) / (trials + z**2)
    margin = z * np.sqrt(safe_divide(successes * (trials - successes), trials) + z**2 / 4) / (trials + z**2)
    return (center - margin).clip(0), (center + margin).clip(max=1)


def compute_group_statistics(
    groups: IntArray, values: FloatArray, group_count: int
) -> tuple[FloatArray, FloatArray, IntArray]:
    """Return the mean, the standard deviation and the count of `values` in each of `groups`."""
    counts = np.bincount(groups, minlength=group_count)
    means = safe_divide(np.bincount(groups, values, group_count), counts)
    squared_deviations = np.bincount(groups, (values - means[groups]) ** 2, group_count)
    return means, np.sqrt(safe_divide(squared_deviations, (counts - 1).clip(0))), counts


def compute_error_margins(standard_deviations: FloatArray, counts: IntArray) -> FloatArray:
    """Return the half-width of the 95% Student's t interval of each mean."""
    return stdtrit(counts - 1, 1 - ALPHA / 2) * safe_divide(standard_deviations, np.sqrt(counts))


def run_welch_tests(
    means: FloatArray,
    standard_deviations: FloatArray,
    counts: IntArray,
    first_groups: IntArray,
    second_groups: IntArray,
) -> FloatArray:
    """Return the two-sided p-value of Welch's t-test for each pair of `first_groups` and `second_groups`."""
    variances = safe_divide(standard_deviations**2, counts)
    difference_variances = variances[first_groups] + variances[second_groups]
    df_terms = safe_divide(variances**2, counts - 1)
    t = safe_divide(np.abs(means[first_groups] - means[second_groups]), np.sqrt(difference_variances))
    return 2 * stdtr(safe_divide(difference_variances**2, df_terms[first_groups] + df_terms[second_groups]), -t)
