"""chrF and chrF++ (Popović 2015, 2017), with sacrebleu's defaults."""

import numpy as np

from mtassay.measures.arrays import FloatArray, safe_divide
from mtassay.measures.metrics.metric import LexicalMetric, PairedTokens, ReferenceComparison
from mtassay.measures.metrics.ngrams import count_ngram_matches, count_ngram_totals
from mtassay.measures.text.tokenizers import tokenize_characters, tokenize_chrf_words

MAX_CHARACTER_ORDER = 6
MAX_WORD_ORDER = 2
RECALL_WEIGHT = 4  # beta squared


def _count_ngrams(paired_tokens: PairedTokens, max_order: int) -> FloatArray:
    """Return three rows for each n-gram order: the counts in the output, in the reference, and in both."""
    reference_counts = count_ngram_totals(paired_tokens.get_reference_lengths()[0], max_order)
    output_counts = count_ngram_totals(paired_tokens.get_output_lengths(), max_order) * (reference_counts > 0)
    return np.stack([output_counts, reference_counts, count_ngram_matches(paired_tokens, max_order)], axis=1).reshape(
        3 * max_order, -1
    )


def _count_character_ngrams(comparison: ReferenceComparison) -> list[FloatArray]:
    return [
        _count_ngrams(paired_tokens, MAX_CHARACTER_ORDER)
        for paired_tokens in comparison.get_paired_tokens(tokenize_characters).split_by_reference()
    ]


def _count_character_and_word_ngrams(comparison: ReferenceComparison) -> list[FloatArray]:
    pairs = zip(
        comparison.get_or_compute(_count_character_ngrams),
        comparison.get_paired_tokens(tokenize_chrf_words).split_by_reference(),
        strict=True,
    )
    return [np.vstack([counts, _count_ngrams(paired_tokens, MAX_WORD_ORDER)]) for counts, paired_tokens in pairs]


def _compute_chrf(statistics: FloatArray) -> FloatArray:
    output_counts, reference_counts, matches = statistics[0::3], statistics[1::3], statistics[2::3]
    order_count = np.maximum(((output_counts > 0) & (reference_counts > 0)).sum(axis=0), 1)
    precision = (matches / np.maximum(output_counts, 1e-9)).sum(axis=0) / order_count
    recall = (matches / np.maximum(reference_counts, 1e-9)).sum(axis=0) / order_count
    return 100 * safe_divide((1 + RECALL_WEIGHT) * precision * recall, RECALL_WEIGHT * precision + recall, 0.0)


CHRF = LexicalMetric(
    name="chrf",
    label="chrF",
    description="Overlap with the reference in runs of characters, so a nearly right word earns part credit.",
    direction=1,
    decimals=1,
    compute_score=_compute_chrf,
    statistic_count=3 * MAX_CHARACTER_ORDER,
    compute_statistics=lambda comparison: comparison.select_best_statistics(
        comparison.get_or_compute(_count_character_ngrams), _compute_chrf
    ),
    format_settings=lambda _: "case:mixed|eff:yes|nc:6|nw:0|space:no",
)
CHRF_PP = LexicalMetric(
    name="chrf_pp",
    label="chrF++",
    description="chrF with single words and word pairs counted too.",
    direction=1,
    decimals=1,
    compute_score=_compute_chrf,
    statistic_count=3 * (MAX_CHARACTER_ORDER + MAX_WORD_ORDER),
    compute_statistics=lambda comparison: comparison.select_best_statistics(
        _count_character_and_word_ngrams(comparison), _compute_chrf
    ),
    format_settings=lambda _: "case:mixed|eff:yes|nc:6|nw:2|space:no",
)
