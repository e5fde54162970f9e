"""TER's greedy shift search (Snover et al. 2006), with the same decisions as sacrebleu's.

Each iteration aligns the output with the reference within a band, lists the blocks that could shift to their
reference position, and applies the shift that saves the most edits. Candidates are evaluated lazily: each starts with
an upper bound on its gain, and only the best candidate's bound is tightened, first by the fast unbanded distance and
then by the banded distance, until the best candidate retains its gain.
"""

import math

import numpy as np

from mtassay.measures.arrays import BoolArray, IntArray
from mtassay.measures.jit import as_int64, compile_kernel
from mtassay.measures.metrics.levenshtein import build_position_masks, compute_edit_distance
from mtassay.measures.text.interning import intern_jointly

BAND_WIDTH = 25
WIDE_BAND_WIDTH = 500  # if the narrow band missed the optimal alignment; doubled while it still does
MAX_BAND_CELLS = 200_000_000  # bounds the time and memory of the doubling
MAX_SHIFT_LENGTH = 10
MAX_SHIFT_DISTANCE = 50
MAX_SHIFT_CANDIDATES = 1000  # per segment; the iteration that reaches the limit is discarded
INFINITE_COST = 1 << 40

# Named relative to the output: an insertion is an extra word, and a deletion is a missing one.
SUBSTITUTION, INSERTION, DELETION, SHIFT = 0, 1, 2, 3
EDIT_KINDS = ("substitution", "insertion", "deletion", "shift")
START, LENGTH, DESTINATION, REFERENCE_START, PRIORITY, GAIN, IS_EVALUATED = range(7)  # the columns of a shift candidate


@compile_kernel
def _get_band_start(row: int, length_ratio: float, band_width: int) -> int:
    return max(0, int(row * length_ratio) - band_width)


@compile_kernel
def _align_within_band(
    words: IntArray, reference: IntArray, length_ratio: float, band_width: int, costs: IntArray, backpointers: IntArray
) -> int:
    """Return the edit distance within the band, and write the last operation of each cell to `backpointers`."""
    for column in range(len(costs)):
        costs[column] = column
    for row in range(1, len(words) + 1):
        band_start = _get_band_start(row, length_ratio, band_width)
        band_end = min(len(costs), int(row * length_ratio) + band_width)
        word = words[row - 1]
        if band_start == 0:
            diagonal_cost, left_cost = costs[0], costs[0] + 1
            costs[0], backpointers[row, 0] = left_cost, INSERTION
        else:
            diagonal_cost, left_cost = costs[band_start - 1], INFINITE_COST
            costs[band_start - 1] = INFINITE_COST
        first_column = max(band_start, 1)
        row_costs, row_words, row_backpointers = (
            costs[first_column:band_end],
            reference[first_column - 1 :],
            backpointers[row, first_column - band_start :],
        )
        for cell in range(len(row_costs)):
            substitution_cost, insertion_cost = diagonal_cost + (word != row_words[cell]), row_costs[cell] + 1
            diagonal_cost, min_cost = row_costs[cell], min(substitution_cost, insertion_cost)
            row_backpointers[cell] = (
                DELETION if left_cost + 1 < min_cost else as_int64(insertion_cost < substitution_cost)
            )
            left_cost = row_costs[cell] = min(min_cost, left_cost + 1)
        if row == 1:
            for column in range(band_end, len(costs)):
                costs[column] = INFINITE_COST
    return costs[-1]


@compile_kernel
def _backtrace_alignment(
    backpointers: IntArray,
    length_ratio: float,
    band_width: int,
    output_alignment: IntArray,
    reference_alignment: IntArray,
) -> None:
    """Reconstruct the alignment from `backpointers`.

    `output_alignment` receives each output word's reference position, or -1. `reference_alignment` receives each
    reference word's output position or, for a deletion, the position of the preceding output word.
    """
    row, column = len(output_alignment), len(reference_alignment)
    while row or column:
        operation = backpointers[row, column - _get_band_start(row, length_ratio, band_width)] if row else DELETION
        if operation != INSERTION:
            column -= 1
            reference_alignment[column] = row - 1
        if operation != DELETION:
            row -= 1
            output_alignment[row] = column if operation == SUBSTITUTION else -1


