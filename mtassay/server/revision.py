"""The endpoint that an open page polls to detect imports.

Raters' answers do not change the revision, or the page would rerun continually.
"""

import hashlib
from functools import lru_cache
from pathlib import Path

from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.routing import Route

from mtassay.core.errors import MTAssayError
from mtassay.db.storage.workspace import Workspace
from mtassay.server.settings import get_workspace

REVISION_PATH = "/workspace/revision"


def get_revision() -> str:
    """Return a hash that every import changes, and that journal compaction and background tasks do not."""
    workspace = get_workspace()
    try:
        return _compute_revision(workspace.directory, *workspace.list_generations()[-1:])
    except MTAssayError:
        return "unreadable"  # the page shows the error


@lru_cache(maxsize=1)
def _compute_revision(directory: Path, *_generation: Path) -> str:
    query = "SELECT name, split_part(judgment_revision, '.', 1) FROM testset ORDER BY name"
    rows = Workspace(directory).open_snapshot().fetch_rows(query)
    return hashlib.sha256(repr(rows).encode()).hexdigest()


def _handle_revision_request(_: Request) -> PlainTextResponse:
    return PlainTextResponse(get_revision())


REVISION_ROUTE = Route(REVISION_PATH, _handle_revision_request)
