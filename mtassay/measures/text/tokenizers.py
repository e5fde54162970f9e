"""Tokenizers for the metrics. Each produces the same tokens as its sacrebleu counterpart."""

import string
from collections.abc import Callable, Sequence
from functools import cache
from threading import Lock
from typing import NamedTuple

import numpy as np

from mtassay.core.languages import get_base_language
from mtassay.measures.arrays import IntArray, compute_offsets
from mtassay.measures.text.tokens import (
    DASH,
    DIGIT,
    LETTER,
    LINE_BOUNDARY,
    POINT,
    SPACE,
    STANDALONE,
    Texts,
    Tokens,
    remove_spaces,
    scan_tokens,
    to_code_points,
)

WHITESPACE_CODE_POINTS = [code for code in range(0x3001) if chr(code).isspace()]
_CHARACTER_TOKENIZED_LANGUAGES = ("th", "lo", "km", "my", "bo", "dz")
_TOKENIZER_BY_LANGUAGE = {"zh": "zh", "yue": "zh", "ja": "ja-mecab", "ko": "ko-mecab"} | dict.fromkeys(
    _CHARACTER_TOKENIZED_LANGUAGES, "char"
)
# The first range covers general punctuation and symbols, which sacrebleu also splits off in Chinese.
_CHINESE_RANGES = (
    (0x2001, 0x2A6D), (0x2E80, 0x2FDF), (0x2FF0, 0x303F), (0x3100, 0x312F), (0x31A0, 0x31EF),
    (0x3200, 0x4DB5), (0x4E00, 0x9FBB), (0xF900, 0xFA2D), (0xFA30, 0xFA6A), (0xFA70, 0xFAD9),
    (0xFE10, 0xFE1F), (0xFE30, 0xFE4F),
    (0xFF00, 0xFFEF),
)  # fmt: skip
_MARKUP_REPLACEMENTS = (("<skipped>", ""), ("-\n", ""), ("&quot;", '"'), ("&amp;", "&"), ("&lt;", "<"), ("&gt;", ">"))
_MECAB_LOCK = Lock()


class Characters(NamedTuple):
    ids: IntArray
    offsets: IntArray


def get_tokenizer_name(language: str) -> str:
    return _TOKENIZER_BY_LANGUAGE.get(get_base_language(language), "13a")


def get_tokenizer_signature(language: str) -> str:
    tokenizer = get_tokenizer_name(language)
    return _get_mecab_tokenizer(tokenizer).signature() if tokenizer.endswith("mecab") else tokenizer  # type: ignore[attr-defined]


@cache
def _get_character_classes(tokenizer: str) -> IntArray:
    classes = np.full(0x10000, STANDALONE if tokenizer == "char" else LETTER, np.uint8)
    if tokenizer in ("13a", "zh"):
        classes[to_code_points(string.punctuation.replace("'", ""))] = STANDALONE
        classes[to_code_points(string.digits)] = DIGIT
        classes[to_code_points(".,")] = POINT
        classes[ord("-")] = DASH
    if tokenizer == "zh":
        for first, last in _CHINESE_RANGES:
            classes[first : last + 1] = STANDALONE
    classes[WHITESPACE_CODE_POINTS] = SPACE
    return classes


@cache
def _get_mecab_tokenizer(tokenizer: str) -> Callable[[str], str]:
    from sacrebleu import BLEU

    return BLEU(tokenize=tokenizer).tokenizer


def segment_with_mecab(lines: Sequence[str], tokenizer: str) -> list[str]:
    """Return the Japanese or Korean `lines` with spaces between their words."""
    with _MECAB_LOCK:
        return list(map(_get_mecab_tokenizer(tokenizer), lines))


def _replace_markup(line: str) -> str:
    line = line.rstrip()
    for markup, replacement in _MARKUP_REPLACEMENTS:
        line = line.replace(markup, replacement)
    return line


def split_on_whitespace(lines: Sequence[str]) -> Tokens:
    return scan_tokens(lines, _get_character_classes("space"))


