"""Detect words that an MT system is unlikely to know. Word lists substitute for the dictionary of a 1994 system."""

import re
from collections.abc import Iterable
from functools import lru_cache

from mtassay.measures.text.frequency import get_zipf_frequencies, load_zipf_table
from mtassay.measures.text.lemmatization import check_dictionary_membership, has_lemmatizer
from mtassay.measures.text.lexicon import UNSPACED_LANGUAGES

UNKNOWN_WORD_RULE, UNKNOWN_COMPOUND_RULE, RARE_WORD_RULE = "unknown_word", "unknown_compound", "rare_word"
MIN_COMMON_ZIPF = 3.0  # once in a million words
MIN_IN_VOCABULARY_ZIPF = 2.0
_MIN_PART_LENGTH = 4
_MAX_WORD_LENGTH = 80
_LETTERS = re.compile(r"[^\W\d_][^\d_./@&]+")
_ENDINGS = ("", "s", "es", "e", "n", "en", "er", "ern", "em", "ed", "d", "ing")


def has_word_list(language: str) -> bool:
    """Return whether `language` has a usable word list.

    The lists for Korean and for unspaced scripts require a word segmentation that the index does not perform.
    """
    return language not in UNSPACED_LANGUAGES | {"ko"} and (
        has_lemmatizer(language) or load_zipf_table(language) is not None
    )


def _get_zipf(word: str, language: str) -> float:
    table = load_zipf_table(language) or {}
    if word in table:
        return table[word]
    frequencies = get_zipf_frequencies([word], language)
    return 0.0 if frequencies is None else float(frequencies[0])


def _is_in_vocabulary(word: str, language: str) -> bool:
    return _get_zipf(word, language) >= MIN_IN_VOCABULARY_ZIPF or check_dictionary_membership([word], language)[0]


def _is_compound(word: str, language: str) -> bool:
    """Return whether `word` is an in-vocabulary word, optionally with a linking s, followed by a common word."""
    table = load_zipf_table(language) or {}
    split_positions = range(_MIN_PART_LENGTH, len(word) - _MIN_PART_LENGTH + 1)
    modifiers = (
        word[:split_position]
        for split_position in split_positions
        if table.get(word[split_position:], 0) >= MIN_COMMON_ZIPF
    )
    return any(
        _is_in_vocabulary(modifier, language) or _is_in_vocabulary(modifier.removesuffix("s"), language)
        for modifier in modifiers
    )


@lru_cache(maxsize=500_000)
def classify_word(word: str, language: str) -> str | None:
    """Return the name of the vocabulary rule that the lowercase `word` violates, or None for a common word or a
    non-word.
    """
    if not _LETTERS.fullmatch(word) or word == "n't" or not has_word_list(language):
        return None
    if len(word) > _MAX_WORD_LENGTH:
        return UNKNOWN_WORD_RULE
    if "-" in word:
        return None if check_dictionary_membership([word], language)[0] else UNKNOWN_COMPOUND_RULE
    parts = re.split("['\u200c]", word)  # l'eau, and Persian's endings
    if len(parts) > 1 and not any(classify_word(part, language) for part in parts):
        return None
    if _get_zipf(word, language) >= MIN_COMMON_ZIPF:
        return None
    if _is_in_vocabulary(word, language):
        return RARE_WORD_RULE if load_zipf_table(language) else None
    return UNKNOWN_COMPOUND_RULE if _is_compound(word, language) else UNKNOWN_WORD_RULE


def extract_glossary_words(terms: Iterable[str]) -> frozenset[str]:
    """Return the lowercase words of the glossary `terms`."""
    normalized_text = " ".join(terms).lower().replace("’", "'")
    return frozenset(re.findall(r"\w+(?:['-]\w+)*", normalized_text) + re.findall(r"\w+", normalized_text))


def is_glossary_word(word: str, glossary_words: frozenset[str]) -> bool:
    """Return whether `word` is in `glossary_words`, optionally after removing an English or German ending."""
    return any(word.removesuffix(ending) in glossary_words for ending in _ENDINGS)
