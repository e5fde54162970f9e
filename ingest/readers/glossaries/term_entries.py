"""Term normalization, language matching and status detection for the glossary readers."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from mtassay.core.errors import make_file_error
from mtassay.core.languages import get_base_language
from mtassay.measures.terms.adherence import GlossaryEntry

MAX_TERM_LENGTH = 300


STATUS_FIELD_NAMES = (
    "status",
    "usage",
    "usage status",
    "administrative status",
    "normative authorization",
    "term status",
)


REJECTED_STATUS_PATTERN = re.compile(
    r"deprecated|superseded|obsolete|forbidden|rejected|not ?recommended|do not use", re.I
)


@dataclass(frozen=True)
class Glossary:
    origin: str
    entries: list[GlossaryEntry]
    notes: list[str]


def build_glossary(origin: str, entries: Sequence[GlossaryEntry], notes: list[str]) -> Glossary:
    """Return the glossary of the distinct `entries`. Raise `InputError` if there are none."""
    if not entries:
        raise make_file_error(origin, None, "it has no term with a translation.")
    return Glossary(origin, list(dict.fromkeys(entries)), notes)


def normalize_term(text: str | None, origin: str, line: int | None) -> str:
    term = " ".join(re.sub(r"[\x00-\x1f]", " ", unicodedata.normalize("NFC", text or "")).split())
    if len(term) > MAX_TERM_LENGTH:
        raise make_file_error(origin, line, f"a term is over the limit of {MAX_TERM_LENGTH} characters.")
    return term


def describe_skipped_entries(count: int, description: str) -> list[str]:
    return [f"Left out, {description}: {count:,}."] if count else []


def find_language_indices(tags: Sequence[str | None], requested_tag: str, opposite_tag: str) -> list[int]:
    """Return the indices of the `tags` that equal `requested_tag` or, if there are none, share its base language."""
    exact_indices = [index for index, tag in enumerate(tags) if tag == requested_tag]
    return exact_indices or [
        index
        for index, tag in enumerate(tags)
        if tag and tag != opposite_tag and get_base_language(tag) == get_base_language(requested_tag)
    ]
