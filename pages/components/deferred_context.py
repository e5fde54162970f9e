"""Query contexts for code that runs after a page's snapshot was released: callbacks and deferred downloads."""

from mtassay.db.repositories.catalog import require_system
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.selection import Selection
from mtassay.server.settings import get_workspace


def open_context(selection: Selection, *required_systems: str) -> QueryContext:
    """Resolve `selection` on a new snapshot. Raise `InputError` if it or any of `required_systems` no longer exists."""
    context = QueryContext.from_selection(get_workspace().open_snapshot(), selection)
    for name in required_systems:
        require_system(context.systems, name)
    return context
