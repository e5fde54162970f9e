"""File operations that also work on Windows, which cannot replace or delete a read-only or open file."""

import os
import shutil
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

# Outlasts a short-lived handle, such as a virus scanner's or a journal reader's.
RETRY_TIMEOUT_SECONDS = 2.0
_RETRY_INTERVAL_SECONDS = 0.02


def retry_while_in_use(operation: Callable[[], object], timeout_seconds: float | None = None) -> None:
    """Call `operation` again on `PermissionError`, and raise that error after `timeout_seconds`."""
    deadline = time.monotonic() + (RETRY_TIMEOUT_SECONDS if timeout_seconds is None else timeout_seconds)
    while True:
        try:
            operation()
            return
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(_RETRY_INTERVAL_SECONDS)


def replace_file(source: Path, destination: Path, timeout_seconds: float | None = None) -> None:
    """Rename `source` to `destination` atomically, even if either is read-only."""
    try:
        source.replace(destination)
        return
    except PermissionError:
        modes = {path: stat.S_IMODE(path.stat().st_mode) for path in (source, destination) if path.is_file()}
    try:
        for path, mode in modes.items():
            path.chmod(mode | stat.S_IWUSR)
        retry_while_in_use(lambda: source.replace(destination), timeout_seconds)
        modes = {destination: modes[source]} if source in modes else {}
    finally:
        for path, mode in modes.items():
            with suppress(OSError):
                path.chmod(mode)


def install_file(source: Path, destination: Path, timeout_seconds: float | None = None) -> None:
    """Flush `source` to disk, make it read-only and rename it to `destination`."""
    source.chmod(0o644)
    with source.open("rb+") as file:
        os.fsync(file.fileno())
    source.chmod(0o444)
    destination.parent.mkdir(exist_ok=True)
    replace_file(source, destination, timeout_seconds)
    if os.name == "posix":
        descriptor = os.open(destination.parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def remove_path(path: Path) -> None:
    """Delete a file or a directory tree, read-only files included. A missing `path` is not an error."""
    if path.is_dir(follow_symlinks=False):
        for child in list(path.iterdir()):
            try_remove_path(child)
        path.rmdir()
        return
    try:
        path.unlink(missing_ok=True)
    except PermissionError:
        mode = stat.S_IMODE(path.stat().st_mode)
        path.chmod(mode | stat.S_IWUSR)
        try:
            path.unlink()
        except OSError:
            path.chmod(mode)
            raise


def try_remove_path(path: Path) -> None:
    """As `remove_path`, but leave whatever cannot be deleted now."""
    with suppress(OSError):
        remove_path(path)


def preserve_path(path: Path, destination: Path) -> None:
    """Copy `path` to `destination`, which works while it is open. Move it if it cannot be read."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("rb") as source, destination.open("wb") as target:
            shutil.copyfileobj(source, target)
            target.flush()
            os.fsync(target.fileno())
    except OSError:
        replace_file(path, destination)


def make_timestamped_name(prefix: str) -> str:
    """Return a unique name such as `damaged-20270104-120500-1a2b`."""
    return f"{prefix}-{time.strftime('%Y%m%d-%H%M%S')}-{uuid4().hex[:4]}"


@contextmanager
def create_scratch_directory(parent: Path, prefix: str) -> Iterator[Path]:
    """Yield a new, uniquely named directory in `parent`. A failure to delete it is not an error."""
    directory = parent / f"{prefix}{uuid4().hex[:8]}"
    directory.mkdir(0o700 if os.name == "posix" else 0o777)  # on Windows, 0o700 replaces the inherited ACL
    try:
        yield directory
    finally:
        try_remove_path(directory)
