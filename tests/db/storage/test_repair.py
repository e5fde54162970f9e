"""`repair` recovers the newest intact state, keeps the damaged files and reports what is lost."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

from mtassay.core.file_operations import remove_path
from mtassay.core.languages import LanguagePair
from mtassay.db.repositories.agenda import add_view
from mtassay.db.repositories.catalog import list_systems, require_system
from mtassay.db.repositories.deletion import delete_system_rows
from mtassay.db.schema.base import DERIVED, metadata
from mtassay.db.storage.connections import drop_cached_connection
from mtassay.db.storage.inventory import TABLE_LABELS
from mtassay.db.storage.repair import repair_workspace
from mtassay.db.storage.workspace import Workspace
from mtassay.ingest.pipeline import import_batch
from mtassay.ingest.records import ImportBatch, SystemRecord
from tests.support import damage
from tests.support.damage import GENERATION_DAMAGE, apply_damage, read_files, read_tables
from tests.support.fault_injection import add_system
from tests.support.journal_ratings import get_ratings, record_rating
from tests.support.workspaces import copy_workspace, run_cli

FORMAT_1_BACKUP = Path(__file__).parents[2] / "fixtures" / "format-1.zip"

pytestmark = pytest.mark.usefixtures("windows_file_rules")


def import_without_jobs(workspace, testset_name, system_name, lines):
    """Leave the import in the newest generation only. Jobs would publish another."""
    batch = ImportBatch(len(lines), LanguagePair("en", "de"), systems=[SystemRecord(system_name, lines, system_name)])
    import_batch(workspace, testset_name, batch, may_replace=True)


def destroy_newest_state(workspace):
    apply_damage(workspace, "generation", damage.truncate_to_half)
    damage.truncate_to_half(workspace.public_copy_path)


def test_an_intact_workspace_is_not_changed(rated_workspace):
    files_before = read_files(rated_workspace.directory)
    assert "Nothing was changed" in run_cli(rated_workspace, "repair").out
    assert read_files(rated_workspace.directory) == files_before


def test_a_missing_workspace_is_not_created(workspace):
    assert "no workspace" in run_cli(workspace, "repair", fails=True).err
    assert not workspace.directory.exists()


@pytest.mark.parametrize("damage_file", GENERATION_DAMAGE)
def test_the_public_copy_replaces_a_damaged_generation(rated_workspace, damage_file):
    add_system(rated_workspace, "new")
    record_rating(rated_workspace, "last", 1, 2)
    expected = read_tables(rated_workspace)
    path = apply_damage(rated_workspace, "generation", damage_file)
    damaged_contents = [path.read_bytes()] if path.exists() else []
    report = repair_workspace(rated_workspace)
    assert ([error.path for error in report.damage], report.source) == ([path], rated_workspace.public_copy_path)
    assert report.losses == []
    assert read_tables(rated_workspace) == expected
    assert [file.read_bytes() for file in rated_workspace.directory.glob("damaged-*/generations/*")] == damaged_contents
    assert repair_workspace(rated_workspace) is None
    assert not list(rated_workspace.directory.glob("changed-*"))


def test_the_previous_generation_and_the_journal_recover_every_rating(rated_workspace):
    expected = read_tables(rated_workspace)
    for _ in range(2):  # the repaired generation is recoverable too
        destroy_newest_state(rated_workspace)
        report = repair_workspace(rated_workspace)
        assert (report.replayed_entry_count, report.losses) == (2, [])
        assert read_tables(rated_workspace) == expected


def test_folded_entries_are_deleted_once_the_previous_generation_has_them(rated_workspace):
    for name in ("first", "second"):
        add_system(rated_workspace, name)
    assert rated_workspace.journal.read_all_entries() == []


def test_a_lost_import_is_named_and_its_ids_are_not_reused(rated_workspace):
    import_without_jobs(rated_workspace, "other", "gamma", ["x", "y", "z"])
    last_id = rated_workspace.open_snapshot().fetch_value("SELECT last_id FROM workspace")
    destroy_newest_state(rated_workspace)
    assert repair_workspace(rated_workspace).losses == [
        "Test set 'other': the whole test set.",
        "Test set 'other': system 'gamma'.",
        "Test set 'other': changes to segments (3 before the damage, 0 now).",
    ]
    assert rated_workspace.open_snapshot().fetch_value("SELECT last_id FROM workspace") == last_id
    assert get_ratings(rated_workspace) == {("folded", 1): 4, ("pending", 2): 5}


@pytest.mark.parametrize(
    ("statement", "expected_loss"),
    [
        ("UPDATE rating SET score = 1", "changes to the values of existing ratings"),
        ("UPDATE system SET name = 'b' WHERE name = 'beta'", "the renaming of system 'b'"),
    ],
)
def test_a_lost_edit_is_named(rated_workspace, statement, expected_loss):
    with rated_workspace.open_transaction() as draft:
        draft.execute(statement)
    destroy_newest_state(rated_workspace)
    (loss,) = repair_workspace(rated_workspace).losses
    assert expected_loss in loss


def test_a_lost_removal_is_named(rated_workspace):
    with rated_workspace.open_transaction() as draft:
        delete_system_rows(draft, require_system(list_systems(draft, 1), "beta"))
    destroy_newest_state(rated_workspace)
    assert repair_workspace(rated_workspace).losses == ["Test set 't': the removal of system 'beta'."]


def test_a_rating_of_lost_text_is_not_attached_to_the_older_text(rated_workspace):
    import_without_jobs(rated_workspace, "t", "alpha", ["Etwas anderes.", "Noch etwas."])
    record_rating(rated_workspace, "after", 1, 1)
    add_view(rated_workspace, "Ranking", "", "overview", "")
    destroy_newest_state(rated_workspace)
    report = repair_workspace(rated_workspace)
    assert "Test set 't': the replacement of the text of system 'alpha'." in report.losses
    assert get_ratings(rated_workspace) == {("folded", 1): 4, ("pending", 2): 5}
    assert rated_workspace.open_snapshot().fetch_column("SELECT title FROM saved_view") == ["Ranking"]
    (entry,) = json.loads((report.damaged_directory / "unapplied-journal-entries.json").read_bytes())
    assert entry["key"]["rater"] == "after"


def test_a_damaged_previous_generation_is_set_aside(rated_workspace):
    expected, previous = read_tables(rated_workspace), rated_workspace.list_generations()[0]
    damage.truncate_to_half(previous)
    assert repair_workspace(rated_workspace).losses == []
    assert read_tables(rated_workspace) == expected
    assert previous not in rated_workspace.list_generations()


def test_a_journal_with_a_damaged_header_loses_nothing(rated_workspace):
    record_rating(rated_workspace, "long " * 3000, 1, 3)  # spans overflow pages
    expected = get_ratings(rated_workspace)
    apply_damage(rated_workspace, "journal", damage.corrupt_header)
    report = repair_workspace(rated_workspace)
    assert (report.losses, get_ratings(rated_workspace)) == ([], expected)
    assert (report.damaged_directory / "journal.sqlite").exists()
    record_rating(rated_workspace, "new", 1, 2)
    assert get_ratings(rated_workspace) == expected | {("new", 1): 2}


@pytest.mark.parametrize("damage_file", [damage.truncate_to_half, lambda path: damage.flip_byte(path, -50)])
def test_the_lost_entries_of_a_damaged_journal_are_counted(rated_workspace, damage_file):
    for index in range(100):
        record_rating(rated_workspace, f"rater {index}", 1, 3)
    expected = get_ratings(rated_workspace)
    apply_damage(rated_workspace, "journal", damage_file)
    (loss,) = repair_workspace(rated_workspace).losses
    recovered = get_ratings(rated_workspace)
    assert recovered.items() < expected.items() and len(recovered) > 20
    assert loss.endswith(f": {len(expected) - len(recovered)}.")


def test_an_empty_journal_is_reported_as_an_unknown_loss(rated_workspace):
    apply_damage(rated_workspace, "journal", damage.truncate_to_zero)
    (loss,) = repair_workspace(rated_workspace).losses
    assert "an unknown number" in loss
    assert get_ratings(rated_workspace) == {("folded", 1): 4}


def test_a_lone_public_copy_becomes_a_workspace(rated_workspace, tmp_path):
    rated_workspace.publish_journal()
    lone = Workspace(tmp_path / "lone")
    lone.directory.mkdir()
    shutil.copy(rated_workspace.public_copy_path, lone.directory)
    for command in (["list"], ["backup", tmp_path / "saved.zip"], ["demo"]):
        assert "mtassay repair" in run_cli(lone, *command, fails=True).err
    run_cli(lone, "repair")
    assert read_tables(lone) == read_tables(rated_workspace)
    record_rating(lone, "new", 1, 2)
    add_system(lone, "new")
    assert len(get_ratings(lone)) == 3


def test_nothing_is_changed_if_no_database_is_intact(rated_workspace):
    for path in (*rated_workspace.list_generations(), rated_workspace.public_copy_path):
        damage.truncate_to_half(path)
    files_before = read_files(rated_workspace.directory)
    assert "mtassay restore" in run_cli(rated_workspace, "repair", fails=True).err
    assert read_files(rated_workspace.directory) == files_before


@pytest.mark.parametrize("damage_file", [damage.truncate_to_half, damage.truncate_to_zero])
def test_a_workspace_without_manifests_is_recovered_from_its_public_copy(rated_workspace, damage_file):
    expected = read_tables(rated_workspace)
    remove_path(rated_workspace.directory / "manifests")
    apply_damage(rated_workspace, "generation", damage_file)
    assert repair_workspace(rated_workspace).losses == []
    assert read_tables(rated_workspace) == expected


def test_a_journal_of_the_first_release_is_salvaged(workspace, tmp_path):
    with zipfile.ZipFile(FORMAT_1_BACKUP) as archive:
        archive.extractall(workspace.directory)
    expected = read_tables(copy_workspace(workspace, tmp_path / "migrated"))
    drop_cached_connection()
    damage.corrupt_header(workspace.journal.path)
    assert repair_workspace(workspace).replayed_entry_count > 0
    assert read_tables(workspace) == expected


def test_the_inventory_covers_every_table_that_is_not_recomputed():
    recorded_separately = {"workspace", "testset", "system", "import_record", "outside_scoring"}
    recomputed = {"word", "job_fingerprint", "term", "term_occurrence", "top_term"}
    recomputed |= {"source_sentence", "listed_word", "source_index"}
    stored = {table.name for table in metadata.tables.values() if table.info != DERIVED}
    assert stored - recorded_separately - recomputed <= set(TABLE_LABELS)
