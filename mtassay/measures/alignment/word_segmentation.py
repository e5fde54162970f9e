"""Unsupervised word segmentation for scripts without spaces or a word list, such as Thai and Khmer.

Adjacent units that co-occur much more often than they occur separately are merged iteratively, as in byte-pair
encoding. The results are recurring strings: often words, and sometimes subwords or phrases.
"""

import unicodedata
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from mtassay.measures.alignment.units import AlignmentUnits, concatenate_units
from mtassay.measures.arrays import BoolArray, IntArray, compute_offsets

_LANGUAGES = frozenset(("th", "lo", "km", "my"))
_LEADING_VOWELS = "เแโใไເແໂໃໄ"
# The minimum Dice coefficient of a merged pair, for each iteration.
_DICE_THRESHOLDS = (0.5, 0.3, 0.2, 0.15, 0.1, 0.1, 0.15, 0.2, 0.3, 0.3)
_MAX_WORD_LENGTH = 14


def merge_units_into_words(texts: Sequence[AlignmentUnits], language: str) -> list[AlignmentUnits]:
    """Merge the units of `texts`, which are translations of one source, into words with one shared segmentation."""
    if language not in _LANGUAGES:
        return list(texts)
    corpus = concatenate_units(texts)
    while (merge_mask := _find_syllable_merges(corpus)).any():
        corpus = _apply_merges(corpus, merge_mask)
    for min_dice in _DICE_THRESHOLDS:
        corpus = _apply_merges(corpus, _find_frequent_merges(corpus, min_dice, len(texts)))
    segmented_texts = []
    for first_line, end_line in pairwise(compute_offsets([len(text.offsets) - 1 for text in texts])):
        offsets = corpus.offsets[first_line : end_line + 1]
        unit_slice = slice(offsets[0], offsets[-1])
        used_ids, ids = np.unique(corpus.ids[unit_slice], return_inverse=True)
        forms = [corpus.forms[form_id] for form_id in used_ids]
        segmented_texts.append(
            AlignmentUnits(
                forms, ids.astype(np.int32), offsets - offsets[0], corpus.starts[unit_slice], corpus.ends[unit_slice]
            )
        )
    return segmented_texts


def _find_mergeable_pairs(text: AlignmentUnits) -> BoolArray:
    """Return, for each unit but the last, whether the next unit is adjacent to it and both are non-ASCII letters or
    marks.
    """
    is_in_script = np.array([not f.isascii() and unicodedata.category(f[0])[0] in "LM" for f in text.forms], bool)[
        text.ids
    ]
    is_within_limits = (text.ends[1:] - text.starts[:-1] <= _MAX_WORD_LENGTH) & (np.diff(text.line_indices) == 0)
    return is_in_script[:-1] & is_in_script[1:] & (text.ends[:-1] == text.starts[1:]) & is_within_limits


def _find_syllable_merges(text: AlignmentUnits) -> BoolArray:
    """Return a mask that merges combining marks with the preceding letter, and leading vowels with the next
    consonant.
    """
    is_combining_mark = np.array([unicodedata.category(form[0])[0] == "M" for form in text.forms], bool)
    is_leading_vowel = np.array([form in _LEADING_VOWELS for form in text.forms], bool)
    merge_mask = _find_mergeable_pairs(text) & (is_combining_mark[text.ids[1:]] | is_leading_vowel[text.ids[:-1]])
    return merge_mask & ~np.r_[False, merge_mask][:-1]


def _find_frequent_merges(text: AlignmentUnits, min_dice: float, translation_count: int) -> BoolArray:
    """Return a mask of the pairs whose Dice coefficient reaches `min_dice` and is a local maximum.

    A pair must occur more than `translation_count` times, so that the translations of a single segment do not
    suffice.
    """
    is_mergeable, counts = _find_mergeable_pairs(text), np.bincount(text.ids, minlength=len(text.forms))
    _, pair_indices = np.unique(_pack_bigram_keys(text), return_inverse=True)
    pair_counts = np.bincount(pair_indices, is_mergeable)[pair_indices]
    dice = (
        2
        * pair_counts
        / (counts[text.ids[:-1]] + counts[text.ids[1:]])
        * (is_mergeable & (pair_counts > translation_count))
    )
    return (dice >= min_dice) & (dice > np.r_[0, dice][:-1]) & (dice >= np.r_[dice, 0][1:])


def _pack_bigram_keys(text: AlignmentUnits) -> IntArray:
    return text.ids[:-1].astype(np.int64) << 32 | text.ids[1:]


def _apply_merges(text: AlignmentUnits, merge_mask: BoolArray) -> AlignmentUnits:
    """Merge each unit selected by `merge_mask` with the next. No two merges may share a unit."""
    merge_positions = np.flatnonzero(merge_mask)
    pairs, pair_indices = np.unique(_pack_bigram_keys(text)[merge_positions], return_inverse=True)
    id_by_form = {form: form_id for form_id, form in enumerate(text.forms)}
    merged_forms = (text.forms[pair >> 32] + text.forms[pair & 0xFFFFFFFF] for pair in pairs.tolist())
    ids, ends = text.ids.copy(), text.ends.copy()
    ids[merge_positions] = np.array(
        [id_by_form.setdefault(merged_form, len(id_by_form)) for merged_form in merged_forms], int
    )[pair_indices]
    ends[merge_positions] = text.ends[merge_positions + 1]
    remaining_indices = np.delete(np.arange(len(ids)), merge_positions + 1)
    return AlignmentUnits(
        list(id_by_form),
        ids[remaining_indices],
        np.searchsorted(remaining_indices, text.offsets),
        text.starts[remaining_indices],
        ends[remaining_indices],
    )
