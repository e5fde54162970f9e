"""Unigram F-measure on BLEU's tokens. With several references, a segment gets its highest score."""

import numpy as np

from mtassay.measures.arrays import FloatArray, safe_divide
from mtassay.measures.metrics.bleu import format_token_settings
from mtassay.measures.metrics.metric import LexicalMetric, ReferenceComparison
from mtassay.measures.metrics.ngrams import count_ngram_matches
from mtassay.measures.text.tokenizers import tokenize_for_bleu


def _compute_f_measure(statistics: FloatArray) -> FloatArray:
    return 200 * safe_divide(statistics[0], statistics[1] + statistics[2])


def _compute_statistics(comparison: ReferenceComparison) -> FloatArray:
    """Return rows of match count, output length and reference length."""
    tokens_by_reference = comparison.get_paired_tokens(tokenize_for_bleu).split_by_reference()
    candidates = [
        np.vstack([count_ngram_matches(tokens, 1), tokens.get_output_lengths(), tokens.get_reference_lengths()])
        for tokens in tokens_by_reference
    ]
    return comparison.select_best_statistics(candidates, _compute_f_measure)


F_MEASURE = LexicalMetric(
    name="f_measure",
    label="F-measure",
    description="The share of words that the output and the reference have in common, in any order.",
    direction=1,
    decimals=1,
    compute_score=_compute_f_measure,
    statistic_count=3,
    compute_statistics=_compute_statistics,
    format_settings=format_token_settings,
)
