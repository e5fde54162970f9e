"""Pearson's r, Spearman's rho and Kendall's tau-b, with a confidence interval and a two-tailed p-value.

    compute_correlation([1, 2, 3, 4], [1, 3, 2, 4], "kendall").value    # 5 concordant pairs, 1 discordant: 4/6

The p-values of rho and tau are exact up to 9 points, and tau's up to 33 without ties. The others are SciPy's
approximations. Intervals use Fisher's z, with Bonett and Wright's (2000) variance for rho and Fieller, Hartley and
Pearson's (1957) for tau. All assume independent data points.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from mtassay.measures.arrays import FloatArray, IntArray, compute_offsets
from mtassay.measures.jit import compile_kernel
from mtassay.measures.stats.rank_permutations import (
    MAX_PERMUTED_POINTS,
    compute_net_concordance,
    compute_permutation_p_value,
    compute_rank_covariance,
)
from mtassay.measures.stats.resampling import ALPHA

COEFFICIENT_LABELS = {"pearson": "Pearson r", "spearman": "Spearman ρ", "kendall": "Kendall τ"}
MIN_DATA_POINTS = 3
_MAX_EXACT_TAU_POINTS = 33
# Means of equal scores can differ in their last bits, which must not break a tie or count as variance.
_TIE_TOLERANCE = 1e-12


@dataclass(frozen=True)
class Correlation:
    """A correlation coefficient with its confidence interval, which is NaN for very small `n` or identical ranks.

    An undefined `value` is NaN, and `reason` explains why.
    """

    n: int
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    p_value: float = math.nan
    reason: str = ""


class RankedVariable:
    """Values without NaN whose ranks are cached, for use in several correlations.

    With `exact_ties`, only equal values tie, as in SciPy; otherwise values that differ by rounding error also tie.
    """

    def __init__(self, values: ArrayLike, exact_ties: bool = False) -> None:
        self._tolerance = 0.0 if exact_ties else _TIE_TOLERANCE
        self.values: FloatArray = np.asarray(values, float).ravel()

    @cached_property
    def sort_order(self) -> IntArray:
        return np.argsort(self.values)

    @cached_property
    def tie_counts(self) -> IntArray:
        """The count of each distinct value, in ascending order of value."""
        sorted_values = self.values[self.sort_order]
        group_starts = np.flatnonzero(np.diff(sorted_values) > self._tolerance * np.abs(sorted_values[1:])) + 1
        return np.diff(group_starts, prepend=0, append=len(sorted_values))

    @cached_property
    def dense_ranks(self) -> IntArray:
        """Each value's index among the sorted distinct values."""
        dense_ranks = np.empty(len(self.values), np.int64)
        dense_ranks[self.sort_order] = np.repeat(np.arange(len(self.tie_counts)), self.tie_counts)
        return dense_ranks

    @cached_property
    def ranks(self) -> FloatArray:
        """The 1-based ranks. Tied values get the mean of their ranks."""
        return (np.cumsum(self.tie_counts) - (self.tie_counts - 1) / 2)[self.dense_ranks]

    @cached_property
    def is_constant(self) -> bool:
        return bool(np.ptp(self.values) <= _TIE_TOLERANCE * np.abs(self.values).max())


def compute_correlation(
    x: ArrayLike | RankedVariable, y: ArrayLike | RankedVariable, coefficient: str = "pearson", unit: str = "points"
) -> Correlation:
    """Return the correlation of `x` and `y` over the points where neither is NaN. `unit` names the points in
    `reason`.
    """
    x, y = (values if isinstance(values, RankedVariable) else RankedVariable(values) for values in (x, y))
    if (is_missing := np.isnan(x.values + y.values)).any():
        x, y = RankedVariable(x.values[~is_missing]), RankedVariable(y.values[~is_missing])
    n = len(x.values)
    if n < MIN_DATA_POINTS:
        return Correlation(n, reason=f"a correlation needs at least {MIN_DATA_POINTS} {unit}")
    if x.is_constant or y.is_constant:
        return Correlation(n, reason=f"one of the two is the same for all {unit}")
    if coefficient == "kendall":
        value, p_value = _compute_kendall_tau(x, y)
        variance = 0.437 / (n - 4) if n > 4 else math.nan
    elif coefficient == "spearman":
        value, p_value = _compute_spearman_rho(x, y)
        variance = (1 + value**2 / 2) / (n - 3) if n > 3 else math.nan
    else:
        value = compute_pearson_r(x.values, y.values)
        p_value = compute_r_p_value(value, n)
        variance = 1 / (n - 3) if n > 3 else math.nan
    is_rank_based = coefficient != "pearson"
    # At 1 or -1, Fisher's z gives an interval of zero width, though a few points often have equal ranks by chance.
    if math.isnan(variance) or (is_rank_based and math.isclose(abs(value), 1)):
        return Correlation(n, value, p_value=p_value)
    margin = math.tanh(NormalDist().inv_cdf(1 - ALPHA / 2) * math.sqrt(variance))
    low, high = ((value + offset) / (1 + value * offset) for offset in (-margin, margin))
    if is_rank_based and p_value >= ALPHA:  # the approximate interval must not exclude 0 if the test does not
        low, high = min(low, 0.0), max(high, 0.0)
    return Correlation(n, value, low, high, p_value)


