"""A test set of four segments in two documents, and functions that import judgments into it."""

from mtassay.ingest.judgment_records import ScoreOptions
from mtassay.ingest.score_files import read_score_files
from mtassay.ingest.score_import import import_scores
from mtassay.ingest.stored_testset import load_testset_lookup
from tests.support.files import write_text_file
from tests.support.workspaces import add_texts, build_context

SOURCES = ["The dog sleeps.", "It is raining.", "We are leaving.", "Good night."]
SYSTEMS = {
    "smt": ["Der Hund schlafen.", "Es ist regnen.", "Wir gehen.", "Gut Nacht."],
    "nmt": ["Der Hund schläft.", "Es regnet sehr.", "Wir gehen.", "Gute Nacht."],
}
REFERENCE = ["Der Hund schläft.", "Es regnet.", "Wir gehen los.", "Gute Nacht."]


def populate_rating_workspace(workspace):
    columns = {"sources": SOURCES, "documents": ["a", "a", "b", "b"], "keys": ["k1", "k2", "k3", "k4"]}
    add_texts(workspace, SYSTEMS, {"ref": REFERENCE}, **columns)


def write_score_file(workspace, text, name="scores.csv", encoding="utf-8"):
    return write_text_file(workspace.directory.with_name(name), text, encoding)


def parse_score_text(workspace, text, name="scores.csv", encoding="utf-8", **options):
    """Parse `text` as a judgment file and return its judgments without storing them."""
    context = build_context(workspace)
    path = write_score_file(workspace, text, name, encoding)
    return read_score_files([path], ScoreOptions(**options), load_testset_lookup(context.db, context.testset))


def get_scores_by_key(judgments):
    return {
        (score_set.name, score.system, score.segment or score.document, score.rater): score.value
        for score_set in judgments.score_sets
        for score in score_set.scores
    }


def import_score_text(workspace, text, name="scores.csv", may_replace=False, **options):
    return import_scores(
        workspace, "t", [write_score_file(workspace, text, name)], ScoreOptions(**options), may_replace
    )
