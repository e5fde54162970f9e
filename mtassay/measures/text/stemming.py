"""Stemming of lowercase words, for any language that has a stemmer or a lemmatizer."""

from collections.abc import Sequence
from typing import Any

import Stemmer

from mtassay.measures.text.lemmatization import has_lemmatizer, lemmatize_forms

_SNOWBALL_LANGUAGE_CODES = {"nb": "no", "nn": "no"}


def _create_stemmer(language: str) -> Any:
    try:
        return Stemmer.Stemmer(_SNOWBALL_LANGUAGE_CODES.get(language, language), maxCacheSize=0)
    except KeyError:
        return None


def get_stemming_method(language: str) -> str:
    if _create_stemmer(language):
        return "snowball"
    return "simplemma" if has_lemmatizer(language) else "none"


def stem_forms(forms: Sequence[str], language: str) -> list[str]:
    """Return the Snowball stems of `forms`, or their lemmas if Snowball does not support `language`."""
    stemmer = _create_stemmer(language)
    return stemmer.stemWords(forms) if stemmer else lemmatize_forms(forms, language)
