"""No write, bulk or through the journal, can violate a declared key, and no journal entry can block a fold."""

import json

import duckdb
import pytest

from mtassay.core.errors import InputError, StorageError
from mtassay.db.repositories.catalog import list_systems, require_system
from mtassay.db.repositories.deletion import delete_system_rows
from mtassay.db.storage.journal import Journal, RowChange
from tests.support.journal_ratings import get_ratings, record_rating
from tests.support.workspaces import build_fluency_change, get_cli_rows

TESTSET_ID, ALPHA_ID, MISSING_ID = 1, 3, 99
RATING = {"testset_id": TESTSET_ID, "segment": 1, "criterion": "c", "rater": "r", "score": 1}
INVALID_CHANGES = [
    build_fluency_change(MISSING_ID, 1, "bad", 1),
    RowChange(
        "preference",
        {"a_system_id": ALPHA_ID, "b_system_id": MISSING_ID},
        [{"segment": 1, "rater": "bad", "choice": 1}],
    ),
    build_fluency_change(ALPHA_ID, 1, "bad", None),
    build_fluency_change(ALPHA_ID, "one", "bad", 1),
    RowChange("rating", {"colour": "red"}),
    RowChange("system", {"system_id": ALPHA_ID}),
    RowChange("no such table", {}),
    RowChange("rater", {"rater": "bad"}, [{"is_model": False}, {"is_model": True}]),
]


@pytest.mark.parametrize(
    ("write", "expected_message"),
    [
        (lambda db: db.insert_row("rating", system_id=MISSING_ID, **RATING), "system with ID 99"),
        (lambda db: db.execute("UPDATE rating SET system_id = 99"), "system with ID 99"),
        (lambda db: db.execute("DELETE FROM system WHERE name = 'beta'"), "system with ID 4"),
        (lambda db: db.insert_row("rater", testset_id=MISSING_ID, rater="r", is_model=False), "testset with ID 99"),
        (lambda db: db.insert_columns("word", {"word_id": [0], "form": ["x"]}, testset_id=TESTSET_ID), "twice"),
    ],
)
def test_a_bulk_write_that_violates_a_key_changes_nothing(rated_workspace, write, expected_message):
    generations = rated_workspace.list_generations()
    with pytest.raises(StorageError, match=expected_message), rated_workspace.open_transaction() as transaction:
        write(transaction)
    assert rated_workspace.list_generations() == generations


def test_duckdb_enforces_the_ids_of_systems(rated_workspace):
    with pytest.raises(duckdb.ConstraintException), rated_workspace.open_transaction() as transaction:
        transaction.execute("INSERT INTO system FROM system")


def test_the_journal_rejects_invalid_changes(rated_workspace):
    entries = rated_workspace.journal.read_all_entries()
    for change in INVALID_CHANGES:
        with pytest.raises((InputError, ValueError)):
            rated_workspace.journal.record_changes(TESTSET_ID, change)
    assert rated_workspace.journal.read_all_entries() == entries


def test_a_judgment_that_races_with_the_removal_of_its_system_is_archived_or_rejected(rated_workspace):
    def rate_alpha(rater):
        rated_workspace.journal.record_changes(TESTSET_ID, build_fluency_change(ALPHA_ID, 1, rater, 3))

    with rated_workspace.open_transaction() as transaction:
        rate_alpha("before")
        delete_system_rows(transaction, require_system(list_systems(transaction, TESTSET_ID), "alpha"))
        with pytest.raises(InputError, match="being changed"):
            rate_alpha("during")
    with pytest.raises(InputError, match="has been removed"):
        rate_alpha("after")
    archived = rated_workspace.open_snapshot().fetch_column("SELECT judgment ->> 'rater' FROM set_aside_judgments")
    assert (get_ratings(rated_workspace), sorted(archived)) == ({}, ["before", "folded", "pending"])


def test_invalid_entries_are_set_aside_and_block_neither_reads_nor_folds(rated_workspace):
    Journal(rated_workspace.journal.path).record_changes(TESTSET_ID, *INVALID_CHANGES)  # without validation
    record_rating(rated_workspace, "later", 1, 2)
    expected = {("folded", 1): 4, ("pending", 2): 5, ("later", 1): 2}
    assert get_ratings(rated_workspace) == expected
    rated_workspace.publish_journal()
    assert get_ratings(rated_workspace) == expected
    assert rated_workspace.journal.read_entries_after(0) == []
    archived = rated_workspace.open_snapshot().fetch_column("SELECT judgment FROM set_aside_judgments")
    assert sorted(json.loads(entry)["table"] for entry in archived) == sorted(c.table for c in INVALID_CHANGES)


def test_a_users_temporary_table_does_not_affect_the_views(rated_workspace):
    query = "CREATE TEMP TABLE rating AS SELECT 1; SELECT rater FROM ratings ORDER BY ALL"
    assert get_cli_rows(rated_workspace, "sql", query) == [{"rater": "folded"}, {"rater": "pending"}]
