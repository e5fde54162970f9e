"""Small writes from the browser: durable at once, visible at once, and folded into the next generation.

An entry replaces the rows of a table that match its key. A folded entry moves from the table `entry` to
`folded_entry`, and stays until the previous generation has it too, so that `repair` can replay it.
"""

import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from mtassay.core.errors import InputError, StorageError
from mtassay.core.file_operations import replace_file
from mtassay.db.storage.corruption import DamagedFileError
from mtassay.db.storage.journal_entries import NO_TESTSET as NO_TESTSET
from mtassay.db.storage.journal_entries import JournalEntry, decode_entry, encode_entry

# The row of `sqlite_sequence` that holds the position before this journal's first entry.
ORIGIN_SEQUENCE = "origin"
_BUSY_TIMEOUT_SECONDS = 30
_ENTRY_COLUMNS = "testset_id, table_name, key, rows"
# Every statement here is valid, so the generic SQLITE_ERROR means a corrupt schema or value.
_CORRUPTION_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


@dataclass(frozen=True)
class RowChange:
    """Replace the rows of `table` that match `key` with `rows`, which also get the key's values.
    Empty `rows` delete them."""

    table: str
    key: Mapping[str, Any]
    rows: Sequence[Mapping[str, Any]] = ()


class Journal:
    """It has no write-ahead log, since even reading one needs free disk space.

    `validate_entries` rejects new entries that do not fit the newest generation, by raising.
    """

    def __init__(self, path: Path, validate_entries: Callable[[Sequence[JournalEntry]], None] | None = None) -> None:
        self.path, self._validate_entries = path, validate_entries

    def record_changes(
        self, testset_id: int, *changes: RowChange, validate: Callable[[], object] | None = None
    ) -> None:
        """Store `changes` atomically and durably. `validate` can reject them by raising, and no judged
        text is changed or removed between the validation and the commit."""
        entries = []
        for change in changes:
            key = {"testset_id": testset_id, **change.key}
            entries.append(JournalEntry(0, testset_id, change.table, key, [{**row, **key} for row in change.rows]))
        with self._begin_transaction() as connection:
            try:
                with self.get_pause_lock(testset_id).acquire(blocking=False):
                    pass
            except Timeout:
                raise InputError(
                    "This was not saved, because the test set's texts are being changed. Try again shortly."
                ) from None
            if validate:
                validate()
            if self._validate_entries:
                self._validate_entries(entries)
            encoded_entries = [encode_entry(testset_id, entry.table, entry.key, entry.rows) for entry in entries]
            connection.executemany("INSERT INTO entry VALUES (NULL, ?, ?, ?, ?, ?)", encoded_entries)

    def get_pause_lock(self, testset_id: int) -> FileLock:
        """Return the lock whose holder makes `record_changes` reject entries for `testset_id`."""
        return FileLock(self.path.with_name(f"pause-{testset_id}.lock"))

    def wait_for_writers(self) -> None:
        """Return once any `record_changes` call that has passed its pause check has committed."""
        with self._begin_transaction():
            pass

    def read_entries_after(self, position: int) -> list[JournalEntry]:
        """Return the pending entries after `position`, oldest first."""
        return self._read_entries(position, "entry")

    def read_all_entries(self) -> list[JournalEntry]:
        """Check the whole file's integrity, and return the folded and pending entries, oldest first."""
        if self.path.exists():
            with self._connect("read") as connection:
                connection.execute("BEGIN IMMEDIATE")  # fails if a corrupt header marks the file read-only
                self._check_integrity(connection, "PRAGMA integrity_check")
        return self._read_entries(0, "entry", "folded_entry")

    def mark_folded(self, position: int, delete_through: int) -> None:
        """Mark the entries up to `position` as folded, and delete those up to `delete_through`."""
        with self._begin_transaction() as connection:
            connection.execute(
                "INSERT OR REPLACE INTO folded_entry SELECT * FROM entry WHERE position <= ?", [position]
            )
            connection.execute("DELETE FROM entry WHERE position <= ?", [position])
            connection.execute("DELETE FROM folded_entry WHERE position <= ?", [delete_through])

    def add_folded_entries(self, entries: Sequence[JournalEntry]) -> None:
        """Store `entries` from another journal as folded, at their original positions."""
        rows = [(e.position, *encode_entry(e.testset_id, e.table, e.key, e.rows)) for e in entries]
        with self._begin_transaction() as connection:
            connection.executemany("INSERT INTO folded_entry VALUES (?, ?, ?, ?, ?, ?)", rows)

    def copy_to(self, destination: Path) -> None:
        """Write a consistent copy to `destination`, while other processes may be writing."""
        with self._connect("back up") as source, closing(sqlite3.connect(destination)) as target:
            source.backup(target)

    def _read_entries(self, position: int, *tables: str) -> list[JournalEntry]:
        if not self.path.exists():
            return []
        with self._connect("read") as connection:
            connection.execute("BEGIN")
            if "folded_entry" in self._list_tables(connection):
                columns = f"{_ENTRY_COLUMNS}, checksum"
            else:  # the layout of an earlier release
                columns, tables = _ENTRY_COLUMNS, ("entry",)
            # A corrupt b-tree page can hide entries without an error. This table is small.
            self._check_integrity(connection, "PRAGMA integrity_check(entry)")
            source = " UNION ALL ".join(f"SELECT * FROM {table}" for table in tables)
            # As one row: each further row would queue for the GIL while writers wait.
            (encoded,) = connection.execute(
                f"""SELECT CAST(json_group_array(json_array(position, {columns})) AS BLOB)
                FROM ({source}) WHERE position > ?""",
                [position],
            ).fetchone()
        try:
            entries = [decode_entry(*fields) for fields in json.loads(encoded)]
        except ValueError as error:
            raise DamagedFileError(self.path, "an entry is corrupt") from error
        return sorted(entries, key=lambda entry: entry.position)

    @contextmanager
    def _connect(self, action: str) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=_BUSY_TIMEOUT_SECONDS, isolation_level=None)) as connection:
                yield connection
        except UnicodeDecodeError as error:  # SQLite's message quotes a corrupt schema
            raise DamagedFileError(self.path, "its schema is corrupt") from error
        except (sqlite3.Error, OSError) as error:
            if self._is_corruption(error):
                raise DamagedFileError(self.path, f'SQLite reports "{error}"') from error
            raise StorageError(f"Could not {action} the workspace {self.path.parent}: {error}") from error

    def _check_integrity(self, connection: sqlite3.Connection, pragma: str) -> None:
        if connection.execute(pragma).fetchone() != ("ok",):
            raise DamagedFileError(self.path, "it fails SQLite's integrity check")

    def _is_corruption(self, error: Exception) -> bool:
        code = getattr(error, "sqlite_errorcode", 0)
        if code == sqlite3.SQLITE_READONLY:
            return os.access(self.path, os.W_OK)
        return code & 0xFF in _CORRUPTION_CODES or self.path.is_dir()

    @contextmanager
    def _begin_transaction(self) -> Iterator[sqlite3.Connection]:
        if not self.path.exists():
            self._create_file()
        with self._connect("save to") as connection:
            connection.executescript("PRAGMA synchronous = EXTRA; BEGIN IMMEDIATE")
            if "folded_entry" not in self._list_tables(connection):
                _upgrade_schema(connection)
            yield connection
            connection.commit()

    def _list_tables(self, connection: sqlite3.Connection) -> list[str]:
        rows = connection.execute("SELECT CAST(name AS BLOB) FROM sqlite_master").fetchall()
        if not rows:
            raise DamagedFileError(self.path, "it is empty")
        return [name.decode() for (name,) in rows]

    def _create_file(self) -> None:
        """Create the file atomically, so that an empty journal file is always a truncated one."""
        temporary_path = self.path.with_suffix(".new")
        try:
            with FileLock(self.path.with_suffix(".lock")), closing(sqlite3.connect(":memory:")) as connection:
                if self.path.exists():
                    return
                connection.execute(f"CREATE TABLE entry (position INTEGER PRIMARY KEY AUTOINCREMENT, {_ENTRY_COLUMNS})")
                # From the clock, so that a recreated journal continues after the positions already folded.
                connection.execute("INSERT INTO sqlite_sequence VALUES ('entry', ?)", [time.time_ns() // 1000])
                _upgrade_schema(connection)
                connection.commit()
                with temporary_path.open("wb") as file:
                    file.write(connection.serialize())
                    file.flush()
                    os.fsync(file.fileno())
                replace_file(temporary_path, self.path)
        except OSError as error:
            raise StorageError(f"Could not save to the workspace {self.path.parent}: {error}") from error


def _upgrade_schema(connection: sqlite3.Connection) -> None:
    """Add checksums, the folded entries and the origin to the layout of an earlier release."""
    connection.execute("ALTER TABLE entry ADD COLUMN checksum")
    connection.execute(f"CREATE TABLE folded_entry (position INTEGER PRIMARY KEY, {_ENTRY_COLUMNS}, checksum)")
    connection.execute(
        """INSERT INTO sqlite_sequence
        SELECT ?, coalesce((SELECT min(position) - 1 FROM entry), seq)
        FROM sqlite_sequence WHERE name = 'entry'""",
        [ORIGIN_SEQUENCE],
    )
