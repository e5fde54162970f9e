"""Import QI and TI values into an existing test set, or into new test sets that may have no texts."""

from collections import defaultdict
from collections.abc import Sequence

from mtassay.core.errors import make_file_error
from mtassay.core.languages import LanguagePair
from mtassay.core.progress import ignore_progress
from mtassay.db.repositories.catalog import ENGINE, TestSet, find_testset, list_systems, require_testset
from mtassay.db.storage.workspace import Workspace, WriteTransaction
from mtassay.ingest.import_summary import ImportSummary
from mtassay.ingest.invalidation import invalidate_stale_results
from mtassay.ingest.parsers.decoding import check_record_count
from mtassay.ingest.readers.judgments.index_table import IndexRow, IndexTable
from mtassay.ingest.records import ImportBatch, Score, ScoreSet, validate_name
from mtassay.ingest.writers.scores import store_scores
from mtassay.ingest.writers.texts import store_texts
from mtassay.ingest.writers.upsert import merge_rows

UnitKey = tuple[int | None, str | None]  # (segment number, None) or (None, document name)


def import_indices(
    workspace: Workspace,
    name: str,
    index_table: IndexTable,
    pair: LanguagePair | None = None,
    system: str | None = None,
    may_replace: bool = False,
    description: str | None = None,
) -> ImportSummary:
    """Import the QI and TI values in `index_table`.

    A table with several language pairs creates one test set per pair, such as `name`-en-de. If the test set `name`
    exists, only the rows of its language pair are imported.
    """
    rows_by_pair: dict[LanguagePair | None, list[IndexRow]] = defaultdict(list)
    for row in index_table.rows:
        rows_by_pair[row.pair or pair].append(row)
    summaries, other_pairs = [], []
    if len(rows_by_pair) > 1 and (stored_testset := find_testset(workspace.open_snapshot(), name)):
        other_pairs = [
            row_pair for row_pair in rows_by_pair if row_pair and not row_pair.has_same_languages(stored_testset.pair)
        ]
        matching_rows = [row for row_pair, rows in rows_by_pair.items() if row_pair not in other_pairs for row in rows]
        if not matching_rows:
            raise make_file_error(
                index_table.origin, None, f"'{stored_testset.name}' is {stored_testset.pair}, and no row is."
            )
        rows_by_pair = {stored_testset.pair: matching_rows}
    with workspace.open_transaction() as transaction:
        for language_pair, rows in rows_by_pair.items():
            summary = ImportSummary(
                validate_name(name if len(rows_by_pair) == 1 else f"{name}-{language_pair}", "test set")
            )
            is_new = find_testset(transaction, summary.testset) is None
            if is_new:
                batch = _build_skeleton_batch(rows, index_table.origin)
                batch.pair, batch.description = language_pair, description
                store_texts(transaction, batch, ImportSummary(summary.testset), False, ignore_progress)
            testset = require_testset(transaction, summary.testset)
            if language_pair and not language_pair.has_same_languages(testset.pair):
                raise make_file_error(
                    index_table.origin, None, f"it is {language_pair}, and '{testset.name}' is {testset.pair}."
                )
            transaction.imports.describe_import(testset.id, [index_table.origin], summary)
            summary.segment_count = testset.segment_count
            _store_rows(transaction, testset, rows, system, index_table.origin, summary, may_replace)
            invalidate_stale_results(transaction, testset, summary)
            summaries.append(summary)
    first_summary, *other_summaries = summaries
    first_summary.notes += [
        " ".join(other_summary.format_sentences() + other_summary.notes) for other_summary in other_summaries
    ]
    if other_pairs:
        first_summary.notes.append(f"Left out: the rows of {', '.join(map(str, other_pairs))}.")
    first_summary.notes += index_table.notes
    return first_summary


def _has_per_document_numbering(rows: Sequence[IndexRow]) -> bool:
    """Return whether segment numbers in `rows` restart in each document."""
    segment_keys = {(row.segment, row.document) for row in rows if row.segment and row.document}
    return len({segment for segment, _ in segment_keys}) < len(segment_keys)


