"""A workspace as one zip file: its newest generation and its journal."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import duckdb

from mtassay.core.atomic_write import write_atomically
from mtassay.core.errors import InputError, StorageError, make_file_error
from mtassay.core.file_operations import create_scratch_directory, make_timestamped_name, try_remove_path
from mtassay.db.repositories.catalog import list_testsets
from mtassay.db.storage.connections import connect_to_draft, drop_cached_connection
from mtassay.db.storage.corruption import DamagedFileError
from mtassay.db.storage.database import Database
from mtassay.db.storage.generations import prune_generations, publish_generation, scan_database, verify_generation
from mtassay.db.storage.inventory import compute_inventory
from mtassay.db.storage.journal import Journal
from mtassay.db.storage.journal_salvage import salvage_journal
from mtassay.db.storage.public_copy import get_wal_path, refresh_public_copy
from mtassay.db.storage.recovery import (
    advance_counters,
    clear_directory_paths,
    invalidate_caches,
    list_journal_files,
    pause_journal,
    preserve_files,
    read_inventories,
    recreate_journal,
)
from mtassay.db.storage.workspace import Workspace, WriteTransaction, check_format_version, upgrade_format
from mtassay.db.storage.write_lock import acquire_write_lock

_DATABASE_MEMBER, _JOURNAL_MEMBER = "generations/00000001-backup.duckdb", "journal.sqlite"
# A migration can rewrite the whole unpacked database.
_DISK_SPACE_FACTOR = 2
_INVALID_ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, NotImplementedError)


def create_backup(workspace: Workspace, path: Path, may_replace: bool = False) -> None:
    """Write a verified backup to `path`. It takes no lock, so it neither waits for nor blocks an import."""
    if workspace.find_newest_generation() is None:
        raise InputError(f"There is no workspace at {workspace.directory}, so there is nothing to back up.")
    with write_atomically(path, may_replace) as archive_path:
        members = _copy_state(workspace, archive_path.parent)
        with zipfile.ZipFile(archive_path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, member_path in members.items():
                archive.write(member_path, name)
        _verify_archive(archive_path, path)


def _copy_state(workspace: Workspace, directory: Path) -> dict[str, Path]:
    """Copy the journal and the newest generation to `directory`, verify both, and return them by member."""
    members = {}
    # The journal first: an entry that is no longer pending in it is in the generation chosen next.
    if workspace.journal.path.exists():
        members[_JOURNAL_MEMBER] = directory / "journal.sqlite"
        workspace.journal.copy_to(members[_JOURNAL_MEMBER])
        try:
            Journal(members[_JOURNAL_MEMBER]).read_all_entries()
        except DamagedFileError as error:
            raise DamagedFileError(workspace.journal.path, error.reason) from error
    members[_DATABASE_MEMBER] = directory / "database.duckdb"
    while generation := workspace.find_newest_generation():
        try:
            if generation.is_file():
                shutil.copyfile(generation, members[_DATABASE_MEMBER])
            verify_generation(generation, members[_DATABASE_MEMBER])
            break
        except DamagedFileError, FileNotFoundError:
            if generation == workspace.find_newest_generation():  # else a writer has pruned it meanwhile
                raise
    return members


def _verify_archive(archive_path: Path, backup_path: Path) -> None:
    """Decompress every member, and compare it with the CRC-32 of the verified file that it was made from."""
    try:
        with zipfile.ZipFile(archive_path) as archive:
            is_intact = archive.testzip() is None
    except _INVALID_ARCHIVE_ERRORS:
        is_intact = False
    if not is_intact:
        raise StorageError(f"Could not write {backup_path}: the data read back from the disk differ.")


def restore_backup(workspace: Workspace, path: Path, may_replace: bool = False) -> Path | None:
    """Replace the workspace's state atomically with the backup at `path`.

    Return where the previous state is kept: a backup, or a directory of its files if it was damaged.
    """
    with _unpack_backup(path) as database_path:
        try:
            return _restore_into_intact_workspace(workspace, database_path, may_replace)
        except DamagedFileError as error:
            if not may_replace:
                raise StorageError(f"{error} Or add --replace, which sets its files aside.") from error
        return _restore_into_damaged_workspace(workspace, database_path)


@contextmanager
def _unpack_backup(path: Path) -> Iterator[Path]:
    """Yield the backup's verified database, with its journal folded in and in the current format."""
    with create_scratch_directory(Path(tempfile.gettempdir()), "mtassay-") as directory:
        database_path = directory / _DATABASE_MEMBER
        try:
            with zipfile.ZipFile(path) as archive:
                names = {_DATABASE_MEMBER} | {_JOURNAL_MEMBER} & set(archive.namelist())
                _check_disk_space(path, sum(archive.getinfo(name).file_size for name in names), directory)
                archive.extractall(directory, names)
            scan_database(database_path)
            with connect_to_draft(database_path) as connection:
                draft = WriteTransaction(connection, Journal(directory / _JOURNAL_MEMBER), ExitStack())
                check_format_version(draft, path)
                draft.fold_journal()
                upgrade_format(draft, path)
        except OSError as error:
            raise make_file_error(str(path), None, error.strerror or str(error)) from error
        except (*_INVALID_ARCHIVE_ERRORS, DamagedFileError, duckdb.Error) as error:
            raise make_file_error(str(path), None, "this is not an MT Assay backup, or it is damaged.") from error
        yield database_path