def _compute_spearman_rho(x: RankedVariable, y: RankedVariable) -> tuple[float, float]:
    rho, n = compute_pearson_r(x.ranks, y.ranks), len(x.values)
    if n <= MAX_PERMUTED_POINTS:
        return rho, compute_permutation_p_value(compute_rank_covariance, x.ranks, y.ranks)
    # The t approximation falls to 0 at rho = 1, where the exact p-value is 2 / n!.
    return rho, max(compute_r_p_value(rho, n), 2 * math.exp(-math.lgamma(n + 1)))


def compute_pearson_r(x: FloatArray, y: FloatArray) -> float:
    """Return Pearson's r of the non-constant vectors `x` and `y`."""
    x, y = x - x.mean(), y - y.mean()
    return max(-1.0, min(1.0, float(x @ y / math.sqrt((x @ x) * (y @ y)))))


def compute_r_p_value(r: float, n: int) -> float:
    """Return the two-tailed p-value of Student's t-test of `r` against zero, for `n` points."""
    from scipy.special import betainc

    return float(betainc((n - 2) / 2, 0.5, 1 - r * r))


@compile_kernel
def _count_net_concordance(x_order: IntArray, tie_offsets: IntArray, y_ranks: IntArray, y_rank_count: int) -> int:
    """Return the number of concordant pairs minus the number of discordant pairs.

    Points are processed in ascending order of x, one group of tied x at a time, and a Fenwick tree counts the earlier
    points with a lower y.
    """
    fenwick_tree, rank_counts = np.zeros(y_rank_count + 1, np.int64), np.zeros(y_rank_count, np.int64)
    net_concordance = 0
    for tie_group in range(len(tie_offsets) - 1):
        for index in range(tie_offsets[tie_group], tie_offsets[tie_group + 1]):
            node = y_rank = y_ranks[x_order[index]]
            lower_count = 0
            while node > 0:
                lower_count += fenwick_tree[node]
                node &= node - 1
            net_concordance += lower_count - (tie_offsets[tie_group] - lower_count - rank_counts[y_rank])
        for index in range(tie_offsets[tie_group], tie_offsets[tie_group + 1]):
            node = y_ranks[x_order[index]] + 1
            rank_counts[node - 1] += 1
            while node <= y_rank_count:
                fenwick_tree[node] += 1
                node += node & -node
    return net_concordance


def _compute_kendall_tau(x: RankedVariable, y: RankedVariable) -> tuple[float, float]:
    n = len(x.values)
    pair_count = n * (n - 1) / 2
    net_concordance = _count_net_concordance(
        x.sort_order, compute_offsets(x.tie_counts), y.dense_ranks, len(y.tie_counts)
    )
    x_tied_pairs, x_triples, x_tie_correction = _compute_tie_terms(x)
    y_tied_pairs, y_triples, y_tie_correction = _compute_tie_terms(y)
    tau = max(-1.0, min(1.0, net_concordance / math.sqrt((pair_count - x_tied_pairs) * (pair_count - y_tied_pairs))))
    if not x_tied_pairs and not y_tied_pairs and n <= _MAX_EXACT_TAU_POINTS:
        return tau, _compute_exact_tau_p_value(n, int(pair_count - abs(net_concordance)) // 2)
    if n <= MAX_PERMUTED_POINTS:
        return tau, compute_permutation_p_value(compute_net_concordance, x.ranks, y.ranks)
    variance = (
        (2 * pair_count * (2 * n + 5) - x_tie_correction - y_tie_correction) / 18
        + x_tied_pairs * y_tied_pairs / pair_count
        + x_triples * y_triples / (18 * pair_count * (n - 2))
    )
    return tau, math.erfc(abs(net_concordance) / math.sqrt(2 * variance))


def _compute_tie_terms(variable: RankedVariable) -> tuple[float, float, float]:
    group_sizes = variable.tie_counts[variable.tie_counts > 1].astype(float)
    ordered_pair_counts = group_sizes * (group_sizes - 1)
    return (
        float(ordered_pair_counts.sum() / 2),
        float(ordered_pair_counts @ (group_sizes - 2)),
        float(ordered_pair_counts @ (2 * group_sizes + 5)),
    )


def _compute_exact_tau_p_value(n: int, inversion_count: int) -> float:
    """Return twice the fraction of the permutations of `n` elements that have at most `inversion_count` inversions."""
    probabilities: FloatArray = np.ones(1)
    for size in range(2, n + 1):
        probabilities = np.convolve(probabilities, np.full(size, 1 / size))
    return min(1.0, 2 * float(probabilities[: inversion_count + 1].sum()))
