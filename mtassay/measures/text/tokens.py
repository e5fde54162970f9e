"""Lines of text as token arrays, produced by one compiled scanner.

A tokenizer is a table that assigns a class to each character. A token's ID is a 64-bit hash of its characters, so
texts that were tokenized separately, on any thread, can be compared.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mtassay.core.languages import get_base_language
from mtassay.measures.arrays import IntArray, compute_offsets
from mtassay.measures.jit import as_uint64, compile_kernel
from mtassay.measures.memoization import Memoizer
from mtassay.measures.text.interning import HASH_MULTIPLIER, intern_values

LETTER = 0
DIGIT = 1
SPACE = 2  # dropped
STANDALONE = 3  # always a token of its own
POINT = 4  # mteval's period and comma: a separate token, except inside a number
DASH = 5  # mteval's hyphen: a separate token after a digit
JOINER = 6  # kept between letters or digits, else dropped
DIGIT_JOINER = 7  # kept between digits, else dropped
LINE_BOUNDARY = 8  # the class before and after a line that is not padded with spaces


class Texts(Memoizer):
    """Lines in one language. `texts.get_or_compute(tokenizer)` tokenizes them once and caches the result."""

    def __init__(self, lines: Sequence[str], language: str) -> None:
        super().__init__()
        self.lines = lines
        self.language = get_base_language(language)


@dataclass(frozen=True)
class Tokens:
    """The tokens of several lines, as flat arrays.

    Line i has the tokens `offsets[i]:offsets[i + 1]`. Token t is `text[starts[t]:ends[t]]`, where `text` is the
    concatenation of all lines and line i begins at `line_starts[i]`.
    """

    ids: IntArray
    offsets: IntArray
    starts: IntArray
    ends: IntArray
    text: str
    line_starts: IntArray

    @property
    def lengths(self) -> IntArray:
        return np.diff(self.offsets)

    def get_strings(self, positions: IntArray) -> list[str]:
        spans = zip(self.starts[positions].tolist(), self.ends[positions].tolist(), strict=True)
        return [self.text[start:end] for start, end in spans]

    def get_line_tokens(self, index: int) -> list[str]:
        return self.get_strings(np.arange(self.offsets[index], self.offsets[index + 1]))

    def get_types(self) -> tuple[list[str], IntArray]:
        """Return the distinct token strings, and each token's index into them."""
        type_indices, first_positions = intern_values(self.ids)
        return self.get_strings(first_positions), type_indices

    def get_line_spans(self) -> tuple[IntArray, IntArray]:
        """Return each token's start and end relative to the start of its line."""
        token_line_starts = np.repeat(self.line_starts[:-1], self.lengths)
        return self.starts - token_line_starts, self.ends - token_line_starts

    def with_spans(self, starts: IntArray, ends: IntArray, offsets: IntArray) -> Tokens:
        """Return the tokens of the same text at the spans `starts` and `ends`, grouped into lines by `offsets`."""
        ids = _hash_spans(to_code_points(self.text), starts, ends)
        return replace(self, ids=ids, offsets=offsets, starts=starts, ends=ends)


def to_code_points(text: str) -> IntArray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def scan_tokens(lines: Sequence[str], classes: IntArray, boundary_class: int = SPACE) -> Tokens:
    """Tokenize `lines` with the character class table `classes`. Code points beyond the table get its last class."""
    text = "".join(lines)
    characters = to_code_points(text)
    line_starts = compute_offsets(list(map(len, lines)))
    starts, ends, offsets = _find_spans(characters, line_starts, classes, boundary_class)
    return Tokens(_hash_spans(characters, starts, ends), offsets, starts, ends, text, line_starts)


@compile_kernel
def _resolve_character_class(
    character_class: int, previous_class: int, next_class: int, previous_point_was_split: bool
) -> int:
    """Resolve the context-dependent `character_class` to LETTER, STANDALONE or SPACE."""
    if character_class == POINT:
        return (
            STANDALONE
            if _is_split_from_previous(previous_class, previous_point_was_split)
            or next_class not in (DIGIT, LINE_BOUNDARY)
            else LETTER
        )
    if character_class == DASH:
        return STANDALONE if previous_class == DIGIT else LETTER
    if character_class == JOINER:
        return LETTER if previous_class <= DIGIT and next_class <= DIGIT else SPACE
    return LETTER if previous_class == DIGIT and next_class == DIGIT else SPACE


@compile_kernel
def _is_split_from_previous(previous_class: int, previous_point_was_split: bool) -> bool:
    # mteval's pattern consumes the character before a point, so in a run it matches every other point.
    return (
        previous_class != DIGIT
        and previous_class != LINE_BOUNDARY
        and not (previous_class == POINT and previous_point_was_split)
    )


@compile_kernel
def _find_spans(
    characters: IntArray, line_starts: IntArray, classes: IntArray, boundary_class: int
) -> tuple[IntArray, IntArray, IntArray]:
    starts = np.empty(len(characters) + 1, np.int64)
    ends = np.empty(len(characters) + 1, np.int64)
    offsets = np.zeros(len(line_starts), np.int64)
    last_class = len(classes) - 1
    token_count = 0
    for line in range(len(line_starts) - 1):
        line_end = line_starts[line + 1]
        previous_class, in_token, point_was_split = boundary_class, False, False
        for position in range(line_starts[line], line_end):
            character_class = resolved_class = classes[as_uint64(min(characters[as_uint64(position)], last_class))]
            if character_class >= POINT:
                next_class = (
                    classes[min(characters[position + 1], last_class)] if position + 1 < line_end else boundary_class
                )
                resolved_class = _resolve_character_class(character_class, previous_class, next_class, point_was_split)
                point_was_split = _is_split_from_previous(previous_class, point_was_split)
            # Branch-free, because word boundaries would cause frequent branch mispredictions.
            starts[as_uint64(token_count)] = position
            token_count += (resolved_class == STANDALONE) | ((resolved_class <= DIGIT) & (not in_token))
            ends[as_uint64(token_count - (resolved_class != SPACE))] = position + 1
            previous_class, in_token = character_class, resolved_class <= DIGIT
        offsets[line + 1] = token_count
    return starts[:token_count].copy(), ends[:token_count].copy(), offsets


@compile_kernel
def remove_spaces(characters: IntArray, line_starts: IntArray, classes: IntArray) -> tuple[IntArray, IntArray]:
    """Return the `characters` whose class is not SPACE, and the start offset of each line in them."""
    non_space_characters, offsets = np.empty(len(characters) + 1, np.int64), np.zeros(len(line_starts), np.int64)
    count = 0
    for line in range(len(line_starts) - 1):
        for character in characters[line_starts[line] : line_starts[line + 1]]:
            non_space_characters[as_uint64(count)] = character
            count += classes[as_uint64(min(character, len(classes) - 1))] != SPACE
        offsets[line + 1] = count
    return non_space_characters[:count], offsets


@compile_kernel
def _hash_spans(characters: IntArray, starts: IntArray, ends: IntArray) -> IntArray:
    ids = np.empty(len(starts), np.int64)
    for token in range(len(starts)):
        hash_value = ends[token] - starts[token]
        for position in range(starts[token], ends[token]):
            hash_value = (
                (hash_value << 21 | (hash_value >> 43 & 0x1FFFFF)) ^ characters[as_uint64(position)]
            ) * HASH_MULTIPLIER
        ids[token] = hash_value
    return ids
