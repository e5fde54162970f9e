"""Align the words of translations with their source, without external training data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from mtassay.core.languages import LanguagePair
from mtassay.measures.alignment.compounds import split_compounds
from mtassay.measures.alignment.corpus import LemmaCorpus
from mtassay.measures.alignment.grid import AlignmentGrid, split_into_batches
from mtassay.measures.alignment.model import train_model
from mtassay.measures.alignment.span_pairs import build_span_pairs, count_cells
from mtassay.measures.alignment.units import AlignmentUnits
from mtassay.measures.alignment.word_segmentation import merge_units_into_words
from mtassay.measures.arrays import BoolArray, IntArray, compute_offsets

LINK_THRESHOLD = 0.4
MAX_TRAINING_CELLS = 8_000_000
BATCH_CELLS = 2_000_000
_MIN_ATTACHED_WORD_ZIPF = 5.7  # only a word above this frequency may share another word's link
_MIN_FUNCTION_WORD_FRACTION = 0.005  # of all tokens, for languages without a frequency list
_MIN_UNALIGNED_FRACTION = 0.2
# Languages whose particles and postpositions follow the word that they belong to.
_POSTPOSITIONAL_LANGUAGES = frozenset(("ja", "ko", "zh", "hi", "ur", "bn", "pa", "mr", "gu", "ne", "ta", "te", "tr"))


@dataclass(frozen=True)
class AlignmentLinks:
    """Word alignment links. Line i has the links `offsets[i]:offsets[i + 1]`. Spans are character offsets in the
    lines.
    """

    offsets: IntArray
    source_starts: IntArray
    source_ends: IntArray
    target_starts: IntArray
    target_ends: IntArray


def align_translations(
    source: AlignmentUnits,
    translations: Sequence[AlignmentUnits],
    pair: LanguagePair,
    on_progress: Callable[[float], None] = lambda done: None,
) -> list[AlignmentLinks]:
    """Return the links between `source` and each of `translations`. One model is trained on all of them jointly."""
    source = split_compounds(merge_units_into_words([source], pair.source)[0], pair.source)
    translations = merge_units_into_words(translations, pair.target)
    translations = [split_compounds(text, pair.target) for text in translations]
    source_corpus, target_corpus = (
        LemmaCorpus.from_texts([source], pair.source),
        LemmaCorpus.from_texts(translations, pair.target),
    )
    source_positions, target_positions = _compute_links(source_corpus, target_corpus, on_progress)
    translation_offsets = compute_offsets([len(text.ids) for text in translations])
    links = []
    for text, start, end in zip(translations, translation_offsets, translation_offsets[1:], strict=False):
        is_in_translation = (target_positions >= start) & (target_positions < end)
        source_indices, target_indices = (
            source_positions[is_in_translation],
            target_positions[is_in_translation] - start,
        )
        attached_sources, shared_targets = _attach_function_words(
            source, source_corpus, 0, source_indices, target_indices, pair.source
        )
        attached_targets, shared_sources = _attach_function_words(
            text, target_corpus, start, target_indices, source_indices, pair.target
        )
        source_indices, target_indices = (
            _get_compound_starts(source)[np.r_[source_indices, attached_sources, shared_sources]],
            _get_compound_starts(text)[np.r_[target_indices, shared_targets, attached_targets]],
        )
        keys = np.unique(source_indices << 32 | target_indices)
        source_indices, target_indices = keys >> 32, keys & 0xFFFFFFFF
        spans = (
            source.starts[source_indices],
            source.ends[source_indices],
            text.starts[target_indices],
            text.ends[target_indices],
        )
        links.append(AlignmentLinks(np.searchsorted(source_indices, source.offsets), *spans))
    return links


def _get_compound_starts(text: AlignmentUnits) -> IntArray:
    """Return, for each unit of `text`, the index of the first unit of its compound."""
    is_first = (np.diff(text.starts, prepend=-1) != 0) | (np.diff(text.line_indices, prepend=-1) != 0)
    return np.flatnonzero(is_first)[np.cumsum(is_first) - 1]


def _compute_links(
    source: LemmaCorpus, target: LemmaCorpus, on_progress: Callable[[float], None]
) -> tuple[IntArray, IntArray]:
    """Return the positions of the linked words in `source` and in `target`."""
    source_positions: list[IntArray] = [np.zeros(0, np.int32)]
    target_positions = source_positions.copy()
    if len(span_pairs := build_span_pairs(source, target)):
        model = train_model(AlignmentGrid.from_span_pairs(source, target, _sample_training_pairs(span_pairs)))
        batches = split_into_batches(span_pairs, BATCH_CELLS)
        for batch_index, batch in enumerate(batches):
            on_progress(batch_index / len(batches))
            grid = AlignmentGrid.from_span_pairs(source, target, batch)
            forward, backward = model.compute_link_probabilities(grid)
            linked_positions = grid.get_word_positions(np.flatnonzero(forward + backward > 2 * LINK_THRESHOLD))
            source_positions.append(linked_positions[0])
            target_positions.append(linked_positions[1])
    return np.concatenate(source_positions), np.concatenate(target_positions)


def _sample_training_pairs(span_pairs: IntArray) -> IntArray:
    """Return as many `span_pairs` as fit in `MAX_TRAINING_CELLS`.

    The first translation of each source span has priority over further ones, and small pairs, which are the most
    informative for their cost, over large ones.
    """
    span_pairs = span_pairs[np.lexsort((np.random.default_rng(0).random(len(span_pairs)), span_pairs[:, 0]))]
    translation_ranks = np.arange(len(span_pairs)) - np.searchsorted(span_pairs[:, 0], span_pairs[:, 0])
    cell_counts = count_cells(span_pairs)
    order = np.argsort((translation_ranks + 1) * np.sqrt(cell_counts), kind="stable")
    return span_pairs[np.sort(order[np.cumsum(cell_counts[order]) <= MAX_TRAINING_CELLS])]


def _attach_function_words(
    text: AlignmentUnits,
    corpus: LemmaCorpus,
    corpus_offset: int,
    linked_indices: IntArray,
    counterpart_indices: IntArray,
    language: str,
) -> tuple[IntArray, IntArray]:
    """Return additional links for function words that have no counterpart in the other language, such as articles.

    Each shares a link of its head word. `text` starts at `corpus_offset` in `corpus`.
    """
    ids = corpus.ids[corpus_offset : corpus_offset + len(text.ids)]
    alignment = np.full(len(ids), -1, np.int32)
    np.maximum.at(alignment, linked_indices, counterpart_indices)
    is_function_word = (
        corpus.relative_frequencies > _MIN_FUNCTION_WORD_FRACTION
        if corpus.zipf is None
        else corpus.zipf > _MIN_ATTACHED_WORD_ZIPF
    )
    lemma_counts, unaligned_counts = (
        np.bincount(ids, weights, len(is_function_word)) for weights in (None, alignment < 0)
    )
    is_attachable: BoolArray = (alignment < 0) & (
        is_function_word & ~corpus.is_punctuation & (unaligned_counts > _MIN_UNALIGNED_FRACTION * lemma_counts)
    )[ids]
    attachable_indices, head_candidates = np.flatnonzero(is_attachable), np.flatnonzero(~is_attachable)
    if not len(head_candidates):
        return head_candidates, head_candidates
    heads = head_candidates[
        (np.searchsorted(head_candidates, attachable_indices) - (language in _POSTPOSITIONAL_LANGUAGES)).clip(
            0, len(head_candidates) - 1
        )
    ]
    lines = text.line_indices
    is_valid = (
        (lines[heads] == lines[attachable_indices]) & (alignment[heads] >= 0) & ~corpus.is_punctuation[ids[heads]]
    )
    return attachable_indices[is_valid], alignment[heads[is_valid]]
