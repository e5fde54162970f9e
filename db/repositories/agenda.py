"""Read and write the saved views that make up a meeting's agenda."""

import secrets
from dataclasses import dataclass, replace

from mtassay.core.errors import InputError
from mtassay.db.storage.database import Database
from mtassay.db.storage.journal import NO_TESTSET, RowChange
from mtassay.db.storage.workspace import Workspace


@dataclass(frozen=True)
class SavedView:
    """A saved dashboard view. `query` is the URL's query string, and `position` is its agenda order from 1."""

    view_id: str
    position: int
    title: str
    note: str
    page: str
    query: str


def list_saved_views(db: Database) -> list[SavedView]:
    from mtassay.db.repositories.rows import select_rows

    rows = select_rows(db, "saved_view", ["view_id", "place", "title", "note", "page", "query"])
    return sorted((SavedView(*row) for row in rows), key=lambda view: (view.position, view.view_id))


def add_view(workspace: Workspace, title: str, note: str, page: str, query: str) -> None:
    if not workspace.list_generations():
        raise InputError("The workspace is empty, so there is no view to save.")
    last_position = max((view.position for view in list_saved_views(workspace.open_snapshot())), default=0)
    store_views(workspace, SavedView(secrets.token_hex(4), last_position + 1, title, note, page, query))


def store_views(workspace: Workspace, *views: SavedView) -> None:
    """Add or update `views`. A stored view keeps its query, in which a rename may have changed a name."""
    if not all(view.title.strip() for view in views):
        raise InputError("Give the view a title.")

    def load_queries() -> dict[str, str]:
        return {view.view_id: view.query for view in list_saved_views(workspace.open_snapshot())}

    def check_queries_unchanged() -> None:
        if any(stored_queries.get(view_id, query) != query for view_id, query in load_queries().items()):
            raise InputError("This was not saved, because a system or test set has just been renamed. Try again.")

    stored_queries = load_queries()
    views = tuple(replace(view, query=stored_queries.get(view.view_id, view.query)) for view in views)
    changes = (
        RowChange(
            "saved_view",
            {"view_id": view.view_id},
            [{"place": view.position, "title": view.title, "note": view.note, "page": view.page, "query": view.query}],
        )
        for view in views
    )
    workspace.journal.record_changes(NO_TESTSET, *changes, validate=check_queries_unchanged)


def move_view(workspace: Workspace, view_id: str, offset: int) -> None:
    views = list_saved_views(workspace.open_snapshot())
    view_ids = [view.view_id for view in views]
    if view_id in view_ids:
        index = view_ids.index(view_id)
        views.insert(max(0, index + offset), views.pop(index))
    store_views(workspace, *(replace(view, position=position) for position, view in enumerate(views, 1)))


def remove_view(workspace: Workspace, view_id: str) -> None:
    workspace.journal.record_changes(NO_TESTSET, RowChange("saved_view", {"view_id": view_id}))
