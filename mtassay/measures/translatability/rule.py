"""The rule type, and the pattern language in which most rules are written.

A pattern is a regular expression over tokens. `<and|or>` matches a token with one of these lowercase forms, `<:NN.*>`
a token with such a tag, `<as:CJS>` a token with both, and `<>` any token. If a pattern has a group named `hit`, only
that group is reported as the match.
"""

import re
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from mtassay.measures.text.tagging import TaggedToken

TokenSpans = list[tuple[int, int]]  # token index ranges with an exclusive end

_TOKEN_START, _TAG_SEPARATOR, _TOKEN_END = "\1", "\2", "\3"
_MAX_FORM_LENGTH = 80  # longer forms are truncated, which bounds the matching time
_ANY_CHARACTER = f"[^{_TOKEN_START}{_TAG_SEPARATOR}{_TOKEN_END}]"
_NORMALIZATION_TABLE = str.maketrans("’‐‑\1\2\3", "'--???", "\u00ad")
_TOKEN_PATTERN = re.compile(r"(?<!\?P)<((?:\\.|[^:>\\])*):?([^>]*)>")


class Sentence:
    def __init__(self, tokens: list[TaggedToken], language: str) -> None:
        self.tokens, self.language = tokens, language
        self.forms = [token.form.translate(_NORMALIZATION_TABLE).lower() for token in tokens]
        self.word_count = sum(map(is_word, self.forms))
        self._encoded_tokens = [
            f"{_TOKEN_START}{form[-_MAX_FORM_LENGTH:]}{_TAG_SEPARATOR}"
            f"{token.tag.replace('(', '').replace(')', '')}{_TOKEN_END}"
            for form, token in zip(self.forms, tokens, strict=True)
        ]
        self.encoded_text = "".join(self._encoded_tokens)

    @cached_property
    def offsets(self) -> list[int]:
        """The start offset of each token in `encoded_text`."""
        return [0, *accumulate(map(len, self._encoded_tokens))]


Matcher = Callable[[Sentence], TokenSpans]


@dataclass(frozen=True)
class Rule:
    """A property that makes a sentence harder to translate. Each match is penalized by the rule's weight.

    The length rules have no `find_matches`; their counts are computed from the sentence's word count.
    """

    name: str
    label: str
    advice: str
    find_matches: Matcher | None = None


def is_word(form: str) -> bool:
    return form[:1].isalnum() and form != "n't"


def compile_pattern(pattern: str) -> Matcher:
    """Compile `pattern` into a matcher. Spaces are ignored, and tags are written without brackets: VVFIN
    for VV(FIN).
    """

    def expand_token(token: re.Match[str]) -> str:
        form, tag = (re.sub(r"(?<!\\)\.", _ANY_CHARACTER, part or ".*") for part in token.groups())
        return f"(?:{_TOKEN_START}(?:{form}){_TAG_SEPARATOR}(?:{tag}){_TOKEN_END})"

    regex = re.compile(_TOKEN_PATTERN.sub(expand_token, pattern.replace(" ", "")))
    group = regex.groupindex.get("hit", 0)

    def find_matches(sentence: Sentence) -> TokenSpans:
        spans = [match.span(group) for match in regex.finditer(sentence.encoded_text)]
        return [(bisect_left(sentence.offsets, start), bisect_left(sentence.offsets, end)) for start, end in spans]

    return find_matches


def make_word_matcher(forms: str) -> Matcher:
    """Return a matcher for any of the space-separated `forms`."""
    form_set = frozenset(forms.split())
    return lambda sentence: [(index, index + 1) for index, form in enumerate(sentence.forms) if form in form_set]


def make_token_matcher(predicate: Callable[[TaggedToken, str], bool]) -> Matcher:
    """Return a matcher for the tokens for which `predicate(token, language)` is true."""
    return lambda sentence: [
        (index, index + 1) for index, token in enumerate(sentence.tokens) if predicate(token, sentence.language)
    ]


def combine_matchers(*matchers: Matcher) -> Matcher:
    return lambda sentence: sorted({span for matcher in matchers for span in matcher(sentence)})
