"""A fixture that enforces Windows's file rules on any platform."""

import errno
import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest


def list_open_files():
    """Return the files open in this process and its children, including DuckDB's and SQLite's."""
    paths = set()
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.Error):
            paths |= {Path(file.path) for file in process.open_files()}
    return paths


def _resolve_path(path, directory_descriptor):
    """`shutil.rmtree` passes names relative to a descriptor."""
    if directory_descriptor is None:
        return Path(os.fsdecode(path)).resolve()
    previous_directory = os.open(".", os.O_RDONLY)
    try:
        os.fchdir(directory_descriptor)
        return Path(os.fsdecode(path)).resolve()
    finally:
        os.fchdir(previous_directory)
        os.close(previous_directory)


def _check_access(path):
    if path.is_file() and not path.stat().st_mode & stat.S_IWUSR:
        raise PermissionError(errno.EACCES, "Access is denied", str(path))
    if any(open_file.is_relative_to(path) for open_file in list_open_files()):
        raise PermissionError(errno.EACCES, "The file is being used by another process", str(path))


def _guard_deletion(delete):
    def guarded_delete(path, *, dir_fd=None):
        _check_access(_resolve_path(path, dir_fd))
        delete(path, dir_fd=dir_fd)

    return guarded_delete


def _guard_rename(rename, may_overwrite):
    def guarded_rename(source, destination, *, src_dir_fd=None, dst_dir_fd=None):
        destination_path = _resolve_path(destination, dst_dir_fd)
        if destination_path.exists() and not may_overwrite:
            raise FileExistsError(errno.EEXIST, "The file already exists", str(destination_path))
        _check_access(_resolve_path(source, src_dir_fd))
        _check_access(destination_path)
        rename(source, destination, src_dir_fd=src_dir_fd, dst_dir_fd=dst_dir_fd)

    return guarded_rename


@pytest.fixture
def windows_file_rules(monkeypatch):
    """Make replacing, renaming or deleting a read-only or open file raise `PermissionError`."""
    if sys.platform == "win32":
        return
    for name in ("unlink", "remove"):
        monkeypatch.setattr(os, name, _guard_deletion(getattr(os, name)))
    monkeypatch.setattr(os, "replace", _guard_rename(os.replace, may_overwrite=True))
    monkeypatch.setattr(os, "rename", _guard_rename(os.rename, may_overwrite=False))
