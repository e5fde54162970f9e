"""All candidate links of a batch of span pairs, as flat arrays."""

from dataclasses import dataclass

import numpy as np

from mtassay.measures.alignment.corpus import LemmaCorpus
from mtassay.measures.alignment.span_pairs import count_cells
from mtassay.measures.alignment.spelling_similarity import compute_spelling_similarity
from mtassay.measures.arrays import FloatArray, IntArray, compute_offsets
from mtassay.measures.jit import compile_kernel
from mtassay.measures.text.interning import intern_values

COGNATE_WEIGHT = 6.0  # the pseudo-count for two words with identical spelling
MIN_SPELLING_SIMILARITY = 0.55
ZIPF_STANDARD_DEVIATION = 0.8
_CELLS_PER_BATCH = 2_500_000


@dataclass(frozen=True)
class GridAxis:
    """The source or target axis of a grid.

    `positions` has the corpus positions of its words, concatenated over the span pairs. `lemmas` is indexed by
    word-lemma pair, and `layout` is the argument of `hmm.compute_hmm_posteriors`.
    """

    corpus: LemmaCorpus
    positions: IntArray
    lemmas: IntArray
    layout: IntArray

    def sum_by_word(self, cell_values: FloatArray) -> FloatArray:
        """Return the sum of `cell_values` for each word."""
        return _sum_cells_by_word(cell_values, self.layout, len(self.positions))


@dataclass(frozen=True)
class KeyIndex:
    """The distinct keys under which counts are stored, and each element's index into them."""

    distinct_keys: IntArray
    indices: IntArray

    @classmethod
    def from_pairs(cls, first: IntArray, second: IntArray) -> KeyIndex:
        keys = first.astype(np.int64) << 32 | second
        indices, first_positions = intern_values(keys)
        return cls(keys[first_positions], indices.astype(np.int32))


@dataclass(frozen=True)
class AlignmentGrid:
    """The candidate links of a batch of span pairs.

    A cell combines a source word with a target word of the same span pair. A word-lemma pair combines one source word
    occurrence with a target lemma, so the translations of a segment share most of them. `pairs` is indexed by cell,
    and `views`, `affinity` and `cognate_prior` by word-lemma pair.
    """

    span_pairs: IntArray
    source: GridAxis
    target: GridAxis
    pairs: KeyIndex
    views: tuple[KeyIndex, ...]
    affinity: FloatArray
    cognate_prior: FloatArray

    @classmethod
    def from_span_pairs(cls, source: LemmaCorpus, target: LemmaCorpus, span_pairs: IntArray) -> AlignmentGrid:
        source_lengths, target_lengths = span_pairs[:, 1] - span_pairs[:, 0], span_pairs[:, 3] - span_pairs[:, 2]
        rows, columns = (
            _concatenate_ranges(span_pairs[:, 0], source_lengths),
            _concatenate_ranges(span_pairs[:, 2], target_lengths),
        )
        pairs = _index_word_lemma_pairs(target, span_pairs)
        source_lemmas, target_lemmas = source.ids[pairs.distinct_keys >> 32], pairs.distinct_keys.astype(np.int32)
        views = tuple(
            KeyIndex.from_pairs(source_classes[source_lemmas], target_classes[target_lemmas])
            for source_classes, target_classes in zip(source.classes, target.classes, strict=True)
        )
        affinity, cognate_prior = _compute_priors(source, target, views[0].distinct_keys)
        first_cells, unit_strides = compute_offsets(count_cells(span_pairs))[:-1], np.ones_like(target_lengths)
        return cls(
            span_pairs,
            GridAxis(
                source,
                rows,
                source_lemmas,
                np.c_[first_cells, target_lengths, source_lengths, unit_strides, target_lengths],
            ),
            GridAxis(
                target,
                columns,
                target_lemmas,
                np.c_[first_cells, source_lengths, target_lengths, target_lengths, unit_strides],
            ),
            pairs,
            views,
            affinity[views[0].indices],
            cognate_prior[views[0].indices],
        )

    def get_word_positions(self, cells: IntArray) -> tuple[IntArray, IntArray]:
        """Return the source positions and the target positions of the words of `cells`."""
        first_cells = self.source.layout[:, 0]
        span_indices = first_cells.searchsorted(cells, "right") - 1
        spans = self.span_pairs[span_indices]
        row, column = np.divmod(cells - first_cells[span_indices], spans[:, 3] - spans[:, 2])
        return (spans[:, 0] + row).astype(np.int32), (spans[:, 2] + column).astype(np.int32)


