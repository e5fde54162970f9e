"""A damaged file is named in every error, is never copied forward, and does not prevent a restore."""

import shutil
import zipfile
from unittest import mock

import pytest

from mtassay.core.file_operations import remove_path
from mtassay.db.storage.connections import drop_cached_connection
from mtassay.db.storage.corruption import DamagedFileError
from tests.support import damage
from tests.support.browser import get_page_html, render_page
from tests.support.damage import GENERATION_DAMAGE, apply_damage, read_files, read_tables
from tests.support.fault_injection import add_system
from tests.support.journal_ratings import get_ratings, record_rating
from tests.support.workspaces import run_cli

JOURNAL_DAMAGE = [damage.truncate_to_half, damage.truncate_to_zero, damage.corrupt_header]
CASES = [("generation", f) for f in GENERATION_DAMAGE] + [("journal", f) for f in JOURNAL_DAMAGE]


@pytest.mark.parametrize(("target", "damage_file"), CASES)
def test_commands_name_the_damaged_file_and_change_nothing(rated_workspace, tmp_path, target, damage_file):
    path = apply_damage(rated_workspace, target, damage_file)
    files_before = read_files(rated_workspace.directory)
    (output := tmp_path / "new.txt").write_text("Eins.\nZwei.\n")
    for command in (
        ["report", "t", "segments"],
        ["sql", "SELECT text FROM translations"],
        ["import", "t", "--system", output],
        ["rename", "t", "u"],
        ["export", "t", "--format", "parquet", "--output", tmp_path / "export"],
        ["backup", tmp_path / "saved.zip"],
    ):
        message = run_cli(rated_workspace, *command, fails=True).err
        assert str(path) in message and "mtassay repair" in message, command
    with pytest.raises(DamagedFileError):
        rated_workspace.sync_public_copy()
    assert read_files(rated_workspace.directory) == files_before
    assert not (tmp_path / "saved.zip").exists()


@pytest.mark.parametrize("damage_file", [damage.truncate_to_half, damage.corrupt_translations])
def test_the_dashboard_names_the_damaged_file(rated_workspace, damage_file):
    path = apply_damage(rated_workspace, "generation", damage_file)
    text = get_page_html(render_page(rated_workspace, "segments"))
    assert path.name in text and "mtassay repair" in text


def test_corruption_is_reported_by_every_way_of_fetching(writable_sample):
    apply_damage(writable_sample, "generation", damage.corrupt_translations)
    db, query = writable_sample.open_snapshot(), "SELECT text FROM translation"  # opening reads no such block
    with pytest.raises(DamagedFileError):
        db.fetch_rows(query)
    with pytest.raises(DamagedFileError):
        db.fetch_arrow(query)
    with pytest.raises(DamagedFileError):
        list(db.cursor.cursor().sql("SELECT text FROM store.translation").to_arrow_reader(10))


def test_a_read_computes_no_file_checksum(rated_workspace):
    with mock.patch("hashlib.file_digest", side_effect=AssertionError):
        assert len(get_ratings(rated_workspace)) == 2


def test_a_generation_without_a_manifest_is_verified_by_a_scan(rated_workspace, tmp_path):
    remove_path(rated_workspace.directory / "manifests")
    path = apply_damage(rated_workspace, "generation", damage.corrupt_translations)
    assert str(path) in run_cli(rated_workspace, "backup", tmp_path / "saved.zip", fails=True).err
    with pytest.raises(DamagedFileError):
        rated_workspace.publish_journal()


def test_a_changed_value_in_the_journal_is_detected(rated_workspace):
    rated_workspace.journal.path.write_bytes(
        rated_workspace.journal.path.read_bytes().replace(b'"score": 5', b'"score": 1')
    )
    with pytest.raises(DamagedFileError):
        rated_workspace.open_snapshot()


def test_a_journal_page_that_hides_its_entries_is_detected(rated_workspace):
    data = bytearray(rated_workspace.journal.path.read_bytes())
    data[4096 + 3 : 4096 + 5] = bytes(2)  # the cell count of the entry table's only page
    rated_workspace.journal.path.write_bytes(data)
    with pytest.raises(DamagedFileError):
        rated_workspace.open_snapshot()


def test_stray_files_among_the_generations_are_ignored_and_kept(rated_workspace, tmp_path):
    oldest = rated_workspace.list_generations()[0]
    names = [
        f"copy of {oldest.name}",
        f"{oldest.stem} - Copy.duckdb",
        "99999999-notes (1).duckdb",
        ".DS_Store",
    ]
    strays = [shutil.copyfile(oldest, oldest.with_name(name)) for name in names]
    add_system(rated_workspace, "first")
    add_system(rated_workspace, "second")
    run_cli(rated_workspace, "backup", tmp_path / "saved.zip")
    assert "intact" in run_cli(rated_workspace, "repair").out
    assert len(get_ratings(rated_workspace)) == len(rated_workspace.list_generations()) == 2
    assert all(path.exists() for path in strays)


def test_a_backup_that_reads_back_differently_is_not_kept(rated_workspace, tmp_path):
    close_archive = zipfile.ZipFile.close

    def close_and_corrupt(archive):
        was_writing = archive.mode == "w" and archive.fp is not None
        close_archive(archive)
        if was_writing:
            damage.flip_byte(tmp_path / archive.filename, 5000)

    with mock.patch.object(zipfile.ZipFile, "close", close_and_corrupt):
        assert "read back" in run_cli(rated_workspace, "backup", tmp_path / "saved.zip", fails=True).err
    assert not (tmp_path / "saved.zip").exists()


@pytest.mark.parametrize(("target", "damage_file"), CASES)
def test_restore_replaces_a_damaged_workspace_and_keeps_its_files(
    rated_workspace, tmp_path, windows_file_rules, target, damage_file
):
    expected = read_tables(rated_workspace)
    run_cli(rated_workspace, "backup", tmp_path / "saved.zip")
    add_system(rated_workspace, "later")
    record_rating(rated_workspace, "later", 1, 1)
    apply_damage(rated_workspace, target, damage_file)
    files_before = read_files(rated_workspace.directory)
    assert "--replace" in run_cli(rated_workspace, "restore", tmp_path / "saved.zip", fails=True).err
    assert read_files(rated_workspace.directory) == files_before

    run_cli(rated_workspace, "restore", tmp_path / "saved.zip", "--replace")
    assert read_tables(rated_workspace) == expected
    (previous_state,) = rated_workspace.directory.glob("before-restore-*")
    assert sorted(read_files(previous_state).values()) == sorted(files_before.values())
    record_rating(rated_workspace, "new", 1, 2)
    assert len(get_ratings(rated_workspace)) == 3
    assert "intact" in run_cli(rated_workspace, "repair").out


def test_restore_replaces_files_and_directories_of_the_wrong_type(rated_workspace, tmp_path):
    expected = read_tables(rated_workspace)
    run_cli(rated_workspace, "backup", tmp_path / "saved.zip")
    drop_cached_connection()
    remove_path(rated_workspace.directory / "generations")
    (rated_workspace.directory / "generations").write_text("not a directory")
    rated_workspace.journal.path.unlink()
    rated_workspace.journal.path.mkdir()
    run_cli(rated_workspace, "restore", tmp_path / "saved.zip", "--replace")
    assert read_tables(rated_workspace) == expected
