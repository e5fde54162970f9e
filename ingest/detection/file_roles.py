"""Infer the role and name of each file that has neither, for the user to confirm."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mtassay.core.system_roles import ENGINE, POST_EDIT, REFERENCE
from mtassay.ingest.detection.languages import detect_language
from mtassay.ingest.input_files import InputFile, assign_default_names
from mtassay.ingest.readers.testset_lookup import TestSetLookup
from mtassay.ingest.readers.texts.plain_text import TextFile
from mtassay.ingest.records import DOCUMENTS, SOURCE, TARGET, ImportBatch
from mtassay.ingest.segment_matching import is_continuation

_ROLE_PATTERNS = {
    POST_EDIT: "pe|mtpe|post[-_ ]?edit(ed|s)?",
    REFERENCE: "ref[a-d]?|references?|human|gold",
    SOURCE: "src|sources?|orig|original",
    DOCUMENTS: "docs|documents|docids?|document[-_ ]ids",
}


def is_single_translation(content: ImportBatch | TextFile) -> bool:
    """Return whether `content` is a single text, or a source with one translation of unspecified origin."""
    return isinstance(content, TextFile) or [(r.role, r.name) for r in content.systems] == [(TARGET, "")]


def infer_file_roles(input_files: Sequence[InputFile], stored_testset: TestSetLookup | None) -> list[InputFile]:
    """Return `input_files` with inferred roles and names. A self-describing file gets no role."""
    input_files = [
        replace(
            input_file, role=_infer_role_from_name(input_file) if is_single_translation(input_file.content) else None
        )
        for input_file in input_files
    ]
    roles = {input_file.role for input_file in input_files} | set(
        stored_testset.roles.values() if stored_testset else ()
    )
    batches = [input_file.content for input_file in input_files if isinstance(input_file.content, ImportBatch)]
    roles |= {record.role for batch in batches for record in batch.systems}
    if SOURCE not in roles and not stored_testset and not any(batch.sources for batch in batches):
        input_files = _assign_source_role(input_files)
    bilingual_batches = {
        index: candidate.content
        for index, candidate in enumerate(input_files)
        if candidate.role == ENGINE and isinstance(candidate.content, ImportBatch)
    }
    if _is_single_project(list(bilingual_batches.values())):
        role = ENGINE if REFERENCE in roles else REFERENCE
        name = "" if len(bilingual_batches) == 1 else "MT" if role == ENGINE else "reference"
        input_files = [
            replace(input_file, role=role, name=name) if index in bilingual_batches else input_file
            for index, input_file in enumerate(input_files)
        ]
    input_files = assign_default_names(input_files)
    engines = [input_file.name for input_file in input_files if input_file.role == ENGINE]
    engines += [name for name, role in (stored_testset.roles if stored_testset else {}).items() if role == ENGINE]
    return [
        replace(input_file, name=_infer_edited_system(input_file, engines))
        if input_file.role == POST_EDIT
        else input_file
        for input_file in input_files
    ]


def _infer_role_from_name(input_file: InputFile) -> str:
    name = Path(input_file.origin).name.lower()
    matching_roles = (
        role for role, pattern in _ROLE_PATTERNS.items() if re.search(f"(?<![a-z])({pattern})(?![a-z])", name)
    )
    role = next(matching_roles, ENGINE)
    return role if isinstance(input_file.content, TextFile) or role in (REFERENCE, POST_EDIT) else ENGINE


def _assign_source_role(input_files: list[InputFile]) -> list[InputFile]:
    """Assign the source role to the only text whose language is unique. Among several such texts, prefer English."""
    languages = [
        detect_language(candidate.content.lines) if isinstance(candidate.content, TextFile) else None
        for candidate in input_files
    ]
    language_counts = Counter(filter(None, languages))
    unique_indices = [
        index
        for index, tag in enumerate(languages)
        if tag and language_counts[tag] == 1 and input_files[index].role == ENGINE
    ]
    source_index = (
        min(unique_indices, key=lambda index: languages[index] != "en")
        if unique_indices and len(language_counts) > 1
        else None
    )
    return [
        replace(input_file, role=SOURCE) if index == source_index else input_file
        for index, input_file in enumerate(input_files)
    ]


def _is_single_project(batches: Sequence[ImportBatch]) -> bool:
    if len(batches) <= 1:
        return True
    previous_sources: set[str] = set()
    for batch in batches:
        if previous_sources and not is_continuation(previous_sources, batch):
            return False
        previous_sources.update(batch.sources or ())
    return True


def _infer_edited_system(input_file: InputFile, engines: Sequence[str]) -> str:
    matching_engines = [name for name in engines if name.lower() in Path(input_file.origin).stem.lower()]
    return max(matching_engines, key=len, default=next(iter(engines), ""))
