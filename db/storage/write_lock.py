"""The lock that admits one writer to a workspace, and that writer's scratch directory."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
from filelock import FileLock

from mtassay.core.errors import StorageError
from mtassay.core.file_operations import create_scratch_directory, try_remove_path

_SCRATCH_NAME_PATTERN = re.compile(r"draft(-[0-9a-f]{8})?")


@contextmanager
def acquire_write_lock(workspace_directory: Path, blocking: bool = True) -> Iterator[Path]:
    """Yield a new scratch directory. An I/O error inside the block becomes a `StorageError`."""
    try:
        workspace_directory.mkdir(parents=True, exist_ok=True)
        with FileLock(workspace_directory / "write.lock").acquire(blocking=blocking):
            for path in list(workspace_directory.iterdir()):
                if _SCRATCH_NAME_PATTERN.fullmatch(path.name):  # left by a killed writer
                    try_remove_path(path)
            with create_scratch_directory(workspace_directory, "draft-") as scratch_directory:
                yield scratch_directory
    except (OSError, duckdb.IOException, duckdb.FatalException, duckdb.TransactionException) as error:
        raise StorageError(f"Could not write to the workspace {workspace_directory}: {error}") from error
