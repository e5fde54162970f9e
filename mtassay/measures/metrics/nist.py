"""NIST (Doddington 2002), as computed by case-sensitive mteval-v13a."""

import numpy as np

from mtassay.measures.arrays import FloatArray, safe_divide, sum_runs
from mtassay.measures.metrics.bleu import format_token_settings
from mtassay.measures.metrics.metric import LexicalMetric, ReferenceComparison, References
from mtassay.measures.metrics.ngrams import assign_ngram_ids, count_ngram_totals, find_match_positions
from mtassay.measures.text.tokenizers import split_on_whitespace, tokenize_for_bleu

MAX_ORDER = 5
BREVITY_BETA = np.log(2) / np.log(1.5) ** 2  # a length ratio of 2/3 halves the score


def _compute_information_weights(references: References) -> FloatArray:
    """Return, for each order, the information in bits of the n-gram at each reference position, plus a zero column.

    The weights are computed over the entire test set, which keeps the statistics additive.
    """
    tokens = references.get_or_compute(tokenize_for_bleu)
    token_count = len(tokens.ids)
    bits = np.zeros((MAX_ORDER, token_count + 1))
    context_counts = np.full(token_count, token_count)
    for order, ngram_ids in enumerate(assign_ngram_ids(tokens.ids, tokens.offsets, MAX_ORDER)):
        counts = np.bincount(ngram_ids + 1)[ngram_ids + 1]
        if order == 1:
            # mteval treats the word "0" as an empty context, because "0" is false in Perl.
            context_counts = np.where(tokens.ids == split_on_whitespace(["0"]).ids[0], token_count, context_counts)
        bits[order, :token_count] = np.log2(context_counts / counts)
        context_counts = counts
    return bits


def _compute_statistics(comparison: ReferenceComparison) -> FloatArray:
    """Return rows of mean reference length, then the matched information and the totals of each n-gram order."""
    paired_tokens = comparison.get_paired_tokens(tokenize_for_bleu)
    bits = np.take_along_axis(
        comparison.references.get_or_compute(_compute_information_weights),
        find_match_positions(paired_tokens, MAX_ORDER),
        1,
    )
    mean_length = paired_tokens.get_reference_lengths().sum(axis=0) / (paired_tokens.reference_lines >= 0).sum(axis=0)
    matched_bits = [sum_runs(order_bits, paired_tokens.output_offsets) for order_bits in bits]
    return np.vstack([mean_length, *matched_bits, count_ngram_totals(paired_tokens.get_output_lengths(), MAX_ORDER)])


def _compute_nist(statistics: FloatArray) -> FloatArray:
    bits, totals = statistics[1 : 1 + MAX_ORDER], statistics[1 + MAX_ORDER :]
    length_ratio = np.clip(safe_divide(totals[0], statistics[0], default=1.0), 1e-9, 1)
    return (bits / np.maximum(totals, 1)).sum(axis=0) * np.exp(-BREVITY_BETA * np.log(length_ratio) ** 2)


NIST = LexicalMetric(
    name="nist",
    label="NIST",
    description="Like BLEU, but rare words and phrases count for more. It has no upper limit.",
    direction=1,
    decimals=2,
    compute_score=_compute_nist,
    statistic_count=1 + 2 * MAX_ORDER,
    compute_statistics=_compute_statistics,
    format_settings=lambda references: f"{format_token_settings(references)}|order:5|as:mteval-v13a",
)
