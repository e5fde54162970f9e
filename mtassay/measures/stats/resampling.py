"""Confidence intervals and paired significance tests for corpus scores, from their additive statistics.

A unit is a segment or a document. A resample is a weight for each unit, so all resamples of all systems are one
matrix product, and all pairs share one set of resamples. The bootstrap test counts how often the resampled difference
deviates from the observed difference by at least the observed magnitude (Noreen 1989). Approximate randomization
swaps the two systems' units at random. A trial that ties with the observed difference counts as extreme. The
confidence interval of a difference inverts its test.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from mtassay.measures.arrays import FloatArray, IntArray, safe_divide
from mtassay.measures.jit import as_uint64, compile_kernel
from mtassay.measures.stats.intervals import ALPHA as ALPHA
from mtassay.measures.stats.intervals import (
    NORMAL_CRITICAL_VALUE,
    approximate_t_quantile,
    compute_jackknife_margin,
    compute_skew_correction,
    estimate_jackknife_error,
    invert_bootstrap_test,
    invert_randomization_test,
)

SEED = 12345
POWER = 0.8
RESAMPLE_COUNT = 2000
# Holm's correction multiplies the smallest p-value by the pair count, so the resolution must grow with it.
RESAMPLES_PER_PAIR = 40
# With fewer units the bootstrap test has an inflated false positive rate.
MIN_BOOTSTRAP_UNITS = 50
# With fewer units the smallest possible p-value, 2 ** (1 - n), is above `ALPHA`.
MIN_TESTABLE_UNITS = 6
MAX_RESAMPLING_UNITS = 1000
# With few units the bootstrap underestimates the variance, so up to this count the jackknife corrects it.
MAX_JACKKNIFE_UNITS = 300

SignificanceTest = Literal["auto", "bootstrap", "randomisation"]
ScoreFunction = Callable[[FloatArray], FloatArray]


@dataclass(frozen=True)
class ResamplingResult:
    """Scores, intervals and tests. Vectors are indexed by system; matrix element [a, b] refers to score a minus score
    b.
    """

    scores: FloatArray
    low: FloatArray
    high: FloatArray
    delta_low: FloatArray
    delta_high: FloatArray
    min_detectable_difference: FloatArray
    p_value: FloatArray
    p_adjusted: FloatArray
    test: str
    resample_count: int

    @property
    def delta(self) -> FloatArray:
        return self.scores[:, None] - self.scores


@compile_kernel
def sum_by_unit(
    statistics: FloatArray, systems: IntArray, segments: IntArray, segment_units: IntArray, unit_count: int
) -> FloatArray:
    """Sum `statistics[:, systems, segments]` into `unit_count` units. `segment_units` has each segment's unit."""
    sums = np.zeros((len(statistics), len(systems), unit_count))
    for statistic in range(len(statistics)):
        for row in range(len(systems)):
            values, unit_sums = statistics[statistic, systems[row]], sums[statistic, row]
            # Consecutive segments of one unit are accumulated in a register, which is several times as fast.
            unit, total = 0, 0.0
            for index in range(len(segments)):
                if segment_units[index] != unit:
                    unit_sums[as_uint64(unit)], unit = total, segment_units[index]
                    total = unit_sums[as_uint64(unit)]
                total += values[as_uint64(segments[index])]
            if len(segments):
                unit_sums[unit] = total
    return sums


def assign_blocks(unit_count: int) -> IntArray:
    """Return the block index of each of `unit_count` units.

    Above `MAX_RESAMPLING_UNITS`, units are randomly assigned to that many blocks. The block sums have the same
    sampling variance as the units, so the cost of resampling is bounded.
    """
    return (
        np.arange(unit_count)
        if unit_count <= MAX_RESAMPLING_UNITS
        else _generate_permutation(unit_count) % MAX_RESAMPLING_UNITS
    )


def _generate_permutation(unit_count: int) -> IntArray:
    return np.random.default_rng(SEED).permutation(unit_count)


@lru_cache(maxsize=4)
def generate_bootstrap_weights(unit_count: int, resample_count: int = RESAMPLE_COUNT) -> FloatArray:
    """Return how often each resample (column) draws each unit (row)."""
    return _count_draws(
        np.random.default_rng(SEED).integers(unit_count, size=(resample_count, unit_count), dtype=np.uint32)
    ).T


@compile_kernel
def _count_draws(draws: IntArray) -> FloatArray:
    counts = np.zeros(draws.shape)
    for row in range(len(draws)):
        for unit in draws[row]:
            counts[row, unit] += 1
    return counts


@lru_cache(maxsize=2)
def generate_swap_matrix(unit_count: int, resample_count: int = RESAMPLE_COUNT) -> FloatArray:
    """Return whether each trial (column) swaps each unit (row), as 0 or 1."""
    return np.random.default_rng(SEED).integers(2, size=(resample_count, unit_count), dtype=np.int8).astype(float).T