def _build_skeleton_batch(rows: Sequence[IndexRow], origin: str) -> ImportBatch:
    """Return a batch for a new test set, with one segment for each sentence that `rows` refer to."""
    segments_by_number: dict[int, tuple[str | None, str | None]] = {}
    if _has_per_document_numbering(rows) or not any(row.segment for row in rows):
        documents: dict[str | None, dict[int, str | None]] = defaultdict(dict)
        segment_counts: dict[str | None, int] = defaultdict(int)
        for row in rows:
            document_sources = documents[row.document]
            if row.segment or row.source:
                document_sources[row.segment or len(document_sources) + 1] = row.source
            segment_counts[row.document] = max(
                segment_counts[row.document], row.segment or len(document_sources), _get_sentence_count(row)
            )
        check_record_count(sum(segment_counts.values()), origin)
        segments = (
            (name, document_sources.get(n + 1))
            for name, document_sources in documents.items()
            for n in range(segment_counts[name])
        )
        segments_by_number = dict(enumerate(segments, 1))
    else:
        segments_by_number = {row.segment: (row.document, row.source) for row in rows if row.segment}
    document_names, sources = zip(
        *(segments_by_number.get(n + 1, (None, None)) for n in range(max(segments_by_number))), strict=True
    )
    return ImportBatch(
        len(document_names), documents=document_names, sources=[s or "" for s in sources] if any(sources) else None
    )


def _get_sentence_count(row: IndexRow) -> int:
    return 1 if row.segment or row.source else round(row.values.get("sentences", 1))


def _resolve_units(
    transaction: WriteTransaction, testset: TestSet, rows: Sequence[IndexRow], origin: str
) -> list[list[UnitKey]]:
    """Return the units that each of `rows` refers to. A row identified only by text refers to every segment with that
    text.
    """
    segments = transaction.fetch_rows(
        "SELECT segment, document, source FROM segment WHERE testset_id = $testset ORDER BY segment",
        testset=testset.id,
    )
    numbers_by_document: dict[str | None, list[int]] = defaultdict(list)
    numbers_by_source: dict[str, list[int]] = defaultdict(list)
    for number, document, source in segments:
        numbers_by_document[document].append(number)
        numbers_by_source[source.strip()].append(number)

    def is_valid_segment(number: int, row: IndexRow) -> bool:
        return number <= testset.segment_count and row.document in (None, segments[number - 1][1])

    is_numbered_per_document = _has_per_document_numbering(rows) or not all(
        is_valid_segment(row.segment, row) for row in rows if row.segment
    )
    units: list[list[UnitKey]] = []
    for row in rows:
        if row.document and row.document not in numbers_by_document:
            raise make_file_error(origin, row.line, f"the test set has no document '{row.document}'.")
        if row.segment:
            candidates = (
                numbers_by_document[row.document]
                if is_numbered_per_document and row.document
                else range(1, testset.segment_count + 1)
            )
            matches = list(candidates[row.segment - 1 : row.segment])
        else:
            matches = (
                [number for number in numbers_by_source[row.source] if is_valid_segment(number, row)]
                if row.source
                else []
            )
        if not matches and (row.segment or row.source):
            raise make_file_error(origin, row.line, f"the test set has no segment {row.segment or 'with this text'}.")
        units.append([(number, None) for number in matches] or [(None, row.document)])
    return units


def _store_rows(
    transaction: WriteTransaction,
    testset: TestSet,
    rows: Sequence[IndexRow],
    system: str | None,
    origin: str,
    summary: ImportSummary,
    may_replace: bool,
) -> None:
    systems = list_systems(transaction, testset.id)
    engines = [stored_system.name for stored_system in systems if stored_system.role == ENGINE]
    values_by_key: dict[tuple[int | None, str | None, str, str], float] = {}
    ratings: dict[tuple[object, ...], Score] = {}
    for row, units in zip(rows, _resolve_units(transaction, testset, rows, origin), strict=True):
        system_name = row.system or system or (engines[0] if len(engines) == 1 else "")
        for unit in units:
            for measure, value in row.values.items():
                key = (*unit, measure, f"{system_name}\t{row.rater}" if measure == "qi" else "")
                if values_by_key.setdefault(key, value) != value:
                    raise make_file_error(
                        origin, row.line, f"an earlier row gives this {measure} as {values_by_key[key]:g}."
                    )
                if measure == "qi" and system_name and systems:
                    ratings[key] = Score(system_name, value, *unit, row.rater, row.line)
    if ratings:
        scores = ScoreSet("qi", True, list(ratings.values()), origin, low=1, high=7)
        store_scores(transaction, testset, scores, summary, may_replace)
    if non_rating_rows := [(*key, value) for key, value in values_by_key.items() if key not in ratings]:
        column_names = ("segment", "document", "figure", "given_for", "value")
        columns = dict(zip(column_names, map(list, zip(*non_rating_rows, strict=True)), strict=True))
        counts = {name: columns["figure"].count(name) for name in ("qi", "ti")}
        descriptions = [f"{name} ({count:,} values)" for name, count in counts.items() if count]
        if merge_rows(transaction, testset, "given_figure", columns, origin, may_replace):
            summary.added += descriptions
            transaction.mark_changed(testset.id, texts_changed=False)
        else:
            summary.unchanged += descriptions
