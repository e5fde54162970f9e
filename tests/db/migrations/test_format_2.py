"""What the migration adds to the contents that `tests.regression.test_format_1` compares."""

import duckdb
import pytest

from mtassay.db.repositories.catalog import list_testsets
from mtassay.db.repositories.imports import list_imports
from mtassay.db.storage.connections import drop_cached_connection, open_cursor
from mtassay.db.storage.journal import RowChange
from mtassay.db.storage.repair import repair_workspace
from mtassay.jobs.runner import find_pending_jobs
from mtassay.queries.core.metric_signatures import get_metric_signatures
from mtassay.queries.scores.corpus_scores import build_score_table
from tests.regression.test_format_1 import extract_fixture
from tests.support.damage import apply_damage, read_tables, truncate_to_half
from tests.support.workspaces import add_texts, build_context, copy_workspace, create_workspace_fixtures, run_cli


def add_migrated_fixture(workspace):
    extract_fixture("format-1-complete", workspace)
    workspace.publish_journal()
    drop_cached_connection()


migrated_workspace, writable_migrated_workspace = create_workspace_fixtures("migrated", add_migrated_fixture)


def get_pending_jobs(workspace):
    db = workspace.open_snapshot()
    return {testset.name: set(jobs) for testset in list_testsets(db) if (jobs := find_pending_jobs(db, testset))}


def edit_format_1(workspace, sql):
    extract_fixture("format-1-complete", workspace)
    with duckdb.connect(workspace.list_generations()[-1]) as connection:
        connection.execute(sql)


def test_no_job_is_pending(migrated_workspace):
    assert get_pending_jobs(migrated_workspace) == {}


def test_the_constraints_equal_those_of_a_new_workspace(migrated_workspace):
    query = "SELECT table_name, constraint_type, constraint_column_names FROM duckdb_constraints() ORDER BY ALL"
    assert migrated_workspace.open_snapshot().fetch_rows(query) == open_cursor(None).execute(query).fetchall()


def test_imported_rows_point_to_one_record_and_judgments_to_none(migrated_workspace):
    db = migrated_workspace.open_snapshot()
    assert [(record.import_id, record.imported_at) for record in list_imports(db, 1)] == [(1, None)]
    for table, expected_id in {"translation": 1, "outside_score": 1, "glossary_entry": 1, "rating": None}.items():
        assert db.fetch_column(f"SELECT DISTINCT import_id FROM {table}") == [expected_id]


def test_unfinished_jobs_stay_pending_and_orphaned_judgments_are_set_aside(workspace):
    edit_format_1(
        workspace,
        """UPDATE store.term_work SET basis = 'stale' WHERE job = 'checking' AND testset_id = 1;
        INSERT INTO store.rating VALUES (1, 999, 1, NULL, 'da', 'orphan', 50)""",
    )
    assert get_pending_jobs(workspace) == {"kitchen": {"glossary_check"}}
    query = "SELECT judgment ->> 'score' FROM set_aside_judgments WHERE (judgment ->> 'rater') = 'orphan'"
    assert workspace.open_snapshot().fetch_column(query) == ["50.0"]


def test_imported_scores_stop_counting_when_a_reference_is_replaced(writable_migrated_workspace):
    add_texts(writable_migrated_workspace, {}, {"refB": ["Neu."] * 60}, "kitchen", may_replace=True)
    table = build_score_table(build_context(writable_migrated_workspace, "kitchen"))
    assert not {"COMET", "MetricX"} & table.data.keys()
    assert any(note.startswith("COMET is left out") for note in table.notes)


def test_repair_makes_a_workspace_from_a_lone_copy_in_format_1(workspace, migrated_workspace):
    extract_fixture("format-1-complete", workspace)
    workspace.list_generations()[-1].rename(workspace.public_copy_path)
    assert repair_workspace(workspace).replayed_entry_count == 17
    assert read_tables(workspace) == read_tables(migrated_workspace)


@pytest.mark.parametrize("has_manifest", [True, False])
def test_repair_recovers_the_first_generation_in_format_2_from_format_1(
    writable_migrated_workspace, tmp_path, has_manifest
):
    workspace = writable_migrated_workspace
    key = {"system_id": 2, "segment": 1, "document": None, "criterion": "da", "rater": "timed"}
    workspace.journal.record_changes(1, RowChange("rating", key, [{"score": 1, "seconds_spent": 2.5, "comment": "x"}]))
    expected = read_tables(copy_workspace(workspace, tmp_path / "intact"))
    generation = apply_damage(workspace, "generation", truncate_to_half)
    if has_manifest:
        truncate_to_half(workspace.public_copy_path)
    else:
        truncate_to_half(workspace.directory / "manifests" / f"{generation.stem}.json")
    assert repair_workspace(workspace).losses == []
    assert read_tables(workspace) == expected


def test_migrated_signatures_have_a_version(migrated_workspace):
    signatures = get_metric_signatures(build_context(migrated_workspace, "kitchen"))
    assert len(signatures) == 9 and all(signature.count("|version:mtassay-") == 1 for signature in signatures)


def test_only_penalties_that_charged_for_a_creative_reinterpretation_change(workspace):
    edit_format_1(
        workspace,
        """CREATE TEMP TABLE review AS SELECT 1 AS testset_id, 1 AS segment, 'mqm' AS criterion, *,
            (SELECT min(system_id) FROM store.system WHERE testset_id = 1) AS system_id
        FROM (VALUES ('x-computed', 5.1), ('x-imported', 7)) reviews(rater, score);
        INSERT INTO store.rating BY NAME FROM review;
        INSERT INTO store.error_mark BY NAME SELECT * EXCLUDE (score), 1 AS count FROM review,
            (VALUES ('Accuracy/Creative Reinterpretation', 'major'), ('Fluency/Punctuation', 'minor'))
            marks(category, severity)""",
    )
    query = "SELECT score FROM rating WHERE rater LIKE 'x-%' ORDER BY rater"
    assert workspace.open_snapshot().fetch_column(query) == [0.1, 7]


def test_scores_are_recomputed_only_in_a_test_set_with_a_long_segment(workspace):
    edit_format_1(workspace, "UPDATE store.statistics SET ter_stats = [9, 501] WHERE testset_id = 1 AND segment = 1")
    assert get_pending_jobs(workspace) == {"kitchen": {"lexical_metrics"}}
    run_cli(workspace, "report", "kitchen", "scores")
    assert workspace.open_snapshot().fetch_value("SELECT max(ter_stats[2]) FROM segment_score") < 500
