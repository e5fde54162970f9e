import duckdb
import pytest

from mtassay.db.storage.snapshot import Snapshot, SnapshotReleasedError, release_snapshots_on_exit


def test_a_released_snapshot_raises(tmp_path):
    with release_snapshots_on_exit():
        snapshot = Snapshot(duckdb.connect().execute("CREATE SCHEMA store"), tmp_path)
        assert snapshot.fetch_value("SELECT 1") == 1
    with pytest.raises(SnapshotReleasedError):
        snapshot.fetch_value("SELECT 1")