def tokenize_for_bleu(texts: Texts) -> Tokens:
    """Return the case-sensitive tokens used by BLEU, NIST, WER, METEOR and F-measure."""
    tokenizer = get_tokenizer_name(texts.language)
    if tokenizer == "13a":
        lines = [_replace_markup(text) if "&" in text or "<" in text or "\n" in text else text for text in texts.lines]
        return scan_tokens(lines, _get_character_classes(tokenizer))
    if tokenizer.endswith("mecab"):
        return split_on_whitespace(segment_with_mecab(texts.lines, tokenizer))
    return scan_tokens([line.strip() for line in texts.lines], _get_character_classes(tokenizer), LINE_BOUNDARY)


def tokenize_for_ter_cased(texts: Texts) -> Tokens:
    """Return TER's case-sensitive tokens, split on whitespace or by the language-specific tokenizer."""
    if get_tokenizer_name(texts.language) == "13a":
        return texts.get_or_compute(tokenize_on_whitespace)
    return texts.get_or_compute(tokenize_for_bleu)


def tokenize_for_ter(texts: Texts) -> Tokens:
    """Return TER's lowercase tokens."""
    if get_tokenizer_name(texts.language) == "13a":
        return split_on_whitespace([line.lower() for line in texts.lines])
    words = texts.get_or_compute(tokenize_for_ter_cased)
    return split_on_whitespace([" ".join(words.get_line_tokens(line)).lower() for line in range(len(texts.lines))])


def tokenize_on_whitespace(texts: Texts) -> Tokens:
    return split_on_whitespace(texts.lines)


def tokenize_characters(texts: Texts) -> Characters:
    """Return the non-whitespace characters of `texts`, which are chrF's units."""
    line_starts = compute_offsets(list(map(len, texts.lines)))
    return Characters(
        *remove_spaces(to_code_points("".join(texts.lines)), line_starts, _get_character_classes("space"))
    )


def tokenize_chrf_words(texts: Texts) -> Tokens:
    """Return chrF++'s words: one punctuation mark is split off the end of a word, or else off its start."""
    words = texts.get_or_compute(tokenize_on_whitespace)
    codes, is_punctuation = (
        to_code_points(words.text),
        np.bincount(to_code_points(string.punctuation), minlength=128) > 0,
    )
    starts_with_punctuation, ends_with_punctuation = (
        is_punctuation.take(codes[edge_positions], mode="clip") for edge_positions in (words.starts, words.ends - 1)
    )
    is_split = (words.ends - words.starts > 1) & (starts_with_punctuation | ends_with_punctuation)
    split_offsets = np.where(ends_with_punctuation, words.ends - 1, words.starts + 1)[is_split]
    positions = np.flatnonzero(is_split)
    starts, ends = (
        np.insert(words.starts, positions + 1, split_offsets),
        np.insert(words.ends, positions, split_offsets),
    )
    return words.with_spans(starts, ends, compute_offsets(1 + is_split)[words.offsets])


def compute_ter_spans(texts: Texts) -> tuple[IntArray, IntArray]:
    """Return the start and end of each TER token in its original line."""
    words, original_tokens = texts.get_or_compute(tokenize_for_ter_cased), texts.get_or_compute(tokenize_on_whitespace)
    if words is original_tokens:
        return words.get_line_spans()
    # Tokenizers only move whitespace, so the nth non-space character is the same in both texts.
    non_space_positions = np.flatnonzero(
        _get_character_classes("space").take(to_code_points(original_tokens.text), mode="clip") != SPACE
    )
    character_offsets = compute_offsets(words.ends - words.starts)
    line_shifts = texts.get_or_compute(tokenize_characters).offsets[:-1] - character_offsets[words.offsets[:-1]]
    token_shifts = np.repeat(line_shifts, words.lengths)
    line_starts = np.repeat(original_tokens.line_starts[:-1], words.lengths)
    return non_space_positions[character_offsets[:-1] + token_shifts] - line_starts, non_space_positions[
        character_offsets[1:] - 1 + token_shifts
    ] + 1 - line_starts
