"""Cohen's kappa for each pair of raters on their shared items, and Light's kappa, which is the mean."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mtassay.measures.arrays import FloatArray, IntArray, safe_divide
from mtassay.measures.stats.agreement import (
    CONSTANT_RATINGS_REASON,
    Estimate,
    KappaWeights,
    RatingDesign,
    RatingValues,
    compute_jackknife_estimate,
    compute_jackknife_sums,
    compute_null_standard_error,
    correct_for_chance,
)

# A kappa on one or two items is 0 or undefined for any raters, and would bias the mean towards 0.
MIN_SHARED_ITEMS = 5
MAX_COMPARISONS = 20_000_000
_MAX_CELLS = 2_000_000
_TARGET_TOTAL_CELLS = 500_000
_MIN_BLOCKS = 10


@dataclass(frozen=True)
class RaterPairs:
    """Pairs of raters, and the comparisons of their ratings.

    `first_raters`, `second_raters` and `shared_counts` are indexed by rater pair. The other arrays are indexed by
    comparison: `pair_indices` is its rater pair, and `left_indices` and `right_indices` locate its two ratings in the
    design.
    """

    first_raters: IntArray
    second_raters: IntArray
    shared_counts: IntArray
    pair_indices: IntArray
    left_indices: IntArray
    right_indices: IntArray

    @classmethod
    def from_design(cls, design: RatingDesign) -> RaterPairs | None:
        """Return the rater pairs of `design`, or None if it has more than `MAX_COMPARISONS` comparisons."""
        later_rating_counts = np.cumsum(design.ratings_per_item)[design.items] - np.arange(len(design.items)) - 1
        if later_rating_counts.sum() > MAX_COMPARISONS:
            return None
        left_indices = np.repeat(np.arange(len(later_rating_counts)), later_rating_counts)
        right_indices = np.arange(len(left_indices)) + np.repeat(
            np.arange(len(later_rating_counts)) + 1 - np.cumsum(later_rating_counts) + later_rating_counts,
            later_rating_counts,
        )
        rater_count = int(design.raters.max(initial=0)) + 1
        keys = design.raters[left_indices].astype(np.int64) * rater_count + design.raters[right_indices]
        if rater_count**2 <= _MAX_CELLS:
            pair_keys, shared_counts = np.arange(rater_count**2), np.bincount(keys, minlength=rater_count**2)
        else:
            pair_keys, keys, shared_counts = np.unique(keys, return_inverse=True, return_counts=True)
        has_enough_items = shared_counts >= np.clip(shared_counts.max(initial=0), 1, MIN_SHARED_ITEMS)
        if not (is_included := has_enough_items[keys]).all():
            keys, left_indices, right_indices = keys[is_included], left_indices[is_included], right_indices[is_included]
        first_raters, second_raters = np.divmod(pair_keys[has_enough_items], rater_count)
        return cls(
            first_raters,
            second_raters,
            shared_counts[has_enough_items],
            (np.cumsum(has_enough_items) - 1)[keys],
            left_indices,
            right_indices,
        )


class RaterPairSums:
    """The sums from which each rater pair's kappa is computed, for all weightings.

    Arrays are indexed by jackknife replicate, as in `compute_jackknife_sums`, and then by pair. With many pairs the
    number of blocks is reduced, down to one.
    """

    def __init__(self, ratings: RatingValues, pairs: RaterPairs) -> None:
        self.ratings, self.pairs = ratings, pairs
        self.pair_count, self.value_count = len(pairs.shared_counts), len(ratings.distinct_values)
        cells_per_block = self.pair_count * (self.value_count if self.can_store_marginals else 1)
        block_count = min(ratings.design.block_count, max(_MIN_BLOCKS, _TARGET_TOTAL_CELLS // cells_per_block))
        self.block_count = block_count if cells_per_block * block_count <= 4 * _MAX_CELLS else 1
        self.cell_indices = (ratings.design.rating_blocks % self.block_count * self.pair_count)[
            pairs.left_indices
        ] + pairs.pair_indices
        self.comparison_counts = self._sum_by_pair(None)
        self.normalized_values = (ratings.distinct_values - ratings.distinct_values[0]) / (
            np.ptp(ratings.distinct_values) or 1
        )

    @property
    def can_store_marginals(self) -> bool:
        """Whether each pair's counts of each value fit in memory. Quadratic weights do not need them."""
        return self.pair_count * self.value_count <= _MAX_CELLS

    def _sum_by_pair(self, values: FloatArray | None) -> FloatArray:
        sums = np.bincount(self.cell_indices, values, self.block_count * self.pair_count)
        return compute_jackknife_sums(sums.reshape(self.block_count, self.pair_count).astype(float))

    def _compute_pair_means(self, values: FloatArray) -> FloatArray:
        return safe_divide(self._sum_by_pair(values), self.comparison_counts)

    @cached_property
    def _compared_values(self) -> tuple[FloatArray, FloatArray]:
        """The two values of each comparison, normalized to the range 0 to 1."""
        values = self.normalized_values[self.ratings.codes]
        return values[self.pairs.left_indices], values[self.pairs.right_indices]

    @cached_property
    def _absolute_differences(self) -> FloatArray:
        return np.abs(self._compared_values[0] - self._compared_values[1])

    @cached_property
    def marginal_counts(self) -> tuple[FloatArray, FloatArray]:
        """The count of each value for the first and for the second rater of each pair."""
        shape = (self.block_count, self.pair_count, self.value_count)
        cell_offsets = self.cell_indices * self.value_count
        first_counts, second_counts = (
            np.bincount(cell_offsets + self.ratings.codes[rating_indices], minlength=math.prod(shape)).reshape(shape)
            for rating_indices in (self.pairs.left_indices, self.pairs.right_indices)
        )
        return compute_jackknife_sums(first_counts.astype(float)), compute_jackknife_sums(second_counts.astype(float))

    def compute_kappas(self, weights: KappaWeights) -> FloatArray:
        if weights == "quadratic":
            (first_values, second_values), observed_disagreement = (
                self._compared_values,
                self._compute_pair_means(self._absolute_differences**2),
            )
            return correct_for_chance(
                observed_disagreement,
                observed_disagreement
                + 2
                * (
                    self._compute_pair_means(first_values * second_values)
                    - self._compute_pair_means(first_values) * self._compute_pair_means(second_values)
                ),
            )
        first_counts, second_counts = self.marginal_counts
        if weights == "none":
            chance_agreement = safe_divide(
                np.einsum("bpk,bpk->bp", first_counts, second_counts), self.comparison_counts**2
            )
            return correct_for_chance(
                self._compute_pair_means(np.sign(self._absolute_differences)), 1 - chance_agreement
            )
        chance_disagreement = np.einsum(
            "bpk,bpk->bp",
            first_counts @ np.abs(self.normalized_values[:, None] - self.normalized_values),
            second_counts,
        )
        return correct_for_chance(
            self._compute_pair_means(self._absolute_differences),
            safe_divide(chance_disagreement, self.comparison_counts**2),
        )


def compute_light_kappa(sums: RaterPairSums | None, weights: KappaWeights) -> Estimate:
    """Return the mean Cohen's kappa with `weights` over the rater pairs for which it is defined."""
    if sums is None or not (sums.can_store_marginals or weights == "quadratic"):
        return Estimate(reason="there are too many pairs of raters to compare one by one")
    kappas = sums.compute_kappas(weights)
    is_defined = ~np.isnan(kappas[0])
    if not is_defined.any():
        return Estimate(reason=CONSTANT_RATINGS_REASON)
    mean_kappas = np.where(np.isnan(kappas), kappas[0], kappas)[:, is_defined].mean(axis=1)
    return compute_jackknife_estimate(mean_kappas, compute_null_standard_error(sums.ratings, weights))
