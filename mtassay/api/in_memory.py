"""Import texts into an in-memory database, for results that need no workspace."""

from collections.abc import Collection
from contextlib import ExitStack
from pathlib import Path

import duckdb

from mtassay.core.progress import ignore_progress
from mtassay.db.migrations.runner import create_tables
from mtassay.db.storage.database import Database
from mtassay.db.storage.journal import Journal
from mtassay.db.storage.workspace import WriteTransaction
from mtassay.ingest.import_summary import ImportSummary
from mtassay.ingest.records import ImportBatch, validate_name
from mtassay.ingest.writers.texts import store_texts
from mtassay.jobs.runner import run_jobs_in_transaction


def import_in_memory(name: str, batch: ImportBatch, job_names: Collection[str]) -> tuple[Database, ImportSummary]:
    """Import `batch` as the test set `name`, and run the jobs `job_names` on it."""
    summary = ImportSummary(validate_name(name, "test set"), notes=list(batch.notes), warnings=list(batch.warnings))
    connection = duckdb.connect(config={"temp_directory": "", "python_enable_replacements": False})
    create_tables(connection)
    transaction = WriteTransaction(connection, Journal(Path(":memory:")), ExitStack())
    testset = store_texts(transaction, batch, summary, False, ignore_progress)
    run_jobs_in_transaction(transaction, testset, job_names)
    return transaction, summary
