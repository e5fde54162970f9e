"""WMT meta-evaluation statistics on WMT23, timed against a plain SciPy and NumPy baseline.

Both implementations start from loaded scores, and compute system-level Pearson, pairwise accuracy and soft pairwise
accuracy, and segment-level Pearson, Spearman, Kendall and tie-calibrated accuracy, for BLEU, chrF and COMET against
MQM. The baseline receives the corpus scores, shares its 1,000 permutations among all pairs and metrics, and finds the
tie threshold with one sort. MT Assay builds the complete table without a cached result.
"""

import numpy as np
from scipy import stats
from threadpoolctl import threadpool_limits

from bench.timing import measure_cpu_seconds, print_speedup
from bench.workspaces import get_populated_workspace
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.score_definitions import get_score_definitions
from mtassay.queries.core.selection import Selection
from mtassay.queries.meta_evaluation.data_points import build_data_points, get_shared_cell_mask, load_score_matrix
from mtassay.queries.meta_evaluation.metric_correlation import build_correlation_table

METRIC_NAMES = ("bleu", "chrf", "COMET-refA")
PERMUTATION_COUNT = 1000


def compute_tie_accuracy(metric_differences, human_differences):
    order = np.argsort(np.abs(metric_differences))
    is_concordant = (metric_differences * human_differences > 0)[order]
    gains = np.cumsum((human_differences == 0)[order].astype(int) - is_concordant)
    is_threshold = np.diff(np.abs(metric_differences)[order], append=np.inf) > 0
    return (is_concordant.sum() + max(0, gains[is_threshold].max())) / len(metric_differences)


def compute_baseline_statistics(segment_scores, corpus_scores, human_scores):
    a, b = np.triu_indices(len(human_scores), 1)
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (human_scores.shape[1], PERMUTATION_COUNT))

    def compute_p_values(scores):
        permuted_sums, sums = scores @ signs, scores.sum(axis=1, keepdims=True)
        return (permuted_sums[a] - permuted_sums[b] >= sums[a] - sums[b]).mean(axis=1)

    human_means, human_p_values, human_differences, results = (
        human_scores.mean(axis=1),
        compute_p_values(human_scores),
        human_scores[a] - human_scores[b],
        {},
    )
    for name, scores in segment_scores.items():
        system_scores, flattened_scores = corpus_scores[name], (scores.ravel(), human_scores.ravel())
        results |= {
            (name, "system", "pearson"): stats.pearsonr(system_scores, human_means).statistic,
            (name, "system", "accuracy"): np.mean(
                np.sign(system_scores[a] - system_scores[b]) == np.sign(human_means[a] - human_means[b])
            ),
            (name, "system", "soft_accuracy"): 1 - np.abs(compute_p_values(scores) - human_p_values).mean(),
            (name, "segment", "pearson"): stats.pearsonr(*flattened_scores).statistic,
            (name, "segment", "spearman"): stats.spearmanr(*flattened_scores).statistic,
            (name, "segment", "kendall"): stats.kendalltau(*flattened_scores).statistic,
            (name, "segment", "tie_accuracy"): compute_tie_accuracy(
                (scores[a] - scores[b]).ravel(), human_differences.ravel()
            ),
        }
    return results


def compute_mtassay_statistics(context):
    statistics_by_level = {"system": ("pearson", "accuracy", "soft_accuracy"), "segment": ()}
    tables = (
        build_correlation_table.__wrapped__(context, METRIC_NAMES, ("mqm",), (level,), statistic_names)
        for level, statistic_names in statistics_by_level.items()
    )
    return {
        (row["metric"], row["level"], row["statistic"]): row["value"] for table in tables for row in table.to_rows()
    }


def main():
    context = QueryContext.from_selection(get_populated_workspace("wmt23").open_snapshot(), Selection("wmt23"))
    human_scores, *all_metric_scores = (
        load_score_matrix(context, get_score_definitions(context)[name]) for name in ("mqm", *METRIC_NAMES)
    )
    cell_mask = get_shared_cell_mask(context, human_scores)
    segment_scores = {
        metric_scores.definition.name: np.ascontiguousarray(metric_scores.get_oriented_scores(cell_mask))
        for metric_scores in all_metric_scores
    }
    system_scores = {
        metric_scores.definition.name: build_data_points(context, cell_mask, "system").compute_scores(metric_scores)
        for metric_scores in all_metric_scores
    }
    baseline_arguments = (
        segment_scores,
        system_scores,
        np.ascontiguousarray(human_scores.get_oriented_scores(cell_mask)),
    )
    actual = compute_mtassay_statistics(context)
    for key, expected in compute_baseline_statistics(*baseline_arguments).items():
        assert abs(actual[key] - expected) < (0.01 if "soft" in key[2] else 1e-9), key
    with threadpool_limits(1):  # otherwise idle BLAS threads add to the baseline's CPU time
        times = [
            measure_cpu_seconds(function, 30)
            for function in (
                lambda: compute_mtassay_statistics(context),
                lambda: compute_baseline_statistics(*baseline_arguments),
            )
        ]
    print_speedup("Meta-evaluation, 21 figures, against SciPy and NumPy", *times, 2)


if __name__ == "__main__":
    main()
