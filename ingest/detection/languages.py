"""Detect languages from nonstandard codes, language names and text content."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from mtassay.core.errors import InputError
from mtassay.core.languages import LanguagePair, get_base_language, normalize_language_tag
from mtassay.ingest.records import ImportBatch
from mtassay.measures.text.identification import detect_language as language_of

# Country codes that WMT and other files use as language codes.
_LANGUAGES_BY_COUNTRY_CODE = {"cz": "cs", "jp": "ja", "cn": "zh", "ua": "uk", "dk": "da", "gr": "el"}
_UNSPECIFIED_CODES = ("", "any", "*all*", "und", "unk", "unknown")
# In headers, these are usually abbreviations or words, not Indonesian, Maltese, Norwegian and so on.
_AMBIGUOUS_CODES = ("id", "mt", "ms", "no", "nr", "to", "as", "or", "an", "my")


@lru_cache(maxsize=1000)
def normalize_language_code(code: str | None) -> str | None:
    """Return `code` as a standard language tag, dropping a nonstandard region. Return None if it is unspecified."""
    code = (code or "").strip().lower().replace("_", "-")
    if code in _UNSPECIFIED_CODES:
        return None
    for candidate in (
        _LANGUAGES_BY_COUNTRY_CODE.get(code, code),
        _load_codes_by_name().get(code) if len(code) > 3 else None,
    ):
        if tag := _try_parse_tag(candidate or ""):
            return tag
    return (len(get_base_language(code)) == 2 and _try_parse_tag(get_base_language(code))) or code


def _try_parse_tag(code: str) -> str | None:
    try:
        return normalize_language_tag(code)
    except InputError:
        return None


@cache
def _load_codes_by_name() -> dict[str, str]:
    """Return a mapping from lowercase English language names to two-letter codes."""
    from langcodes.registry_parser import parse_registry

    entries = (e for e in parse_registry() if e["Type"] == "language" and "Deprecated" not in e)
    return {
        re.sub(r"^modern | \(.*", "", name.lower()): entry["Subtag"]
        for entry in entries
        if len(entry["Subtag"]) == 2
        for name in entry["Description"]
    }


def get_language_names() -> dict[str, str]:
    """Return a mapping from two-letter codes to English language names, sorted by name."""
    names = {code: name.title() for name, code in reversed(_load_codes_by_name().items())}
    return dict(sorted(names.items(), key=lambda entry: entry[1]))


def split_language(label: str) -> tuple[str, str | None]:
    """Return `label` without the language that it names, and that language. For example, `Source (en-US)` gives
    `Source ( )` and `en-US`.
    """
    for match in re.finditer(
        r"(?<![^\W_])([a-z]{2}(?:[-_](?:[a-z]{2}|han[st]|latn|cyrl))?|[a-z]{4,})(?![^\W_])", label, re.I
    ):
        word = match[1].lower()
        is_code = len(word) == 2 or not word.isalpha()
        if word[:2] in _AMBIGUOUS_CODES and len(word) == 2:
            continue
        if (
            tag := _try_parse_tag(_LANGUAGES_BY_COUNTRY_CODE.get(word, word))
            if is_code
            else _load_codes_by_name().get(word)
        ):
            return f"{label[: match.start()]} {label[match.end() :]}", tag
    return label, None


def detect_language(lines: Sequence[str | None]) -> str | None:
    """Detect the language of an evenly spaced sample of `lines`. Return None if the sample is too short."""
    text = " ".join(line[:500] for line in lines[:: max(1, len(lines) // 100)] if line)
    return normalize_language_code(language_of(text)) if len(text) >= 20 else None


def infer_language_pair(batch: ImportBatch) -> LanguagePair | None:
    """Return the language pair that `batch` declares, detecting any undeclared language from its texts."""
    if batch.pair:
        return batch.pair
    source = batch.languages[0] or detect_language(batch.sources or [])
    target = batch.languages[1] or detect_language(batch.systems[0].lines if batch.systems else [])
    return LanguagePair(source, target) if source and target else None
