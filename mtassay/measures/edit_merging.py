"""Merge adjacent TER edits into the single edit that a translator perceives (Mutal et al. 2019, Table 3).

Against "les filiales peuvent vérifier", TER finds two insertions and a substitution in "les filiales sont autorisées
à vérifier". Merged, they are one substitution of "sont autorisées à" for "peuvent".
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mtassay.measures.arrays import BoolArray, IntArray, compute_offsets
from mtassay.measures.metrics.ter import Edits
from mtassay.measures.metrics.ter_search import SHIFT, SUBSTITUTION
from mtassay.measures.text.tokenizers import WHITESPACE_CODE_POINTS
from mtassay.measures.text.tokens import to_code_points

_IS_SPACE = np.bincount(WHITESPACE_CODE_POINTS, minlength=max(WHITESPACE_CODE_POINTS) + 2) > 0
_LINES_PER_BATCH = 1000  # keeps a batch's code points in the CPU cache


@dataclass(frozen=True)
class WhitespaceMask:
    """A whitespace mask over the characters of concatenated lines, with the start offset of each line."""

    is_space: BoolArray
    offsets: IntArray

    @classmethod
    def from_texts(cls, *texts: Sequence[str | None]) -> WhitespaceMask:
        """Build the mask for the concatenated lines of `texts`."""
        lines = [line or "" for text in texts for line in text]
        batches = (
            "".join(lines[start : start + _LINES_PER_BATCH]) for start in range(0, len(lines) + 1, _LINES_PER_BATCH)
        )
        masks = [_IS_SPACE.take(to_code_points(batch), mode="clip") for batch in batches]
        return cls(np.concatenate(masks), compute_offsets(list(map(len, lines))))

    def filter_adjacent_spans(
        self, span_indices: IntArray, lines: IntArray, starts: IntArray, ends: IntArray
    ) -> IntArray:
        """Return the `span_indices` of the spans that only whitespace separates from the preceding span."""
        line_offsets, gap_bounds = self.offsets[lines[span_indices]], (ends[span_indices - 1], starts[span_indices])
        positions, gap_ends = line_offsets + np.minimum(*gap_bounds), line_offsets + np.maximum(*gap_bounds)
        pending_indices = np.flatnonzero(positions < gap_ends)
        while len(pending_indices):  # advance past one space in each gap
            pending_indices = pending_indices[self.is_space[positions[pending_indices]]]
            positions[pending_indices] += 1
            pending_indices = pending_indices[positions[pending_indices] < gap_ends[pending_indices]]
        return span_indices[positions == gap_ends]


def select_edits(edits: Edits, selector: IntArray | BoolArray) -> Edits:
    return Edits(*(column[selector] for column in vars(edits).values()))


def merge_adjacent_edits(
    edits: Edits, output_whitespace: WhitespaceMask, reference_whitespace: WhitespaceMask
) -> Edits:
    """Merge adjacent `edits` and return them in reading order.

    Edits merge if only whitespace separates them in both the output and the reference. A run of mixed kinds becomes a
    substitution, and a shift is never merged.
    """
    if not len(edits.line):
        return edits
    edits, run_starts, kinds = find_edit_runs(edits, output_whitespace, reference_whitespace)
    merged_edits = Edits(
        edits.line[run_starts],
        edits.reference[run_starts],
        kinds,
        *_compute_run_spans(edits.output_start, edits.output_end, run_starts),
        *_compute_run_spans(edits.reference_start, edits.reference_end, run_starts),
    )
    return select_edits(
        merged_edits, np.argsort(_pack_sort_key(merged_edits.line, merged_edits.output_start), kind="stable")
    )


def find_edit_runs(
    edits: Edits, output_whitespace: WhitespaceMask, reference_whitespace: WhitespaceMask
) -> tuple[Edits, IntArray, IntArray]:
    """Return `edits` sorted so that adjacent edits are consecutive, the start index of each run, and its edit kind."""
    # Both keys begin with the line index, because nearly sorted input sorts faster.
    sort_key = _pack_sort_key(2 * edits.line + (edits.kind == SHIFT), edits.reference_start + edits.reference_end)
    edits = select_edits(edits, np.lexsort((_pack_sort_key(edits.line, edits.output_start), sort_key)))
    continuation_indices: IntArray = np.flatnonzero((np.diff(edits.line) == 0) & (edits.kind[1:] != SHIFT)) + 1
    reference_line = edits.reference * (len(output_whitespace.offsets) - 1) + edits.line
    continuation_indices = reference_whitespace.filter_adjacent_spans(
        continuation_indices, reference_line, edits.reference_start, edits.reference_end
    )
    continuation_indices = output_whitespace.filter_adjacent_spans(
        continuation_indices, edits.line, edits.output_start, edits.output_end
    )
    run_starts = np.delete(np.arange(len(edits.line)), continuation_indices)
    kinds, kind_change_indices = (
        edits.kind[run_starts],
        continuation_indices[edits.kind[continuation_indices] != edits.kind[continuation_indices - 1]],
    )
    kinds[run_starts.searchsorted(kind_change_indices) - 1] = SUBSTITUTION
    return edits, run_starts, kinds


def _pack_sort_key(major: IntArray, minor: IntArray) -> IntArray:
    """Pack `major` and `minor` into one 64-bit key, which sorts in the same order but faster."""
    return major.astype(np.int64) << 32 | minor


def _compute_run_spans(starts: IntArray, ends: IntArray, run_starts: IntArray) -> tuple[IntArray, IntArray]:
    """Return the start and end of each run. An empty span precedes a space, so it must not widen a non-empty span."""
    end = np.maximum.reduceat(ends, run_starts)
    start = np.minimum.reduceat(np.where(ends > starts, starts, ends.max()), run_starts)
    return np.minimum(start, end), end
