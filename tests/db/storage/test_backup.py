import zipfile

import pytest

from mtassay.db.schema.base import metadata
from mtassay.db.storage.workspace import Workspace
from mtassay.ingest.term_corrections import merge_equivalents
from tests.support.special_characters import SPECIAL_CHARACTER_NAME, record_fluency_scores
from tests.support.workspaces import add_texts, build_context, copy_workspace, get_cli_rows, run_cli


def dump_tables(workspace):
    """Return all rows by table, including pending journal entries and excluding cache revision columns."""
    db, rows_by_table = workspace.open_snapshot(), {}
    for name in {table.name for table in metadata.tables.values()} - {"workspace"}:
        exclude_clause = "EXCLUDE (text_revision, judgment_revision, journal_position)" if name == "testset" else ""
        rows_by_table[name] = db.fetch_rows(f'SELECT * {exclude_clause} FROM "{name}" ORDER BY ALL')
    return rows_by_table


def get_mean_ratings(workspace):
    return [row["mean"] for row in get_cli_rows(workspace, "report", "t", "human")]


@pytest.fixture
def backup_path(writable_special_character_workspace, tmp_path):
    """Return a backup with one judgment in the database and one pending in the journal."""
    record_fluency_scores(writable_special_character_workspace, SPECIAL_CHARACTER_NAME, [2])
    writable_special_character_workspace.publish_journal()
    record_fluency_scores(writable_special_character_workspace, SPECIAL_CHARACTER_NAME, [5], rater="bo")
    run_cli(writable_special_character_workspace, "backup", tmp_path / "saved.zip")
    return tmp_path / "saved.zip"


def test_a_restored_workspace_is_complete_and_writable(writable_special_character_workspace, backup_path, tmp_path):
    restored_workspace = Workspace(tmp_path / "restored")
    assert "t." in run_cli(restored_workspace, "restore", backup_path).out
    assert dump_tables(restored_workspace) == dump_tables(writable_special_character_workspace)
    assert get_mean_ratings(restored_workspace) == [3.5]
    assert restored_workspace.public_copy_path.exists()
    record_fluency_scores(restored_workspace, SPECIAL_CHARACTER_NAME, [5], rater="cy")
    add_texts(restored_workspace, {"new": ["ein Hund"] * 6})
    assert get_mean_ratings(restored_workspace) == [4]
    assert len({system.id for system in build_context(restored_workspace).systems}) == 4


def test_terms_corrections_and_saved_views_are_restored(full_sample, workspace, tmp_path):
    copy_workspace(full_sample, workspace.directory)
    before = get_cli_rows(workspace, "report", "sample", "terms")
    term = max(before, key=lambda row: row["equivalents"])["term"]
    lemmas = workspace.open_snapshot().fetch_column(
        "SELECT lemma FROM equivalents WHERE term = $term AND lemma != ''", term=term
    )
    merge_equivalents(
        workspace, build_context(workspace, "sample").testset, term, {lemma: lemma for lemma in lemmas}, lemmas[0]
    )
    run_cli(workspace, "backup", tmp_path / "saved.zip")
    run_cli(restored_workspace := Workspace(tmp_path / "restored"), "restore", tmp_path / "saved.zip")
    assert dump_tables(restored_workspace) == dump_tables(workspace)
    assert dump_tables(restored_workspace)["saved_view"]
    assert (
        get_cli_rows(restored_workspace, "report", "sample", "terms")
        == get_cli_rows(workspace, "report", "sample", "terms")
        != before
    )


def test_restoring_over_data_requires_replace_and_backs_up_the_old_data(
    writable_special_character_workspace, backup_path, tmp_path
):
    backup_contents = dump_tables(writable_special_character_workspace)
    add_texts(writable_special_character_workspace, {"later": ["ein Hund"] * 6})
    record_fluency_scores(writable_special_character_workspace, SPECIAL_CHARACTER_NAME, [5], rater="cy")
    modified_contents = dump_tables(writable_special_character_workspace)
    assert "--replace" in run_cli(writable_special_character_workspace, "restore", backup_path, fails=True).err
    assert (
        dump_tables(writable_special_character_workspace),
        get_mean_ratings(writable_special_character_workspace),
    ) == (modified_contents, [4])

    run_cli(writable_special_character_workspace, "restore", backup_path, "--replace")
    assert (
        dump_tables(writable_special_character_workspace),
        get_mean_ratings(writable_special_character_workspace),
    ) == (backup_contents, [3.5])
    (pre_restore_backup,) = writable_special_character_workspace.directory.glob("before-restore-*.zip")
    run_cli(second_workspace := Workspace(tmp_path / "again"), "restore", pre_restore_backup)
    assert dump_tables(second_workspace) == modified_contents


def test_a_backup_does_not_wait_for_an_import_and_has_none_of_it(writable_special_character_workspace, tmp_path):
    before = dump_tables(writable_special_character_workspace)
    with writable_special_character_workspace.open_transaction() as transaction:
        transaction.execute("DELETE FROM translation")
        run_cli(writable_special_character_workspace, "backup", tmp_path / "saved.zip")
    run_cli(restored_workspace := Workspace(tmp_path / "restored"), "restore", tmp_path / "saved.zip")
    assert dump_tables(restored_workspace) == before


def test_a_backup_holds_no_keys_and_overwrites_nothing(writable_special_character_workspace, backup_path):
    (writable_special_character_workspace.directory / "keys.json").touch()
    backup_contents = backup_path.read_bytes()
    assert "exists" in run_cli(writable_special_character_workspace, "backup", backup_path, fails=True).err
    assert backup_path.read_bytes() == backup_contents
    run_cli(writable_special_character_workspace, "backup", backup_path, "--replace")
    assert not [name for name in zipfile.ZipFile(backup_path).namelist() if "key" in name]


@pytest.mark.parametrize(
    "corrupt", [lambda b: b[: len(b) // 2], lambda b: b[:-9000] + b"rot" * 30 + b[-8910:], lambda b: b"text"]
)
def test_a_corrupt_backup_changes_nothing(writable_special_character_workspace, backup_path, corrupt):
    before = dump_tables(writable_special_character_workspace)
    backup_path.write_bytes(corrupt(backup_path.read_bytes()))
    assert (
        "damaged" in run_cli(writable_special_character_workspace, "restore", backup_path, "--replace", fails=True).err
    )
    assert dump_tables(writable_special_character_workspace) == before


def test_a_backup_that_would_fill_the_disk_is_not_unpacked(workspace, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "huge.zip", "w") as archive:
        archive.writestr("generations/00000001-backup.duckdb", b"")
        archive.infolist()[0].file_size = 10**15
    assert "takes 2,000,000,000 MB" in run_cli(workspace, "restore", path, fails=True).err
    assert not workspace.directory.exists()


def test_a_backup_of_a_newer_format_is_rejected(writable_special_character_workspace, tmp_path):
    with writable_special_character_workspace.open_transaction() as transaction:
        transaction.execute("UPDATE workspace SET format_version = 999")
        transaction.has_changes = True
    run_cli(writable_special_character_workspace, "backup", tmp_path / "saved.zip")
    target = Workspace(tmp_path / "restored")
    assert "Upgrade" in run_cli(target, "restore", tmp_path / "saved.zip", fails=True).err
    assert not target.directory.exists()
