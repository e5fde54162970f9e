"""Word-level differences between a segment's translations and its reference."""

from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from mtassay.measures.metrics.metric import ReferenceComparison, References
from mtassay.measures.metrics.ter import compute_ter_edits
from mtassay.measures.metrics.ter_search import EDIT_KINDS
from mtassay.measures.text.tokens import Texts
from mtassay.queries.core.context import QueryContext
from mtassay.queries.segments.segment_search import SegmentDetail, Translation


@dataclass(frozen=True)
class Span:
    """A character range with exclusive `end`. An empty span is a position between two words."""

    start: int
    end: int
    span_type: str
    detail: str = ""


def compute_word_diffs(
    context: QueryContext, segment_details: list[SegmentDetail]
) -> dict[tuple[int, int], list[Span]]:
    """Return TER's edits as spans, keyed by segment number and system id."""
    comparisons = [
        (segment_detail.number, translation, targets)
        for segment_detail in segment_details
        for translation in segment_detail.translations
        if translation.text.strip() and (targets := _get_diff_targets(context, segment_detail, translation))
    ]
    if not comparisons:
        return {}
    language = context.testset.pair.target
    references = References(list(zip_longest(*(targets for *_, targets in comparisons))), language)
    outputs = Texts([translation.text for _, translation, _ in comparisons], language)
    edits = compute_ter_edits(ReferenceComparison(outputs, references, np.arange(len(comparisons))))
    spans: dict[tuple[int, int], list[Span]] = {}
    for line, reference_index, edit_type, start, end, reference_start, reference_end in zip(
        *(array.tolist() for array in vars(edits).values()), strict=True
    ):
        number, translation, targets = comparisons[line]
        span = Span(start, end, EDIT_KINDS[edit_type], targets[reference_index][reference_start:reference_end])
        spans.setdefault((number, translation.system.id), []).append(span)
    return spans


def _get_diff_targets(context: QueryContext, segment_detail: SegmentDetail, hypothesis: Translation) -> list[str]:
    """Return the texts to compare `hypothesis` with: the references, or else its post-edits, or else the first
    output.
    """
    non_empty_translations = [translation for translation in segment_detail.translations if translation.text.strip()]
    targets = [translation for translation in non_empty_translations if translation.system in context.references]
    if not targets and not hypothesis.system.post_edit_of:
        targets = [
            candidate for candidate in non_empty_translations if candidate.system.post_edit_of == hypothesis.system.id
        ] or non_empty_translations[:1]
    return [] if hypothesis in targets else [translation.text for translation in targets]
