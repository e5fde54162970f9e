"""General-language word frequencies from the wordfreq lists."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from mtassay.measures.arrays import FloatArray

_WORDFREQ_LANGUAGE_CODES = {"hr": "sh", "sr": "sh", "bs": "sh", "no": "nb", "tl": "fil"}


@lru_cache(maxsize=4)
def load_zipf_table(language: str) -> dict[str, float] | None:
    import wordfreq

    path = wordfreq.available_languages().get(_WORDFREQ_LANGUAGE_CODES.get(language, language))
    if path is None:
        return None
    table: dict[str, float] = {}
    for centibels, forms in enumerate(wordfreq.read_cBpack(path)):
        table.update(dict.fromkeys(forms, wordfreq.cB_to_zipf(-centibels)))
    return table


def get_zipf_frequencies(forms: Sequence[str], language: str) -> FloatArray | None:
    """Return the Zipf frequency of each of `forms`, or None if `language` has no frequency list.

    It is the base-10 logarithm of the frequency per billion words: 7 for `the`, 3 for once in a million, and 0 for an
    unlisted form. The lists split words at hyphens, so a hyphenated word gets the frequency of its rarest part.
    """
    table = load_zipf_table(language)
    if table is None:
        return None
    from langcodes import Language
    from wordfreq.preprocess import preprocess_text

    # Normalize as the lists do: case-folded, without vowel points, and Serbian in Latin script.
    normalized_forms = preprocess_text("\n".join(forms), Language.get(language)).split("\n") if forms else []
    return np.array(
        [table.get(form) or min(table.get(part, 0.0) for part in form.split("-")) for form in normalized_forms], float
    )
