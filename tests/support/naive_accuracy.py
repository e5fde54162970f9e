"""Naive NumPy implementations of the published accuracy definitions. Scores have shape (systems, segments)."""

from itertools import combinations, product

import numpy as np


def compute_tie_accuracy(metric, human):
    """Return the maximum, over all tie thresholds, of the mean pairwise accuracy per segment."""
    segments = []
    for metric_scores, human_scores in zip(metric.T, human.T, strict=True):
        scored_indices = np.flatnonzero(~np.isnan(metric_scores + human_scores))
        if len(scored_indices) > 1:
            pairs = list(combinations(scored_indices, 2))
            segments.append(
                np.array([(metric_scores[a] - metric_scores[b], human_scores[a] - human_scores[b]) for a, b in pairs]).T
            )

    def compute_accuracy(threshold):
        return np.mean([np.mean(np.sign(x) * (abs(x) > threshold) == np.sign(y)) for x, y in segments])

    return max(
        map(compute_accuracy, {0, *(abs(difference) for differences, _ in segments for difference in differences)})
    )


def compute_soft_accuracy(metric, human, trial_count=None):
    """Compute soft pairwise accuracy from all sign flips, or from `trial_count` random ones. A tie counts as 0.5."""
    segment_count = metric.shape[1]
    signs = (
        np.random.default_rng(1).choice([-1, 1], (trial_count, segment_count))
        if trial_count
        else np.array([*product((-1, 1), repeat=segment_count)])
    )

    def compute_p_values(scores):
        differences = np.array([scores[a] - scores[b] for a, b in combinations(range(len(scores)), 2)])
        excess = (signs @ differences.T - differences.sum(axis=1)).round(9)
        return (excess > 0).mean(axis=0) + (excess == 0).mean(axis=0) / 2

    return 1 - np.abs(compute_p_values(metric) - compute_p_values(human)).mean()
