"""Term keyness by Kilgarriff's (2009) ratio, as in Sketch Engine.

It is the term's frequency per million words in the text plus one, divided by the same value for general language.
"""

import numpy as np

from mtassay.measures.arrays import FloatArray, IntArray

KEYWORD, EXPRESSION = "keyword", "expression"
# The parameters of Brglez and Vintar (2022).
DEFAULT_KEYWORD_COUNT, DEFAULT_EXPRESSION_COUNT, DEFAULT_MIN_OCCURRENCES = 10, 15, 5
MIN_CANDIDATE_OCCURRENCES = 2  # a word or phrase that occurs less often is not a candidate


def compute_keyness(counts: IntArray, general_frequencies: FloatArray, word_count: int) -> FloatArray:
    return (1e6 * counts / max(word_count, 1) + 1) / (general_frequencies + 1)


def select_top_terms(
    counts: IntArray, general_frequencies: FloatArray, word_count: int, limit: int, min_occurrences: int
) -> IntArray:
    """Return the indices of up to `limit` candidates in descending order of keyness, excluding a keyness of 1 or
    less.
    """
    scores = compute_keyness(counts, general_frequencies, word_count)
    eligible_indices = np.flatnonzero((counts >= min_occurrences) & (scores > 1))
    return eligible_indices[np.argsort(-scores[eligible_indices], kind="stable")[:limit]]
