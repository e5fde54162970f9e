"""The aligner's representation of one language's texts: lemma IDs and prior features of each lemma."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mtassay.measures.alignment.spelling_similarity import encode_spellings
from mtassay.measures.alignment.units import AlignmentUnits
from mtassay.measures.arrays import BoolArray, FloatArray, IntArray, compute_offsets
from mtassay.measures.text.frequency import get_zipf_frequencies
from mtassay.measures.text.lemmatization import lemmatize_forms

# Counts are also stored by a lemma's prefix and suffix, which relates derivations and compounds.
_LEMMA_VIEWS = (slice(None), slice(4), slice(-4, None))
_SENTENCE_TERMINATORS = frozenset(".!?…。！？؟।")
_PUNCTUATION_ZIPF = 7.0
_VERB_FINAL_LANGUAGES = frozenset(
    "de nl af ja ko tr az kk fa hi ur bn pa mr gu ne ta te kn ml si my am eu".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class LemmaCorpus:
    """The concatenated texts of one language.

    Line i has the lemmas `ids[offsets[i]:offsets[i + 1]]`, and `sentence_starts` has the positions at which a
    sentence may begin. The other arrays are indexed by lemma; `classes` has one array for each of `_LEMMA_VIEWS`.
    """

    ids: IntArray
    offsets: IntArray
    sentence_starts: IntArray
    classes: tuple[IntArray, ...]
    relative_frequencies: FloatArray
    zipf: FloatArray | None
    spellings: IntArray
    is_punctuation: BoolArray
    is_verb_final: bool

    @classmethod
    def from_texts(cls, texts: Sequence[AlignmentUnits], language: str) -> LemmaCorpus:
        forms = sorted({form for text in texts for form in text.forms})
        distinct_lemmas, form_lemma_ids = _assign_sorted_ids(lemmatize_forms(forms, language))
        lemma_id_by_form = dict(zip(forms, form_lemma_ids.tolist(), strict=True))
        ids = np.concatenate([np.array([lemma_id_by_form[f] for f in t.forms], np.int32)[t.ids] for t in texts])
        is_punctuation = np.array([len(lemma) == 1 and not lemma.isalnum() for lemma in distinct_lemmas], bool)
        frequencies, lemma_frequencies = (
            get_zipf_frequencies(forms, language),
            get_zipf_frequencies(distinct_lemmas, language),
        )
        if frequencies is not None and lemma_frequencies is not None:
            combined_frequencies = np.maximum(np.log10(np.bincount(form_lemma_ids, 10**frequencies)), lemma_frequencies)
            frequencies = np.where(is_punctuation, _PUNCTUATION_ZIPF, combined_frequencies).astype(np.float32)
        is_sentence_end = np.array([lemma in _SENTENCE_TERMINATORS for lemma in distinct_lemmas], bool)[ids]
        return cls(
            ids,
            compute_offsets(np.concatenate([np.diff(text.offsets) for text in texts])),
            _find_sentence_starts(is_sentence_end, is_punctuation[ids], texts),
            tuple(_assign_sorted_ids([lemma[view] for lemma in distinct_lemmas])[1] for view in _LEMMA_VIEWS),
            np.bincount(ids) / len(ids),
            frequencies,
            encode_spellings(distinct_lemmas),
            is_punctuation,
            language in _VERB_FINAL_LANGUAGES,
        )


def _assign_sorted_ids(strings: Sequence[str]) -> tuple[list[str], IntArray]:
    id_by_string = {string: string_id for string_id, string in enumerate(sorted(set(strings)))}
    return list(id_by_string), np.array([id_by_string[string] for string in strings], np.int64)


def _find_sentence_starts(
    is_sentence_end: BoolArray, is_punctuation: BoolArray, texts: Sequence[AlignmentUnits]
) -> IntArray:
    is_adjacent = np.concatenate([text.starts == np.roll(text.ends, 1) for text in texts])
    is_sentence_end = (
        is_sentence_end | np.roll(is_sentence_end, 1) & is_punctuation & is_adjacent
    )  # a closing quote belongs to its sentence
    return np.flatnonzero(is_sentence_end[:-1] & ~is_sentence_end[1:]) + 1
