"""Write an import batch's source texts and segment labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mtassay.core.errors import InputError
from mtassay.db.repositories.catalog import TestSet, list_systems
from mtassay.db.repositories.deletion import archive_judgments, delete_system_rows
from mtassay.db.storage.workspace import WriteTransaction
from mtassay.ingest.import_summary import ImportSummary
from mtassay.ingest.records import ImportBatch
from mtassay.measures.text.tokens import Texts
from mtassay.measures.text.words import tokenize_words

TOKENIZATION_CHUNK_SIZE = 20_000  # lines tokenized per call


def store_segments(
    transaction: WriteTransaction, testset: TestSet, batch: ImportBatch, summary: ImportSummary, may_replace: bool
) -> None:
    write_segments = _update_segments if batch.size == testset.segment_count else _create_segments
    write_segments(transaction, testset, batch, summary, may_replace)


def _get_segment_columns(batch: ImportBatch) -> dict[str, Sequence[str | None]]:
    """Return the segment columns for which `batch` has at least one value."""
    columns = {
        "source": batch.sources,
        "document": batch.documents,
        "domain": batch.domains,
        "origlang": batch.origlangs,
    }
    return {name: column for name, column in columns.items() if column and any(column)}


def _count_words(testset: TestSet, batch: ImportBatch) -> np.ndarray:
    """Return each segment's word count, from the source or, if there is none, from the first translation."""
    lines = batch.sources or (batch.systems[0].lines if batch.systems else [""] * batch.size)
    language = testset.pair.source if batch.sources else testset.pair.target
    chunks = (
        [line or "" for line in lines[start : start + TOKENIZATION_CHUNK_SIZE]]
        for start in range(0, batch.size, TOKENIZATION_CHUNK_SIZE)
    )
    return np.concatenate([tokenize_words(Texts(chunk, language)).lengths for chunk in chunks])


def _create_segments(
    transaction: WriteTransaction, testset: TestSet, batch: ImportBatch, summary: ImportSummary, may_replace: bool
) -> None:
    stored_systems, incoming_names = list_systems(transaction, testset.id), {record.name for record in batch.systems}
    if testset.segment_count and not (may_replace and all(system.name in incoming_names for system in stored_systems)):
        raise InputError(
            f"The test set '{testset.name}' has {testset.segment_count} segments, and these files have {batch.size}. "
            "Import them under another name, or give all of its systems again with --replace."
        )
    for system in stored_systems:
        summary.add_archive_note(delete_system_rows(transaction, system), system.name)
    transaction.clear_tables(testset.id, "segment")
    columns = {"segment": np.arange(1, batch.size + 1), "words": _count_words(testset, batch)}
    texts = {"source": [""] * batch.size, "key": batch.keys or [None] * batch.size} | _get_segment_columns(batch)
    transaction.insert_columns("segment", columns | texts, testset_id=testset.id)
    _store_source_digest(transaction, testset)
    if not batch.sources:
        summary.notes.append("There is no source text, so nothing is checked against it. Add it with --source.")
    transaction.mark_changed(testset.id)


def _update_segments(
    transaction: WriteTransaction, testset: TestSet, batch: ImportBatch, summary: ImportSummary, may_replace: bool
) -> None:
    stored = transaction.fetch_arrow(
        "FROM segment WHERE testset_id = $testset ORDER BY segment", testset=testset.id
    ).to_pydict()
    updates: dict[str, Any] = {}
    for name, column in _get_segment_columns(batch).items():
        pairs = list(zip(stored[name], column, strict=True))
        changed_segments = [n for n, (old, new) in enumerate(pairs, 1) if old and new and old.strip() != new.strip()]
        if changed_segments and not may_replace:
            old, new = pairs[changed_segments[0] - 1]
            raise InputError(
                f"The {name} differs from that of the test set '{testset.name}' in {len(changed_segments)} "
                f"segments. Segment {changed_segments[0]} is {old[:60]!r} there and {str(new)[:60]!r} here. "
                "Use --replace to change it."
            )
        if changed_segments or any(new and not old for old, new in pairs):
            updates[name] = [new or old for old, new in pairs]
            (summary.replaced if changed_segments else summary.added).append(f"the {name} column")
        if name == "source" and changed_segments:
            for system in list_systems(transaction, testset.id):
                summary.add_archive_note(archive_judgments(transaction, system, changed_segments), system.name)
        if name == "document" and changed_segments:
            _check_no_document_rated(transaction, testset, [label for n in changed_segments for label in pairs[n - 1]])
    if batch.keys and (not any(stored["key"]) or "the source column" in summary.replaced):
        updates["key"] = batch.keys
    if "source" in updates:
        updates["words"] = _count_words(testset, batch)
    if updates:
        (import_id,) = transaction.imports.get_import_column("segment", {"testset_id": testset.id}).values()
        old_rows, new_rows = (zip(*(columns[name] for name in updates), strict=True) for columns in (stored, updates))
        updates["import_id"] = [
            stored_id if old == new else import_id
            for stored_id, old, new in zip(stored["import_id"], old_rows, new_rows, strict=True)
        ]
        transaction.clear_tables(testset.id, "segment")
        transaction.insert_columns("segment", stored | updates)
        _store_source_digest(transaction, testset)
        transaction.mark_changed(testset.id)


def _store_source_digest(transaction: WriteTransaction, testset: TestSet) -> None:
    transaction.execute(
        """UPDATE testset SET source_digest = (SELECT md5(string_agg(md5(source), '' ORDER BY segment))
            FROM segment WHERE testset_id = $testset HAVING bool_or(source != '')) WHERE testset_id = $testset""",
        testset=testset.id,
    )


def _check_no_document_rated(transaction: WriteTransaction, testset: TestSet, documents: Sequence[str | None]) -> None:
    """Raise `InputError` if any of `documents` has a document-level rating, which must keep covering the same
    segments.
    """
    rated_document = transaction.fetch_value(
        """SELECT min(document) FROM rating
        WHERE testset_id = $testset AND segment IS NULL AND document IN (SELECT unnest($documents))""",
        testset=testset.id,
        documents=list(set(documents)),
    )
    if rated_document:
        raise InputError(
            f"The document '{rated_document}' was rated as a whole, so its segments cannot change. "
            "Import the files under another name."
        )
