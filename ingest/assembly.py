"""Combine the files of one import into one `ImportBatch`, in the test set's segment order."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from mtassay.core.errors import InputError, make_file_error
from mtassay.core.languages import LanguagePair, get_base_language
from mtassay.core.system_roles import ENGINE, REFERENCE
from mtassay.ingest import segment_matching
from mtassay.ingest.input_files import InputFile, apply_default_name, assign_default_names
from mtassay.ingest.readers.testset_lookup import TestSetLookup
from mtassay.ingest.readers.texts.plain_text import TextFile, describe_encodings, get_segment_count, parse_documents
from mtassay.ingest.records import DOCUMENTS, SOURCE, TARGET, ImportBatch, SystemRecord


def assemble_batch(
    input_files: Sequence[InputFile], pair: LanguagePair | None = None, stored: TestSetLookup | None = None
) -> ImportBatch:
    """Combine `input_files` into one batch.

    The segments are defined by the source file, else by self-describing files, else by the references, else by the
    outputs; the longest file wins a tie. All other files are joined to those segments.
    """
    if not input_files:
        raise InputError("Name something to import: a file, a directory, or --source, --reference and --system.")
    for role in (SOURCE, DOCUMENTS):
        if sum(input_file.role == role for input_file in input_files) > 1:
            raise InputError(f"Only one file can have the {role}.")
    pair = pair or (stored.segments.pair if stored else None)
    languages = _resolve_languages(input_files, pair)
    pair = pair or (LanguagePair.parse(":".join(map(str, languages))) if all(languages) else None)
    origins = [input_file.origin for input_file in input_files]
    decoded_files = [TextFile(p.origin, [], p.content.encoding) for p in input_files if p.content.encoding]
    input_files = sorted(_concatenate_project_files(assign_default_names(input_files)), key=_get_priority_key)
    texts = [(input_file, input_file.content) for input_file in input_files if isinstance(input_file.content, TextFile)]
    batches = [
        (input_file, input_file.content) for input_file in input_files if isinstance(input_file.content, ImportBatch)
    ]
    result, segments_origin = _select_base_segments(input_files, stored)
    result = replace(result, pair=pair, languages=languages, systems=[], score_sets=[], judgments=[], warnings=[])
    result.origins = origins
    result.notes = [describe_encodings(decoded_files)] if decoded_files else []
    for input_file, batch in batches:
        _join_batch(result, input_file, batch, is_base=input_file.origin == segments_origin)
    if texts:
        get_segment_count([text for _, text in texts], result.size, segments_origin)
    for input_file, text in texts:
        if input_file.role == DOCUMENTS:
            result.domains, result.documents, result.origlangs = parse_documents(text, result.size)
        elif input_file.role != SOURCE:
            record = SystemRecord("", text.lines[: result.size], input_file.origin)
            result.systems.append(apply_default_name(record, input_file.role, input_file.name))
    result.systems = segment_matching.merge_system_records(
        _resolve_roles(result.systems, stored.roles if stored else {})
    )
    result.notes += _describe_missing_segments(result)
    return result


def _get_priority_key(input_file: InputFile) -> tuple[int, bool, int, str]:
    content = input_file.content
    if isinstance(content, TextFile):
        return (0 if input_file.role == SOURCE else 4), False, 0, ""
    has_reference = input_file.role == REFERENCE or any(record.role == REFERENCE for record in content.systems)
    tier = 0 if input_file.role == SOURCE else 3 if not content.sources else 1 if input_file.role is None else 2
    return tier, not has_reference, -content.size, Path(input_file.origin).name


def _resolve_languages(
    input_files: Sequence[InputFile], expected_pair: LanguagePair | None
) -> tuple[str | None, str | None]:
    sides: list[tuple[str, str] | None] = (
        [("the test set", expected_pair.source), ("the test set", expected_pair.target)]
        if expected_pair
        else [None, None]
    )
    for input_file in input_files:
        if isinstance(batch := input_file.content, ImportBatch):
            declared_languages = (batch.pair.source, batch.pair.target) if batch.pair else batch.languages
            for side, tag in enumerate(declared_languages[: 1 if input_file.role == SOURCE and expected_pair else 2]):
                if (
                    tag
                    and (resolved_side := sides[side])
                    and get_base_language(resolved_side[1]) != get_base_language(tag)
                ):
                    side_name = ("source", "target")[side]
                    message = (
                        f"its {side_name} language is {tag}, and that of {resolved_side[0]} is {resolved_side[1]}."
                    )
                    raise make_file_error(input_file.origin, None, message)
                sides[side] = sides[side] or ((input_file.origin, tag) if tag else None)
    source, target = sides
    return source[1] if source else None, target[1] if target else None


def _concatenate_project_files(input_files: Sequence[InputFile]) -> list[InputFile]:
    """Concatenate files that have the same role and name but different source texts, as the documents of
    one project.
    """
    groups: list[tuple[list[InputFile], list[ImportBatch], set[str]]] = []
    result = []
    for input_file in input_files:
        if (
            isinstance(batch := input_file.content, TextFile)
            or not batch.sources
            or batch.score_sets
            or batch.judgments
        ):
            result.append(input_file)
            continue
        compatible_groups = (
            g
            for g in groups
            if g[0][0].role == input_file.role and (not input_file.role or g[0][0].name == input_file.name)
        )
        if not (group := next((g for g in compatible_groups if segment_matching.is_continuation(g[2], batch)), None)):
            groups.append(group := ([], [], set()))
        group[0].append(input_file)
        group[1].append(batch)
        group[2].update(batch.sources if len(input_files) > 1 else ())
    for members, batches, _ in groups:
        first = members[0]
        if len(members) > 1:
            combined_batch = segment_matching.concatenate_batches(batches, [member.origin for member in members])
            combined_batch.notes.append(
                f"Read as the documents of one project: {', '.join(Path(m.origin).name for m in members)}."
            )
            has_common_name = len({member.name for member in members}) == 1
            first = replace(first, content=combined_batch, name=first.name if has_common_name else "reference")
        result.append(first)
    return result


def _select_base_segments(input_files: Sequence[InputFile], stored: TestSetLookup | None) -> tuple[ImportBatch, str]:
    """Return the segments that all files are joined to, and a description of their origin."""
    first = input_files[0]
    if isinstance(first.content, ImportBatch):
        if stored and not _is_new_version(first, first.content, input_files, stored):
            return stored.segments, "the test set"
        return first.content, first.origin
    if stored and first.role != SOURCE:
        return stored.segments, "the test set"
    size = get_segment_count(
        [input_file.content for input_file in input_files if isinstance(input_file.content, TextFile)]
    )
    sources = first.content.lines[:size] if first.role == SOURCE else None
    if stored and size == stored.segments.size:
        return replace(stored.segments, sources=sources), first.origin
    return ImportBatch(size, sources=sources), "the other files"


def _is_new_version(
    input_file: InputFile, batch: ImportBatch, input_files: Sequence[InputFile], stored: TestSetLookup
) -> bool:
    """Return whether `batch` is a new version of the `stored` test set, with corrected or additional source texts.

    Storing a new version requires --replace. Otherwise the file's unmatched units are skipped.
    """
    if input_file.role not in (SOURCE, None) or not batch.sources or not stored.segments.sources:
        return False
    indices, _ = segment_matching.match_segments(stored.segments, batch, input_file.origin)
    if None not in indices:
        return False
    names = {p.name for p in input_files} | {
        r.name for p in input_files if isinstance(p.content, ImportBatch) for r in p.content.systems
    }
    is_same_order = batch.size == stored.segments.size and all(
        index in (None, unit) for unit, index in enumerate(indices)
    )
    existing_names = names & stored.roles.keys()
    return (is_same_order or len(existing_names) == len(stored.roles)) and (
        input_file.role == SOURCE or bool(existing_names)
    )


def _join_batch(result: ImportBatch, input_file: InputFile, batch: ImportBatch, is_base: bool) -> None:
    if not is_base:
        indices, join_method = segment_matching.match_segments(result, batch, input_file.origin)
        result.warnings += segment_matching.report_unmatched_units(batch, indices, join_method, input_file.origin)
        if join_method == "position":
            result.notes.append(
                f"{Path(input_file.origin).name} has nothing to join by, so its segments are taken in order."
            )
        if batch.judgments and indices != list(range(result.size)):
            message = "its segments are not the test set's. Import it as scores, or under another name."
            raise make_file_error(input_file.origin, None, message)
        # A table's labels are authoritative. A bilingual file's labels only record where it was produced.
        is_authoritative = input_file.role in (SOURCE, None) and all(record.name for record in batch.systems)
        batch = segment_matching.reindex_batch(batch, indices, result.size)
        for column_name in segment_matching.SEGMENT_COLUMNS:
            current_values, incoming_values = getattr(result, column_name), getattr(batch, column_name)
            if incoming_values and current_values and is_authoritative and column_name not in ("sources", "keys"):
                setattr(
                    result, column_name, [new or old for old, new in zip(current_values, incoming_values, strict=True)]
                )
            elif (
                incoming_values
                and not current_values
                and (column_name == "sources" or None not in incoming_values or is_authoritative)
            ):
                setattr(result, column_name, incoming_values)
    result.description = result.description or batch.description
    result.systems += [apply_default_name(record, input_file.role, input_file.name) for record in batch.systems]
    result.score_sets += batch.score_sets
    result.judgments += batch.judgments
    result.glossary = result.glossary or batch.glossary
    result.notes += batch.notes
    result.warnings += batch.warnings


def _resolve_roles(records: Sequence[SystemRecord], stored_roles: Mapping[str, str]) -> list[SystemRecord]:
    """Resolve the `TARGET` roles in `records`. A single unresolved translation becomes the reference if none exists."""
    roles = dict(stored_roles) | {record.name: record.role for record in records if record.role != TARGET}
    unresolved = {record.name: record for record in records if record.name not in roles}
    if len(unresolved) > 1 or (unresolved and REFERENCE in roles.values()):
        last_record = list(unresolved.values())[-1]
        message = f"it does not say whether '{last_record.name}' is a reference or a system's output."
        raise make_file_error(last_record.origin, None, f"{message} Give the file with --system or --reference.")
    return [
        replace(record, role=roles.get(record.name, REFERENCE)) if record.role == TARGET else record
        for record in records
    ]


def _describe_missing_segments(batch: ImportBatch) -> list[str]:
    missing_counts = [
        f"{record.name} lacks {count:,}"
        for record in batch.systems
        if record.role == ENGINE and (count := sum(line is None for line in record.lines))
    ]
    explanation = "Systems are compared on those that they share."
    return [f"Of the {batch.size:,} segments, {', '.join(missing_counts)}. {explanation}"] if missing_counts else []
