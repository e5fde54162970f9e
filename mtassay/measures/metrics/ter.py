"""TER with sacrebleu's defaults, and its individual edits.

sacrebleu aligns within a narrow band, which a long segment's alignment often leaves. Such a segment is scored by the
wide search, and the signature says so.
"""

from dataclasses import dataclass

import numpy as np

from mtassay.measures.arrays import FloatArray, IntArray
from mtassay.measures.metrics.metric import LexicalMetric, ReferenceComparison, References
from mtassay.measures.metrics.ter_search import search_lines
from mtassay.measures.metrics.wer import compute_edit_rate
from mtassay.measures.text.tokenizers import (
    compute_ter_spans,
    get_tokenizer_name,
    get_tokenizer_signature,
    tokenize_for_ter,
)
from mtassay.measures.text.tokens import Texts

# A segment whose mean reference length is at most this always has sacrebleu's score.
MAX_NARROW_SEARCH_WORDS = 500


@dataclass(frozen=True)
class Edits:
    """Parallel arrays with one element for each edit.

    `kind` indexes `EDIT_KINDS`, and `reference` is the index of the reference that needs the fewest edits. Spans are
    character offsets in the original lines; a side without a word has an empty span at the insertion point.
    """

    line: IntArray
    reference: IntArray
    kind: IntArray
    output_start: IntArray
    output_end: IntArray
    reference_start: IntArray
    reference_end: IntArray


def _search_each_reference(comparison: ReferenceComparison) -> list[tuple[IntArray, IntArray, IntArray]]:
    is_long = _compute_mean_reference_lengths(comparison) > MAX_NARROW_SEARCH_WORDS
    return [
        search_lines(*paired_tokens, is_long)
        for paired_tokens in comparison.get_paired_tokens(tokenize_for_ter).split_by_reference()
    ]


def _compute_mean_reference_lengths(comparison: ReferenceComparison) -> FloatArray:
    lengths = comparison.get_paired_tokens(tokenize_for_ter).get_reference_lengths()
    return lengths.sum(axis=0) / (comparison.reference_lines >= 0).sum(axis=0)


def _count_edits(comparison: ReferenceComparison) -> FloatArray:
    counts = np.stack([counts for counts, _, _ in comparison.get_or_compute(_search_each_reference)])
    return np.where(comparison.reference_lines >= 0, counts, np.inf)


def _compute_statistics(comparison: ReferenceComparison) -> FloatArray:
    """Return rows of the minimum edit count over the references, and the mean reference length."""
    return np.vstack([_count_edits(comparison).min(axis=0), _compute_mean_reference_lengths(comparison)])


def _to_character_spans(
    texts: Texts, lines: IntArray, start_tokens: IntArray, end_tokens: IntArray
) -> tuple[IntArray, IntArray]:
    starts, ends = (np.append(bounds, 0) for bounds in texts.get_or_compute(compute_ter_spans))
    line_offsets = texts.get_or_compute(tokenize_for_ter).offsets[lines]
    span_ends = ends[line_offsets + end_tokens - 1] * (end_tokens > 0)
    return np.where(end_tokens > start_tokens, starts[line_offsets + start_tokens], span_ends), span_ends


def compute_ter_edits(comparison: ReferenceComparison) -> Edits:
    closest_references = _count_edits(comparison).argmin(axis=0)
    parts = []
    for reference, (_, edits, offsets) in enumerate(comparison.get_or_compute(_search_each_reference)):
        edit_lines = np.repeat(np.arange(len(closest_references)), np.diff(offsets))
        parts.append(np.vstack([edit_lines, edits.T]).compress(closest_references[edit_lines] == reference, axis=1))
    line, kind, output_start, output_end, reference_start, reference_end = np.hstack(parts)
    reference_lines = comparison.reference_lines[closest_references, np.arange(len(closest_references))][line]
    return Edits(
        line,
        closest_references[line],
        kind,
        *_to_character_spans(comparison.output, line, output_start, output_end),
        *_to_character_spans(comparison.references, reference_lines, reference_start, reference_end),
    )


def _format_settings(references: References) -> str:
    language = references.language
    pretokenizer_setting = (
        "" if get_tokenizer_name(language) == "13a" else f"|pretok:{get_tokenizer_signature(language)}"
    )
    lengths = np.diff(references.get_or_compute(tokenize_for_ter).offsets).reshape(references.is_present.shape)
    has_long_segment = (lengths.sum(axis=0) > MAX_NARROW_SEARCH_WORDS * references.is_present.sum(axis=0)).any()
    search_setting = f"|search:wide-over-{MAX_NARROW_SEARCH_WORDS}" if has_long_segment else ""
    return f"case:lc|tok:tercom|norm:no|punct:yes|asian:no{pretokenizer_setting}{search_setting}"


TER = LexicalMetric(
    name="ter",
    label="TER",
    description="Edits to reach the reference, per 100 reference words. Moving a phrase is one edit.",
    direction=-1,
    decimals=1,
    compute_score=compute_edit_rate,
    statistic_count=2,
    compute_statistics=_compute_statistics,
    format_settings=_format_settings,
)
