"""Import records: when each import ran, what it read, and what it changed."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields
from datetime import UTC, datetime
from typing import Any, Protocol

from mtassay.db.repositories.rows import count_rows, insert_row, select_rows
from mtassay.db.schema.base import get_table
from mtassay.db.storage.database import Database


@dataclass(frozen=True)
class ImportRecord:
    """`imported_at` is in UTC, and None for data from format 1."""

    import_id: int
    imported_at: datetime | None
    origins: list[str]
    added: list[str]
    replaced: list[str]


class ImportChanges(Protocol):
    added: list[str]
    replaced: list[str]


@dataclass
class _PendingImport:
    import_id: int
    origins: list[str] = field(default_factory=list)
    changes: ImportChanges | None = None
    has_rows: bool = False


class ImportRecorder:
    """Collects one record for each test set that a transaction imports into."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._pending_imports: dict[int, _PendingImport] = {}

    def describe_import(self, testset_id: int, origins: Iterable[str], changes: ImportChanges) -> None:
        """Add `origins` to the record. `changes` is read at commit, and nothing is recorded if nothing changed."""
        pending_import = self._get_pending_import(testset_id)
        pending_import.origins += origins
        pending_import.changes = changes

    def get_import_column(self, table_name: str, row: Mapping[str, Any]) -> dict[str, int]:
        """Return the `import_id` for new rows with the values in `row`, or nothing if they need none."""
        if "testset_id" not in row or "import_id" not in get_table(table_name).columns:
            return {}
        pending_import = self._get_pending_import(row["testset_id"])
        pending_import.has_rows = True
        return {"import_id": pending_import.import_id}

    def store_records(self) -> None:
        imported_at = datetime.now(UTC).replace(tzinfo=None)
        for testset_id, pending_import in self._pending_imports.items():
            changes = pending_import.changes
            added, replaced = (changes.added, changes.replaced) if changes else ([], [])
            is_changed = pending_import.has_rows or added or replaced
            if is_changed and count_rows(self._db, "testset", testset_id=testset_id):
                # A file name can hold undecodable bytes, which DuckDB rejects.
                origins = [origin.encode(errors="replace").decode() for origin in dict.fromkeys(pending_import.origins)]
                record = ImportRecord(pending_import.import_id, imported_at, origins, added, replaced)
                insert_row(self._db, "import_record", asdict(record) | {"testset_id": testset_id})

    def _get_pending_import(self, testset_id: int) -> _PendingImport:
        if testset_id not in self._pending_imports:
            stored_ids = (record.import_id for record in list_imports(self._db, testset_id))
            self._pending_imports[testset_id] = _PendingImport(max(stored_ids, default=0) + 1)
        return self._pending_imports[testset_id]


def list_imports(db: Database, testset_id: int) -> list[ImportRecord]:
    """Return the import records of `testset_id`, oldest first."""
    rows = select_rows(db, "import_record", [column.name for column in fields(ImportRecord)], testset_id=testset_id)
    return [ImportRecord(*row) for row in sorted(rows)]
