"""A workspace of two segments, and functions that record ratings in the journal as the browser does."""

from tests.support.workspaces import add_texts, build_fluency_change

SOURCES = ["The secret plan is ready.", "Nobody may read it."]
REFERENCE = ["Der geheime Plan ist fertig.", "Niemand darf ihn lesen."]
OUTPUTS = {
    "alpha": ["Der geheime Plan ist bereit.", "Niemand darf es lesen."],
    "beta": ["Ein Plan.", "Keiner."],
}


def populate_minimal_workspace(workspace):
    add_texts(workspace, OUTPUTS, {"ref": REFERENCE}, sources=SOURCES)


def record_rating(workspace, rater, segment, score):
    ((testset, system),) = workspace.open_snapshot().fetch_rows(
        "SELECT testset_id, system_id FROM system WHERE name = 'alpha'"
    )
    workspace.journal.record_changes(testset, build_fluency_change(system, segment, rater, score))


def get_ratings(workspace):
    result_rows = workspace.open_snapshot().fetch_rows("SELECT rater, segment, score FROM rating")
    assert len(result_rows) == len({row[:2] for row in result_rows}), "duplicate rating for a rater and segment"
    return {(rater, segment): score for rater, segment, score in result_rows}
