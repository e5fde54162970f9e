"""Match the units of a file to the segments of a test set."""

from bisect import bisect_right
from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from mtassay.core.errors import InputError, make_file_error
from mtassay.ingest.records import TARGET, ImportBatch, SystemRecord

Cell = TypeVar("Cell")
# For each unit of a file, the index of its segment, or None if it is unmatched.
SegmentIndices = list[int | None]
SEGMENT_COLUMNS = ("sources", "keys", "documents", "domains", "origlangs")


def match_segments(base: ImportBatch, incoming: ImportBatch, origin: str) -> tuple[SegmentIndices, str]:
    """Return the index in `base` of each unit of `incoming`, and the name of the matching method.

    If both have source texts, these must be equal, and ids only disambiguate repeated texts, because tools renumber
    their units when one is deleted.
    """
    segment_indices: SegmentIndices = [None] * incoming.size
    if base.sources and incoming.sources:
        if base.sources == incoming.sources and (base.keys == incoming.keys or not (base.keys and incoming.keys)):
            return list(range(incoming.size)), "source text"
        base_sources, incoming_sources = (
            ["".join(text.split()) for text in sources] for sources in (base.sources, incoming.sources)
        )
        for column_names in (("documents", "keys"), ("keys",), ("documents",), ()):
            if all(getattr(batch, name) for batch in (base, incoming) for name in column_names):
                _match_by_label(
                    segment_indices,
                    _build_match_labels(base, column_names, base_sources),
                    _build_match_labels(incoming, column_names, incoming_sources),
                )
        _match_repeated_sources(segment_indices, base_sources, incoming_sources)
        return segment_indices, "source text"
    if base.keys and incoming.keys:
        if base.documents and incoming.documents:
            _match_by_label(
                segment_indices,
                *(_build_match_labels(batch, ("documents",), batch.keys or ()) for batch in (base, incoming)),
            )
        if segment_indices.count(None) == incoming.size:
            if len(set(base.keys)) < base.size or len(set(incoming.keys)) < incoming.size:
                raise make_file_error(
                    origin, None, "its ids repeat, and no document name or source text tells them apart."
                )
            _match_by_label(segment_indices, base.keys, incoming.keys)
        return segment_indices, "id"
    if base.documents and incoming.documents and set(incoming.documents) <= set(base.documents):
        _match_by_label(segment_indices, base.documents, incoming.documents)
        return segment_indices, "document"
    if numbered_indices := _parse_segment_numbers(incoming, base.size):
        return list(numbered_indices), "segment number"
    if (
        incoming.sources
        and incoming.encoding
        and any(record.role == TARGET and not record.name for record in incoming.systems)
    ):
        raise make_file_error(
            origin, None, "the test set has no source text to join it by. Add that first, with --source."
        )
    if incoming.size != base.size:
        message = f"it has {incoming.size:,} segments, not {base.size:,}, and no source text or id to join by."
        raise make_file_error(origin, None, message)
    return list(range(incoming.size)), "position"


def _build_match_labels(
    batch: ImportBatch, column_names: Sequence[str], base_values: Sequence[Hashable]
) -> Sequence[Hashable]:
    return (
        list(zip(*(getattr(batch, name) for name in column_names), base_values, strict=True))
        if column_names
        else base_values
    )


def _group_unmatched_indices(labels: Sequence[Hashable], matched_indices: set[int | None]) -> dict[Hashable, list[int]]:
    groups: dict[Hashable, list[int]] = {}
    for index, label in enumerate(labels):
        if index not in matched_indices:
            groups.setdefault(label, []).append(index)
    return groups


def _match_by_label(
    segment_indices: SegmentIndices, base_labels: Sequence[Hashable], incoming_labels: Sequence[Hashable]
) -> None:
    """Update `segment_indices` by matching, in order, the unmatched units and segments of each label that occurs
    equally often on both sides.
    """
    unmatched_segments = _group_unmatched_indices(base_labels, set(segment_indices))
    for label, unit_indices in _group_unmatched_indices(
        incoming_labels,
        {unit_index for unit_index, segment_index in enumerate(segment_indices) if segment_index is not None},
    ).items():
        if len(unit_indices) == len(unmatched_segments.get(label, ())):
            for unit_index, matched_index in zip(unit_indices, unmatched_segments[label], strict=True):
                segment_indices[unit_index] = matched_index


def _match_repeated_sources(
    segment_indices: SegmentIndices, base_sources: Sequence[str], incoming_sources: Sequence[str]
) -> None:
    """Match each remaining unit to the first unmatched segment with the same source after the previous unit's
    segment. This handles a source that occurs more often on one side.
    """
    unmatched_segments, previous_index = _group_unmatched_indices(base_sources, set(segment_indices)), -1
    for unit_index, text in enumerate(incoming_sources):
        if segment_indices[unit_index] is None and (candidates := unmatched_segments.get(text)):
            segment_indices[unit_index] = candidates.pop(
                min(bisect_right(candidates, previous_index), len(candidates) - 1)
            )
        if (segment_index := segment_indices[unit_index]) is not None:
            previous_index = segment_index


