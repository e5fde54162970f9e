from dataclasses import replace

import numpy as np
from scipy.stats import binom

from mtassay.measures.metrics import METRICS
from mtassay.queries.core.segment_statistics import get_segment_statistics
from mtassay.queries.scores import system_comparison
from mtassay.queries.scores.ranking import SignificanceOptions
from mtassay.queries.summaries.scores_summary import summarize_unpaired_ranking
from tests.support.workspaces import add_texts, build_context

WER = METRICS["wer"]


def build_pair_context(workspace):
    """Return a context with 4 domains and 4 length bands, in which system b makes errors in domain 0 only."""
    reference = [" ".join(["word"] * (5, 15, 25, 35)[n // 4 % 4]) for n in range(96)]
    output = [line if n % 4 else "wrong" for n, line in enumerate(reference)]
    domains = [f"domain {n % 4}" for n in range(96)]
    add_texts(workspace, {"a": reference, "b": output}, {"ref": reference}, sources=reference, domains=domains)
    context = build_context(workspace)
    return context, system_comparison.PairwiseComparison(*context.outputs, SignificanceOptions())


def test_a_clear_domain_winner_survives_the_correction(workspace):
    table = system_comparison.build_domain_comparison_table(*build_pair_context(workspace), WER)
    assert table["better"] == ["a", None, None, None]
    assert table["p_adjusted"][0] == 8 * table["p_value"][0]


def test_equal_systems_get_a_winner_by_domain_or_length_in_at_most_5_percent_of_trials(workspace, monkeypatch):
    context, comparison = build_pair_context(workspace)
    statistics, generator = get_segment_statistics(context, WER), np.random.default_rng(0)
    statistics = replace(statistics, values=np.full(statistics.values.shape, 20.0))
    monkeypatch.setattr(system_comparison, "_get_pair_statistics", lambda *_: statistics)
    trial_count, false_winner_count = 150, 0
    for _ in range(trial_count):
        statistics.values[0] = generator.uniform(0, 10, statistics.values[0].shape)
        tables = system_comparison._build_subset_tables.__wrapped__(context, comparison, WER)
        false_winner_count += any(any(table["better"]) for table in tables)
    print(false_winner_count / trial_count)
    assert false_winner_count <= binom.ppf(0.99, trial_count, 0.05)


def test_an_unpaired_leader_is_best_only_if_it_beats_every_system():
    p_adjusted, means = np.array([[1, 0.001, 0.37], [0.001, 1, 0.9], [0.37, 0.9, 1]]), np.array([3.0, 2, 1])
    summary = summarize_unpaired_ranking(["A", "B", "C"], p_adjusted, means, WER)
    assert summary == "A leads on WER, with no significant difference from C."
    p_adjusted[0, 2] = p_adjusted[2, 0] = 0.01
    assert summarize_unpaired_ranking(["A", "B", "C"], p_adjusted, means, WER) == "A is best on WER."
