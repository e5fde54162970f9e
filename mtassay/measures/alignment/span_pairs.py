"""Split paragraphs and their translations into pairs of corresponding spans.

The time and memory needed to align a span pair are proportional to the product of its two lengths.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from mtassay.measures.alignment.corpus import LemmaCorpus
from mtassay.measures.arrays import IntArray

TARGET_CELL_COUNT = 40 * 40
MAX_CELL_COUNT = 300 * 300
_MIN_SPAN_LENGTH = 4

SpanPair = tuple[int, int, int, int]


def build_span_pairs(source: LemmaCorpus, target: LemmaCorpus) -> IntArray:
    """Return rows of source start, source end, target start and target end, in source order."""
    segments = np.arange(len(target.offsets) - 1) % (len(source.offsets) - 1)
    segment_pairs = np.c_[
        source.offsets[segments], source.offsets[segments + 1], target.offsets[:-1], target.offsets[1:]
    ]
    cell_counts = count_cells(segment_pairs)
    split_pairs: list[SpanPair] = []
    large_pairs = segment_pairs[cell_counts > TARGET_CELL_COUNT]
    break_ranges = np.c_[
        np.searchsorted(source.sentence_starts, large_pairs[:, :2] + [1, 0]),
        np.searchsorted(target.sentence_starts, large_pairs[:, 2:] + [1, 0]),
    ]
    for span_pair, (source_first, source_stop, target_first, target_stop) in zip(
        large_pairs.tolist(), break_ranges.tolist(), strict=True
    ):
        split_pairs += _split_span_pair(
            tuple(span_pair),
            source.sentence_starts[source_first:source_stop].tolist(),
            target.sentence_starts[target_first:target_stop].tolist(),
        )
    span_pairs = np.r_[segment_pairs[cell_counts <= TARGET_CELL_COUNT], np.array(split_pairs, np.int64).reshape(-1, 4)]
    span_pairs = span_pairs[count_cells(span_pairs) > 0]
    return span_pairs[np.lexsort((span_pairs[:, 2], span_pairs[:, 0]))]


def count_cells(span_pairs: IntArray) -> IntArray:
    return (span_pairs[:, 1] - span_pairs[:, 0]) * (span_pairs[:, 3] - span_pairs[:, 2])


def _split_span_pair(
    span_pair: SpanPair, source_breaks: Sequence[int], target_breaks: Sequence[int]
) -> Iterator[SpanPair]:
    """Split `span_pair` recursively at sentence boundaries where both the sentence counts and the lengths agree.

    A pair above `MAX_CELL_COUNT` without such a boundary is split in the middle.
    """
    source_start, source_end, target_start, target_end = span_pair
    cell_count = (source_end - source_start) * (target_end - target_start)
    forward_breaks = zip(source_breaks, target_breaks, strict=False)
    backward_breaks = zip(reversed(source_breaks), reversed(target_breaks), strict=False)
    split_points = [
        (
            abs((i - source_start) * (target_end - target_start) / (source_end - source_start) - (j - target_start))
            / min(j - target_start, target_end - j) ** 0.5,
            i,
            j,
        )
        for i, j in (*forward_breaks, *backward_breaks)
        if cell_count > TARGET_CELL_COUNT
        and min(i - source_start, source_end - i, j - target_start, target_end - j) >= _MIN_SPAN_LENGTH
    ]
    # Boundaries are more likely to coincide by chance if the sentence counts differ.
    tolerance = 1.5 if len(source_breaks) == len(target_breaks) else 0.5
    close_split_points = [
        (abs(source_start + source_end - 2 * i), i, j) for mismatch, i, j in split_points if mismatch <= tolerance / 2
    ]
    if close_split_points or (split_points and min(split_points)[0] <= tolerance):
        _, i, j = min(close_split_points or split_points)
    elif cell_count > MAX_CELL_COUNT:
        i, j = (source_start + source_end) // 2, (target_start + target_end) // 2
    else:
        yield span_pair
        return
    yield from _split_span_pair(
        (source_start, i, target_start, j),
        [source_break for source_break in source_breaks if source_break < i],
        [target_break for target_break in target_breaks if target_break < j],
    )
    yield from _split_span_pair(
        (i, source_end, j, target_end),
        [source_break for source_break in source_breaks if source_break > i],
        [target_break for target_break in target_breaks if target_break > j],
    )
