"""Inter-annotator agreement for incomplete designs, in which not every rater rates every item.

    Two raters say yes-yes 20 times, no-no 15 times, yes-no 5 times and no-yes 10 times. They agree
    on 70%, chance would give 50%, and so Cohen's kappa is (0.7 - 0.5) / (1 - 0.5) = 0.4.

Each coefficient is a function of sums. Its confidence interval is a block jackknife: the sums are stored
for each block of segments, and the coefficient is recomputed with each block left out. The p-value is from the
same standard error and t distribution, so it is under 0.05 exactly when the interval excludes 0.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.special import stdtr, stdtrit

from mtassay.measures.arrays import FloatArray, IntArray, safe_divide
from mtassay.measures.stats.resampling import ALPHA, SEED

MeasurementLevel = Literal["nominal", "ordinal", "interval"]
KappaWeights = Literal["none", "linear", "quadratic"]

MAX_JACKKNIFE_BLOCKS = 200
MIN_JACKKNIFE_BLOCKS = 5
# With fewer ratings that differ from the mode, the jackknife interval is far too narrow.
MIN_NON_MODAL_RATINGS = 8
# Under 1, so that the minimum standard error seldom applies where the jackknife is reliable.
_MIN_NULL_ERROR_FRACTION = 0.8
# Coefficients that count exact matches are not meaningful on a scale with more distinct values.
MAX_DISTINCT_VALUES = 1000
CONSTANT_RATINGS_REASON = "every rater gave the same answer throughout, so chance agreement is already 1"
_STRENGTH_LABELS = ((0.2, "slight"), (0.4, "fair"), (0.6, "moderate"), (0.8, "substantial"))


@dataclass(frozen=True)
class Estimate:
    """A coefficient with its confidence interval. An undefined `value` is NaN, and `reason` explains why."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    p_value: float = math.nan
    reason: str = ""


def describe_agreement_strength(value: float) -> str:
    """Return the Landis and Koch (1977) label for the coefficient `value`."""
    rounded_value = round(value, 2)
    return (
        "poor"
        if rounded_value < 0
        else next((label for upper_bound, label in _STRENGTH_LABELS if rounded_value <= upper_bound), "almost perfect")
    )


@dataclass(frozen=True)
class RatingDesign:
    """The assignment of raters to the items that have at least two ratings.

    `rating_indices` indexes those ratings in the caller's arrays, sorted by item and then rater. `items` and `raters`
    are in the same order.
    """

    rating_indices: IntArray
    items: IntArray
    raters: IntArray
    ratings_per_item: IntArray
    item_blocks: IntArray

    @classmethod
    def from_ratings(cls, items: IntArray, raters: IntArray, segments: IntArray) -> RatingDesign:
        """Build the design. Items of one segment are correlated, so they are assigned to the same block."""
        order = np.argsort(items.astype(np.int64) * (int(raters.max(initial=0)) + 1) + raters)
        ratings_per_item = np.unique(items, return_counts=True)[1]
        rating_indices, ratings_per_item = (
            order[np.repeat(ratings_per_item > 1, ratings_per_item)],
            ratings_per_item[ratings_per_item > 1],
        )
        distinct_segments, segment_indices = np.unique(
            segments[rating_indices[np.cumsum(ratings_per_item) - ratings_per_item]], return_inverse=True
        )
        segment_blocks = np.random.default_rng(SEED).permutation(len(distinct_segments)) % MAX_JACKKNIFE_BLOCKS
        return cls(
            rating_indices,
            np.repeat(np.arange(len(ratings_per_item)), ratings_per_item),
            raters[rating_indices],
            ratings_per_item,
            segment_blocks[segment_indices],
        )

    @cached_property
    def block_count(self) -> int:
        return int(self.item_blocks.max(initial=-1)) + 1

    @cached_property
    def rating_blocks(self) -> IntArray:
        return self.item_blocks[self.items]

    @cached_property
    def rater_count(self) -> int:
        return int(np.count_nonzero(np.bincount(self.raters)))

    @property
    def is_complete(self) -> bool:
        return bool((self.ratings_per_item == self.rater_count).all())

    def sum_by_item(self, values: FloatArray) -> FloatArray:
        return np.bincount(self.items, values, len(self.ratings_per_item)).astype(float)

    def sum_by_block(self, item_values: FloatArray | IntArray) -> FloatArray:
        return np.bincount(self.item_blocks, item_values, self.block_count).astype(float)


