"""Alignment units: words and punctuation marks, each with its span in its line.

Chinese is segmented by general word frequency, and Japanese and Korean by MeCab. Other scripts without spaces are
split by character.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from mtassay.measures.arrays import BoolArray, IntArray, compute_offsets
from mtassay.measures.text.frequency import load_zipf_table
from mtassay.measures.text.tokenizers import WHITESPACE_CODE_POINTS, get_tokenizer_name, segment_with_mecab
from mtassay.measures.text.tokens import Tokens, scan_tokens, to_code_points
from mtassay.measures.text.words import get_word_character_classes, normalize_text

_ELISION_LANGUAGES = ("fr", "it", "ca")
_HAN_RUN = re.compile("[\u3400-\u9fff]+")
_MAX_HAN_WORD_LENGTH = 4
_LINES_PER_BATCH = 10_000


@dataclass(frozen=True)
class AlignmentUnits:
    """The alignment units of several lines.

    Line i has the units `offsets[i]:offsets[i + 1]`. Unit u has the lowercase form `forms[ids[u]]` and the span
    `starts[u]:ends[u]` in its line.
    """

    forms: list[str]
    ids: IntArray
    offsets: IntArray
    starts: IntArray
    ends: IntArray

    @property
    def line_indices(self) -> IntArray:
        """The line index of each unit."""
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))


def tokenize_units(lines: Sequence[str], language: str, split_hyphens: bool = False) -> AlignmentUnits:
    """Tokenize `lines` into alignment units. With `split_hyphens`, a hyphen is treated as a space."""
    if len(lines) > _LINES_PER_BATCH:  # tokenization uses many bytes of memory per character
        batch_starts = range(0, len(lines), _LINES_PER_BATCH)
        return concatenate_units(
            [tokenize_units(lines[start : start + _LINES_PER_BATCH], language, split_hyphens) for start in batch_starts]
        )
    normalized_lines = [
        normalize_text(line).replace("-", " ") if split_hyphens else normalize_text(line) for line in lines
    ]
    tokenizer = get_tokenizer_name(language)
    if tokenizer.endswith("mecab"):
        segmented_lines = segment_with_mecab([line.replace("\0", "\ufffd") for line in normalized_lines], tokenizer)
    elif tokenizer == "zh":
        segmented_lines = [_HAN_RUN.sub(lambda run: f" {_segment_han_run(run[0])} ", line) for line in normalized_lines]
    else:
        segmented_lines = (
            [line.replace("'", "' ") for line in normalized_lines]
            if language in _ELISION_LANGUAGES
            else normalized_lines
        )
    tokens = _add_punctuation_tokens(
        scan_tokens(segmented_lines, get_word_character_classes(tokenizer != "zh" and not tokenizer.endswith("mecab")))
    )
    forms, ids = tokens.get_types()
    starts, ends = (
        tokens if segmented_lines is normalized_lines else _map_spans_to_lines(tokens, normalized_lines)
    ).get_line_spans()
    return AlignmentUnits(forms, ids.astype(np.int32), tokens.offsets, starts.astype(np.int32), ends.astype(np.int32))


def concatenate_units(texts: Sequence[AlignmentUnits]) -> AlignmentUnits:
    """Concatenate the lines of `texts` under one shared set of form IDs."""
    id_by_form: dict[str, int] = {}
    ids = [np.array([id_by_form.setdefault(f, len(id_by_form)) for f in t.forms], np.int32)[t.ids] for t in texts]
    offsets = compute_offsets(np.concatenate([np.diff(text.offsets) for text in texts]))
    spans = np.concatenate([text.starts for text in texts]), np.concatenate([text.ends for text in texts])
    return AlignmentUnits(list(id_by_form), np.concatenate(ids), offsets, *spans)


def has_letter(form: str) -> bool:
    return any(character.isalpha() for character in form)


def _mask_non_whitespace(text: str) -> BoolArray:
    return ~np.isin(to_code_points(text), WHITESPACE_CODE_POINTS)


def _add_punctuation_tokens(words: Tokens) -> Tokens:
    """Return `words` with an additional token for each non-whitespace character outside them."""
    boundary_deltas = np.zeros(len(words.text) + 1, np.int8)
    boundary_deltas[words.starts] += 1
    boundary_deltas[words.ends] -= 1
    punctuation_positions = np.flatnonzero(
        _mask_non_whitespace(words.text) & (np.cumsum(boundary_deltas[:-1], dtype=np.int8) == 0)
    )
    starts, ends = (
        np.sort(np.r_[words.starts, punctuation_positions]),
        np.sort(np.r_[words.ends, punctuation_positions + 1]),
    )
    return words.with_spans(starts, ends, np.searchsorted(starts, words.line_starts))


def _map_spans_to_lines(tokens: Tokens, normalized_lines: Sequence[str]) -> Tokens:
    """Map the spans of `tokens` to `normalized_lines`, which differ from the tokenized lines only in whitespace."""
    non_space_positions = np.flatnonzero(_mask_non_whitespace("".join(normalized_lines)))
    non_space_ranks = np.cumsum(_mask_non_whitespace(tokens.text)) - 1
    starts, ends = (
        non_space_positions[non_space_ranks[tokens.starts]],
        non_space_positions[non_space_ranks[tokens.ends - 1]] + 1,
    )
    return replace(tokens, starts=starts, ends=ends, line_starts=compute_offsets(list(map(len, normalized_lines))))


@lru_cache(maxsize=100_000)
def _segment_han_run(run: str) -> str:
    """Return the most probable segmentation of the Han characters `run`, with spaces between the words."""
    zipf_table = load_zipf_table("zh") or {}
    best_paths = [(0.0, 0)]
    for end in range(1, len(run) + 1):
        starts = range(max(0, end - _MAX_HAN_WORD_LENGTH), end)
        valid_starts = (start for start in starts if start == end - 1 or run[start:end] in zipf_table)
        best_paths.append(
            max((best_paths[start][0] + zipf_table.get(run[start:end], 0) - 9, start) for start in valid_starts)
        )
    words, end = [], len(run)
    while end:
        words.append(run[best_paths[end][1] : end])
        end = best_paths[end][1]
    return " ".join(reversed(words))
