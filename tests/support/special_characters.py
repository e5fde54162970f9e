"""A small test set whose names and texts need escaping in every output format."""

from mtassay.db.storage.journal import RowChange
from tests.support.workspaces import add_texts, build_context, build_fluency_change

SPECIAL_CHARACTER_NAME = "a_b & c, 50%"
MARKUP_NAME = "<script>alert(1)</script> **$x$**"
MARKUP_TEXT = "<script>alert(1)</script> **bold** $x$ :red[a] ![image](picture.png)"

SOURCES = [f"Source {n} says {MARKUP_TEXT}" for n in range(6)]
REFERENCE = [f"der kleine Hund {n} läuft heute schnell nach Hause" for n in range(6)]
SYSTEMS = {
    SPECIAL_CHARACTER_NAME: [f"der kleine Hund {n} läuft heute nach Hause" for n in range(6)],
    MARKUP_NAME: ["=1+1", "+49 30", "-2 Grad", "@alle", MARKUP_TEXT, "<r>ein Hund</r>"],
}


def populate_special_character_workspace(workspace):
    domains = ["news"] * 3 + ["<b>chat</b>"] * 3
    add_texts(workspace, SYSTEMS, {"ref": REFERENCE}, sources=SOURCES, domains=domains, documents=domains)


def record_fluency_scores(workspace, system, scores, rater="ana", name="t"):
    """Record fluency `scores` for the first segments of `system` in the journal, as the browser does."""
    context = build_context(workspace, name)
    system_id = next(s.id for s in context.systems if s.name == system)
    workspace.journal.record_changes(
        context.testset.id,
        RowChange("criterion", {"criterion": "fluency"}, [{"low": 1, "high": 5, "direction": 1}]),
        RowChange("rater", {"rater": rater}, [{"is_model": False}]),
        *(build_fluency_change(system_id, n, rater, score) for n, score in enumerate(scores, 1)),
    )