class RatingValues:
    """The value of each rating from which `design` was built."""

    def __init__(self, design: RatingDesign, all_values: FloatArray, level: MeasurementLevel) -> None:
        self.design, self.all_values, self.level = design, all_values, level
        self.values = all_values[design.rating_indices].astype(float)
        self.distinct_values = np.unique(self.values)
        self.codes = np.searchsorted(self.distinct_values, self.values)

    @cached_property
    def agreeing_pair_counts(self) -> FloatArray:
        """The number of ordered rater pairs that gave the same value, for each item."""
        if len(self.distinct_values) == 2:
            positive_counts = self.design.sum_by_item(self.codes)  # type: ignore[arg-type]
            return (
                positive_counts**2
                + (self.design.ratings_per_item - positive_counts) ** 2
                - self.design.ratings_per_item
            )
        cells, counts = np.unique(self.design.items * len(self.distinct_values) + self.codes, return_counts=True)
        return np.bincount(cells // len(self.distinct_values), counts * (counts - 1)).astype(float)

    @property
    def agreement_fractions(self) -> FloatArray:
        return self.agreeing_pair_counts / (self.design.ratings_per_item * (self.design.ratings_per_item - 1))

    def count_values(self, weights: FloatArray | None = None) -> FloatArray:
        """Return the rating counts, weighted by `weights`, indexed by block and distinct value."""
        shape = self.design.block_count, len(self.distinct_values)
        cells = self.design.rating_blocks * shape[1] + self.codes
        return np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape).astype(float)


def compute_jackknife_sums(block_sums: FloatArray) -> FloatArray:
    """Return, along the first axis, the total of `block_sums` followed by the total without each block."""
    total = block_sums.sum(axis=0, keepdims=True)
    return np.concatenate([total, total - block_sums])


def compute_null_standard_error(ratings: RatingValues, weights: KappaWeights) -> float:
    """Return the standard error of a chance-corrected coefficient if all raters draw at random from the pooled values.

    This is the formula of Fleiss, Cohen and Everitt (1969) for equal marginals, over all pairs of ratings.
    """
    item_sizes = ratings.design.ratings_per_item
    pair_count = float(item_sizes @ (item_sizes - 1.0)) / 2
    if weights == "quadratic" or len(ratings.distinct_values) <= 2:
        return 1 / math.sqrt(pair_count)
    shares = np.bincount(ratings.codes) / len(ratings.codes)
    if weights == "none":
        chance_agreement = shares @ shares
        variance = (chance_agreement + chance_agreement**2 - 2 * (shares**3).sum()) / (1 - chance_agreement) ** 2
    else:
        distances = np.abs(ratings.distinct_values[:, None] - ratings.distinct_values)
        mean_distances = distances @ shares
        chance_disagreement = mean_distances @ shares
        residuals = distances - mean_distances[:, None] - mean_distances + chance_disagreement
        variance = shares @ residuals**2 @ shares / chance_disagreement**2
    return math.sqrt(max(float(variance), 0) / pair_count)


def compute_jackknife_estimate(coefficients: FloatArray, null_standard_error: float = 0.0) -> Estimate:
    """Return the estimate, interval and p-value from `coefficients` computed on the result of `compute_jackknife_sums`.

    If the raters never coincide on a rare value, the replicates hardly vary and a slightly negative coefficient would
    be significant. So `null_standard_error` sets a minimum standard error, which falls to 0 at full agreement.
    """
    value, replicates = float(coefficients[0]), coefficients[1:]
    if math.isnan(value):
        return Estimate(reason=CONSTANT_RATINGS_REASON)
    if len(replicates) < MIN_JACKKNIFE_BLOCKS or np.isnan(replicates).any() or np.ptp(replicates) < 1e-12:
        return Estimate(value)
    degrees_of_freedom = len(replicates) - 1
    min_standard_error = _MIN_NULL_ERROR_FRACTION * null_standard_error * (1 - max(value, 0))
    standard_error = max(math.sqrt(degrees_of_freedom * replicates.var()), min_standard_error)
    margin = float(stdtrit(degrees_of_freedom, 1 - ALPHA / 2)) * standard_error
    p_value = 2 * float(stdtr(degrees_of_freedom, -abs(value) / standard_error))
    return Estimate(value, max(value - margin, min(-1.0, value)), min(value + margin, 1.0), p_value)


def correct_for_chance(observed_disagreement: FloatArray, expected_disagreement: FloatArray) -> FloatArray:
    """Return the chance-corrected agreement, `1 - observed_disagreement / expected_disagreement`."""
    return 1 - safe_divide(observed_disagreement, np.where(expected_disagreement > 1e-11, expected_disagreement, 0))


def _compute_mean_agreement(ratings: RatingValues) -> FloatArray:
    design = ratings.design
    item_counts = design.sum_by_block(np.ones(len(design.ratings_per_item)))
    return safe_divide(
        compute_jackknife_sums(design.sum_by_block(ratings.agreement_fractions)), compute_jackknife_sums(item_counts)
    )


