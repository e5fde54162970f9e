"""A test set small enough to verify manually, and functions that run campaigns on it."""

from mtassay.annotation.answers import record_answers
from mtassay.annotation.assignments import get_rater_assignments
from mtassay.annotation.rubrics import load_rubrics
from mtassay.annotation.tasks import TASKS
from mtassay.db.repositories.campaigns import require_campaign
from tests.support.workspaces import add_texts, build_context, get_cli_rows, run_cli

SOURCES = [
    "The house is very old and grey",
    "Today we go to town",
    "He likes to read the <b>book</b>",
    "=Good morning",
]
REFERENCE = [
    "das Haus ist sehr alt und grau",
    "wir gehen heute in die Stadt",
    "er liest das Buch gern",
    "=Guten Morgen",
]
OUTPUT_A = [
    "das Haus ist sehr alt und grau",
    "wir laufen heute in die Stadt",
    "er liest nun wirklich das Buch gern",
    "=Gute Nacht",
]
OUTPUT_B = [
    "das Häuser ist und grau",
    "wir gehen heute in die Stadt",
    "er liest das <b>Heft</b> gern",
    "=Gute Nacht",
]


def populate_campaign_workspace(workspace):
    """Import two systems. 'zeta-mt' has the lower ID but sorts last, so ID order differs from name order."""
    add_texts(workspace, {"zeta-mt": OUTPUT_B, "alpha-mt": OUTPUT_A}, {"ref": REFERENCE}, sources=SOURCES)


def start_campaign(workspace, kind, *flags, name="c", testset="t", **options):
    raters = ("--rater", "r1", "--rater", "r2")
    return run_cli(workspace, "campaign", "new", testset, name, "--kind", kind, *raters, *flags, **options)


def load_campaign(workspace, name="c", testset="t"):
    context = build_context(workspace, testset)
    return context, require_campaign(context.db, context.testset, name)


def answer_all_items(workspace, rater, get_answer, name="c"):
    """Answer every item assigned to `rater`. `get_answer` takes the displayed texts and returns the rater's input."""
    context, campaign = load_campaign(workspace, name)
    rubrics_by_name, answers = load_rubrics(context.db, context.testset.id), []
    for assignment in get_rater_assignments(context, campaign, rater):
        question = TASKS[campaign.kind].build_question(assignment, rubrics_by_name)
        response = get_answer(*(passage.text for passage in question.translations))
        answers.append((rater, assignment.item, question.control.parse_response(response)))
    record_answers(workspace, context.testset, campaign, answers)


def choose_longer_text(a, b):
    return "A" if len(a) > len(b) else "B" if len(b) > len(a) else "equal"


def query_sorted_rows(workspace, query):
    return sorted(workspace.open_snapshot().fetch_rows(query), key=str)


def query_published_rows(workspace, query):
    """Merge the journal, then run `query`: the SQL views contain only merged entries."""
    workspace.publish_journal()
    return query_sorted_rows(workspace, query)


def get_answer_counts(workspace, name="c"):
    return [(row["answered"], row["items"]) for row in get_cli_rows(workspace, "campaign", "progress", "t", name)]
