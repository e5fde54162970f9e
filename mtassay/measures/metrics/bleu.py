"""BLEU (Papineni et al. 2002), with sacrebleu's defaults."""

import numpy as np

from mtassay.measures.arrays import FloatArray, IntArray, safe_divide
from mtassay.measures.metrics.metric import LexicalMetric, PairedTokens, ReferenceComparison, References
from mtassay.measures.metrics.ngrams import count_ngram_matches, count_ngram_totals
from mtassay.measures.text.tokenizers import get_tokenizer_signature, tokenize_for_bleu

MAX_ORDER = 4


def format_token_settings(references: References) -> str:
    return f"case:mixed|tok:{get_tokenizer_signature(references.language)}"


def get_closest_reference_lengths(paired_tokens: PairedTokens) -> IntArray:
    """Return the reference length closest to each output's length; the shorter one on a tie."""
    lengths = paired_tokens.get_reference_lengths()
    distance = 2 * np.abs(lengths - paired_tokens.get_output_lengths()) + (lengths > paired_tokens.get_output_lengths())
    closest_indices = np.where(paired_tokens.reference_lines >= 0, distance, np.inf).argmin(axis=0)
    return lengths[closest_indices, np.arange(len(closest_indices))]


def _compute_statistics(comparison: ReferenceComparison) -> FloatArray:
    """Return rows of output length, reference length, then the match counts and the totals of each n-gram order."""
    paired_tokens = comparison.get_paired_tokens(tokenize_for_bleu)
    lengths = paired_tokens.get_output_lengths()
    matches, totals = count_ngram_matches(paired_tokens, MAX_ORDER), count_ngram_totals(lengths, MAX_ORDER)
    return np.vstack([lengths, get_closest_reference_lengths(paired_tokens), matches, totals])


def _compute_bleu(statistics: FloatArray, effective_order: bool) -> FloatArray:
    matches, totals = statistics[2 : 2 + MAX_ORDER], statistics[2 + MAX_ORDER :]
    # Exponential smoothing: the kth order without a match gets a match count of 1 / 2**k.
    smoothed_matches = (
        matches if matches.all() else np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=0))
    )
    precisions = safe_divide(smoothed_matches, totals, default=1.0 if effective_order else 0.0)
    order_count = np.maximum((totals > 0).sum(axis=0), 1) if effective_order else MAX_ORDER
    brevity_penalty = np.exp(np.minimum(1 - safe_divide(statistics[1], statistics[0], default=np.inf), 0))
    return np.where(matches[0] == 0, 0.0, 100 * brevity_penalty * precisions.prod(axis=0) ** (1 / order_count))


BLEU = LexicalMetric(
    name="bleu",
    label="BLEU",
    description="Overlap with the reference in runs of one to four words, with a penalty for short output.",
    direction=1,
    decimals=1,
    compute_score=lambda statistics: _compute_bleu(statistics, effective_order=False),
    compute_segment_score=lambda statistics: _compute_bleu(statistics, effective_order=True),
    statistic_count=2 + 2 * MAX_ORDER,
    compute_statistics=_compute_statistics,
    format_settings=lambda references: (
        f"case:mixed|eff:no|tok:{get_tokenizer_signature(references.language)}|smooth:exp"
    ),
)
