"""Import a glossary into a test set. A terminology job then checks the translations against it."""

from pathlib import Path

from mtassay.core.progress import ProgressCallback, ignore_progress
from mtassay.db.repositories.catalog import require_testset
from mtassay.db.storage.workspace import Workspace
from mtassay.ingest.import_summary import ImportSummary
from mtassay.ingest.readers.reader import ImportFile
from mtassay.ingest.readers.registry import read_records
from mtassay.ingest.records import ReaderOptions
from mtassay.ingest.stored_testset import iter_read_attempts
from mtassay.ingest.writers.glossary import store_glossary


def import_glossary(
    workspace: Workspace,
    name: str,
    path: Path,
    reader_options: ReaderOptions,
    may_replace: bool = False,
    progress: ProgressCallback = ignore_progress,
) -> ImportSummary:
    progress("Reading", 0)
    for attempt in iter_read_attempts(workspace, name):
        require_testset(attempt.db, name)
        glossary = read_records(ImportFile(path, reader_options, attempt.lookup), "glossary")
        with workspace.open_transaction() as transaction:
            if testset := attempt.recheck_testset(transaction):
                summary = ImportSummary(testset.name, testset.segment_count)
                store_glossary(glossary, transaction, testset, summary, may_replace)
                break
    return summary