@compile_kernel
def _list_shifts(
    words: IntArray,
    reference: IntArray,
    first_positions: IntArray,
    next_positions: IntArray,
    output_alignment: IntArray,
    reference_alignment: IntArray,
    max_candidates: int,
    candidates: IntArray,
) -> int:
    """Write the possible shifts to `candidates` and return their count.

    A block qualifies if it contains an error and matches a span elsewhere in the reference that also contains an
    error.
    """
    word_count, candidate_count = len(words), 0
    for start in range(word_count):
        reference_position = first_positions[words[start]]
        while reference_position >= 0 and reference_position <= start + MAX_SHIFT_DISTANCE:
            has_output_error = has_reference_error = False
            is_within_distance = reference_position >= start - MAX_SHIFT_DISTANCE
            for block_offset in range(
                min(MAX_SHIFT_LENGTH, word_count - start, len(reference) - reference_position)
                if is_within_distance
                else 0
            ):
                word, aligned_position, output_position = (
                    words[start + block_offset],
                    output_alignment[start + block_offset],
                    reference_alignment[reference_position + block_offset],
                )
                if (
                    word != reference[reference_position + block_offset]
                    or start <= reference_alignment[reference_position] <= start + block_offset
                ):
                    break
                has_output_error |= aligned_position < 0 or reference[aligned_position] != word
                has_reference_error |= (
                    output_position < 0
                    or output_alignment[output_position] != reference_position + block_offset
                    or words[output_position] != word
                )
                previous_target, length = -1, block_offset + 1
                for preceding_position in range(
                    reference_position - 1,
                    reference_position + length if has_output_error and has_reference_error else -1,
                ):
                    target = reference_alignment[preceding_position] + 1 if preceding_position >= 0 else 0
                    if target == previous_target:
                        continue
                    previous_target = target
                    destination = target - length if target > start + length else min(target, word_count - length)
                    candidate = candidates[candidate_count]
                    candidate[START], candidate[LENGTH], candidate[DESTINATION], candidate[REFERENCE_START] = (
                        start,
                        length,
                        destination,
                        reference_position,
                    )
                    # Ties in gain go to the longest block, then the earliest start, then the earliest target.
                    candidate[PRIORITY] = (length * (word_count + 1) - start) * (word_count + 1) - target
                    candidate_count += 1
                    if candidate_count >= max_candidates:
                        return candidate_count
            reference_position = next_positions[reference_position]
    return candidate_count


@compile_kernel
def _apply_shift(words: IntArray, shift: IntArray, shifted_words: IntArray) -> None:
    start, length, destination = shift[START], shift[LENGTH], shift[DESTINATION]
    for position in range(len(words)):
        shifted_words[position] = words[position]
    for position in range(destination, start):
        shifted_words[position + length] = words[position]
    for position in range(start, destination):
        shifted_words[position] = words[position + length]
    for position in range(length):
        shifted_words[destination + position] = words[start + position]


@compile_kernel
def _find_best_candidate(candidates: IntArray, candidate_count: int) -> int:
    """Return the index of the best of `candidates` with a positive gain, or -1."""
    best_index, best_gain, best_priority = -1, 1, -1
    for index in range(candidate_count):
        if candidates[index, GAIN] > best_gain or (
            candidates[index, GAIN] == best_gain and candidates[index, PRIORITY] > best_priority
        ):
            best_index, best_gain, best_priority = index, candidates[index, GAIN], candidates[index, PRIORITY]
    return best_index


