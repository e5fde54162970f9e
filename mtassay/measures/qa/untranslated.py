"""Checks for segments that were not translated."""

import re
from collections.abc import Iterator

from mtassay.core.languages import LanguagePair
from mtassay.measures.qa.check import Finding, QaCheck, ReferencePolicy, Severity
from mtassay.measures.qa.non_translatables import URL_PATTERN

_LETTER_WORD = re.compile(r"[^\W\d_]{2,}")
_MIN_COPIED_LETTERS = 8


class EmptyOutputCheck(QaCheck):
    name = "empty"
    severity: Severity = "critical"
    reference_policy = ReferencePolicy.IGNORE

    def check_segment(self, source: str, translation: str, pair: LanguagePair) -> Iterator[Finding]:
        if not translation.strip() and source.strip():
            yield Finding("The output is empty.")


class CopiedSourceCheck(QaCheck):
    name = "copied"
    severity: Severity = "major"
    reference_policy = ReferencePolicy.EXCUSE_AND_REPORT

    def check_segment(self, source: str, translation: str, pair: LanguagePair) -> Iterator[Finding]:
        if translation.strip() == source.strip() and _count_letters(source) >= _MIN_COPIED_LETTERS:
            yield Finding("This is a copy of the source.", (0, len(translation)))


def _count_letters(text: str) -> int:
    return sum(map(len, _LETTER_WORD.findall(URL_PATTERN.sub("", text))))


EMPTY = EmptyOutputCheck()
COPIED = CopiedSourceCheck()
