"""Word tokenization for counting: punctuation is dropped, and `didn't`, `e-mail` and `3.5` are single words."""

import unicodedata
from functools import cache

import numpy as np

from mtassay.measures.arrays import IntArray
from mtassay.measures.text.tokenizers import get_tokenizer_name, segment_with_mecab
from mtassay.measures.text.tokens import (
    DIGIT,
    DIGIT_JOINER,
    JOINER,
    LETTER,
    SPACE,
    STANDALONE,
    Texts,
    Tokens,
    scan_tokens,
    to_code_points,
)

_CODE_POINT_LIMIT = 0x323B0  # one past the last Han character
_HAN_RANGES = ((0x3400, 0x4DBF), (0x4E00, 0x9FFF), (0xF900, 0xFAFF), (0x20000, _CODE_POINT_LIMIT - 1))
_THAI_TO_KHMER_RANGES = ((0x0E00, 0x109F), (0x1780, 0x17FF))
_CHARACTER_NORMALIZATIONS = (("’", "'"), ("‐", "-"), ("‑", "-"), ("İ", "i"))


@cache
def get_word_character_classes(by_character: bool) -> IntArray:
    categories = np.array(list(map(unicodedata.category, map(chr, range(0x20000)))))
    classes = np.full(_CODE_POINT_LIMIT + 1, SPACE, np.uint8)
    classes[np.flatnonzero(np.isin(categories.astype("U1"), ("L", "M")))] = LETTER
    classes[np.flatnonzero(categories == "Nd")] = DIGIT
    classes[0x20000:_CODE_POINT_LIMIT] = LETTER
    classes[0xFE00:0xFE10] = SPACE  # variation selectors, which only style an emoji
    classes[to_code_points("'-\u00ad\u200c\u200d")] = JOINER
    classes[to_code_points(".,")] = DIGIT_JOINER
    if by_character:
        for first, last in _HAN_RANGES + _THAI_TO_KHMER_RANGES:
            script_classes = classes[first : last + 1]
            script_classes[script_classes == LETTER] = STANDALONE
    return classes


def normalize_text(line: str) -> str:
    """Lowercase `line` and normalize its apostrophes and hyphens, preserving all character offsets."""
    for variant, replacement in _CHARACTER_NORMALIZATIONS:
        line = line.replace(variant, replacement)
    return line.lower()


def tokenize_words(texts: Texts) -> Tokens:
    """Return the lowercase words of `texts`.

    Chinese and Thai are split by character, and Japanese by MeCab. Except in Japanese, the spans are valid for the
    original lines.
    """
    tokenizer = get_tokenizer_name(texts.language)
    lines = segment_with_mecab(texts.lines, tokenizer) if tokenizer == "ja-mecab" else texts.lines
    return scan_tokens(list(map(normalize_text, lines)), get_word_character_classes(tokenizer != "ja-mecab"))
