"""The write transaction: the next generation while it is written."""

import uuid
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

import duckdb

from mtassay.db.storage.database import Database
from mtassay.db.storage.journal import Journal
from mtassay.db.storage.journal_replay import fold_entries, get_journal_position


class WriteTransaction(Database):
    """It is published only if `has_changes` is set.

    Inserted rows of a table with an `import_id` column point to this transaction's record in `imports`. Rows that are
    copied with their own `testset_id` column are inserted unchanged.
    """

    def __init__(self, cursor: duckdb.DuckDBPyConnection, journal: Journal, locks: ExitStack) -> None:
        from mtassay.db.repositories.imports import ImportRecorder
        from mtassay.db.storage.integrity import IntegrityChecker

        super().__init__(cursor)
        self.has_changes = False
        self.imports, self._integrity = ImportRecorder(self), IntegrityChecker(self)
        self._journal, self._locks = journal, locks
        self._paused_testset_ids: set[int] = set()

    def insert_query(self, table: str, query: str, **constants: Any) -> None:
        super().insert_query(table, query, **self.imports.get_import_column(table, constants) | constants)
        self._integrity.track_insert(table, constants)

    def insert_row(self, table: str, **row: Any) -> None:
        super().insert_row(table, **self.imports.get_import_column(table, row) | row)
        self._integrity.track_insert(table, row)

    def prepare_commit(self) -> None:
        """Store the import records, and raise `StorageError` if the changes violate a key."""
        self.imports.store_records()
        self._integrity.check_changes()

    def fold_journal(self) -> None:
        """Apply the journal's pending entries."""
        if entries := self._journal.read_entries_after(get_journal_position(self)):
            fold_entries(self, entries)
            self.has_changes = True

    def freeze_judgments(self, testset_id: int) -> None:
        """Call before replacing or deleting judged texts. It applies the pending judgments and blocks new
        ones until this draft is published, so that none is attached to a text that its rater never saw."""
        if testset_id not in self._paused_testset_ids:
            self._paused_testset_ids.add(testset_id)
            self._locks.enter_context(self._journal.get_pause_lock(testset_id))
            self._journal.wait_for_writers()
            self.fold_journal()

    def clear_tables(self, testset_id: int, *tables: str) -> None:
        from mtassay.db.repositories.rows import delete_rows

        for table in tables:
            delete_rows(self, table, testset_id=testset_id)

    def allocate_id(self) -> int:
        return self.fetch_value("UPDATE workspace SET last_id = last_id + 1 RETURNING last_id")

    def mark_changed(self, testset_id: int, texts_changed: bool = True) -> None:
        """Assign new revisions, which are the test set's cache keys. Without `texts_changed`, cached results
        that depend only on the texts stay valid."""
        columns = ["judgment_revision", "text_revision"] if texts_changed else ["judgment_revision"]
        self._set_revisions(testset_id, dict.fromkeys(columns, uuid.uuid4().hex))

    def mark_recomputed(self, testset_id: int) -> None:
        """As `mark_changed` without `texts_changed`, for background jobs. The revision keeps its prefix before the
        dot, which open pages compare to detect an import."""
        from mtassay.db.repositories.rows import select_rows

        for (revision,) in select_rows(self, "testset", ["judgment_revision"], testset_id=testset_id):
            self._set_revisions(testset_id, {"judgment_revision": f"{revision.partition('.')[0]}.{uuid.uuid4().hex}"})

    def _set_revisions(self, testset_id: int, revisions: Mapping[str, str]) -> None:
        from mtassay.db.repositories.rows import update_rows

        update_rows(self, "testset", revisions, testset_id=testset_id)
        self.has_changes = True
