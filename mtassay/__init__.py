"""MT Assay: which machine-translation system is better, why, and whether people agree."""

from importlib import import_module
from pathlib import Path

# A clone keeps app.py, db/, ingest/, pages/ and queries/ beside this package; a wheel has them inside it.
if not Path(__file__).with_name("app.py").exists():
    __path__.insert(0, str(Path(__file__).parents[1]))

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


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'mtassay' has no attribute {name!r}")
    return vars(import_module("mtassay.api"))[name]


def __dir__() -> list[str]:
    return sorted(__all__)