def split_into_batches(span_pairs: IntArray, cells_per_batch: int) -> list[IntArray]:
    """Split `span_pairs` into consecutive batches of about `cells_per_batch` cells."""
    return np.split(span_pairs, np.flatnonzero(np.diff(np.cumsum(count_cells(span_pairs)) // cells_per_batch)) + 1)


def _index_word_lemma_pairs(target: LemmaCorpus, span_pairs: IntArray) -> KeyIndex:
    """Index the word-lemma pairs of the cells in batches, then merge the batches' much smaller key sets."""
    parts = []
    for batch in split_into_batches(span_pairs, _CELLS_PER_BATCH):
        source_lengths = batch[:, 1] - batch[:, 0]
        row_widths = np.repeat(batch[:, 3] - batch[:, 2], source_lengths)
        rows = np.repeat(_concatenate_ranges(batch[:, 0], source_lengths), row_widths)
        parts.append(
            KeyIndex.from_pairs(
                rows, target.ids[_concatenate_ranges(np.repeat(batch[:, 2], source_lengths), row_widths)]
            )
        )
    if len(parts) == 1:
        return parts[0]
    keys = np.concatenate([part.distinct_keys for part in parts])
    merged_index, part_offsets = (
        KeyIndex.from_pairs(keys >> 32, keys & 0xFFFFFFFF),
        compute_offsets([len(part.distinct_keys) for part in parts]),
    )
    indices = [merged_index.indices[offset:][part.indices] for offset, part in zip(part_offsets, parts, strict=False)]
    return KeyIndex(merged_index.distinct_keys, np.concatenate(indices))


def _concatenate_ranges(starts: IntArray, lengths: IntArray) -> IntArray:
    offsets = compute_offsets(lengths)
    return np.arange(offsets[-1], dtype=np.int32) + np.repeat((starts - offsets[:-1]).astype(np.int32), lengths)


def _compute_priors(source: LemmaCorpus, target: LemmaCorpus, lemma_pairs: IntArray) -> tuple[FloatArray, FloatArray]:
    """Return the frequency affinity and the cognate prior of `lemma_pairs`.

    A word's translation tends to have a similar frequency, and may have a similar spelling.
    """
    source_lemmas, target_lemmas = lemma_pairs >> 32, lemma_pairs & 0xFFFFFFFF
    affinity = np.where(
        source.is_punctuation[source_lemmas] == target.is_punctuation[target_lemmas], np.float32(1), np.float32(0.1)
    )
    if source.zipf is not None and target.zipf is not None:
        zipf_difference = np.maximum(source.zipf, 3)[source_lemmas] - np.maximum(target.zipf, 3)[target_lemmas]
        affinity *= 0.05 + np.exp(-0.5 * (zipf_difference / ZIPF_STANDARD_DEVIATION) ** 2)
    excess_similarity = (
        compute_spelling_similarity(source.spellings, target.spellings, source_lemmas, target_lemmas)
        - MIN_SPELLING_SIMILARITY
    ).clip(0)
    return affinity, COGNATE_WEIGHT * (excess_similarity / (1 - MIN_SPELLING_SIMILARITY)) ** 2


@compile_kernel
def _sum_cells_by_word(cell_values: FloatArray, layout: IntArray, word_count: int) -> FloatArray:
    sums, word = np.zeros(word_count), 0
    for span_pair in range(len(layout)):
        for j in range(layout[span_pair, 2]):
            for i in range(layout[span_pair, 1]):
                sums[word] += cell_values[layout[span_pair, 0] + i * layout[span_pair, 3] + j * layout[span_pair, 4]]
            word += 1
    return sums
