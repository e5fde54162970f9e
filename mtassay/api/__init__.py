"""The Python API, which the commands call too. Slow imports are deferred into the functions that need them."""

from mtassay.api.scoring import compare_systems, score_corpus
from mtassay.api.workspace import Workspace, open_workspace
from mtassay.core.errors import InputError, MissingDataError, MTAssayError, ServiceError, StorageError

__all__ = [
    "InputError",
    "MTAssayError",
    "MissingDataError",
    "ServiceError",
    "StorageError",
    "Workspace",
    "compare_systems",
    "open_workspace",
    "score_corpus",
]
