"""Selectors for systems and test sets that several pages share."""

from streamlit.delta_generator import DeltaGenerator

from mtassay.db.repositories.catalog import System, TestSet, list_testsets, require_system
from mtassay.db.storage.database import Database
from mtassay.measures.metrics.score_definition import ScoreDefinition
from mtassay.pages.components import widgets
from mtassay.queries.core.context import QueryContext
from mtassay.queries.scores.leaderboard import list_output_names_by_score


def select_testset(db: Database) -> TestSet:
    """Render a test set selector for a page without the sidebar. `db` must contain at least one test set."""
    testsets_by_name = {testset.name: testset for testset in list_testsets(db)}
    return testsets_by_name[widgets.select_one("Test set", "testset", list(testsets_by_name), width=400)]


def select_system_pair(
    context: QueryContext, definition: ScoreDefinition, left: DeltaGenerator, right: DeltaGenerator
) -> tuple[System, System]:
    """Render selectors for systems A and B in `left` and `right`. The defaults are the two best on `definition`."""
    names, ranked_names = [system.name for system in context.outputs], list_output_names_by_score(context, definition)
    with left:
        name_a = widgets.select_one("System A", "a", names, ranked_names[0])
    with right:
        name_b = widgets.select_one(
            "System B",
            "b",
            [name for name in names if name != name_a],
            next(name for name in ranked_names if name != name_a),
        )
    return require_system(context.outputs, name_a), require_system(context.outputs, name_b)


def select_reference(context: QueryContext) -> System | None:
    """Return the reference to compare the systems with. Render a selector only if there are several references."""
    if len(context.references) < 2:
        return next(iter(context.references), None)
    names = [system.name for system in context.references]
    return require_system(context.references, widgets.select_one("Human translation", "human", names, width=280))
