"""Rebuild a damaged workspace from its newest intact database and its journal.

The damaged files are copied aside first and replaced last, so an interrupted repair can be run again.
"""

import json
import shutil
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from mtassay.core.errors import StorageError
from mtassay.core.file_operations import make_timestamped_name, try_remove_path
from mtassay.db.storage.connections import connect_to_draft, drop_cached_connection, open_database_file
from mtassay.db.storage.corruption import DamagedFileError
from mtassay.db.storage.database import FORMAT_VERSION
from mtassay.db.storage.diagnosis import Diagnosis, RecoverySource, diagnose_workspace
from mtassay.db.storage.generations import list_known_generations, publish_generation
from mtassay.db.storage.inventory import TABLE_LABELS, Inventory, compute_inventory, describe_losses
from mtassay.db.storage.journal import NO_TESTSET
from mtassay.db.storage.journal_entries import JournalEntry
from mtassay.db.storage.journal_replay import fold_entries
from mtassay.db.storage.journal_salvage import SalvagedJournal, salvage_journal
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
    wait_for_journal_writers,
)
from mtassay.db.storage.workspace import Workspace, WriteTransaction, upgrade_format
from mtassay.db.storage.write_lock import acquire_write_lock

_REJECTED_ENTRIES_NAME = "unapplied-journal-entries.json"


@dataclass(frozen=True)
class RepairReport:
    """`losses` has one sentence for each loss. `damaged_directory` is None if no file was set aside."""

    damage: list[DamagedFileError]
    source: Path
    damaged_directory: Path | None
    replayed_entry_count: int
    losses: list[str]


def repair_workspace(workspace: Workspace) -> RepairReport | None:
    """Repair `workspace`. If it is intact, change nothing and return None."""
    if not (
        list_known_generations(workspace.directory)
        or workspace.public_copy_path.exists()
        or workspace.journal.path.exists()
    ):
        raise StorageError(f"There is no workspace at {workspace.directory}, so there is nothing to repair.")
    drop_cached_connection()
    with acquire_write_lock(workspace.directory) as scratch_directory:
        diagnosis = diagnose_workspace(workspace)
        if diagnosis.source is None:
            damage = "".join(f"{error.path} is damaged: {error.reason}. " for error in diagnosis.damage)
            raise StorageError(
                f"{damage}No intact database is left in {workspace.directory}, so nothing was changed. "
                "Restore a backup with 'mtassay restore FILE --replace'."
            )
        if not diagnosis.damage:
            return None
        with open_database_file(diagnosis.source.path) as db:
            source_inventory = compute_inventory(db)
        with pause_journal(workspace.journal, [source_inventory, *read_inventories(workspace).values()]):
            return _rebuild_workspace(workspace, diagnosis, diagnosis.source, source_inventory, scratch_directory)


def _rebuild_workspace(
    workspace: Workspace,
    diagnosis: Diagnosis,
    source: RecoverySource,
    source_inventory: Inventory,
    scratch_directory: Path,
) -> RepairReport:
    inventories = read_inventories(workspace)
    history = _get_history(diagnosis, source, source_inventory, inventories)
    damaged_directory = workspace.directory / make_timestamped_name("damaged")
    all_entries, salvaged = _recover_journal(workspace, diagnosis, damaged_directory)
    pending = [entry for entry in all_entries if entry.position > source_inventory.journal_position]
    accepted, rejected = _partition_entries(pending, source_inventory, history)

    draft_path = scratch_directory / "draft.duckdb"
    shutil.copyfile(source.path, draft_path)
    with connect_to_draft(draft_path) as connection:
        draft = WriteTransaction(connection, workspace.journal, ExitStack())
        losses = _replay_entries(draft, accepted, history[-1], source)
        advance_counters(
            draft,
            [inventory.last_id for inventory in inventories.values()]
            + [id_ for entry in rejected for id_ in (entry.testset_id, *entry.list_system_ids())],
            [entry.position for entry in pending],
        )
        invalidate_caches(draft)
        inventory = compute_inventory(draft)
    if diagnosis.newest_generation is None:
        losses.append(f"Any change that had not reached {source.path.name}: no manifest is left to compare with.")
    if salvaged:
        newest_position = (history[-1] or source_inventory).journal_position
        losses += _describe_journal_loss(salvaged, newest_position)
    if rejected:
        losses.append(_save_rejected_entries(rejected, damaged_directory))

    clear_directory_paths(workspace, damaged_directory)
    damaged_files = [
        error.path
        for error in diagnosis.damage
        if error.path not in (workspace.journal.path, workspace.directory / "generations")
    ]
    preserve_files(workspace, damaged_files, damaged_directory)
    generation = publish_generation(workspace.directory, draft_path, inventory)
    if salvaged:
        recreate_journal(workspace.journal, all_entries, scratch_directory)
    else:
        with suppress(StorageError):  # readers skip folded entries that are not marked
            workspace.journal.mark_folded(inventory.journal_position, delete_through=0)
    if source.path == workspace.public_copy_path and not get_wal_path(source.path).exists():
        try_remove_path(workspace.public_copy_path)  # or it would be set aside as a modified copy
    for path in damaged_files:
        try_remove_path(path)
    refresh_public_copy(workspace.public_copy_path, generation, scratch_directory)
    return RepairReport(
        diagnosis.damage,
        source.path,
        damaged_directory if damaged_directory.exists() else None,
        len(accepted),
        losses,
    )


