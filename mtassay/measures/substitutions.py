"""Classify a substitution as a change of wording, or only of punctuation or inflection."""

import unicodedata
from functools import lru_cache

from mtassay.measures.text.lemmatization import lemmatize_forms

PUNCTUATION, INFLECTION, WORDING = "punctuation", "inflection", "wording"


def classify_substitution(output: str, reference: str, language: str) -> str:
    """Return PUNCTUATION, INFLECTION or WORDING for the substitution of `output` for `reference`, ignoring case."""
    output_words, reference_words = _split_without_punctuation(output), _split_without_punctuation(reference)
    if output_words == reference_words:
        return PUNCTUATION
    if len(output_words) != len(reference_words):
        return WORDING
    for output_word, reference_word in zip(output_words, reference_words, strict=True):
        if _get_lemma_candidates(output_word, language).isdisjoint(_get_lemma_candidates(reference_word, language)):
            return WORDING
    return INFLECTION


@lru_cache(maxsize=200_000)
def _split_without_punctuation(text: str) -> list[str]:
    if not text.isalpha():
        text = "".join(" " if unicodedata.category(c)[0] == "P" else c for c in text)
    return text.lower().split()


@lru_cache(maxsize=200_000)
def _get_lemma_candidates(form: str, language: str) -> frozenset[str]:
    """Return `form` and its lemma. A context-free lemmatizer may map a base form to another word's lemma."""
    return frozenset((form, *lemmatize_forms([form], language)))