def compute_percentile_interval(resampled_values: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the 95% percentile interval of `resampled_values` over the last axis."""
    low, high = np.quantile(resampled_values, [ALPHA / 2, 1 - ALPHA / 2], axis=-1)
    return low, high


def apply_holm_correction(p_values: FloatArray) -> FloatArray:
    """Return `p_values` with Holm's step-down adjustment. A NaN stays NaN and does not count as a comparison."""
    order = np.argsort(p_values, kind="stable")[: np.count_nonzero(~np.isnan(p_values))]
    adjusted_p_values = np.full(len(p_values), np.nan)
    adjusted_p_values[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted_p_values


def resample_scores(
    unit_statistics: FloatArray,
    compute_score: ScoreFunction,
    test: SignificanceTest = "auto",
    unit_sizes: IntArray | None = None,
) -> ResamplingResult:
    """Return the systems' scores, confidence intervals and paired significance tests.

    `unit_statistics` is indexed by statistic, system and unit. With one unit, only the scores are defined. For the
    bootstrap test, the systems' rows may be followed by baseline rows that `compute_score` compares them with.
    `unit_sizes` has each unit's segment count, by default 1.
    """
    scores = compute_score(unit_statistics.sum(axis=2))
    system_count, unit_count = len(scores), unit_statistics.shape[2]
    a, b = np.triu_indices(system_count, 1)
    resample_count = max(RESAMPLE_COUNT, RESAMPLES_PER_PAIR * len(a))
    if test == "auto":
        test = "bootstrap" if unit_count >= MIN_BOOTSTRAP_UNITS else "randomisation"
    resampled_scores, jackknife_scores = compute_replicates(
        unit_statistics, compute_score, resample_count if test == "bootstrap" else RESAMPLE_COUNT
    )
    observed_deltas, deltas = scores[a] - scores[b], resampled_scores[a] - resampled_scores[b]
    jackknife_deltas = jackknife_scores[a] - jackknife_scores[b]
    if test == "bootstrap":
        null_deltas = compute_bootstrap_null(observed_deltas, deltas, jackknife_deltas)
        delta_low, delta_high = invert_bootstrap_test(observed_deltas, null_deltas)
    else:
        null_deltas = _compute_swapped_deltas(unit_statistics, compute_score, resample_count)
        sizes = np.ones(unit_count) if unit_sizes is None else unit_sizes
        swapped_shares = sizes @ generate_swap_matrix(unit_count, resample_count) / sizes.sum()
        delta_low, delta_high = invert_randomization_test(observed_deltas, null_deltas, swapped_shares)
    # If only n units differ, no paired test can give a p-value below the sign test's 2 ** (1 - n).
    differing_unit_counts = np.array(
        [(unit_statistics[:, i] != unit_statistics[:, j]).any(axis=0).sum() for i, j in zip(a, b, strict=True)]
    )
    p_values = np.maximum(compute_p_values(observed_deltas, null_deltas), 2.0 ** (1 - differing_unit_counts.clip(1)))
    # The sign test's bound applies to the interval too.
    delta_low = np.where(p_values < ALPHA, delta_low, np.minimum(delta_low, 0))
    delta_high = np.where(p_values < ALPHA, delta_high, np.maximum(delta_high, 0))
    min_detectable = _compute_min_detectable_differences(deltas, jackknife_deltas, unit_count, test)

    def build_pair_matrix(upper: FloatArray, lower: FloatArray, diagonal: float = 0.0) -> FloatArray:
        matrix = np.full((system_count, system_count), diagonal)
        matrix[a, b], matrix[b, a] = upper, lower
        return matrix

    adjusted_p_values = apply_holm_correction(p_values)
    return ResamplingResult(
        scores,
        *compute_score_interval(scores, resampled_scores[:, :RESAMPLE_COUNT], jackknife_scores),
        delta_low=build_pair_matrix(delta_low, -delta_high),
        delta_high=build_pair_matrix(delta_high, -delta_low),
        min_detectable_difference=build_pair_matrix(min_detectable, min_detectable),
        p_value=build_pair_matrix(p_values, p_values, 1.0),
        p_adjusted=build_pair_matrix(adjusted_p_values, adjusted_p_values, 1.0),
        test=test,
        resample_count=resample_count,
    )


def compute_replicates(
    unit_statistics: FloatArray, compute_score: ScoreFunction, resample_count: int = RESAMPLE_COUNT
) -> tuple[FloatArray, FloatArray]:
    """Return the bootstrap scores and the leave-one-out scores, indexed by system and replicate.

    Both are NaN with one unit, and the leave-one-out scores are NaN above `MAX_JACKKNIFE_UNITS`.
    """
    unit_count = unit_statistics.shape[2]
    resampled = compute_score(_apply_weights(unit_statistics, generate_bootstrap_weights(unit_count, resample_count)))
    if 2 <= unit_count <= MAX_JACKKNIFE_UNITS:
        return resampled, compute_score(unit_statistics.sum(axis=2, keepdims=True) - unit_statistics)
    return resampled if unit_count > 1 else np.full_like(resampled, np.nan), np.full((len(resampled), 1), np.nan)


def compute_score_interval(
    scores: FloatArray, resampled_scores: FloatArray, jackknife_scores: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return the union of the percentile interval and the jackknife t interval.

    Below `MIN_BOOTSTRAP_UNITS` the percentiles understate skewness, so the side of the longer tail is extended.
    """
    low, high = compute_percentile_interval(resampled_scores)
    margins = compute_jackknife_margin(jackknife_scores)
    is_small_sample = jackknife_scores.shape[1] < MIN_BOOTSTRAP_UNITS
    shifts = compute_skew_correction(jackknife_scores) if is_small_sample else np.zeros_like(scores)
    return np.fmin(low, scores - margins + shifts.clip(max=0)), np.fmax(high, scores + margins + shifts.clip(0))


def compute_bootstrap_null(
    deltas: FloatArray, resampled_deltas: FloatArray, jackknife_deltas: FloatArray
) -> FloatArray:
    """Return `resampled_deltas` centered on 0, and widened to the jackknife t interval where that is wider."""
    null_deltas = resampled_deltas - deltas[:, None]
    if np.isnan(margins := compute_jackknife_margin(jackknife_deltas)).all():
        return null_deltas
    scales = safe_divide(margins, NORMAL_CRITICAL_VALUE * resampled_deltas.std(axis=1))
    return null_deltas * np.fmax(scales, 1)[:, None]


def compute_p_values(deltas: FloatArray, null_deltas: FloatArray) -> FloatArray:
    """Return the two-sided p-value of each of `deltas` against its row of `null_deltas`."""
    extreme_counts = (np.abs(null_deltas) >= np.abs(deltas[:, None]) - 1e-9).sum(axis=1)
    return np.where(np.isnan(deltas), np.nan, (1 + extreme_counts) / (1 + null_deltas.shape[1]))


def _compute_min_detectable_differences(
    resampled_deltas: FloatArray, jackknife_deltas: FloatArray, unit_count: int, test: SignificanceTest
) -> FloatArray:
    """Return the difference that each pair's test detects with `POWER` at Holm's strictest level, or NaN if no
    difference can be significant with `unit_count` units.
    """
    level = ALPHA / max(len(resampled_deltas), 1)
    if 2.0 ** (1 - unit_count) >= level:
        return np.full(len(resampled_deltas), np.nan)
    standard_errors, degrees_of_freedom = estimate_jackknife_error(jackknife_deltas)
    degrees_of_freedom = np.where(np.isnan(standard_errors), unit_count - 1, degrees_of_freedom)
    if test == "randomisation":
        # In simulation, the discrete null distribution costs as much power as a third of the degrees of freedom.
        degrees_of_freedom = np.minimum(degrees_of_freedom, (unit_count - 1) * 2 / 3)
    quantiles = sum(approximate_t_quantile(probability, degrees_of_freedom) for probability in (1 - level / 2, POWER))
    return quantiles * np.fmax(standard_errors, resampled_deltas.std(axis=1))


def _apply_weights(unit_statistics: FloatArray, weights: FloatArray) -> FloatArray:
    return (unit_statistics.reshape(-1, unit_statistics.shape[2]) @ weights).reshape(*unit_statistics.shape[:2], -1)


def _compute_swapped_deltas(
    unit_statistics: FloatArray, compute_score: ScoreFunction, resample_count: int
) -> FloatArray:
    swapped_sums = _apply_weights(unit_statistics, generate_swap_matrix(unit_statistics.shape[2], resample_count))
    unswapped_sums = unit_statistics.sum(axis=2, keepdims=True) - swapped_sums
    deltas = [
        compute_score(unswapped_sums[:, [a]] + swapped_sums[:, a + 1 :])
        - compute_score(unswapped_sums[:, a + 1 :] + swapped_sums[:, [a]])
        for a in range(unit_statistics.shape[1])
    ]
    return np.concatenate(deltas)


def assign_rank_groups(ranked_systems: IntArray, p_adjusted: FloatArray) -> IntArray:
    """Return each system's 1-based significance group.

    In the order of `ranked_systems` (best first), a new group starts at the first system that is significantly worse
    than a member of the current group.
    """
    groups = np.zeros(len(ranked_systems), np.int64)
    group, group_start = 1, 0
    for index, system in enumerate(ranked_systems):
        if (p_adjusted[system, ranked_systems[group_start:index]] < ALPHA).any():
            group, group_start = group + 1, index
        groups[system] = group
    return groups