def compute_raw_agreement(ratings: RatingValues) -> Estimate:
    """Return the fraction of an item's rater pairs that gave the same value, averaged over the items."""
    estimate = compute_jackknife_estimate(_compute_mean_agreement(ratings))
    return replace(estimate, low=float(np.maximum(estimate.low, 0)), p_value=math.nan)  # chance does not give 0


def compute_fleiss_kappa(ratings: RatingValues) -> Estimate:
    """Return Fleiss' kappa. All items have equal weight, regardless of their number of ratings."""
    design = ratings.design
    value_weights = compute_jackknife_sums(ratings.count_values(1 / design.ratings_per_item[design.items]))
    chance_agreement = (safe_divide(value_weights, value_weights.sum(axis=1, keepdims=True)) ** 2).sum(axis=1)
    return compute_jackknife_estimate(
        correct_for_chance(1 - _compute_mean_agreement(ratings), 1 - chance_agreement),
        compute_null_standard_error(ratings, "none"),
    )


def compute_wmt_kappa(ratings: RatingValues) -> Estimate:
    """Return WMT's kappa for preference `ratings`, in which 0 is a tie.

    The chance model produces ties at their rate among all judgments, and splits the remainder equally between the two
    other values. All pairs of judgments have equal weight.
    """
    design = ratings.design
    pair_counts = compute_jackknife_sums(design.sum_by_block(design.ratings_per_item * (design.ratings_per_item - 1)))
    observed_agreement = safe_divide(
        compute_jackknife_sums(design.sum_by_block(ratings.agreeing_pair_counts)), pair_counts
    )
    # Judgments of items with a single rating are in no block, so every replicate includes them.
    repeated_tie_counts = compute_jackknife_sums(
        design.sum_by_block(design.sum_by_item((ratings.values == 0).astype(float)))
    )
    repeated_counts = compute_jackknife_sums(design.sum_by_block(design.ratings_per_item))
    total_ties, total_judgments = np.count_nonzero(ratings.all_values == 0), len(ratings.all_values)
    tie_rate = safe_divide(
        repeated_tie_counts - repeated_tie_counts[0] + total_ties,
        repeated_counts - repeated_counts[0] + total_judgments,
    )
    return compute_jackknife_estimate(
        correct_for_chance(1 - observed_agreement, 1 - tie_rate**2 - (1 - tie_rate) ** 2 / 2),
        compute_null_standard_error(ratings, "none"),
    )


def compute_krippendorff_alpha(ratings: RatingValues) -> Estimate:
    """Return Krippendorff's alpha. Ordinal alpha is interval alpha on the mid-ranks of the values."""
    design, ratings_per_item = ratings.design, ratings.design.ratings_per_item
    rating_count = compute_jackknife_sums(design.sum_by_block(ratings_per_item))
    if ratings.level == "nominal":
        within_item_disagreement = ratings_per_item * (ratings_per_item - 1) - ratings.agreeing_pair_counts
        total_disagreement = rating_count**2 - (compute_jackknife_sums(ratings.count_values()) ** 2).sum(axis=1)
    else:
        values = ratings.values
        if ratings.level == "ordinal":
            frequencies = np.bincount(ratings.codes)
            values = (np.cumsum(frequencies) - frequencies / 2)[ratings.codes]
        values = (values - values.mean()) / (values.std() if len(ratings.distinct_values) > 1 else np.inf)
        sums, squares = design.sum_by_item(values), design.sum_by_item(values**2)
        within_item_disagreement = ratings_per_item * squares - sums**2
        total_disagreement = (
            rating_count * compute_jackknife_sums(design.sum_by_block(squares))
            - compute_jackknife_sums(design.sum_by_block(sums)) ** 2
        )
    observed_disagreement = safe_divide(
        compute_jackknife_sums(design.sum_by_block(within_item_disagreement / (ratings_per_item - 1))), rating_count
    )
    return compute_jackknife_estimate(
        correct_for_chance(observed_disagreement, safe_divide(total_disagreement, rating_count * (rating_count - 1))),
        compute_null_standard_error(ratings, "none" if ratings.level == "nominal" else "quadratic"),
    )


def estimate_agreement(
    compute_coefficient: Callable[[RatingValues], Estimate], ratings: RatingValues, uses_exact_matches: bool
) -> Estimate:
    """Return `compute_coefficient(ratings)`, or an estimate whose `reason` explains why it is undefined."""
    if not len(ratings.values):
        return Estimate(reason="no item has two ratings")
    if uses_exact_matches and len(ratings.distinct_values) > MAX_DISTINCT_VALUES:
        return Estimate(reason=f"it counts exact matches, and there are over {MAX_DISTINCT_VALUES:,} different scores")
    estimate = compute_coefficient(ratings)
    if len(ratings.values) - np.bincount(ratings.codes).max() < MIN_NON_MODAL_RATINGS:
        return replace(estimate, low=math.nan, high=math.nan, p_value=math.nan)
    return estimate
