"""The check for a run of lines that match a nearby segment much better than their own."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from mtassay.measures.arrays import FloatArray
from mtassay.measures.metrics.f_measure import F_MEASURE
from mtassay.measures.metrics.metric import ReferenceComparison, References
from mtassay.measures.qa.check import Finding, QaCheck, QaOutput, ReferencePolicy, Severity
from mtassay.measures.text.tokens import Texts

_MAX_LINE_SHIFT = 3
# A shifted line must be this much more similar to add to a run's gain.
_SIMILARITY_MARGIN = 0.1
_MIN_WORD_GAIN, _MIN_LENGTH_GAIN = 1.5, 3.0


class LineShiftCheck(QaCheck):
    name = "shifted"
    severity: Severity = "critical"
    reference_policy = ReferencePolicy.REPORT

    def check_output(self, output: QaOutput) -> Iterator[tuple[int | None, Finding]]:
        context = output.context
        texts = Texts([line or "" for line in output.lines], context.pair.target)
        if context.references is not None and not output.is_reference:
            compute_similarity, min_gain = partial(_compute_word_similarity, texts, context.references), _MIN_WORD_GAIN
        else:
            compute_similarity, min_gain = partial(_compute_length_similarity, texts, context.sources), _MIN_LENGTH_GAIN
        unshifted_similarity = compute_similarity(0)
        gain, start, stop, shift = max(
            (*_find_best_run(compute_similarity(shift) - unshifted_similarity), shift)
            for shift in range(-_MAX_LINE_SHIFT, _MAX_LINE_SHIFT + 1)
            if shift
        )
        if gain > min_gain:
            direction = f"{abs(shift)} {'earlier' if shift < 0 else 'later'}"
            yield None, Finding(f"Lines {start + 1} to {stop} fit the segments {direction} better than their own.")


def _find_best_run(gains: FloatArray) -> tuple[float, int, int]:
    """Return the total gain, the start and the stop of the run of lines whose total is highest."""
    cumulative_gain = np.append(0, np.cumsum(np.nan_to_num(gains) - _SIMILARITY_MARGIN))
    stop = int((cumulative_gain - np.minimum.accumulate(cumulative_gain)).argmax())
    start = int(cumulative_gain[: stop + 1].argmin())
    return cumulative_gain[stop] - cumulative_gain[start], start, stop


def _compute_word_similarity(texts: Texts, references: References, shift: int) -> FloatArray:
    segments = np.clip(np.arange(len(texts.lines)) + shift, 0, len(texts.lines) - 1)
    comparison = ReferenceComparison(texts, references, segments)
    similarity = F_MEASURE.compute_score(F_MEASURE.compute_statistics(comparison)) / 100
    return np.where(references.is_present[:, segments].any(axis=0), similarity, np.nan)


def _compute_length_similarity(texts: Texts, sources: Sequence[str], shift: int) -> FloatArray:
    output_lengths, source_lengths = (np.array(list(map(len, lines)), float) for lines in (texts.lines, sources))
    if not output_lengths.any() or not source_lengths.any():
        return np.zeros(len(output_lengths))
    expected_lengths = (
        np.roll(source_lengths, -shift) * output_lengths.sum() / source_lengths[output_lengths > 0].sum().clip(1)
    )
    return np.where(
        output_lengths > 0,
        (np.minimum(output_lengths, expected_lengths) + 5) / (np.maximum(output_lengths, expected_lengths) + 5),
        np.nan,
    )


SHIFTED = LineShiftCheck()
