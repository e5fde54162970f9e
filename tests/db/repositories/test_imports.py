"""Each import has a record that its rows point to."""

from datetime import UTC, datetime

from mtassay.db.repositories.imports import list_imports
from tests.support.files import write_text_file
from tests.support.journal_ratings import OUTPUTS, populate_minimal_workspace
from tests.support.workspaces import add_texts, import_score_table, run_cli


def get_import_ids(workspace, table, column):
    return set(workspace.open_snapshot().fetch_rows(f"SELECT {column}, import_id FROM {table}"))


def test_rows_point_to_the_import_that_wrote_them(rated_workspace, tmp_path):
    start_time = datetime.now(UTC).replace(tzinfo=None)
    add_texts(rated_workspace, OUTPUTS | {"beta": ["Neu.", "Keiner."]}, may_replace=True)
    import_score_table(rated_workspace, "system,segment,rater,score\nalpha,1,r1,3\n", "--criterion", "c")
    import_score_table(rated_workspace, "system,segment,rater,score\nalpha,1,r1,3\nalpha,1,r2,4\n", "--criterion", "c")
    import_score_table(rated_workspace, "system,segment,score\nalpha,1,0.5\n", "--metric", "COMET")
    run_cli(rated_workspace, "import-glossary", "t", write_text_file(tmp_path / "g.csv", "en,de\nplan,Plan\n"))

    assert get_import_ids(rated_workspace, "segment", "segment") == {(1, 1), (2, 1)}
    assert get_import_ids(rated_workspace, "system", "name") == {("ref", 1), ("alpha", 1), ("beta", 2)}
    assert get_import_ids(rated_workspace, "translation", "system_id") == {(2, 1), (3, 1), (4, 2)}
    assert get_import_ids(rated_workspace, "rating", "rater") == {
        ("folded", None),
        ("pending", None),
        ("r1", 3),
        ("r2", 4),
    }
    assert get_import_ids(rated_workspace, "outside_score", "metric") == {("COMET", 5)}
    assert get_import_ids(rated_workspace, "glossary_entry", "source_term") == {("plan", 6)}
    records = list_imports(rated_workspace.open_snapshot(), 1)
    assert [record.import_id for record in records] == [1, 2, 3, 4, 5, 6]
    assert (records[1].added, records[1].replaced) == ([], ["beta"])
    assert (records[4].origins, records[4].added) == ([str(tmp_path / "scores.csv")], ["COMET (1 scores)"])
    assert records[0].imported_at < start_time <= records[1].imported_at


def test_an_import_that_changes_nothing_has_no_record(rated_workspace):
    populate_minimal_workspace(rated_workspace)  # it still publishes the pending rating
    assert len(list_imports(rated_workspace.open_snapshot(), 1)) == 1
