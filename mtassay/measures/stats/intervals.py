"""Small-sample standard errors, and confidence intervals that invert a resampling test.

An inverted interval holds the differences that the test does not reject, so it excludes 0 exactly when p < `ALPHA`.
The last axis of each array indexes the units or the resamples.
"""

from math import ceil
from statistics import NormalDist

import numpy as np

from mtassay.measures.arrays import FloatArray, safe_divide

ALPHA = 0.05
NORMAL_CRITICAL_VALUE = NormalDist().inv_cdf(1 - ALPHA / 2)


def approximate_t_quantile(probability: float, degrees_of_freedom: FloatArray) -> FloatArray:
    """Return an upper quantile of Student's t by Wallace's approximation, which avoids importing scipy."""
    z = NormalDist().inv_cdf(probability) * (8 * degrees_of_freedom + 3) / (8 * degrees_of_freedom + 1)
    return np.sqrt(degrees_of_freedom * np.expm1(z**2 / degrees_of_freedom))


def estimate_jackknife_error(leave_one_out_values: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the jackknife standard error and its degrees of freedom.

    The degrees of freedom are Satterthwaite's, from the kurtosis: they fall from n - 1 to 2 as one unit, such as a
    long document, comes to dominate the variance.
    """
    unit_count = leave_one_out_values.shape[-1]
    squares = (leave_one_out_values - leave_one_out_values.mean(axis=-1, keepdims=True)) ** 2
    degrees_of_freedom = safe_divide(2 * unit_count * squares.mean(axis=-1) ** 2, squares.var(axis=-1))
    return np.sqrt((unit_count - 1) * squares.mean(axis=-1)), np.fmin(degrees_of_freedom, max(unit_count - 1, 1))


def compute_jackknife_margin(leave_one_out_values: FloatArray) -> FloatArray:
    """Return the half-width of the 95% jackknife t interval."""
    standard_errors, degrees_of_freedom = estimate_jackknife_error(leave_one_out_values)
    return standard_errors * approximate_t_quantile(1 - ALPHA / 2, degrees_of_freedom)


def compute_skew_correction(leave_one_out_values: FloatArray) -> FloatArray:
    """Return the Cornish-Fisher shift of the bounds of a 95% CI, positive if the upper tail is the longer."""
    influences = leave_one_out_values.mean(axis=-1, keepdims=True) - leave_one_out_values
    skew_terms = safe_divide((influences**3).sum(axis=-1), (influences**2).sum(axis=-1), 0)
    return skew_terms * (2 * NORMAL_CRITICAL_VALUE**2 + 1) / 6


def invert_bootstrap_test(deltas: FloatArray, null_deltas: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the bounds of the symmetric 95% bootstrap interval around each of `deltas`."""
    margins = _get_critical_value(np.abs(null_deltas))
    return deltas - margins, deltas + margins


def invert_randomization_test(
    deltas: FloatArray, null_deltas: FloatArray, swapped_shares: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return the bounds of the 95% randomization interval around each of `deltas`, or NaN where it is unbounded.

    A true difference x adds x * (1 - 2 * share) to a trial that swaps `swapped_shares` of the segments. The trial is
    as extreme as the observation for x between the two roots of |null - x * (1 - 2 * share)| = |delta - x|.
    """
    roots = (
        safe_divide(deltas[:, None] - null_deltas, 2 * swapped_shares),
        safe_divide(deltas[:, None] + null_deltas, 2 * (1 - swapped_shares)),
    )
    is_unbounded = (swapped_shares == 0) | (swapped_shares == 1)
    low = -_get_critical_value(np.where(is_unbounded, np.inf, -np.minimum(*roots)))
    high = _get_critical_value(np.where(is_unbounded, np.inf, np.maximum(*roots)))
    return np.where(np.isinf(low), np.nan, low), np.where(np.isinf(high), np.nan, high)


def _get_critical_value(values: FloatArray) -> FloatArray:
    """Return the value that an observation must exceed for (1 + extreme count) / (1 + resample count) < `ALPHA`."""
    resample_count = values.shape[-1]
    index = resample_count + 1 - ceil(ALPHA * (resample_count + 1))
    return np.partition(values, index, axis=-1)[..., index]
