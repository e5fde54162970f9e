"""Journal entries are visible immediately, and are unchanged after they are merged into the database."""

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mtassay.core.errors import InputError
from mtassay.db.repositories.catalog import require_testset
from mtassay.db.storage.journal import RowChange
from mtassay.db.storage.snapshot import SnapshotReleasedError, release_snapshots_on_exit
from mtassay.jobs.runner import run_jobs
from mtassay.server.revision import get_revision
from tests.support.journal_ratings import get_ratings, record_rating

SPECIAL_CHARACTER_NAMES = ["it's $x", 'a "b" \\ c', "007", "null", "nul\0l", "中文 😀\n\u2028"]


def test_an_entry_is_visible_immediately_and_after_the_merge(minimal_workspace):
    before = minimal_workspace.open_snapshot()
    for segment, rater in enumerate(SPECIAL_CHARACTER_NAMES):
        record_rating(minimal_workspace, rater, segment % 2 + 1, segment + 0.1)
    expected = {(rater, segment % 2 + 1): segment + 0.1 for segment, rater in enumerate(SPECIAL_CHARACTER_NAMES)}
    revision = require_testset(minimal_workspace.open_snapshot(), "t").judgment_revision
    assert get_ratings(minimal_workspace) == expected
    assert before.fetch_value("SELECT count(*) FROM rating") == 0
    assert revision != require_testset(before, "t").judgment_revision
    minimal_workspace.publish_journal()
    assert get_ratings(minimal_workspace) == expected
    assert minimal_workspace.journal.read_entries_after(0) == []
    assert require_testset(minimal_workspace.open_snapshot(), "t").judgment_revision == revision, (
        "a merge must not invalidate caches"
    )


def test_any_sequence_of_changes_and_merges_matches_a_list_model(minimal_workspace):
    keys = st.fixed_dictionaries({"rater": st.sampled_from("ab")}, optional={"segment": st.sampled_from([1, 2, None])})
    change = st.tuples(keys, st.lists(st.integers(0, 9), max_size=2))

    @settings(max_examples=12)
    @given(st.lists(change, min_size=1, max_size=8), st.integers(0, 8))
    def check_against_model(changes, merge_step):
        minimal_workspace.journal.record_changes(1, RowChange("rating", {}))
        expected = []
        for step, (key, scores) in enumerate(changes):
            rows = [{"system_id": 3, "criterion": "c", "segment": 1, "score": s, **key} for s in scores]
            minimal_workspace.journal.record_changes(1, RowChange("rating", key, rows))
            expected = [row for row in expected if not key.items() <= row.items()] + rows
            if step == merge_step:
                minimal_workspace.publish_journal()
        result_rows = minimal_workspace.open_snapshot().fetch_rows(
            "SELECT rater, coalesce(segment, 0), score FROM rating"
        )
        assert sorted(result_rows) == sorted((r["rater"], r["segment"] or 0, r["score"]) for r in expected)

    check_against_model()


@pytest.mark.parametrize(
    "invalid_fields", [{"score": None}, {"score": "3"}, {"score": float("nan")}, {"segment": 2**31}, {"colour": 1}]
)
def test_an_invalid_row_rejects_the_entire_write(minimal_workspace, invalid_fields):
    row = {"system_id": 3, "segment": 1, "criterion": "c", "score": 3}
    with pytest.raises(ValueError):
        minimal_workspace.journal.record_changes(
            1, RowChange("rating", {"rater": "a"}, [row]), RowChange("rating", {"rater": "b"}, [row | invalid_fields])
        )
    assert get_ratings(minimal_workspace) == {}


def test_a_recreated_journal_is_not_treated_as_merged(minimal_workspace):
    record_rating(minimal_workspace, "a", 1, 1)
    minimal_workspace.publish_journal()
    minimal_workspace.journal.path.unlink()
    record_rating(minimal_workspace, "b", 1, 2)
    assert get_ratings(minimal_workspace) == {("a", 1): 1, ("b", 1): 2}


def test_only_imports_trigger_a_page_refresh(minimal_workspace, monkeypatch):
    monkeypatch.setenv("MTASSAY_WORKSPACE", str(minimal_workspace.directory))
    before = get_revision()
    record_rating(minimal_workspace, "a", 1, 4)
    minimal_workspace.publish_journal()
    run_jobs(minimal_workspace)
    assert get_revision() == before
    with minimal_workspace.open_transaction() as transaction:
        transaction.mark_changed(1, texts_changed=False)
    assert get_revision() != before


def test_a_released_snapshot_closes_its_generation_and_cannot_be_queried(minimal_workspace):
    with release_snapshots_on_exit():
        released_db, old_generation = minimal_workspace.open_snapshot(), minimal_workspace.list_generations()[-1]
    record_rating(minimal_workspace, "a", 1, 4)
    minimal_workspace.publish_journal()
    minimal_workspace.open_snapshot()
    assert str(old_generation) not in [file.path for file in psutil.Process().open_files()]
    with pytest.raises(SnapshotReleasedError):
        released_db.fetch_column("SELECT rater FROM rating")


def test_a_judgment_made_during_an_import_is_kept(minimal_workspace):
    with minimal_workspace.open_transaction() as transaction:
        record_rating(minimal_workspace, "a", 1, 4)
        transaction.mark_changed(1)
    assert get_ratings(minimal_workspace) == {("a", 1): 4}


def test_judgments_are_rejected_while_their_text_is_being_replaced(minimal_workspace):
    with minimal_workspace.open_transaction() as transaction:
        record_rating(minimal_workspace, "early", 1, 4)
        transaction.freeze_judgments(1)
        assert transaction.fetch_column("SELECT rater FROM rating") == ["early"]
        with pytest.raises(InputError, match="not saved"):
            record_rating(minimal_workspace, "late", 1, 5)
    record_rating(minimal_workspace, "later", 1, 3)
    assert get_ratings(minimal_workspace) == {("early", 1): 4, ("later", 1): 3}
