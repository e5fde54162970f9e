"""Clipped n-gram matches for BLEU, chrF, NIST and F-measure.

An n-gram can match only if its (n-1)-gram prefix matched. Each order therefore assigns small integer labels to the
matching n-grams, and the next order looks up (label, next token) for those active n-grams only.
"""

import numpy as np

from mtassay.measures.arrays import FloatArray, IntArray
from mtassay.measures.jit import as_int64, as_uint64, compile_kernel
from mtassay.measures.metrics.metric import PairedTokens
from mtassay.measures.text.interning import HASH_MULTIPLIER, get_hash_table_size, intern_values


def count_ngram_matches(paired_tokens: PairedTokens, max_order: int) -> FloatArray:
    """Return the match counts indexed by order and line. An n-gram's count is clipped to its maximum in any
    reference.
    """
    return _match_lines(*paired_tokens, max_order, np.empty((0, 0), np.int64))


def find_match_positions(paired_tokens: PairedTokens, max_order: int) -> IntArray:
    """Return, for each order, the reference positions at which the matches start.

    The matches of line i fill the slots of its output tokens from the left, and the remaining slots hold -1.
    """
    positions = np.full((max_order, len(paired_tokens.output)), -1, np.int64)
    _match_lines(*paired_tokens, max_order, positions)
    return positions


def count_ngram_totals(lengths: IntArray, max_order: int) -> FloatArray:
    return np.maximum(lengths - np.arange(max_order)[:, None], 0).astype(float)


def assign_ngram_ids(ids: IntArray, offsets: IntArray, max_order: int) -> IntArray:
    """Return, for each order, a dense ID for the n-gram at each position; -1 where it would cross the end of the
    line.
    """
    remaining_tokens = np.repeat(offsets[1:], np.diff(offsets)) - np.arange(len(ids))
    ngram_ids = np.full((max_order, len(ids)), -1, np.int64)
    ngram_ids[0] = intern_values(ids)[0]
    for order in range(1, max_order):
        starts = np.flatnonzero(remaining_tokens > order)
        ngram_ids[order, starts] = intern_values(ngram_ids[order - 1, starts] << 32 | ngram_ids[0, starts + order])[0]
    return ngram_ids


@compile_kernel
def _find_slot(table: IntArray, keys: IntArray, mask: int, key: int) -> int:
    """Return the slot of `table` that holds the label of `key`, or else the empty slot (label 0) to insert it in."""
    keys[0] = key  # sentinel: an empty slot also terminates the probe
    slot = as_uint64((key * HASH_MULTIPLIER >> 40) & mask)
    while keys[table[slot]] != key:
        slot = as_uint64((as_int64(slot) + 1) & mask)
    return slot


@compile_kernel
def _match_lines(
    output: IntArray,
    output_offsets: IntArray,
    reference: IntArray,
    reference_offsets: IntArray,
    reference_lines: IntArray,
    max_order: int,
    positions: IntArray,
) -> FloatArray:
    reference_count, line_count = reference_lines.shape
    max_length = 0
    for line in range(line_count):
        max_length = max(max_length, output_offsets[line + 1] - output_offsets[line])
        for text_line in reference_lines[:, line]:
            max_length = max(max_length, reference_offsets[text_line + 1] - reference_offsets[text_line])
    matches = np.zeros((max_order, line_count))
    # The hash table maps the output's n-grams to labels. `keys` and the counts are indexed by label.
    table, keys = np.zeros(get_hash_table_size(4 * max_length), np.uint32), np.zeros(max_length + 1, np.int64)
    label_counts = np.zeros((3, max_length + 1), np.int64)
    output_counts, matched_counts, reference_counts = label_counts[0], label_counts[1], label_counts[2]
    # The start and label of each active n-gram. Row 0 is the output, followed by one row for each reference.
    active_ngrams = np.zeros((reference_count + 1, 2, max_length + 1), np.uint32)
    output_starts, output_labels = active_ngrams[0, 0], active_ngrams[0, 1]
    active_counts, ends = np.zeros(reference_count + 1, np.int64), np.zeros(reference_count + 1, np.int64)
    for line in range(line_count):
        for row in range(reference_count + 1):
            offsets, text_line = (reference_offsets, reference_lines[row - 1, line]) if row else (output_offsets, line)
            line_start, ends[row] = (offsets[text_line], offsets[text_line + 1]) if text_line >= 0 else (0, 0)
            active_counts[row] = ends[row] - line_start
            for index in range(active_counts[row]):
                active_ngrams[row, 0, index], active_ngrams[row, 1, index] = line_start + index, 0
        for order in range(max_order):
            mask, output_ngram_count = get_hash_table_size(4 * active_counts[0]) - 1, active_counts[0]
            for slot in range(mask + 1):
                table[slot] = 0
            for index in range(output_ngram_count + 1):
                output_counts[index] = matched_counts[index] = 0
            for index in range(output_ngram_count):
                key = as_int64(output_labels[index]) << 32 ^ output[as_uint64(output_starts[index] + order)]
                slot = _find_slot(table, keys, mask, key)
                label = as_uint64(table[slot] + (table[slot] == 0) * (index + 1))
                table[slot], output_labels[index], keys[label] = label, label, key
                output_counts[label] += 1
            match_count = 0
            for row in range(1, reference_count + 1):
                starts, labels, start_limit, retained_count = (
                    active_ngrams[row, 0],
                    active_ngrams[row, 1],
                    ends[row] - order - 1,
                    0,
                )
                for index in range(output_ngram_count + 1):
                    reference_counts[index] = 0
                for index in range(active_counts[row]):
                    start = starts[index]
                    key = as_int64(labels[index]) << 32 ^ reference[as_uint64(start + order)]
                    label = table[_find_slot(table, keys, mask, key)]
                    reference_counts[label] += 1
                    is_match = (reference_counts[label] > matched_counts[label]) & (
                        reference_counts[label] <= output_counts[label]
                    )
                    if len(positions) and is_match:
                        positions[order, output_offsets[line] + match_count] = start
                    matched_counts[label] += is_match
                    match_count += is_match
                    starts[as_uint64(retained_count)], labels[as_uint64(retained_count)] = start, label
                    retained_count += (label > 0) & (start < start_limit)
                active_counts[row] = retained_count
            matches[order, line] = match_count
            start_limit, retained_count = ends[0] - order - 1, 0
            for index in range(output_ngram_count):
                start, label = output_starts[index], output_labels[index]
                output_starts[as_uint64(retained_count)], output_labels[as_uint64(retained_count)] = start, label
                retained_count += (matched_counts[label] > 0) & (start < start_limit)
            active_counts[0] = retained_count
    return matches
