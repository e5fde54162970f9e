"""Records that readers produce and writers store: the content of one import, independent of its file format."""

import hashlib
import json
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from mtassay.core.errors import InputError
from mtassay.core.languages import LanguagePair
from mtassay.core.system_roles import ENGINE

if TYPE_CHECKING:
    from mtassay.ingest.judgment_records import Judgments
    from mtassay.ingest.readers.glossaries.term_entries import Glossary

UNNAMED_RATER = "(unnamed)"
MAX_NAME_LENGTH = 200
# File and column roles in addition to the system roles.
SOURCE, DOCUMENTS = "source", "documents"
# A translation that its file does not label as human or machine. It is assigned another role before it is stored.
TARGET = "target"


@dataclass(frozen=True)
class ReaderOptions:
    """User-supplied options for reading a file. `columns` maps a table's column names to roles, and `role` is the
    role of the entire file.
    """

    pair: LanguagePair | None = None
    encoding: str | None = None
    sheet: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    has_header: bool = True
    role: str | None = None


@dataclass(frozen=True)
class SystemRecord:
    """One system's translations. `lines` has an entry for each segment of the batch: None is missing, and "" is
    empty. A reader leaves `name` empty if the system is to be named after the file.
    """

    name: str
    lines: Sequence[str | None]
    origin: str
    role: str = ENGINE
    family: str | None = None
    post_edit_of: str | None = None

    def compute_digest(self) -> str:
        return hashlib.sha256(json.dumps(list(self.lines)).encode()).hexdigest()


@dataclass(frozen=True)
class Score:
    """The score of a segment (numbered from 1), of a document or, if both are None, of an entire system. `line` is
    the line number for error messages.
    """

    system: str
    value: float
    segment: int | None = None
    document: str | None = None
    rater: str = UNNAMED_RATER
    line: int | None = None


@dataclass(frozen=True)
class ScoreSet:
    """Scores on one human criterion, or of one imported metric."""

    name: str
    is_human: bool
    scores: Sequence[Score]
    origin: str
    direction: int = 1
    low: float | None = None
    high: float | None = None


@dataclass
class ImportBatch:
    """The content of one import. Each column has `size` entries, or is None if the files do not provide it.
    `languages` is for files that declare only one language of the pair.
    """

    size: int
    pair: LanguagePair | None = None
    description: str | None = None
    sources: Sequence[str] | None = None
    keys: Sequence[str | None] | None = None
    documents: Sequence[str | None] | None = None
    domains: Sequence[str | None] | None = None
    origlangs: Sequence[str | None] | None = None
    systems: list[SystemRecord] = field(default_factory=list)
    score_sets: list[ScoreSet] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    judgments: list[Judgments] = field(default_factory=list)
    glossary: Glossary | None = None
    warnings: list[str] = field(default_factory=list)
    languages: tuple[str | None, str | None] = (None, None)
    encoding: str | None = None
    origins: Sequence[str] = ()  # all files of the import, for its record


def validate_name(name: str, entity_type: str) -> str:
    """Return `name` stripped and in NFC. Raise `InputError` if it is empty, is too long or has control characters."""
    name = unicodedata.normalize("NFC", name).strip()
    if not name or len(name) > MAX_NAME_LENGTH or any(unicodedata.category(c) in ("Cc", "Cs") for c in name):
        raise InputError(
            f"A {entity_type}'s name needs 1 to {MAX_NAME_LENGTH} characters on one line, unlike {name[:60]!r}."
        )
    return name


def format_post_edit_name(system_name: str) -> str:
    return f"{system_name} (post-edit)"
