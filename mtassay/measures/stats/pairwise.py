"""Pairwise accuracy: how often a metric ranks two translations or systems as human judgments do.

Scores are indexed by system and segment. Higher is better, and a missing score is NaN.

    human    3  3  1      The first pair is tied in the human scores, and the other two are ordered.
    metric  .7 .6 .2      The metric ranks two of three pairs correctly. With a tie threshold of .1 it ranks
                          all correctly: its tie-calibrated accuracy (Deutsch et al. 2023) is 1.

Soft pairwise accuracy (Thompson et al. 2024) compares the metric's and the humans' confidence that one
system outperforms another, so an error on a near tie has a small penalty and a confident error a large one.
"""

from dataclasses import dataclass
from functools import cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from mtassay.measures.arrays import FloatArray, IntArray, safe_divide
from mtassay.measures.jit import as_uint64, compile_kernel
from mtassay.measures.stats.resampling import MIN_BOOTSTRAP_UNITS, generate_swap_matrix

MAX_CALIBRATION_PAIRS = 1_000_000
# The normal CDF is interpolated from a table, which is accurate to 3e-8 and ten times as fast as computing it.
_MAX_Z, _STEPS_PER_Z = 8, 1024


class PairCounts(NamedTuple):
    """The number of translation pairs in each segment, by how `x` and `y` order them."""

    concordant: IntArray
    discordant: IntArray
    tied_in_x: IntArray
    tied_in_y: IntArray
    tied_in_both: IntArray


@dataclass(frozen=True)
class TieAccuracy:
    """Tie-calibrated pairwise accuracy.

    `all_ties_baseline` is the accuracy of a metric that ties every pair. It and `by_segment` are NaN for a segment
    without pairs.
    """

    by_segment: FloatArray
    all_ties_baseline: FloatArray
    threshold: float


@compile_kernel
def _count_pairs(x: FloatArray, y: FloatArray, threshold: float) -> IntArray:
    counts = np.zeros((5, x.shape[1]), np.int64)
    for a in range(len(x)):
        for b in range(a):
            for segment in range(x.shape[1]):
                x_difference, y_difference = x[a, segment] - x[b, segment], y[a, segment] - y[b, segment]
                # Every comparison with NaN is false, so a pair with a missing score is not counted.
                x_is_ordered, x_is_tied = abs(x_difference) > threshold, abs(x_difference) <= threshold
                counts[0, segment] += x_is_ordered & (x_difference * y_difference > 0)
                counts[1, segment] += x_is_ordered & (x_difference * y_difference < 0)
                counts[2, segment] += x_is_tied & (abs(y_difference) > 0)
                counts[3, segment] += x_is_ordered & (y_difference == 0)
                counts[4, segment] += x_is_tied & (y_difference == 0)
    return counts


def count_pairs(x: FloatArray, y: FloatArray, threshold: float = 0.0) -> PairCounts:
    """Count the concordant, discordant and tied pairs. Differences in `x` up to `threshold` are ties."""
    return PairCounts(*_count_pairs(_to_contiguous(x), _to_contiguous(y), threshold))


def _to_contiguous(scores: FloatArray) -> FloatArray:
    return np.require(scores, float, ["C", "W"])


