"""Lexical disagreement among the translations of a segment. It needs no reference or rating."""

import numpy as np

from mtassay.measures.arrays import FloatArray, IntArray
from mtassay.measures.jit import compile_kernel


@compile_kernel
def compute_disagreement(
    ids: IntArray, offsets: IntArray, segments: IntArray, order: IntArray, segment_count: int
) -> FloatArray:
    """Return, for each of `segment_count` segments, 1 minus the Dice coefficient of its translations' word sets.

    The coefficient is pooled over all pairs of translations. It is NaN with fewer than two translations or no words.

    Translation t has the words `ids[offsets[t]:offsets[t + 1]]` and belongs to `segments[t]`. `order` sorts the
    translations by segment. A word that occurs in k translations is shared by k (k - 1) / 2 pairs.
    """
    vocabulary_size = 0
    for word in ids:
        vocabulary_size = max(vocabulary_size, word + 1)
    last_seen_indices, translation_counts = np.zeros(vocabulary_size, np.int64), np.zeros(vocabulary_size, np.int64)
    disagreements = np.zeros(segment_count) + np.nan
    segment_start = shared_count = total_type_count = 0
    for index in range(len(order)):
        translation = order[index]
        if segments[translation] != segments[order[segment_start]]:
            segment_start, shared_count, total_type_count = index, 0, 0
        for word in ids[offsets[translation] : offsets[translation + 1]]:
            if last_seen_indices[word] <= index:  # once for each translation; stored indices are 1-based
                previous_count = translation_counts[word] if last_seen_indices[word] > segment_start else 0
                translation_counts[word], last_seen_indices[word] = previous_count + 1, index + 1
                shared_count += previous_count
                total_type_count += 1
        if index > segment_start and total_type_count:
            disagreements[segments[translation]] = 1 - 2 * shared_count / ((index - segment_start) * total_type_count)
    return disagreements