def _parse_segment_numbers(incoming: ImportBatch, size: int) -> list[int] | None:
    """Convert the ids of `incoming` to indices if they are 1-based segment numbers, or all 0-based ones. Otherwise
    return None.
    """
    if (
        incoming.sources
        or not incoming.keys
        or not all(key and key.isdecimal() and len(key) < 10 for key in incoming.keys)
    ):
        return None
    numbers = [int(key or 0) for key in incoming.keys]
    first_number = 0 if min(numbers) == 0 and len(numbers) == size else 1
    is_valid = len(set(numbers)) == len(numbers) and first_number <= min(numbers) and max(numbers) < size + first_number
    return [number - first_number for number in numbers] if is_valid else None


def _scatter_column[Cell](column: Sequence[Cell], segment_indices: SegmentIndices, size: int) -> list[Cell | None]:
    scattered_column: list[Cell | None] = [None] * size
    for cell, segment_index in zip(column, segment_indices, strict=True):
        if segment_index is not None:
            scattered_column[segment_index] = cell
    return scattered_column


def reindex_batch(batch: ImportBatch, segment_indices: SegmentIndices, size: int) -> ImportBatch:
    """Return `batch` resized to `size` segments, with each unit at its index in `segment_indices`."""
    if segment_indices == list(range(size)):
        return batch
    result = replace(batch, size=size)
    for name in SEGMENT_COLUMNS:
        setattr(result, name, (column := getattr(batch, name)) and _scatter_column(column, segment_indices, size))
    result.sources = result.sources and [text or "" for text in result.sources]
    result.systems = [
        replace(record, lines=_scatter_column(record.lines, segment_indices, size)) for record in batch.systems
    ]
    segment_numbers = {
        unit_index: segment_index + 1
        for unit_index, segment_index in enumerate(segment_indices, 1)
        if segment_index is not None
    }
    result.score_sets = [
        replace(
            score_set,
            scores=[
                replace(score, segment=score.segment and segment_numbers[score.segment])
                for score in score_set.scores
                if not score.segment or score.segment in segment_numbers
            ],
        )
        for score_set in batch.score_sets
    ]
    return result


def report_unmatched_units(
    batch: ImportBatch, segment_indices: SegmentIndices, match_method: str, origin: str
) -> list[str]:
    """Return a warning that lists the unmatched units. Raise `InputError` if no unit matched."""
    unmatched_indices = [
        unit_index for unit_index, segment_index in enumerate(segment_indices) if segment_index is None
    ]
    if not unmatched_indices:
        return []
    examples = ", ".join(_describe_unit(batch, unit_index) for unit_index in unmatched_indices[:5]) + (
        ", …" if len(unmatched_indices) > 5 else ""
    )
    if len(unmatched_indices) == len(segment_indices):
        raise make_file_error(
            origin,
            None,
            f"none of its {len(segment_indices):,} units joins a segment by {match_method}. It starts with {examples}.",
        )
    count_text = f"{len(unmatched_indices):,} of {len(segment_indices):,} units"
    return [
        f"{Path(origin).name}: {count_text} did not join a segment by {match_method}, and are left out: {examples}."
    ]


def _describe_unit(batch: ImportBatch, unit_index: int) -> str:
    key, document, source = (column and column[unit_index] for column in (batch.keys, batch.documents, batch.sources))
    name = f"id {key}" if key else f"unit {unit_index + 1}"
    return f"{name} {source[:50]!r}" if source else f"{name} of {document}" if document else name


def is_continuation(previous_sources: set[str], batch: ImportBatch) -> bool:
    """Return whether the sources of `batch` mostly differ from `previous_sources`, as those of a project's next
    document do.
    """
    batch_sources = set(batch.sources or ())
    return bool(previous_sources and batch_sources) and 2 * len(batch_sources & previous_sources) < min(
        len(batch_sources), len(previous_sources)
    )


def concatenate_batches(batches: Sequence[ImportBatch], origins: Sequence[str]) -> ImportBatch:
    """Concatenate `batches`. A batch without document names becomes one document, named after its origin."""
    result = replace(batches[0], size=sum(batch.size for batch in batches))
    batches = [
        replace(batch, documents=batch.documents or [Path(origin).stem] * batch.size)
        for batch, origin in zip(batches, origins, strict=True)
    ]
    for name in SEGMENT_COLUMNS:
        column = [cell for batch in batches for cell in getattr(batch, name) or [None] * batch.size]
        setattr(result, name, column if any(column) else None)
    start, records = 0, []
    for batch in batches:
        records += reindex_batch(batch, list(range(start, start + batch.size)), result.size).systems
        start += batch.size
    result.systems = merge_system_records(records)
    result.notes = [note for batch in batches for note in batch.notes]
    return result


def merge_system_records(records: Sequence[SystemRecord]) -> list[SystemRecord]:
    """Merge the `records` that share a name. Raise `InputError` if their roles or translations conflict."""
    records_by_name: dict[str, SystemRecord] = {}
    for record in records:
        if (existing_record := records_by_name.setdefault(record.name, record)) is record:
            continue
        if existing_record.role != record.role or not (lines := merge_lines(existing_record.lines, record.lines)):
            raise InputError(
                f"{existing_record.origin} and {record.origin} are both named '{record.name}'. Write NAME=FILE."
            )
        records_by_name[record.name] = replace(existing_record, lines=lines)
    return list(records_by_name.values())


def merge_lines(first: Sequence[str | None], second: Sequence[str | None]) -> list[str | None] | None:
    """Return the union of the lines of `first` and `second`, or None if they differ at an index where both have a
    line.
    """
    pairs = list(zip(first, second, strict=True))
    if any(None not in pair and pair[0] != pair[1] for pair in pairs):
        return None
    return [new if old is None else old for old, new in pairs]
