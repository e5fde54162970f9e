"""Write a file atomically."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mtassay.core.errors import InputError
from mtassay.core.file_operations import create_scratch_directory, replace_file


def check_output_path(path: Path, may_replace: bool) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file.")
    if path.exists() and not may_replace:
        raise InputError(f"{path} exists. Give another name, or add --replace.")


@contextmanager
def write_atomically(path: Path, may_replace: bool) -> Iterator[Path]:
    """Yield a path in a scratch directory. The file written there is renamed to `path` on success."""
    check_output_path(path, may_replace)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with create_scratch_directory(path.parent, ".mtassay-") as scratch_directory:
            temporary_path = scratch_directory / "draft"
            yield temporary_path
            with temporary_path.open("rb+") as file:
                os.fsync(file.fileno())
            replace_file(temporary_path, path)
    except OSError as error:
        raise InputError(f"Could not write {path}: {error.strerror or error}") from error
