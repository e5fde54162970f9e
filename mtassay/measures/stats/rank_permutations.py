"""Exact permutation tests of rank correlations on a few points, with or without ties.

Of the 24 orders of four systems, one equals a given order and one reverses it, so rho = 1 has p = 2/24.
"""

from collections.abc import Callable
from functools import lru_cache
from itertools import combinations

import numpy as np

from mtassay.measures.arrays import FloatArray, IntArray

MAX_PERMUTED_POINTS = 9

# Takes the ranks of x, and the ranks of y indexed by point and permutation. Its mean over all permutations is 0.
type RankStatistic = Callable[[FloatArray, FloatArray], FloatArray]


def compute_rank_covariance(x_ranks: FloatArray, y_ranks: FloatArray) -> FloatArray:
    """Return the numerator of Spearman's rho."""
    return (x_ranks - x_ranks.mean()) @ y_ranks


def compute_net_concordance(x_ranks: FloatArray, y_ranks: FloatArray) -> FloatArray:
    """Return the numerator of Kendall's tau."""
    net_concordance = np.zeros(y_ranks.shape[1:])
    for a, b in combinations(range(len(x_ranks)), 2):
        net_concordance += np.sign(x_ranks[a] - x_ranks[b]) * np.sign(y_ranks[a] - y_ranks[b])
    return net_concordance


def compute_permutation_p_value(statistic: RankStatistic, x_ranks: FloatArray, y_ranks: FloatArray) -> float:
    """Return the fraction of the permutations of `y_ranks` whose `statistic` is at least as far from 0.

    Ranks are multiples of 0.5, so the statistics have no rounding error.
    """
    magnitudes, counts = _count_magnitudes(statistic, tuple(sorted(x_ranks)), tuple(sorted(y_ranks)))
    return float(counts[magnitudes >= abs(statistic(x_ranks, y_ranks))].sum() / counts.sum())


@lru_cache(maxsize=256)
def _count_magnitudes(
    statistic: RankStatistic, x_ranks: tuple[float, ...], y_ranks: tuple[float, ...]
) -> tuple[FloatArray, IntArray]:
    permutations = np.empty((0, 1))
    for size, rank in enumerate(y_ranks):
        permutations = np.hstack([np.insert(permutations, index, rank, axis=0) for index in range(size + 1)])
    return np.unique(np.abs(statistic(np.array(x_ranks), permutations)), return_counts=True)
