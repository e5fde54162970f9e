"""A reader's cursor on one generation, and its release at the end of a page run.

A page's callbacks outlive its run and refer to its snapshot. Without the release, each open browser window
would keep a whole generation alive, in memory and on disk.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

import duckdb

from mtassay.db.storage.database import Database

_open_snapshots: ContextVar[list[Snapshot]] = ContextVar("open_snapshots")


class SnapshotReleasedError(RuntimeError):
    """A callback used the snapshot of a finished page run. It must call `Workspace.open_snapshot` itself."""


class Snapshot(Database):
    """Use after `release` raises `SnapshotReleasedError`."""

    def __init__(self, cursor: duckdb.DuckDBPyConnection, workspace_directory: Path) -> None:
        super().__init__(cursor, workspace_directory)
        _open_snapshots.get([]).append(self)

    @property
    def cursor(self) -> duckdb.DuckDBPyConnection:
        if self._cursor is None:
            raise SnapshotReleasedError("The snapshot was released. Call Workspace.open_snapshot for a new one.")
        return self._cursor

    def release(self) -> None:
        self._cursor = None


@contextmanager
def release_snapshots_on_exit() -> Iterator[None]:
    """On exit, release every snapshot that this thread opened inside the block."""
    token = _open_snapshots.set([])
    try:
        yield
    finally:
        for snapshot in _open_snapshots.get():
            snapshot.release()
        _open_snapshots.reset(token)
