"""Verify every file of a workspace, and choose the database to recover from."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from mtassay.core.errors import StorageError
from mtassay.db.storage.connections import open_database_file
from mtassay.db.storage.corruption import DamagedFileError
from mtassay.db.storage.generations import list_known_generations, scan_database, verify_generation
from mtassay.db.storage.manifests import get_manifest_path, read_manifest
from mtassay.db.storage.public_copy import find_source_generation
from mtassay.db.storage.workspace import Workspace, check_format_version

# The offsets of the checkpoint counters in a DuckDB file's two database headers.
_CHECKPOINT_COUNTER_OFFSETS = (4096 + 8, 8192 + 8)
_HEADERS_SIZE = 3 * 4096


@dataclass(frozen=True)
class RecoverySource:
    """A readable database at `path` that holds the state of `generation`, or an unidentified one if None."""

    path: Path
    generation: Path | None


@dataclass(frozen=True)
class Diagnosis:
    """`newest_generation` is the last one published, even if it is lost."""

    damage: list[DamagedFileError]
    newest_generation: Path | None
    source: RecoverySource | None

    def is_damaged(self, path: Path) -> bool:
        return any(error.path == path for error in self.damage)


def diagnose_workspace(workspace: Workspace) -> Diagnosis:
    """Read all data in `workspace` without changing it. Call with the write lock held."""
    known = list_known_generations(workspace.directory)
    damage, sources = [], []
    for generation in known:
        if not generation.exists() and generation != known[-1]:
            continue  # pruned
        error = _find_damage(verify_generation, generation)
        if error:
            damage.append(error)
        else:
            sources.append(RecoverySource(generation, generation))
        if get_manifest_path(generation).exists() and not read_manifest(generation):
            damage.append(DamagedFileError(get_manifest_path(generation), "it is not a valid manifest"))
    damaged_generations = [error.path for error in damage if error.path in known]

    public_copy, is_copy_unidentified = workspace.public_copy_path, False
    if public_copy.exists():
        if copied_generation := find_source_generation(public_copy):
            sources.append(RecoverySource(public_copy, copied_generation))
        elif error := _find_damage(_scan_candidate, public_copy):
            damage.append(error)
        elif copied_generation := _match_headers(public_copy, known):
            sources.append(RecoverySource(public_copy, copied_generation))
        else:
            is_copy_unidentified = True
        if not known:
            damage.append(DamagedFileError(workspace.directory / "generations", "it holds no generation"))
    # Damage confined to unused blocks fails the manifest's checksum, but loses no data.
    sources += [RecoverySource(g, g) for g in damaged_generations if not _find_damage(_scan_candidate, g)]
    if error := _find_damage(lambda _: workspace.journal.read_all_entries(), workspace.journal.path):
        damage.append(error)

    source = max(sources, key=lambda candidate: candidate.generation or Path(), default=None)
    if is_copy_unidentified and _is_copy_of_newest_generation(public_copy, source, known):
        source = RecoverySource(public_copy, known[-1])
    elif is_copy_unidentified and source is None:
        source = RecoverySource(public_copy, None)
    if source:
        with open_database_file(source.path) as db:
            check_format_version(db, workspace.directory)
    return Diagnosis(damage, known[-1] if known else None, source)


def _find_damage(verify: Callable[[Path], object], path: Path) -> DamagedFileError | None:
    if path.is_dir():
        return DamagedFileError(path, "it is a directory")
    try:
        verify(path)
    except DamagedFileError as error:
        return DamagedFileError(error.path, error.reason)  # without the traceback, which holds files open
    except PermissionError:
        raise
    except OSError as error:
        return DamagedFileError(path, f"it cannot be read ({error.strerror})")
    return None


def _scan_candidate(path: Path) -> None:
    """Scan a file that matches no manifest. Any failure to open it then counts as damage."""
    try:
        scan_database(path)
    except DamagedFileError:
        raise
    except StorageError as error:
        raise DamagedFileError(path, "DuckDB cannot open it") from error


def _read_headers(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(_HEADERS_SIZE)
    except OSError:
        return b""


def _match_headers(public_copy: Path, generations: list[Path]) -> Path | None:
    """Return the generation with the same headers as `public_copy`. Every checkpoint changes them."""
    headers = _read_headers(public_copy)
    return next((path for path in reversed(generations) if _read_headers(path) == headers), None)


def _is_copy_of_newest_generation(public_copy: Path, source: RecoverySource | None, generations: list[Path]) -> bool:
    """Return whether `public_copy` postdates `source`, if the newest generation is lost with no manifest."""
    if not generations or read_manifest(generations[-1]):
        return False
    if source is None:
        return True
    return source.generation != generations[-1] and _count_checkpoints(public_copy) > _count_checkpoints(source.path)


def _count_checkpoints(path: Path) -> int:
    headers = _read_headers(path)
    return max(int.from_bytes(headers[offset : offset + 8], "little") for offset in _CHECKPOINT_COUNTER_OFFSETS)
