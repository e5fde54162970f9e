"""A workspace: the directory that holds test sets, their translations and their judgments."""

from mtassay.api.arguments import PathArgument, make_argument_error, parse_path
from mtassay.api.workspace_campaigns import CampaignMethods
from mtassay.api.workspace_edits import EditMethods
from mtassay.api.workspace_exports import ExportMethods
from mtassay.api.workspace_imports import ImportMethods
from mtassay.api.workspace_keys import AccessKeyMethods
from mtassay.api.workspace_queries import QueryMethods
from mtassay.core.errors import InputError
from mtassay.core.progress import ProgressCallback, ignore_progress


class Workspace(ImportMethods, QueryMethods, EditMethods, ExportMethods, AccessKeyMethods, CampaignMethods):
    """Get one from `open_workspace`. Each call reads the newest state, so there is nothing to refresh or to close."""


def open_workspace(directory: PathArgument | None = None, *, progress: ProgressCallback | None = None) -> Workspace:
    """Return the workspace in `directory`: by default $MTASSAY_WORKSPACE, else ./mtassay-data.

    The first import creates it. `progress` is called during slow work with the step's name and the fraction done.
    """
    from mtassay.db.storage.workspace import Workspace as Storage

    path = Storage(None if directory is None else parse_path("directory", directory)).directory
    if path.is_file():
        raise InputError(f"The workspace must be a directory, and {path} is a file.")
    if progress is not None and not callable(progress):
        raise make_argument_error("progress", "a function", progress)
    return Workspace(path, progress or ignore_progress)
