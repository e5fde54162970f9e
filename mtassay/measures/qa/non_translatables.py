"""Checks for the numbers, URLs and placeholders of the source that a translation lost or changed."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from mtassay.measures.qa.check import Finding, QaCheck, QaContext, QaOutput, Severity

URL_PATTERN = re.compile(r"(?:https?://|www\.)[!#-&*-;=?-Z_a-z~]*[A-Za-z0-9/]")
_PLACEHOLDER = re.compile(
    r"\{\{[\w. ]+\}\}|\$?\{[\w.:]*\}|(?<!\d)%(?:\d+\$|\(\w+\))?(?:\.\d+)?[sdf@](?![a-z])"
    r"|(?<!\d)%\d\b|</?[A-Za-z]\w*/?>"
)
_NUMBER = re.compile(r"\d+(?:[.,'’٫٬ \u00a0\u202f\u2009]\d{3}(?!\d))*(?:[.,٫]\d+)?")
_TWELVE_HOUR_TIME = re.compile(r"\b\d{1,2}(?:[:.]\d\d)? ?[ap]\.?m\b", re.IGNORECASE)
_AM_OR_PM = re.compile(r"\d ?[apAP]\.?[mM]")
_DIGIT_RUN = re.compile(r"\d+")
_MAY_HAVE_NON_TRANSLATABLES = re.compile(r"[\d{%<]|://|www\.")
_MAX_SPELLED_OUT_NUMBER = 12


@dataclass(frozen=True)
class _NonTranslatables:
    """The parts of a text that translation must preserve. `numbers` maps normalized digits to their spelling."""

    urls: list[str]
    placeholders: list[str]
    numbers: dict[str, str]
    digit_runs: set[str]

    @classmethod
    def from_text(cls, text: str) -> _NonTranslatables:
        # A substring test is many times faster than the regular expressions, so it runs first.
        urls, placeholders = [], []
        if "://" in text or "www." in text:
            urls, text = URL_PATTERN.findall(text), URL_PATTERN.sub(" ", text)
        if "{" in text or "%" in text or "<" in text:
            placeholders, text = _PLACEHOLDER.findall(text), _PLACEHOLDER.sub(" ", text)
        if _AM_OR_PM.search(text):
            text = _TWELVE_HOUR_TIME.sub(" ", text)
        numbers = _NUMBER.findall(text)
        digit_runs = set(map(_normalize_digits, _DIGIT_RUN.findall(" ".join(numbers))))
        return cls(urls, placeholders, {_normalize_digits(number): number for number in numbers}, digit_runs)


@dataclass
class NonTranslatableCheck(QaCheck):
    """`find_missing` lists the items of a source that its translation lacks."""

    name: str
    severity: Severity
    find_missing: Callable[[_NonTranslatables, _NonTranslatables], list[str]]

    def check_output(self, output: QaOutput) -> Iterator[tuple[int | None, Finding]]:
        sources = output.context.get_or_compute(_parse_sources)
        for index, translation in output.get_or_compute(_parse_translations).items():
            if missing_items := self.find_missing(sources[index], translation):
                yield index, Finding(f"Lost or changed: {', '.join(missing_items)}")


def _parse_sources(context: QaContext) -> dict[int, _NonTranslatables]:
    return {
        index: _NonTranslatables.from_text(source)
        for index, source in enumerate(context.sources)
        if _MAY_HAVE_NON_TRANSLATABLES.search(source)
    }


def _parse_translations(output: QaOutput) -> dict[int, _NonTranslatables]:
    """Parse the non-empty translations of the sources that may have non-translatables."""
    return {
        index: _NonTranslatables.from_text(line)
        for index in output.context.get_or_compute(_parse_sources)
        if (line := output.lines[index]) and line.strip()
    }


def _find_missing_numbers(source: _NonTranslatables, translation: _NonTranslatables) -> list[str]:
    translation_digits = translation.numbers.keys() | translation.digit_runs
    has_new_number = bool(translation.numbers.keys() - source.numbers.keys() - source.digit_runs)
    return [
        spelling
        for digits, spelling in source.numbers.items()
        if digits not in translation_digits
        and (has_new_number or len(digits) > 2 or int(digits or 0) > _MAX_SPELLED_OUT_NUMBER)
    ]


def _subtract_items(items: list[str], other_items: list[str]) -> list[str]:
    return list(Counter(items) - Counter(other_items)) if items else []


@lru_cache(maxsize=10_000)
def _normalize_digits(number: str) -> str:
    """Return the digits of `number`, in any script, as ASCII, so that 1,500.5 and 1.500,5 compare equal."""
    return "".join(str(unicodedata.decimal(c)) for c in number if c.isdecimal()).lstrip("0")


NUMBER = NonTranslatableCheck("number", "major", _find_missing_numbers)
URL = NonTranslatableCheck("url", "major", lambda source, translation: _subtract_items(source.urls, translation.urls))
PLACEHOLDER = NonTranslatableCheck(
    "placeholder",
    "critical",
    lambda source, translation: _subtract_items(source.placeholders, translation.placeholders),
)
