"""The error for a damaged workspace file, and its detection in DuckDB's errors."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from mtassay.core.errors import StorageError

# DuckDB has no exception class for corruption, and Arrow passes its messages on as `OSError`.
_CORRUPTION_REASONS = {
    r"Corrupt database file|Data Corruption Error": "a block fails its checksum",
    r"Could not read (enough|all) bytes from file": "it is truncated",
    r"Could not read from file": "the disk cannot read it",
    r"not a valid DuckDB database file": "it is not a DuckDB database",
    r"Serialization Error: ": "its metadata is invalid",
}
_LAZY_RESULT_TYPES = (duckdb.DuckDBPyConnection, duckdb.DuckDBPyRelation, pa.RecordBatchReader)


class DamagedFileError(StorageError):
    """The workspace file at `path` is corrupt or missing. `reason` is a clause such as "it is truncated"."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(path, reason)
        self.path, self.reason = path, reason

    def __str__(self) -> str:
        return f"{self.path} is damaged: {self.reason}. Run 'mtassay repair' on this workspace."


def raise_if_corrupt(error: Exception, path: Path) -> None:
    """Raise `DamagedFileError` for `path` if `error` is DuckDB's report of a corrupt file."""
    for pattern, reason in _CORRUPTION_REASONS.items():
        if re.search(pattern, str(error)):
            raise DamagedFileError(path, reason) from error


class CorruptionCheckingProxy:
    """Wraps a cursor on the database at `path`, and every lazy result that the cursor returns.

    DuckDB verifies a block when a query first reads it, so any execute or fetch call can find corruption.
    """

    def __init__(self, target: Any, path: Path) -> None:
        self._target, self._path = target, path

    def __getattr__(self, name: str) -> Any:
        attribute = getattr(self._target, name)
        return partial(self._call_method, attribute) if callable(attribute) else attribute

    def __iter__(self) -> Iterator[Any]:
        iterator = iter(self._target)
        return iter(lambda: self._call_method(next, iterator, None), None)

    def _call_method(self, method: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
        try:
            result = method(*arguments, **options)
        except (duckdb.Error, pa.ArrowException, OSError) as error:
            raise_if_corrupt(error, self._path)
            raise
        if isinstance(result, _LAZY_RESULT_TYPES):
            return CorruptionCheckingProxy(result, self._path)
        return result
