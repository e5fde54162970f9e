"""Write an import batch's test set, systems and translations."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mtassay.core.errors import InputError, make_file_error
from mtassay.core.progress import ProgressCallback
from mtassay.db.repositories.catalog import (
    ENGINE,
    System,
    TestSet,
    find_testset,
    list_systems,
    load_translations,
    require_system,
    require_testset,
)
from mtassay.db.repositories.deletion import archive_judgments, delete_derived_rows
from mtassay.db.repositories.imported_scores import delete_segment_scores
from mtassay.db.repositories.rows import count_rows, select_rows, update_rows
from mtassay.db.storage.database import build_list_column
from mtassay.db.storage.workspace import WriteTransaction
from mtassay.ingest.detection.languages import infer_language_pair
from mtassay.ingest.import_summary import ImportSummary
from mtassay.ingest.records import ImportBatch, SystemRecord, validate_name
from mtassay.ingest.segment_matching import merge_lines
from mtassay.ingest.writers.segments import TOKENIZATION_CHUNK_SIZE, store_segments
from mtassay.measures.text.tokens import Texts
from mtassay.measures.text.words import tokenize_words


def store_texts(
    transaction: WriteTransaction,
    batch: ImportBatch,
    summary: ImportSummary,
    may_replace: bool,
    progress: ProgressCallback,
) -> TestSet:
    records = _validate_records(batch.systems)
    testset = find_testset(transaction, summary.testset) or _create_testset(transaction, summary.testset, batch)
    if batch.pair and not batch.pair.has_same_languages(testset.pair):
        raise InputError(f"The test set '{testset.name}' is {testset.pair}, and these files are {batch.pair}.")
    transaction.imports.describe_import(testset.id, [record.origin for record in records], summary)
    store_segments(transaction, testset, batch, summary, may_replace)
    testset = require_testset(transaction, testset.name)
    summary.segment_count = testset.segment_count
    vocabulary = dict(select_rows(transaction, "word", ["form", "word_id"], testset_id=testset.id))
    stored_word_count = len(vocabulary)
    for index, record in enumerate(records):
        progress("Storing texts", index / len(records))
        record, is_additive = _merge_stored_lines(transaction, testset, record)
        if system_id := _store_system(transaction, testset, record, summary, may_replace or is_additive):
            _store_lines(transaction, testset, system_id, record.lines, vocabulary)
    new_words = {"form": list(vocabulary)[stored_word_count:], "word_id": np.arange(stored_word_count, len(vocabulary))}
    transaction.insert_columns("word", new_words, testset_id=testset.id)
    return testset


def _validate_records(records: Sequence[SystemRecord]) -> list[SystemRecord]:
    """Return `records` with normalized, unique names, and with post-edits sorted after the engines."""
    records_by_name: dict[str, SystemRecord] = {}
    for record in records:
        name = validate_name(record.name, "system")
        if name in records_by_name:
            raise InputError(
                f"{records_by_name[name].origin} and {record.origin} are both named '{name}'. Write NAME=FILE."
            )
        records_by_name[name] = replace(record, name=name)
    return sorted(records_by_name.values(), key=lambda record: record.post_edit_of is not None)


def _create_testset(transaction: WriteTransaction, name: str, batch: ImportBatch) -> TestSet:
    if not batch.pair:
        suggested_pair = infer_language_pair(batch) or "en-de"
        raise InputError(f"The files do not name the languages of '{name}'. Give them as in --pair {suggested_pair}.")
    transaction.insert_row(
        "testset",
        testset_id=transaction.allocate_id(),
        name=name,
        source_language=batch.pair.source,
        target_language=batch.pair.target,
        description=batch.description,
        text_revision="",
        judgment_revision="",
        journal_position=0,
    )
    return require_testset(transaction, name)


def _merge_stored_lines(
    transaction: WriteTransaction, testset: TestSet, record: SystemRecord
) -> tuple[SystemRecord, bool]:
    """Fill the missing lines of `record` from the stored system of the same name, if no line conflicts.

    Also return whether the result can be stored without --replace.
    """
    matching_systems = (
        s for s in list_systems(transaction, testset.id) if (s.name, s.role) == (record.name, record.role)
    )
    if not (stored_system := next(matching_systems, None)) or (
        None not in record.lines and stored_system.coverage == testset.segment_count
    ):
        return record, False
    lines = merge_lines(load_translations(transaction, testset, stored_system), record.lines)
    # Adding segments invalidates document-level and system-level scores, so those require --replace.
    is_additive = not any(
        count_rows(transaction, table, system_id=stored_system.id, segment=None)
        for table in ("rating", "outside_score")
    )
    return (replace(record, lines=lines), is_additive) if lines else (record, False)


def _store_system(
    transaction: WriteTransaction, testset: TestSet, record: SystemRecord, summary: ImportSummary, may_replace: bool
) -> int | None:
    """Write the system row for `record`, and return its ID, or None if the same text is already stored."""
    stored_systems = list_systems(transaction, testset.id)
    engines = [system for system in stored_systems if system.role == ENGINE]
    edited_system_id = require_system(engines, record.post_edit_of, "engine").id if record.post_edit_of else None
    stored_system = next((system for system in stored_systems if system.name == record.name), None)
    digest = record.compute_digest()
    if stored_system and (stored_system.digest, stored_system.role, stored_system.post_edit_of) == (
        digest,
        record.role,
        edited_system_id,
    ):
        summary.unchanged.append(record.name)
        return None
    if stored_system and not may_replace:
        difference = "other text" if stored_system.digest != digest else f"the role '{stored_system.role}'"
        raise make_file_error(
            record.origin,
            None,
            f"'{stored_system.name}' is in the test set with {difference}. Use --replace or another name.",
        )
    fields = {
        "role": record.role,
        "family": record.family or (stored_system.family if stored_system else None),
        "post_edit_of": edited_system_id,
        "digest": digest,
        "coverage": sum(line is not None for line in record.lines),
    }
    if stored_system:
        system_id = stored_system.id
        _clear_for_replacement(transaction, testset, stored_system, record, summary)
        import_column = transaction.imports.get_import_column("system", {"testset_id": testset.id})
        update_rows(transaction, "system", fields | import_column, system_id=system_id)
        update_rows(transaction, "outside_scoring", {"output_digest": digest}, system_id=system_id)
    else:
        system_id = transaction.allocate_id()
        transaction.insert_row("system", testset_id=testset.id, system_id=system_id, name=record.name, **fields)
    (summary.replaced if stored_system else summary.added).append(record.name)
    transaction.mark_changed(testset.id)
    return system_id


def _clear_for_replacement(
    transaction: WriteTransaction, testset: TestSet, stored_system: System, record: SystemRecord, summary: ImportSummary
) -> None:
    pairs = zip(load_translations(transaction, testset, stored_system), record.lines, strict=True)
    changed_segments = [number for number, (before, after) in enumerate(pairs, 1) if before != after]
    if changed_segments:
        if dropped_count := delete_segment_scores(transaction, stored_system, changed_segments):
            summary.notes.append(
                f"Dropped {dropped_count:,} imported metric scores of {stored_system.name}'s earlier text."
            )
        summary.add_archive_note(archive_judgments(transaction, stored_system, changed_segments), stored_system.name)
    delete_derived_rows(transaction, stored_system)


def _store_lines(
    transaction: WriteTransaction,
    testset: TestSet,
    system_id: int,
    lines: Sequence[str | None],
    vocabulary: dict[str, int],
) -> None:
    present_indices = [index for index, line in enumerate(lines) if line is not None]
    for start in range(0, len(present_indices), TOKENIZATION_CHUNK_SIZE):
        chunk = present_indices[start : start + TOKENIZATION_CHUNK_SIZE]
        texts = [lines[index] or "" for index in chunk]
        tokens = tokenize_words(Texts(texts, testset.pair.target))
        forms, type_indices = tokens.get_types()
        word_ids = np.array([vocabulary.setdefault(form, len(vocabulary)) for form in forms], np.int32)[type_indices]
        columns = {
            "segment": np.add(chunk, 1),
            "text": texts,
            "word_ids": build_list_column(word_ids, tokens.offsets),
        }
        transaction.insert_columns("translation", columns, testset_id=testset.id, system_id=system_id)
