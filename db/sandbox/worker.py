"""The process that runs one user query: a JSON request on standard input, a JSON reply on standard output."""

import faulthandler
import json
import re
import sys
from pathlib import Path
from typing import Any

import duckdb

from mtassay.core.errors import MTAssayError
from mtassay.db.processes import exit_with_parent
from mtassay.db.storage.database import Database
from mtassay.db.storage.journal_replay import drop_table_overlays
from mtassay.db.storage.workspace import Workspace

_RESTRICTIONS = """SET search_path = 'main'; SET enable_progress_bar = false; SET temp_directory = '';
    SET autoload_known_extensions = false; SET allow_persistent_secrets = false;
    SET enable_external_access = false; SET disabled_filesystems = 'LocalFileSystem';
    SET lock_configuration = true"""
_JSON_TYPE_PATTERN = re.compile(r"u?(tiny|small|big|huge)int|u?integer|float|double|boolean|varchar|list|array|struct")
_MAX_THREADS = 4


def _set_resource_limits(db: Database, max_megabytes: int) -> None:
    """DuckDB's memory limit excludes strings and lists, so the parent also monitors this process."""
    thread_count = min(db.fetch_value("SELECT current_setting('threads')"), _MAX_THREADS)
    db.execute("SET memory_limit = $limit", limit=f"{max_megabytes}MB")
    db.execute("SET threads = $count", count=thread_count)


def _build_projection(index: int, column_type: Any) -> str:
    """Return the expression that casts column `index` (from 1) to a type that JSON can hold."""
    if _JSON_TYPE_PATTERN.fullmatch(column_type.id):
        return f"#{index}"
    return f"#{index}::{'DOUBLE' if column_type.id == 'decimal' else 'VARCHAR'}"


def _execute_query(
    workspace_directory: str, query: str, timeout_seconds: float, max_megabytes: int, max_rows: int | None
) -> dict[str, Any]:
    db = Workspace(Path(workspace_directory)).open_snapshot()
    # A call that holds the GIL would keep `exit_with_parent` from running.
    faulthandler.dump_traceback_later(timeout_seconds + 5, exit=True)
    drop_table_overlays(db)
    _set_resource_limits(db, max_megabytes)
    db.execute(_RESTRICTIONS)
    relation = db.cursor.sql(query)
    if relation is None:
        return {"error": "The query gives no table. End it with a SELECT."}
    names = relation.columns
    projection = ", ".join(_build_projection(*column) for column in enumerate(relation.types, 1))
    if "::" in projection:
        relation = relation.project(projection)
    if max_rows is not None:
        relation = relation.limit(max_rows + 1)
    return {"names": names, "rows": relation.fetchall()}


def _build_error_reply(error: Exception) -> dict[str, Any]:
    if isinstance(error, MemoryError | duckdb.OutOfMemoryException) or "bad_alloc" in str(error):
        return {"is_out_of_memory": True}
    if isinstance(error, duckdb.PermissionException):
        return {"error": "A query can reach no file and no network. It reads the workspace alone."}
    if re.search(r"read-only mode|configuration has been locked|only \w+ (from )?base table", str(error)):
        return {"error": "A query can only read. It changes no data and no setting."}
    return {"error": str(error)}


def main() -> None:
    exit_with_parent()
    if request := sys.stdin.buffer.read():
        try:
            reply = json.dumps(_execute_query(**json.loads(request)), default=str, skipkeys=True)
        except (duckdb.Error, MTAssayError, MemoryError) as error:
            reply = json.dumps(_build_error_reply(error))
        sys.stdout.write(reply)


if __name__ == "__main__":
    main()
