"""Bit-parallel edit distance between word sequences, in blocks of 64 reference words (Myers 1999, Hyyrö 2003)."""

import numpy as np

from mtassay.measures.arrays import IntArray
from mtassay.measures.jit import as_uint64, compile_kernel


@compile_kernel
def build_position_masks(reference: IntArray, vocabulary_size: int) -> IntArray:
    """Return, for each block and word ID, a bit mask of the positions of that word in `reference`."""
    masks = np.zeros((len(reference) // 64 + 1, vocabulary_size), np.uint64)
    for position in range(len(reference)):
        masks[position // 64, reference[position]] |= np.uint64(1) << np.uint64(position % 64)
    return masks


@compile_kernel
def compute_edit_distance(words: IntArray, masks: IntArray, reference_length: int, carry_deltas: IntArray) -> int:
    """Return the Levenshtein distance from `words` to the reference encoded in `masks`.

    `carry_deltas` is a scratch buffer with one element for each word. Between blocks it holds the horizontal deltas
    of the previous block's last row.
    """
    low_bit = np.uint64(1)
    distance = len(words)
    for index in range(len(words)):
        carry_deltas[index] = 1
    for block in range((reference_length + 63) // 64):
        block_height = min(64, reference_length - 64 * block)
        last_bit = np.uint64(block_height - 1)
        vertical_positive, vertical_negative = ~np.uint64(0), np.uint64(0)
        distance = 64 * block + block_height
        for index in range(len(words)):
            carry_positive, carry_negative = np.uint64(carry_deltas[index] > 0), np.uint64(carry_deltas[index] < 0)
            match_mask = masks[block, as_uint64(words[index])]
            vertical_mask = match_mask | vertical_negative
            match_mask |= carry_negative
            horizontal_mask = (((match_mask & vertical_positive) + vertical_positive) ^ vertical_positive) | match_mask
            horizontal_positive, horizontal_negative = (
                vertical_negative | ~(horizontal_mask | vertical_positive),
                vertical_positive & horizontal_mask,
            )
            carry_deltas[index] = np.int64(horizontal_positive >> last_bit & low_bit) - np.int64(
                horizontal_negative >> last_bit & low_bit
            )
            distance += carry_deltas[index]
            horizontal_positive, horizontal_negative = (
                horizontal_positive << low_bit | carry_positive,
                horizontal_negative << low_bit | carry_negative,
            )
            vertical_positive, vertical_negative = (
                horizontal_negative | ~(vertical_mask | horizontal_positive),
                horizontal_positive & vertical_mask,
            )
    return distance
