"""Run one atomic import, which publishes its texts and scores as a single generation. Jobs run afterwards."""

from collections.abc import Mapping
from pathlib import Path

from mtassay.core.errors import InputError
from mtassay.core.languages import get_base_language
from mtassay.core.progress import ProgressCallback, ignore_progress
from mtassay.db.repositories import terms
from mtassay.db.repositories.catalog import TestSet, find_testset, require_testset
from mtassay.db.storage.workspace import Workspace, WriteTransaction
from mtassay.ingest.import_summary import ImportSummary
from mtassay.ingest.index_import import import_indices
from mtassay.ingest.invalidation import invalidate_stale_results
from mtassay.ingest.management import store_families
from mtassay.ingest.readers.judgments.index_table import IndexTable
from mtassay.ingest.readers.testset_lookup import TestSetLookup
from mtassay.ingest.records import ImportBatch, validate_name
from mtassay.ingest.request import ImportRequest, read_request_records
from mtassay.ingest.stored_testset import load_testset_lookup
from mtassay.ingest.writers.glossary import store_glossary
from mtassay.ingest.writers.judgments import store_judgments
from mtassay.ingest.writers.scores import store_scores
from mtassay.ingest.writers.texts import store_texts


def import_request(
    workspace: Workspace,
    name: str,
    request: ImportRequest,
    may_replace: bool = False,
    wordnet: Path | None = None,
    progress: ProgressCallback = ignore_progress,
    families: Mapping[str, str] | None = None,
) -> ImportSummary:
    progress("Reading", 0)
    records = read_request_records(request, find_stored_testset(workspace, name))
    if isinstance(records, IndexTable):
        return import_indices(workspace, name, records, pair=request.pair, may_replace=may_replace)
    return import_batch(workspace, name, records, may_replace, wordnet, progress, families)


def find_stored_testset(workspace: Workspace, name: str) -> TestSetLookup | None:
    if not workspace.list_generations():
        return None
    testset = find_testset(db := workspace.open_snapshot(), validate_name(name, "test set"))
    return load_testset_lookup(db, testset) if testset else None


def import_batch(
    workspace: Workspace,
    name: str,
    batch: ImportBatch,
    may_replace: bool = False,
    wordnet: Path | None = None,
    progress: ProgressCallback = ignore_progress,
    families: Mapping[str, str] | None = None,
) -> ImportSummary:
    summary = ImportSummary(validate_name(name, "test set"), notes=list(batch.notes), warnings=list(batch.warnings))
    with workspace.open_transaction() as transaction:
        testset = store_texts(transaction, batch, summary, may_replace, progress)
        transaction.imports.describe_import(testset.id, batch.origins, summary)
        store_families(transaction, testset, families or {})
        if wordnet:
            testset = _configure_wordnet(transaction, testset, wordnet, summary)
        for index, score_set in enumerate(batch.score_sets):
            progress("Storing scores", index / len(batch.score_sets))
            store_scores(transaction, testset, score_set, summary, may_replace)
        for judgments in batch.judgments:
            store_judgments(judgments, transaction, testset, summary, may_replace)
        if batch.glossary:
            store_glossary(batch.glossary, transaction, testset, summary, may_replace)
        invalidate_stale_results(transaction, require_testset(transaction, testset.name), summary)
        _add_missing_reference_note(transaction, testset, summary)
        if skip_reason := terms.get_skip_reason(transaction, testset):
            summary.notes.append(skip_reason)
        progress("Publishing", 0)
    return summary


def _configure_wordnet(
    transaction: WriteTransaction, testset: TestSet, directory: Path, summary: ImportSummary
) -> TestSet:
    if get_base_language(testset.pair.target) != "en":
        raise InputError(
            f"WordNet has English synonyms, and '{testset.name}' is translated into {testset.pair.target}."
        )
    if testset.wordnet != str(directory.resolve()):
        transaction.execute(
            "UPDATE testset SET wordnet = $path WHERE testset_id = $id",
            path=str(directory.resolve()),
            id=testset.id,
        )
        transaction.mark_changed(testset.id)
        summary.added.append("WordNet synonyms for METEOR")
    return require_testset(transaction, testset.name)


def _add_missing_reference_note(transaction: WriteTransaction, testset: TestSet, summary: ImportSummary) -> None:
    referenced_count = transaction.fetch_value(
        r"""SELECT count(DISTINCT segment) FROM translation JOIN system USING (system_id)
        WHERE system.testset_id = $testset AND role = 'reference' AND regexp_matches(text, '[^\s\pZ]')""",
        testset=testset.id,
    )
    if not referenced_count:
        summary.notes.append(
            "There is no reference, so there are no BLEU, chrF or TER scores. Add one with --reference."
        )
    elif referenced_count < testset.segment_count:
        summary.notes.append(
            f"Segments without a reference, left out of the metrics: {testset.segment_count - referenced_count:,}."
        )