def _get_history(
    diagnosis: Diagnosis,
    source: RecoverySource,
    source_inventory: Inventory,
    inventories: dict[Path, Inventory],
) -> list[Inventory | None]:
    """Return the inventories from `source` to the newest generation. None stands for an unknown one."""
    newest = diagnosis.newest_generation
    if newest is None or source.generation == newest:
        return [source_inventory]
    later = [
        inventory
        for generation, inventory in inventories.items()
        if source.generation is None or generation > source.generation
    ]
    return [source_inventory, *later] if newest in inventories else [source_inventory, *later, None]


def _recover_journal(
    workspace: Workspace, diagnosis: Diagnosis, damaged_directory: Path
) -> tuple[list[JournalEntry], SalvagedJournal | None]:
    """Return all readable entries and, if the journal is damaged, the result of salvaging it."""
    if not diagnosis.is_damaged(workspace.journal.path):
        wait_for_journal_writers(workspace.journal)
        return workspace.journal.read_all_entries(), None
    preserve_files(workspace, list_journal_files(workspace.journal), damaged_directory)
    salvaged = salvage_journal(damaged_directory / workspace.journal.path.name)
    return salvaged.entries, salvaged


def _partition_entries(
    entries: Sequence[JournalEntry], recovered: Inventory, history: Sequence[Inventory | None]
) -> tuple[list[JournalEntry], list[JournalEntry]]:
    """Split `entries` into those that were made on texts which `recovered` has, and the others."""
    accepted: list[JournalEntry] = []
    rejected: list[JournalEntry] = []
    for entry in entries:
        # The rater saw the last state that was published without this entry.
        seen = next(s for s in reversed(history) if s is None or s.journal_position < entry.position)
        digests = _get_text_digests(recovered, entry)
        has_same_texts = seen is not None and None not in digests and digests == _get_text_digests(seen, entry)
        (accepted if entry.testset_id == NO_TESTSET or has_same_texts else rejected).append(entry)
    return accepted, rejected


def _get_text_digests(inventory: Inventory, entry: JournalEntry) -> list[str | None]:
    """Return the digests of the source and the systems that `entry` refers to; None for a missing one."""
    source_digests = {testset.id: testset.source_digest for testset in inventory.testsets}
    system_digests = {system.id: system.digest for system in inventory.systems}
    return [source_digests.get(entry.testset_id), *map(system_digests.get, entry.list_system_ids())]


def _replay_entries(
    draft: WriteTransaction, entries: Sequence[JournalEntry], newest: Inventory | None, source: RecoverySource
) -> list[str]:
    """Fold `entries` into `draft`, migrate it, and return what it lacks of the `newest` generation."""
    if newest is None or newest.format_version == FORMAT_VERSION:
        upgrade_format(draft, source.path)
    if newest is None:
        fold_entries(draft, entries)
        return [f"Any change after {source.path.name}: the newest generation has no manifest to compare with."]
    # Compare in the same format and at the same journal position, where equal data give equal inventories.
    fold_entries(draft, [entry for entry in entries if entry.position <= newest.journal_position])
    losses = describe_losses(newest, compute_inventory(draft))
    upgrade_format(draft, source.path)
    fold_entries(draft, [entry for entry in entries if entry.position > newest.journal_position])
    return losses


def _describe_journal_loss(salvaged: SalvagedJournal, newest_position: int) -> list[str]:
    lost_count = salvaged.count_lost_entries(newest_position)
    if lost_count == 0:
        return []
    return [
        "Journal entries (answers, corrections or saved views) made since the newest generation: "
        f"{'an unknown number' if lost_count is None else f'{lost_count:,}'}."
    ]


def _save_rejected_entries(entries: Sequence[JournalEntry], damaged_directory: Path) -> str:
    """Write `entries` to a file in `damaged_directory`, and return the sentence that reports them."""
    damaged_directory.mkdir(exist_ok=True)
    path = damaged_directory / _REJECTED_ENTRIES_NAME
    path.write_text(json.dumps([asdict(entry) for entry in entries], indent=1, ensure_ascii=False), "utf-8")
    counts = Counter(TABLE_LABELS.get(entry.table, entry.table) for entry in entries)
    listing = ", ".join(f"{label}: {count:,}" for label, count in counts.items())
    return f"Journal entries whose texts were not recovered ({listing}). They are saved in {path}."