@compile_kernel
def _append_edit(
    edits: IntArray, edit_count: int, kind: int, start: int, end: int, reference_start: int, reference_end: int
) -> int:
    edit = edits[edit_count]
    edit[0], edit[1], edit[2], edit[3], edit[4] = kind, start, end, reference_start, reference_end
    return edit_count + 1


@compile_kernel
def _append_word_edits(
    words: IntArray,
    reference: IntArray,
    output_alignment: IntArray,
    original_positions: IntArray,
    edits: IntArray,
    edit_count: int,
) -> int:
    reference_position = insertion_point = 0
    for position in range(len(words) + 1):
        aligned_position = output_alignment[position] if position < len(words) else len(reference)
        while reference_position < aligned_position:
            edit_count = _append_edit(
                edits,
                edit_count,
                DELETION,
                insertion_point,
                insertion_point,
                reference_position,
                reference_position + 1,
            )
            reference_position += 1
        if position < len(words):
            insertion_point = original_positions[position] + 1
            if aligned_position < 0:
                edit_count = _append_edit(
                    edits,
                    edit_count,
                    INSERTION,
                    insertion_point - 1,
                    insertion_point,
                    reference_position,
                    reference_position,
                )
            elif words[position] != reference[aligned_position]:
                edit_count = _append_edit(
                    edits,
                    edit_count,
                    SUBSTITUTION,
                    insertion_point - 1,
                    insertion_point,
                    reference_position,
                    reference_position + 1,
                )
            reference_position += aligned_position >= 0
    return edit_count


@compile_kernel
def _search_line(
    output: IntArray,
    reference_tokens: IntArray,
    band_width: int,
    may_abort: bool,
    candidates: IntArray,
    edits: IntArray,
) -> tuple[int, bool]:
    """Write the edits of one line to `edits`. Return their count, and whether `band_width` was too narrow.

    With `may_abort`, return no edits as soon as it is.
    """
    words, reference, vocabulary_size = intern_jointly(output, reference_tokens)
    word_count = len(words)
    length_ratio = len(reference) / word_count if word_count else 1.0
    if band_width < length_ratio / 2:
        band_width = math.ceil(length_ratio / 2 + band_width)
    masks = build_position_masks(reference, vocabulary_size)
    first_positions, next_positions = np.zeros(vocabulary_size, np.int64), np.empty(len(reference), np.int64)
    for word in range(vocabulary_size):
        first_positions[word] = -1
    for reference_position in range(len(reference) - 1, -1, -1):
        next_positions[reference_position], first_positions[reference[reference_position]] = (
            first_positions[reference[reference_position]],
            reference_position,
        )
    costs, reference_alignment = np.empty(len(reference) + 1, np.int64), np.empty(len(reference), np.int64)
    backpointers = np.empty((word_count + 1, min(2 * band_width, len(costs)) + 1), np.int8)
    scratch = np.empty((4, word_count), np.int64)
    output_alignment, shifted_words, original_positions, carry_deltas = scratch[0], scratch[1], scratch[2], scratch[3]
    for position in range(word_count):
        original_positions[position] = position

    distance = _align_within_band(words, reference, length_ratio, band_width, costs, backpointers)
    remaining_candidates, shift_count, band_was_too_narrow = as_int64(MAX_SHIFT_CANDIDATES), as_int64(0), False
    while True:
        _backtrace_alignment(backpointers, length_ratio, band_width, output_alignment, reference_alignment)
        band_excess = distance - compute_edit_distance(words, masks, len(reference), carry_deltas)
        band_was_too_narrow |= band_excess > 0
        if band_was_too_narrow and may_abort:
            return 0, True
        candidate_count = _list_shifts(
            words,
            reference,
            first_positions,
            next_positions,
            output_alignment,
            reference_alignment,
            remaining_candidates,
            candidates,
        )
        remaining_candidates -= candidate_count
        for shift in candidates[:candidate_count]:
            # A shift saves at most two edits per word of the block or of the skipped span, whichever is shorter.
            shift[GAIN] = band_excess + 2 * min(shift[LENGTH], abs(shift[DESTINATION] - shift[START]))
            shift[IS_EVALUATED] = False
        best_index = _find_best_candidate(candidates, candidate_count if remaining_candidates else 0)
        while best_index >= 0:
            shift = candidates[best_index]
            _apply_shift(words, shift, shifted_words)
            if shift[IS_EVALUATED]:
                gain = distance - _align_within_band(
                    shifted_words, reference, length_ratio, band_width, costs, backpointers
                )
                if gain == shift[GAIN]:
                    break
            else:
                gain = distance - compute_edit_distance(shifted_words, masks, len(reference), carry_deltas)
            shift[GAIN], shift[IS_EVALUATED] = gain, True
            best_index = _find_best_candidate(candidates, candidate_count)
        if best_index < 0:
            return _append_word_edits(
                words, reference, output_alignment, original_positions, edits, shift_count
            ), band_was_too_narrow
        shift = candidates[best_index]
        original_start, contiguous_length, reference_position = (
            original_positions[shift[START]],
            1,
            shift[REFERENCE_START],
        )
        while (
            contiguous_length < shift[LENGTH]
            and original_positions[shift[START] + contiguous_length] == original_start + contiguous_length
        ):
            contiguous_length += 1
        shift_count = _append_edit(
            edits,
            shift_count,
            as_int64(SHIFT),
            original_start,
            original_start + contiguous_length,
            reference_position,
            reference_position + shift[LENGTH],
        )
        distance -= shift[GAIN]
        words, shifted_words = shifted_words, words
        _apply_shift(original_positions, shift, shifted_words)
        original_positions, shifted_words = shifted_words, original_positions


