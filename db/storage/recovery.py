"""The steps that `repair` and `restore` share when they replace the state of a damaged workspace."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from mtassay.core.errors import StorageError
from mtassay.core.file_operations import preserve_path, remove_path, replace_file, retry_while_in_use
from mtassay.db.storage.database import Database
from mtassay.db.storage.generations import list_recorded_generations
from mtassay.db.storage.inventory import Inventory
from mtassay.db.storage.journal import NO_TESTSET, Journal
from mtassay.db.storage.journal_entries import JournalEntry
from mtassay.db.storage.manifests import read_manifest
from mtassay.db.storage.workspace import Workspace, WriteTransaction


def read_inventories(workspace: Workspace) -> dict[Path, Inventory]:
    """Return the inventory of each generation that has a readable manifest, oldest first."""
    manifests = {path: read_manifest(path) for path in list_recorded_generations(workspace.directory)}
    return {generation: manifest.inventory for generation, manifest in manifests.items() if manifest}


@contextmanager
def pause_journal(journal: Journal, inventories: Iterable[Inventory]) -> Iterator[None]:
    """Reject new entries for every test set in `inventories`, and for saved views."""
    testset_ids = {testset.id for inventory in inventories for testset in inventory.testsets}
    with ExitStack() as locks:
        for testset_id in sorted({NO_TESTSET, *testset_ids}):
            locks.enter_context(journal.get_pause_lock(testset_id))
        yield


def wait_for_journal_writers(journal: Journal) -> None:
    with suppress(StorageError):  # a journal that cannot be written has no writers
        journal.wait_for_writers()


def list_journal_files(journal: Journal) -> list[Path]:
    """Return the paths of the journal and of SQLite's rollback file, which may not exist."""
    return [journal.path, journal.path.with_name(f"{journal.path.name}-journal")]


def preserve_files(workspace: Workspace, paths: Iterable[Path], directory: Path) -> None:
    """Copy those of `paths` that exist to `directory`, at their paths relative to the workspace."""
    for path in paths:
        if path.exists():
            preserve_path(path, directory / path.relative_to(workspace.directory))


def clear_directory_paths(workspace: Workspace, directory: Path) -> None:
    """Move to `directory` any file that occupies the path of one of the workspace's subdirectories."""
    for path in (workspace.directory / "generations", workspace.directory / "manifests"):
        if path.is_file():
            preserve_files(workspace, [path], directory)
            remove_path(path)


def advance_counters(db: Database, last_ids: Iterable[int], journal_positions: Iterable[int]) -> None:
    """Ensure that `db` reuses none of `last_ids` and replays no entry up to any of `journal_positions`."""
    db.execute(
        """UPDATE workspace SET last_id = greatest(last_id, $last_id),
            journal_position = greatest(journal_position, $position)""",
        last_id=max(last_ids, default=0),
        position=max(journal_positions, default=0),
    )


def invalidate_caches(draft: WriteTransaction) -> None:
    """Give every test set new revisions, so that open pages redraw and drop their cached results."""
    for testset_id in draft.fetch_column("SELECT testset_id FROM testset"):
        draft.mark_changed(testset_id)


def recreate_journal(journal: Journal, folded_entries: Sequence[JournalEntry], scratch_directory: Path) -> None:
    """Replace the journal's file with a new one that holds only `folded_entries`."""
    replacement = Journal(scratch_directory / "new-journal.sqlite")
    replacement.add_folded_entries(folded_entries)
    retry_while_in_use(lambda: remove_path(list_journal_files(journal)[1]))
    if journal.path.is_dir():
        remove_path(journal.path)
    replace_file(replacement.path, journal.path)
