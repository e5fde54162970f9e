"""Fit the rule weights to human ratings, constrained so that every weight remains a penalty.

Ratings are converted to ranks, so any scale is valid. The fit is least squares regularized towards prior weights,
because the weight of a rule that rarely matches would otherwise be fitted to noise.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mtassay.measures.arrays import FloatArray, IntArray
from mtassay.measures.stats.correlation import RankedVariable

MIN_PRIOR_FRACTION = 0.25  # the lower bound of a fitted weight, as a fraction of its prior weight
FOLD_COUNT = 5
MIN_RATED_SEGMENTS, MIN_RATED_DOCUMENTS = 100, 10
_RESAMPLE_COUNT = 400
_PRIOR_STRENGTH_IN_SEGMENTS = 8  # the ratio of unexplained to explained variance at a correlation of 1/3


@dataclass(frozen=True)
class RatedSegments:
    """For each rated segment: its matches per sentence by rule, and its quality, where higher is better."""

    match_rates: FloatArray
    quality: FloatArray

    def select_rows(self, rows: np.ndarray) -> RatedSegments:
        return RatedSegments(self.match_rates[rows], self.quality[rows])


def _standardize_ranks(values: FloatArray) -> FloatArray:
    ranks = RankedVariable(values).ranks
    return (ranks - ranks.mean()) / (ranks.std() or 1)


def fit_weights(datasets: Sequence[RatedSegments], prior_weights: FloatArray, regularization: float) -> FloatArray:
    """Return weights fitted to `datasets`, in the units of `prior_weights` up to a common factor.

    All datasets have equal weight, and each has its own intercept. `regularization` is the strength of the shrinkage
    towards `prior_weights`.
    """
    from scipy.optimize import nnls

    penalty_matrices = [
        (rated_segments.match_rates - rated_segments.match_rates.mean(axis=0)) * prior_weights
        for rated_segments in datasets
    ]
    standard_deviation = np.mean([penalties.sum(axis=1).std() for penalties in penalty_matrices]) or 1
    gram = (
        np.mean([penalties.T @ penalties / len(penalties) for penalties in penalty_matrices], axis=0)
        / standard_deviation**2
    )
    moments = [
        -_standardize_ranks(dataset.quality) @ penalties / len(penalties)
        for dataset, penalties in zip(datasets, penalty_matrices, strict=True)
    ]
    moment = np.mean(moments, axis=0) / standard_deviation
    # Fit a common scale for the prior weights first, then a separate factor for each weight.
    prior_scale = max(moment.sum() / (gram.sum() or 1), 0.05)
    gram += regularization * np.eye(len(prior_weights))
    target = moment / prior_scale + regularization - gram.sum(axis=1) * MIN_PRIOR_FRACTION
    cholesky_factor = np.linalg.cholesky(gram)
    return prior_weights * (MIN_PRIOR_FRACTION + nnls(cholesky_factor.T, np.linalg.solve(cholesky_factor, target))[0])


def calibrate_weights(rated_segments: RatedSegments, default_weights: FloatArray) -> FloatArray:
    """Return weights fitted to `rated_segments`, scaled so that the mean sentence's penalty equals that under
    `default_weights`.
    """
    weights = fit_weights(
        [rated_segments], default_weights, regularization=_PRIOR_STRENGTH_IN_SEGMENTS / len(rated_segments.quality)
    )
    mean_match_rates = rated_segments.match_rates.mean(axis=0)
    return (
        weights * (mean_match_rates @ default_weights) / (mean_match_rates @ weights)
        if mean_match_rates.any()
        else default_weights
    )


def assign_folds(documents: IntArray) -> IntArray:
    """Return each segment's fold. A document is entirely in one fold, and consecutive `documents` are in different
    folds.
    """
    return np.unique(documents, return_inverse=True)[1] % FOLD_COUNT


def is_significantly_better(
    predictions: FloatArray, baseline_predictions: FloatArray, quality: FloatArray, documents: IntArray
) -> bool:
    """Return whether `predictions` has a higher rank correlation with `quality` than `baseline_predictions`.

    This must hold in 95% of the bootstrap resamples of `documents`.
    """
    differences = (_standardize_ranks(predictions) - _standardize_ranks(baseline_predictions)) * _standardize_ranks(
        quality
    )
    document_differences = np.bincount(np.unique(documents, return_inverse=True)[1], differences)
    rng = np.random.default_rng(0)
    resampled_differences = [
        rng.choice(document_differences, len(document_differences)).sum() for _ in range(_RESAMPLE_COUNT)
    ]
    return bool(np.quantile(resampled_differences, 0.05) > 0)