@compile_kernel
def search_lines(
    output: IntArray,
    output_offsets: IntArray,
    reference: IntArray,
    reference_offsets: IntArray,
    reference_lines: IntArray,
    is_scored_wide: BoolArray,
) -> tuple[IntArray, IntArray, IntArray]:
    """Return each line's TER edit count, the edits to display, and each line's offset into those edits.

    Where the narrow band misses the optimal alignment, the edits are the wide search's, and so is the count of a line
    that `is_scored_wide`.

    An edit is a row of kind, output token span (start, end) and reference token span (start, end).
    """
    lines = reference_lines[0]
    max_edit_count = len(output)
    for reference_line in lines:
        max_edit_count += max(0, reference_offsets[reference_line + 1] - reference_offsets[reference_line])
    counts, offsets = np.zeros(len(lines), np.int64), np.zeros(len(lines) + 1, np.int64)
    edits, candidates = np.empty((max_edit_count, 5), np.int64), np.empty((MAX_SHIFT_CANDIDATES, 7), np.int64)
    for line, reference_line in enumerate(lines):
        edit_count = 0
        if reference_line >= 0:
            output_words = output[output_offsets[line] : output_offsets[line + 1]]
            reference_words = reference[reference_offsets[reference_line] : reference_offsets[reference_line + 1]]
            edit_count, band_was_too_narrow = _search_line(
                output_words,
                reference_words,
                as_int64(BAND_WIDTH),
                is_scored_wide[line],
                candidates,
                edits[offsets[line] :],
            )
            counts[line] = edit_count
            band_width = as_int64(WIDE_BAND_WIDTH)
            while band_was_too_narrow:
                can_widen = 4 * band_width * len(output_words) <= MAX_BAND_CELLS
                edit_count, band_was_too_narrow = _search_line(
                    output_words, reference_words, band_width, can_widen, candidates, edits[offsets[line] :]
                )
                band_was_too_narrow &= can_widen
                band_width *= 2
            if is_scored_wide[line]:
                counts[line] = edit_count
        offsets[line + 1] = offsets[line] + edit_count
    return counts, edits[: offsets[-1]], offsets
