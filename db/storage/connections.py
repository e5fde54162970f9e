"""DuckDB connections to generations and drafts."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache, lru_cache
from pathlib import Path
from typing import cast

import duckdb

from mtassay.core.errors import StorageError
from mtassay.core.file_operations import create_scratch_directory
from mtassay.db.storage.corruption import CorruptionCheckingProxy, DamagedFileError, raise_if_corrupt
from mtassay.db.storage.database import Database

_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "storage_compatibility_version": "v1.4.0",  # so that DuckDB 1.4 can open the files too
    "autoinstall_known_extensions": False,
    "python_enable_replacements": False,
}
# A draft is discarded on failure, so it gains nothing from early checkpoints.
_DRAFT_CONFIG = _CONFIG | {"checkpoint_threshold": "256MB"}


def open_cursor(generation: Path | None) -> duckdb.DuckDBPyConnection:
    """Return a read-only cursor on `generation`, or on an empty database if it is None."""
    if generation is None:
        return _connect_to_empty_database().cursor()
    with _translate_open_errors(generation):
        cursor = _connect_to_generation(generation).cursor()
    return cast(duckdb.DuckDBPyConnection, CorruptionCheckingProxy(cursor, generation))


def drop_cached_connection() -> None:
    """Let the last generation that this process opened close once no cursor refers to it."""
    _connect_to_generation.cache_clear()


@contextmanager
def open_database_file(path: Path) -> Iterator[Database]:
    """Open `path` read-only, bypassing the block cache that other connections to it share."""
    with closing(duckdb.connect(config=_CONFIG)) as connection, _translate_open_errors(path):
        connection.execute("ATTACH ? AS inspected (TYPE duckdb, READ_ONLY)", [str(path)])
        connection.execute("USE inspected")
        yield Database(connection)


@contextmanager
def connect_to_draft(path: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """Open or create `path` for writing. On success it is checkpointed and closed."""
    if "?" not in str(path):
        with _connect_for_writing(path) as connection:
            yield connection
        return
    # DuckDB reads "?" as the start of a URL query, and derives an invalid path for its write-ahead log.
    with create_scratch_directory(Path(tempfile.gettempdir()), "mtassay-") as directory:
        temporary_path = directory / path.name
        if path.exists():
            shutil.move(path, temporary_path)
        with _connect_for_writing(temporary_path) as connection:
            yield connection
        shutil.move(temporary_path, path)


@contextmanager
def _connect_for_writing(path: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    with closing(duckdb.connect(path, config=_DRAFT_CONFIG)) as connection:
        yield connection
        connection.execute("CHECKPOINT")


@contextmanager
def _translate_open_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (duckdb.CatalogException, duckdb.BinderException) as error:
        raise DamagedFileError(path, "it is not an MT Assay database") from error
    except duckdb.Error as error:
        raise_if_corrupt(error, path)
        raise StorageError(f"{path} cannot be opened: {error}") from error


# An old connection is dropped and never closed, since other threads may still hold its cursors.
@lru_cache(maxsize=1)
def _connect_to_generation(generation: Path) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(generation, read_only=True, config=_CONFIG)
    connection.execute("FROM store.workspace").fetchall()  # fails for another program's database
    return connection


@cache
def _connect_to_empty_database() -> duckdb.DuckDBPyConnection:
    from mtassay.db.migrations.runner import create_schema

    connection = duckdb.connect(config=_CONFIG)
    create_schema(connection)
    return connection
