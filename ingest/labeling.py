"""Set the original language and the domain of documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mtassay.core.errors import InputError, make_file_error
from mtassay.core.languages import normalize_language_tag
from mtassay.db.repositories.catalog import TestSet, make_not_found_error, require_testset
from mtassay.db.repositories.jobs import delete_fingerprint
from mtassay.db.storage.workspace import Workspace
from mtassay.ingest.parsers.tables import read_raw_table
from mtassay.ingest.records import validate_name


@dataclass(frozen=True)
class SegmentLabel:
    """Labels for `target`, a document name or a range of 1-based segment numbers. None keeps a field, and "" clears
    it.
    """

    target: str | range
    origlang: str | None = None
    domain: str | None = None
    origin: str = ""
    line: int | None = None


def parse_segment_range(text: str) -> range:
    """Parse `text` such as `7` or `1-1500` into a range that includes both bounds."""
    bounds = [bound.strip() for bound in text.replace("–", "-").split("-")]
    if (
        len(bounds) > 2
        or not all(part.isdecimal() and len(part) < 10 for part in bounds)
        or not 0 < int(bounds[0]) <= int(bounds[-1])
    ):
        raise InputError(f"'{text}' is not a range of segments. Write 1-1500, or one number.")
    return range(int(bounds[0]), int(bounds[-1]) + 1)


def read_labels(path: Path, encoding: str | None = None) -> list[SegmentLabel]:
    """Read a table of documents with their original language, domain or both. A blank cell keeps the stored value."""
    raw_table = read_raw_table(path, encoding)
    columns = (
        raw_table.find_column("document", "doc", "docid", "document id", "document name"),
        raw_table.find_column("origlang", "original language", "language"),
        raw_table.find_column("domain", "genre"),
    )
    if columns[0] is None or columns[1:] == (None, None):
        message = "expected the column document, and origlang, domain or both."
        raise make_file_error(raw_table.origin, None, f"{message} It has: {', '.join(raw_table.header)}.")
    labels = []
    for row, line in zip(raw_table.rows, raw_table.line_numbers, strict=True):
        document, origlang, domain = (
            None if index is None else (row[index] or "").strip() or None for index in columns
        )
        if not document:
            raise make_file_error(raw_table.origin, line, "the row names no document.")
        labels.append(SegmentLabel(document, origlang, domain, raw_table.origin, line))
    return labels


def label_segments(workspace: Workspace, testset_name: str, labels: Sequence[SegmentLabel]) -> int:
    """Apply `labels` atomically, and return the number of segments changed."""
    with workspace.open_transaction() as transaction:
        testset = require_testset(transaction, testset_name)
        from_clause = "FROM segment WHERE testset_id = $testset"
        stored = transaction.fetch_arrow(f"{from_clause} ORDER BY segment", testset=testset.id).to_pydict()
        updates = {field: list(stored[field]) for field in ("origlang", "domain")}
        for (field, segment), value in _resolve_label_values(testset, stored["document"], labels).items():
            updates[field][segment - 1] = value
        before, after = (zip(columns["origlang"], columns["domain"], strict=True) for columns in (stored, updates))
        if changed_count := sum(old != new for old, new in zip(before, after, strict=True)):
            transaction.execute(f"DELETE {from_clause}", testset=testset.id)
            transaction.insert_columns("segment", stored | updates)
            transaction.mark_changed(testset.id)
        if updates["domain"] != stored["domain"]:
            transaction.clear_tables(testset.id, "word_variety")
            delete_fingerprint(transaction, testset, "diversity")
    return changed_count


def _resolve_label_values(
    testset: TestSet, documents: Sequence[str | None], labels: Sequence[SegmentLabel]
) -> dict[tuple[str, int], str | None]:
    segments_by_document: dict[str, list[int]] = {}
    for segment, document in enumerate(documents, 1):
        if document:
            segments_by_document.setdefault(document, []).append(segment)
    values_by_key: dict[tuple[str, int], str | None] = {}
    for label in labels:
        try:
            segments = _resolve_segments(testset, segments_by_document, label.target)
            for field, value in _normalize_label_values(label).items():
                if any(values_by_key.setdefault((field, segment), value) != value for segment in segments):
                    raise InputError(f"'{label.target}' is given two values of {field}.")
        except InputError as error:
            raise make_file_error(label.origin, label.line, str(error)) if label.origin else error from None
    return values_by_key


def _resolve_segments(
    testset: TestSet, segments_by_document: dict[str, list[int]], target: str | range
) -> Sequence[int]:
    if isinstance(target, str):
        if target not in segments_by_document:
            raise make_not_found_error("document", target, list(segments_by_document))
        return segments_by_document[target]
    if target[-1] > testset.segment_count:
        raise InputError(f"There is no segment {target[-1]}: '{testset.name}' has {testset.segment_count:,}.")
    return target


def _normalize_label_values(label: SegmentLabel) -> dict[str, str | None]:
    values: dict[str, str | None] = {}
    if label.origlang is not None:
        values["origlang"] = normalize_language_tag(label.origlang) if label.origlang.strip() else None
    if label.domain is not None:
        values["domain"] = validate_name(label.domain, "domain") if label.domain.strip() else None
    return values
