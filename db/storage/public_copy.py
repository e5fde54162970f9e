"""`mtassay.duckdb`: the copy of the newest generation that the DuckDB CLI opens."""

import filecmp
import shutil
from pathlib import Path

from mtassay.core.file_operations import install_file, make_timestamped_name, replace_file, try_remove_path
from mtassay.db.storage.generations import list_generations, list_recorded_generations
from mtassay.db.storage.manifests import compute_sha256, read_manifest


def get_wal_path(database_path: Path) -> Path:
    return database_path.with_name(f"{database_path.name}.wal")


def is_public_copy_current(public_copy: Path, generation: Path) -> bool:
    """Return whether `public_copy` equals `generation`. Equal size and mtime count as equal."""
    return public_copy.is_file() and not get_wal_path(public_copy).exists() and filecmp.cmp(generation, public_copy)


def find_source_generation(public_copy: Path) -> Path | None:
    """Return the generation, which may no longer exist, whose manifest has the checksum of `public_copy`."""
    if not public_copy.is_file():
        return None
    sha256 = compute_sha256(public_copy)
    for generation in reversed(list_recorded_generations(public_copy.parent)):
        if (manifest := read_manifest(generation)) and manifest.sha256 == sha256:
            return generation
    return None


def refresh_public_copy(public_copy: Path, generation: Path, scratch_directory: Path) -> bool:
    """Replace `public_copy` with the verified `generation`, and return whether it is now current.

    A full disk or, on Windows, an open CLI prevents that. The next write tries again.
    """
    temporary_path = scratch_directory / "copy.duckdb"
    try:
        if is_public_copy_current(public_copy, generation):
            return True
        if public_copy.exists() and _is_modified(public_copy):
            _move_modified_copy(public_copy)
        try_remove_path(get_wal_path(public_copy))  # an orphaned log would be replayed on the new copy
        shutil.copy2(generation, temporary_path)
        install_file(temporary_path, public_copy, timeout_seconds=0.1)
    except OSError:
        try_remove_path(temporary_path)
        return False
    return True


def _is_modified(public_copy: Path) -> bool:
    if get_wal_path(public_copy).exists():
        return True
    if any(filecmp.cmp(generation, public_copy) for generation in list_generations(public_copy.parent)):
        return False
    return find_source_generation(public_copy) is None


def _move_modified_copy(public_copy: Path) -> None:
    destination = public_copy.with_name(f"{make_timestamped_name('changed')}.duckdb")
    replace_file(public_copy, destination, timeout_seconds=0.1)
    if get_wal_path(public_copy).exists():
        replace_file(get_wal_path(public_copy), get_wal_path(destination))
