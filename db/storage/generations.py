"""The immutable database files in `generations/`: listing, verifying, publishing and pruning them."""

import os
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from uuid import uuid4

from mtassay.core.file_operations import install_file, try_remove_path
from mtassay.db.storage.connections import open_database_file
from mtassay.db.storage.corruption import DamagedFileError
from mtassay.db.storage.inventory import Inventory
from mtassay.db.storage.manifests import (
    compute_sha256,
    create_manifest,
    get_manifest_path,
    read_manifest,
    write_manifest,
)

_STEM_PATTERN = re.compile(r"[0-9]{8}-([0-9a-f]{8}|backup)")
_DUCKDB_PAGE_SIZE = 4096


def list_generations(workspace_directory: Path) -> list[Path]:
    """Return the generation files, oldest first. Files with other names are ignored."""
    directory = workspace_directory / "generations"
    return [directory / f"{stem}.duckdb" for stem in _list_stems(directory, ".duckdb")]


def list_recorded_generations(workspace_directory: Path) -> list[Path]:
    """Return the paths of the generations that have a manifest, oldest first. They need not exist."""
    stems = _list_stems(workspace_directory / "manifests", ".json")
    return [workspace_directory / "generations" / f"{stem}.duckdb" for stem in stems]


def list_known_generations(workspace_directory: Path) -> list[Path]:
    """Return the generations that have a file or a manifest, oldest first."""
    return sorted({*list_generations(workspace_directory), *list_recorded_generations(workspace_directory)})


def _list_stems(directory: Path, suffix: str) -> list[str]:
    try:
        names = os.listdir(directory)  # noqa: PTH208 (every read calls this, and Path objects are slow)
    except FileNotFoundError, NotADirectoryError:
        return []
    stems = (name.removesuffix(suffix) for name in names if name.endswith(suffix))
    return sorted(filter(_STEM_PATTERN.fullmatch, stems))


def check_size(generation: Path) -> None:
    """Raise `DamagedFileError` if `generation` is missing or truncated. Its contents are not read."""
    if not generation.is_file():
        raise DamagedFileError(generation, "it is missing")
    size, expected_size = generation.stat().st_size, _get_expected_size(generation)
    if expected_size is not None and size != expected_size:
        raise DamagedFileError(generation, f"it has {size:,} bytes instead of {expected_size:,}")
    if size == 0 or size % _DUCKDB_PAGE_SIZE:
        raise DamagedFileError(generation, "it is truncated")


@lru_cache(maxsize=4)
def _get_expected_size(generation: Path) -> int | None:
    manifest = read_manifest(generation)
    return manifest.size if manifest else None


def verify_generation(generation: Path, copy: Path | None = None) -> None:
    """Raise `DamagedFileError` unless `generation`, or `copy` of it if given, is intact. Reads all data."""
    check_size(generation)
    if manifest := read_manifest(generation):
        if compute_sha256(copy or generation) != manifest.sha256:
            raise DamagedFileError(generation, "its checksum does not match")
        return
    try:
        scan_database(copy or generation)
    except DamagedFileError as error:
        raise DamagedFileError(generation, error.reason) from error


def scan_database(path: Path) -> None:
    """Read every value in `path`, so that DuckDB verifies the checksum of every block in use."""
    with open_database_file(path) as db:
        db.fetch_rows("SELECT format_version FROM workspace")
        for table in db.fetch_column("SELECT table_name FROM duckdb_tables() WHERE schema_name = 'store'"):
            db.fetch_rows(f'SELECT bit_xor(hash(COLUMNS(*))) FROM "{table}"')


def publish_generation(workspace_directory: Path, draft_path: Path, inventory: Inventory) -> Path:
    """Rename the closed database at `draft_path` to the next generation, and return its new path."""
    manifest = create_manifest(draft_path, inventory)
    known = list_known_generations(workspace_directory)
    number = int(known[-1].name.split("-")[0]) + 1 if known else 1
    # DuckDB identifies an open file by its path, so a name must not recur in a recreated workspace.
    generation = workspace_directory / "generations" / f"{number:08}-{uuid4().hex[:8]}.duckdb"
    install_file(draft_path, generation)
    # Written second, so that a manifest without its generation always means a lost file.
    with suppress(OSError):  # the write has succeeded, and the next writer adds the manifest
        write_manifest(generation, manifest, draft_path.parent)
    return generation


def prune_generations(workspace_directory: Path, oldest_kept: Path, keep_manifests: bool = False) -> None:
    """Delete the generations before `oldest_kept`. One that is open on Windows is left for a later call."""
    for generation in list_known_generations(workspace_directory):
        if generation < oldest_kept:
            try_remove_path(generation)
            if not keep_manifests and not generation.exists():
                try_remove_path(get_manifest_path(generation))
