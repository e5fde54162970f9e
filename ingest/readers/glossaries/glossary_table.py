"""Read a glossary from a table with a column for each language."""

import re
from dataclasses import replace

from mtassay.core.errors import make_file_error
from mtassay.core.languages import LanguagePair
from mtassay.ingest.detection.languages import split_language
from mtassay.ingest.parsers.decoding import check_record_count
from mtassay.ingest.parsers.tables import TABLE_SUFFIXES, RawTable, normalize_name, parse_count
from mtassay.ingest.readers.glossaries.term_entries import (
    REJECTED_STATUS_PATTERN,
    STATUS_FIELD_NAMES,
    Glossary,
    build_glossary,
    describe_skipped_entries,
    find_language_indices,
    normalize_term,
)
from mtassay.ingest.readers.reader import ImportFile
from mtassay.ingest.records import ReaderOptions
from mtassay.measures.terms.adherence import GlossaryEntry

_SOURCE_HEADERS = ("source", "source term", "src", "src term", "source text", "term", "original")
_TARGET_HEADERS = (
    "target",
    "target term",
    "tgt",
    "trg",
    "tgt term",
    "target text",
    "translation",
    "prescribed",
    "approved translation",
    "approved term",
    "preferred translation",
    "preferred term",
    "equivalent",
)
_SEGMENT_HEADERS = ("segment", "segment number", "segment id", "seg")
# OmegaT's glossaries have no header: a term, its translation and a comment.
_HEADERLESS_SUFFIXES = (".txt", ".tab", ".utf8")


suffixes = (*TABLE_SUFFIXES, *_HEADERLESS_SUFFIXES)


def matches_file(file: ImportFile) -> bool:
    """Match any file, so that the error for an unknown format names the columns that it lacks."""
    return True


def read_file(file: ImportFile) -> Glossary:
    """Read the glossary in `file`. `file.options.columns` can name the source and target columns."""
    testset, raw_table = file.require_testset(), file.table
    pair, segment_count = testset.pair, testset.size
    notes, columns = raw_table.encoding_notes, _find_term_columns(raw_table, pair, file.options)
    segment_column, status_column = raw_table.find_column(*_SEGMENT_HEADERS), raw_table.find_column(*STATUS_FIELD_NAMES)
    if columns is None:
        if len(raw_table.header) < 2 or (len(raw_table.header) > 2 and file.suffix not in _HEADERLESS_SUFFIXES):
            message = f"no header says which columns hold the terms. There are: {', '.join(raw_table.header[:12])}."
            raise make_file_error(
                raw_table.origin, None, f"{message} Head them source and target, or {pair.source} and {pair.target}."
            )
        notes.append(f"There is no header, so the first two columns are read as {pair.source} and {pair.target}.")
        raw_table = replace(
            raw_table, rows=[list(raw_table.header), *raw_table.rows], line_numbers=[1, *raw_table.line_numbers]
        )
        columns, segment_column, status_column = ([0], [1]), None, None
    entries, incomplete_count, rejected_count = [], 0, 0
    for line, row in zip(raw_table.line_numbers, raw_table.rows, strict=True):
        sources, targets = (
            [
                term
                for n in column_indices
                for raw_term in re.split(r"[|;\n]", row[n] or "")
                if (term := normalize_term(raw_term, raw_table.origin, line))
            ]
            for column_indices in columns
        )
        segment_number = None if segment_column is None else parse_count(row[segment_column], raw_table.origin, line)
        if segment_number is not None and not (
            segment_number == int(segment_number) and 1 <= segment_number <= segment_count
        ):
            raise make_file_error(
                raw_table.origin, line, f"there is no segment {segment_number:g}; they run from 1 to {segment_count:,}."
            )
        if status_column is not None and REJECTED_STATUS_PATTERN.search(row[status_column] or ""):
            rejected_count += 1
        else:
            if not (sources and targets):
                incomplete_count += 1
            entries += [
                GlossaryEntry(source_term, target_term, int(segment_number) if segment_number else None)
                for source_term in sources
                for target_term in targets
            ]
            check_record_count(len(entries), raw_table.origin)
    notes += describe_skipped_entries(incomplete_count, "rows that lack a term or its translation")
    return build_glossary(
        file.origin, entries, notes + describe_skipped_entries(rejected_count, "rows whose status says not to use them")
    )


def _find_term_columns(
    raw_table: RawTable, pair: LanguagePair, reader_options: ReaderOptions
) -> tuple[list[int], list[int]] | None:
    """Return the indices of the source and target columns, or None if the first row does not appear to be a header."""
    remainders, tags = zip(*map(split_language, raw_table.header), strict=True)
    language_free_table = replace(raw_table, header=list(remainders))
    term_headers = {"", "synonym", "synonyms", *map(normalize_name, _SOURCE_HEADERS + _TARGET_HEADERS)}
    tags = tuple(
        tag if re.sub(r"[\W\d_]", "", remainder).lower() in term_headers else None
        for remainder, tag in zip(remainders, tags, strict=True)
    )
    column_groups = []
    for role, synonyms, language, opposite_language in (
        ("source", _SOURCE_HEADERS, pair.source, pair.target),
        ("target", _TARGET_HEADERS, pair.target, pair.source),
    ):
        if name := next(
            (name for name, assigned_role in reader_options.columns.items() if assigned_role == role), None
        ):
            if (explicit_column := raw_table.find_column(name)) is None:
                raise make_file_error(
                    raw_table.origin,
                    None,
                    f"there is no column '{name}'. There are: {', '.join(raw_table.header[:12])}.",
                )
            column_groups.append([explicit_column])
        else:
            synonym_column = language_free_table.find_column(*synonyms)
            column_groups.append(
                find_language_indices(tags, language, opposite_language)
                or ([synonym_column] if synonym_column is not None and not tags[synonym_column] else [])
            )
    if all(column_groups) and not set(column_groups[0]) & set(column_groups[1]):
        return column_groups[0], column_groups[1]
    if len(languages := sorted(set(filter(None, tags)))) > 1 and not reader_options.columns:
        raise make_file_error(
            raw_table.origin, None, f"its languages are {', '.join(languages)}, and the test set is {pair}."
        )
    if any(column_groups) and len(raw_table.header) == 2:  # the remaining column has the opposite role
        known_column = (column_groups[0] or column_groups[1])[0]
        return ([known_column], [1 - known_column]) if column_groups[0] else ([1 - known_column], [known_column])
    return None