def _check_disk_space(backup_path: Path, unpacked_size: int, directory: Path) -> None:
    """A small zip file can unpack to more than the disk holds."""
    required_bytes, free_bytes = _DISK_SPACE_FACTOR * unpacked_size, shutil.disk_usage(directory).free
    if required_bytes > free_bytes:
        raise make_file_error(
            str(backup_path),
            None,
            f"unpacking it takes {required_bytes // 10**6:,} MB, "
            f"and {directory.parent} has {free_bytes // 10**6:,} MB free.",
        )


def _restore_into_intact_workspace(workspace: Workspace, database_path: Path, may_replace: bool) -> Path | None:
    with workspace.open_transaction() as draft:
        existing_testsets = list_testsets(draft)
        if existing_testsets and not may_replace:
            names = ", ".join(testset.name for testset in existing_testsets)
            raise InputError(
                f"The workspace {workspace.directory} already holds {names}. Restore into a new "
                "directory with --workspace, or add --replace, which first backs up what is there."
            )
        for testset in existing_testsets:
            draft.freeze_judgments(testset.id)
        _copy_tables(database_path, draft)
        if not workspace.list_generations():
            return None
        previous_state = workspace.directory / f"{make_timestamped_name('before-restore')}.zip"
        create_backup(workspace, previous_state)
        return previous_state


def _list_data_tables(db: Database) -> list[str]:
    return db.fetch_column(
        "SELECT table_name FROM duckdb_tables() WHERE schema_name = 'store' AND table_name != 'workspace'"
    )


def _copy_tables(database_path: Path, draft: WriteTransaction) -> None:
    """Replace the data in `draft`. It keeps its own journal position, and reuses no id."""
    tables = _list_data_tables(draft)
    draft.execute("ATTACH $path AS saved (READ_ONLY)", path=str(database_path))
    for table in tables:
        draft.execute(f'DELETE FROM "{table}"; INSERT INTO "{table}" BY NAME FROM saved.store."{table}"')
    advance_counters(draft, draft.fetch_column("SELECT last_id FROM saved.store.workspace"), [])
    draft.execute("DETACH saved")
    invalidate_caches(draft)
    draft.has_changes = True


def _restore_into_damaged_workspace(workspace: Workspace, database_path: Path) -> Path:
    """Publish `database_path` as the next generation, without opening any existing database."""
    drop_cached_connection()
    previous_state = workspace.directory / make_timestamped_name("before-restore")
    public_files = [workspace.public_copy_path, get_wal_path(workspace.public_copy_path)]
    with acquire_write_lock(workspace.directory) as scratch_directory:
        inventories = read_inventories(workspace).values()
        with pause_journal(workspace.journal, inventories):
            old_entries = salvage_journal(workspace.journal.path).entries
            draft_path = Path(shutil.copyfile(database_path, scratch_directory / "draft.duckdb"))
            with connect_to_draft(draft_path) as connection:
                draft = WriteTransaction(connection, workspace.journal, ExitStack())
                # The old journal's entries must not be replayed if this stops before replacing it.
                draft.execute("UPDATE workspace SET journal_position = 0")
                advance_counters(draft, (i.last_id for i in inventories), (e.position for e in old_entries))
                invalidate_caches(draft)
                inventory = compute_inventory(draft)
            previous_state.mkdir()
            clear_directory_paths(workspace, previous_state)
            state_files = [
                *workspace.list_generations(),
                *workspace.directory.glob("manifests/*.json"),
                *list_journal_files(workspace.journal),
                *public_files,
            ]
            preserve_files(workspace, state_files, previous_state)
            generation = publish_generation(workspace.directory, draft_path, inventory)
            recreate_journal(workspace.journal, [], scratch_directory)
        for public_file in public_files:
            try_remove_path(public_file)
        refresh_public_copy(workspace.public_copy_path, generation, scratch_directory)
        prune_generations(workspace.directory, generation)
    return previous_state
