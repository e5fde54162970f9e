"""The workspace directory. Its database is published as immutable generations, so readers never wait.

A writer takes the lock, changes a verified copy of the newest generation, and renames the copy to the next
generation. A failure before that rename leaves the workspace unchanged.
"""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from mtassay.core.errors import StorageError
from mtassay.db.storage.connections import connect_to_draft, open_cursor
from mtassay.db.storage.corruption import DamagedFileError
from mtassay.db.storage.database import FORMAT_VERSION, Database
from mtassay.db.storage.generations import (
    check_size,
    list_generations,
    list_known_generations,
    prune_generations,
    publish_generation,
    verify_generation,
)
from mtassay.db.storage.inventory import compute_inventory
from mtassay.db.storage.journal import Journal
from mtassay.db.storage.journal_entries import JournalEntry
from mtassay.db.storage.journal_replay import get_journal_position, overlay_entries
from mtassay.db.storage.journal_validation import validate_entries
from mtassay.db.storage.manifests import create_manifest, read_manifest, write_manifest
from mtassay.db.storage.public_copy import is_public_copy_current, refresh_public_copy
from mtassay.db.storage.snapshot import Snapshot
from mtassay.db.storage.transaction import WriteTransaction
from mtassay.db.storage.write_lock import acquire_write_lock


def get_default_directory() -> Path:
    return Path(os.environ.get("MTASSAY_WORKSPACE") or "mtassay-data")


class Workspace:
    def __init__(self, directory: Path | None = None) -> None:
        self.directory = (directory or get_default_directory()).resolve()
        self.public_copy_path = self.directory / "mtassay.duckdb"
        self.journal = Journal(self.directory / "journal.sqlite", self._validate_entries)

    def list_generations(self) -> list[Path]:
        """Return the generation files, oldest first."""
        return list_generations(self.directory)

    def find_newest_generation(self) -> Path | None:
        """Return the last generation that was published, if any, even if its file is lost."""
        has_public_copy = self.public_copy_path.exists()  # checked first, since a writer creates it last
        if known := list_known_generations(self.directory):
            return known[-1]
        if has_public_copy:
            raise DamagedFileError(self.directory / "generations", f"only {self.public_copy_path.name} is left")
        return None

    def open_snapshot(self) -> Database:
        """Return an immutable snapshot of the newest state, journal included, for use by one thread."""
        while True:
            generation, db = self._open_newest_generation()
            if check_format_version(db, self.directory) < FORMAT_VERSION:
                self.publish_journal()
                continue
            entries = self.journal.read_entries_after(get_journal_position(db))
            if generation == self.find_newest_generation():  # else a writer may have folded some entries
                overlay_entries(db, entries)
                return db

    def publish_journal(self) -> None:
        """Publish the journal's pending entries, and any migration that is due."""
        with self.open_transaction():
            pass

    def sync_public_copy(self, blocking: bool = True) -> None:
        """Bring the public copy up to date. This is cheap if it already is."""
        if not self.list_generations():
            return
        with self._lock_for_writing(blocking) as scratch_directory:
            generation, db = self._open_newest_generation()
            if self.journal.read_entries_after(get_journal_position(db)):
                with self._create_draft(scratch_directory):
                    pass
            elif generation and not is_public_copy_current(self.public_copy_path, generation):
                verify_generation(generation)
                refresh_public_copy(self.public_copy_path, generation, scratch_directory)

    @contextmanager
    def open_transaction(self) -> Iterator[WriteTransaction]:
        """Yield a draft that is published atomically on success. A second writer waits for the first."""
        with self._lock_for_writing() as scratch_directory, self._create_draft(scratch_directory) as draft:
            yield draft

    def _validate_entries(self, entries: Sequence[JournalEntry]) -> None:
        validate_entries(self._open_newest_generation()[1], entries)

    def _open_newest_generation(self) -> tuple[Path | None, Database]:
        while True:
            generation = self.find_newest_generation()
            try:
                if generation:
                    check_size(generation)
                return generation, Snapshot(open_cursor(generation), self.directory)
            except StorageError, FileNotFoundError:
                if generation != self.find_newest_generation():
                    continue  # a writer has pruned it meanwhile
                if generation and read_manifest(generation) and os.access(generation, os.R_OK):
                    verify_generation(generation)  # DuckDB reports some corruption as other errors
                raise

    @contextmanager
    def _lock_for_writing(self, blocking: bool = True) -> Iterator[Path]:
        self._check_newest_generation()  # before the lock, which creates files
        with acquire_write_lock(self.directory, blocking) as scratch_directory:
            self._check_newest_generation()
            yield scratch_directory

    def _check_newest_generation(self) -> None:
        if self.find_newest_generation():
            check_format_version(self._open_newest_generation()[1], self.directory)

    @contextmanager
    def _create_draft(self, scratch_directory: Path) -> Iterator[WriteTransaction]:
        from mtassay.db.migrations.runner import create_schema

        draft_path = scratch_directory / "draft.duckdb"
        if base := self.find_newest_generation():
            shutil.copyfile(base, draft_path)
            verify_generation(base, draft_path)
            refresh_public_copy(self.public_copy_path, base, scratch_directory)
        with ExitStack() as locks:
            with connect_to_draft(draft_path) as connection:
                if not base:
                    create_schema(connection)
                draft = WriteTransaction(connection, self.journal, locks)
                base_position = get_journal_position(draft)
                base_inventory = compute_inventory(draft) if base and not read_manifest(base) else None
                draft.fold_journal()  # before the migration, since the entries are in the stored format
                draft.has_changes |= upgrade_format(draft, self.directory)
                yield draft
                if not draft.has_changes:
                    return
                draft.prepare_commit()
                inventory = compute_inventory(draft)
            if base and base_inventory:
                write_manifest(base, create_manifest(base, base_inventory), scratch_directory)
            generation = publish_generation(self.directory, draft_path, inventory)
            # `repair` may need an outdated public copy, and then also the history since it was made.
            keep_history = not refresh_public_copy(self.public_copy_path, generation, scratch_directory)
            prune_generations(self.directory, base or generation, keep_manifests=keep_history)
            with suppress(StorageError):  # readers skip folded entries that are not marked
                self.journal.mark_folded(inventory.journal_position, 0 if keep_history else base_position)


def check_format_version(db: Database, origin: Path) -> int:
    """Return the format version of `db`. If it is too new, raise a `StorageError` that names `origin`."""
    version = db.fetch_value("SELECT format_version FROM workspace")
    if version > FORMAT_VERSION:
        raise StorageError(
            f"{origin} has format {version}, and this MT Assay reads up to format {FORMAT_VERSION}. "
            "Upgrade MT Assay to open it."
        )
    return version


def upgrade_format(db: Database, origin: Path) -> bool:
    """Migrate the writable `db` to the current format, and return whether it was in an older one."""
    from mtassay.db.migrations.runner import migrate_schema

    version = check_format_version(db, origin)
    if version < FORMAT_VERSION:
        migrate_schema(db.cursor, version, FORMAT_VERSION)
    return version < FORMAT_VERSION
