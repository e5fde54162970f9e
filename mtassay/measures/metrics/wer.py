"""Word error rate on BLEU's tokens. With several references, a segment gets its lowest rate."""

import numpy as np

from mtassay.measures.arrays import FloatArray, IntArray, safe_divide
from mtassay.measures.jit import compile_kernel
from mtassay.measures.metrics.bleu import format_token_settings
from mtassay.measures.metrics.levenshtein import build_position_masks, compute_edit_distance
from mtassay.measures.metrics.metric import LexicalMetric, ReferenceComparison
from mtassay.measures.text.interning import intern_jointly
from mtassay.measures.text.tokenizers import tokenize_for_bleu


@compile_kernel
def _compute_distances(
    output: IntArray,
    output_offsets: IntArray,
    reference: IntArray,
    reference_offsets: IntArray,
    reference_lines: IntArray,
) -> FloatArray:
    distances = np.zeros(len(output_offsets) - 1)
    carry_deltas = np.empty(len(output), np.int64)
    for line, reference_line in enumerate(reference_lines[0]):
        if reference_line >= 0:
            output_words, reference_words, vocabulary_size = intern_jointly(
                output[output_offsets[line] : output_offsets[line + 1]],
                reference[reference_offsets[reference_line] : reference_offsets[reference_line + 1]],
            )
            distances[line] = compute_edit_distance(
                output_words, build_position_masks(reference_words, vocabulary_size), len(reference_words), carry_deltas
            )
    return distances


def compute_edit_rate(statistics: FloatArray) -> FloatArray:
    """Return the edits per 100 reference words."""
    return 100 * safe_divide(statistics[0], statistics[1])


def _compute_statistics(comparison: ReferenceComparison) -> FloatArray:
    """Return rows of edit count and reference length."""
    tokens_by_reference = comparison.get_paired_tokens(tokenize_for_bleu).split_by_reference()
    candidates = [
        np.vstack([_compute_distances(*paired_tokens), paired_tokens.get_reference_lengths()])
        for paired_tokens in tokens_by_reference
    ]
    return comparison.select_best_statistics(candidates, lambda statistics: -compute_edit_rate(statistics))


WER = LexicalMetric(
    name="wer",
    label="WER",
    description="Words to insert, delete or replace to reach the reference, per 100 reference words.",
    direction=-1,
    decimals=1,
    compute_score=compute_edit_rate,
    statistic_count=2,
    compute_statistics=_compute_statistics,
    format_settings=format_token_settings,
)