@compile_kernel
def _collect_threshold_differences(
    metric_scores: FloatArray, human_scores: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return the absolute metric differences of the pairs that a tie would make correct, and of those it would make
    incorrect.
    """
    capacity = len(metric_scores) * (len(metric_scores) - 1) // 2 * metric_scores.shape[1] + 1
    gained_differences, lost_differences = np.empty(capacity), np.empty(capacity)
    gained_count = lost_count = 0
    for a in range(len(metric_scores)):
        for b in range(a):
            for segment in range(metric_scores.shape[1]):
                metric_difference = metric_scores[a, segment] - metric_scores[b, segment]
                human_difference = human_scores[a, segment] - human_scores[b, segment]
                gained_differences[gained_count] = lost_differences[lost_count] = abs(metric_difference)
                gained_count += (human_difference == 0) & (abs(metric_difference) > 0)
                lost_count += metric_difference * human_difference > 0
    return gained_differences[:gained_count], lost_differences[:lost_count]


@compile_kernel
def _count_values_at_most(values: FloatArray, limits: FloatArray) -> IntArray:
    """Return the number of `values` at or below each of `limits`. Both are sorted, so one linear pass suffices."""
    counts, count = np.empty(len(limits), np.int64), 0
    for index in range(len(limits)):
        while count < len(values) and values[count] <= limits[index]:
            count += 1
        counts[index] = count
    return counts


def _calibrate_tie_threshold(metric_scores: FloatArray, human_scores: FloatArray) -> float:
    """Return the tie threshold that maximizes accuracy. Segments have equal weight, regardless of their pair count."""
    system_counts = np.count_nonzero(~np.isnan(metric_scores + human_scores), axis=0)
    groups = []
    for system_count in np.unique(system_counts[system_counts > 1]).tolist():
        gained_differences, lost_differences = _collect_threshold_differences(
            *(
                _to_contiguous(scores.compress(system_counts == system_count, axis=1))
                for scores in (metric_scores, human_scores)
            )
        )
        groups.append((np.sort(gained_differences), np.sort(lost_differences), system_count * (system_count - 1)))
    candidates = np.sort(
        np.concatenate([[0.0], *(gained_differences for gained_differences, _, _ in groups)]), kind="stable"
    )
    gain = np.zeros(len(candidates))
    for gained_differences, lost_differences, pair_count in groups:
        gain += (
            _count_values_at_most(gained_differences, candidates) - _count_values_at_most(lost_differences, candidates)
        ) / pair_count
    return float(candidates[gain.argmax()])


def compute_tie_accuracy(metric_scores: FloatArray, human_scores: FloatArray) -> TieAccuracy:
    """Return the tie-calibrated accuracy of `metric_scores` against `human_scores`.

    Above `MAX_CALIBRATION_PAIRS` pairs, the threshold is calibrated on every nth segment and applied to all.
    """
    step = 1 + len(metric_scores) * (len(metric_scores) - 1) // 2 * metric_scores.shape[1] // MAX_CALIBRATION_PAIRS
    threshold = _calibrate_tie_threshold(metric_scores[:, ::step], human_scores[:, ::step])
    counts = count_pairs(metric_scores, human_scores, threshold)
    pair_counts = np.sum(counts, axis=0)
    correct_counts, human_tie_counts = counts.concordant + counts.tied_in_both, counts.tied_in_y + counts.tied_in_both
    return TieAccuracy(safe_divide(correct_counts, pair_counts), safe_divide(human_tie_counts, pair_counts), threshold)


def compute_pairwise_accuracy(metric_scores: FloatArray, human_scores: FloatArray) -> float:
    """Return the fraction of system pairs that `metric_scores` and `human_scores` order identically or both tie."""
    counts = count_pairs(metric_scores[:, None], human_scores[:, None])
    return float(safe_divide(counts.concordant + counts.tied_in_both, np.sum(counts))[0])


@cache
def _get_pair_indices(system_count: int) -> tuple[IntArray, ...]:
    return np.triu_indices(system_count, 1)


def compute_permutation_deviations(scores: FloatArray) -> FloatArray:
    """Return, for each system pair, the standard deviation of the difference of their sums under random segment
    swaps.

    `scores` must not contain NaN.
    """
    centered_scores, (a, b) = scores - scores[0], _get_pair_indices(len(scores))
    products = centered_scores @ centered_scores.T
    return np.sqrt(np.maximum(products[a, a] + products[b, b] - 2 * products[a, b], 0))


@cache
def _build_normal_cdf_table() -> FloatArray:
    steps = range(-_MAX_Z * _STEPS_PER_Z, _MAX_Z * _STEPS_PER_Z + 2)
    return np.array([NormalDist(0, _STEPS_PER_Z).cdf(step) for step in steps])


@compile_kernel
def _sum_confidence_differences(sums: FloatArray, z_scales: FloatArray, cdf_table: FloatArray) -> FloatArray:
    """Return each metric's absolute difference from the human confidence, summed over the system pairs.

    `z_scales` converts a pair's difference in `sums` to a z-score.
    """
    system_count, scorer_count, resample_count = sums.shape
    differences = np.zeros((scorer_count - 1, resample_count))
    confidences = np.empty((scorer_count, resample_count))
    pair_index = 0
    for a in range(system_count):
        for b in range(a + 1, system_count):
            for scorer in range(scorer_count):
                for resample in range(resample_count):
                    z = (sums[a, scorer, resample] - sums[b, scorer, resample]) * z_scales[scorer, pair_index]
                    table_position = (min(max(z, -_MAX_Z), _MAX_Z) + _MAX_Z) * _STEPS_PER_Z
                    table_index = int(table_position)
                    lower_cdf, upper_cdf = cdf_table[as_uint64(table_index)], cdf_table[as_uint64(table_index + 1)]
                    confidences[scorer, resample] = lower_cdf + (table_position - table_index) * (upper_cdf - lower_cdf)
            for scorer in range(scorer_count - 1):
                for resample in range(resample_count):
                    differences[scorer, resample] += abs(
                        confidences[scorer, resample] - confidences[scorer_count - 1, resample]
                    )
            pair_index += 1
    return differences


def approximate_soft_accuracies(sums: FloatArray, standard_deviations: FloatArray) -> FloatArray:
    """Return each metric's soft pairwise accuracy, using the normal approximation of a paired permutation test.

    `sums` is indexed by system, scorer and optionally resample. `standard_deviations` has the result of
    `compute_permutation_deviations` for each scorer. The last scorer is the human judgments.
    """
    resampled_sums = _to_contiguous(sums.reshape(*sums.shape[:2], -1))
    differences = _sum_confidence_differences(
        resampled_sums, safe_divide(1, standard_deviations, default=0.0), _build_normal_cdf_table()
    )
    return 1 - differences.reshape(-1, *sums.shape[2:]) / standard_deviations.shape[1]


def _compute_permutation_confidence(scores: FloatArray) -> FloatArray:
    """Return, for each system pair, 1 minus the one-sided p-value that the first system is better."""
    a, b = _get_pair_indices(len(scores))
    # A trial's difference is below the observed one if its swapped segments favor the first system.
    # An equal difference counts half, so that the result is independent of the order of the systems.
    swapped_differences = ((scores[a] - scores[b]) @ generate_swap_matrix(scores.shape[1])).round(9)
    return (1 + np.sign(swapped_differences).mean(axis=1)) / 2


def compute_soft_accuracy(metric_scores: FloatArray, human_scores: FloatArray) -> float:
    """Return the soft pairwise accuracy of `metric_scores` against `human_scores`. Neither may contain NaN."""
    if metric_scores.shape[1] < MIN_BOOTSTRAP_UNITS:
        return float(
            1
            - np.abs(
                _compute_permutation_confidence(metric_scores) - _compute_permutation_confidence(human_scores)
            ).mean()
        )
    sums = np.column_stack([metric_scores.sum(axis=1), human_scores.sum(axis=1)])
    return float(
        approximate_soft_accuracies(
            sums,
            np.array([compute_permutation_deviations(metric_scores), compute_permutation_deviations(human_scores)]),
        )[0]
    )
