"""Spelling similarity across scripts: `philosophy`, `filozofija` and `философия` are similar."""

import re
from collections.abc import Sequence

import numpy as np
from anyascii import anyascii

from mtassay.measures.arrays import FloatArray, IntArray
from mtassay.measures.jit import compile_kernel

MAX_COMPARED_LETTERS = 12
_PHONETIC_REPLACEMENTS = (("ph", "f"), ("th", "t"), ("ch", "k"), ("qu", "kv"), ("x", "ks"))
_PHONETIC_LETTER_MAP = str.maketrans("cqzyjw", "kksiiv")


def encode_spellings(words: Sequence[str]) -> IntArray:
    """Return a zero-padded row of Latin letters for each of `words`, with similar sounds spelled identically."""
    text = "\n".join(anyascii(word).replace("\n", "") for word in words).lower()
    for grapheme, replacement in _PHONETIC_REPLACEMENTS:
        text = text.replace(grapheme, replacement)
    text = re.sub(r"([a-z])\1", r"\1", text.translate(_PHONETIC_LETTER_MAP))
    rows = np.array(text.encode().split(b"\n"), f"S{MAX_COMPARED_LETTERS}")
    return rows.view(np.uint8).reshape(-1, MAX_COMPARED_LETTERS)


@compile_kernel
def compute_spelling_similarity(
    first_spellings: IntArray, second_spellings: IntArray, first_rows: IntArray, second_rows: IntArray
) -> FloatArray:
    """Return, for each pair of spellings, the fraction of their letters in the longest common subsequence.

    It uses Hyyrö's bit-parallel algorithm. Short words match by chance, so their similarity is discounted.
    """
    similarities = np.empty(len(first_rows), np.float32)
    position_masks = np.zeros(256, np.int64)
    for pair in range(len(first_rows)):
        first_row, second_row, letter_count = first_rows[pair], second_rows[pair], 0
        for position in range(MAX_COMPARED_LETTERS):
            position_masks[first_spellings[first_row, position]] |= 1 << position
            letter_count += int(first_spellings[first_row, position] > 0) + int(
                second_spellings[second_row, position] > 0
            )
        position_masks[0], unmatched_mask, lcs_length = 0, -1, 0
        for position in range(MAX_COMPARED_LETTERS):
            matches = unmatched_mask & position_masks[second_spellings[second_row, position]]
            unmatched_mask = (unmatched_mask + matches) | (unmatched_mask - matches)
        for position in range(MAX_COMPARED_LETTERS):
            position_masks[first_spellings[first_row, position]] = 0
            lcs_length += ~unmatched_mask >> position & 1
        similarities[pair] = 1 if 0 < letter_count == 2 * lcs_length else 2 * lcs_length / (letter_count + 2)
    return similarities
