"""Read and write rows by key with SQLAlchemy Core.

In a `key`, None matches NULL, and a list matches any of its items. Importing SQLAlchemy takes 0.25 s, so modules
that read-only commands load import this one inside the functions that write.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import duckdb
from sqlalchemy import ClauseElement, ColumnElement, Table, delete, func, insert, select, update
from sqlalchemy.dialects.postgresql.base import PGDialect

from mtassay.db.schema.base import get_table
from mtassay.db.storage.database import Database

_DIALECT = PGDialect(paramstyle="numeric_dollar")


def execute_statement(db: Database, statement: ClauseElement) -> duckdb.DuckDBPyConnection:
    compiled: Any = statement.compile(dialect=_DIALECT, compile_kwargs={"render_postcompile": True})
    parameters = compiled.params
    return db.cursor.execute(str(compiled), [parameters[name] for name in compiled.positiontup])


def select_rows(db: Database, table_name: str, columns: Sequence[str], /, **key: Any) -> list[tuple[Any, ...]]:
    table = get_table(table_name)
    statement = select(*(table.columns[name] for name in columns)).where(*_match_key(table, key))
    return execute_statement(db, statement).fetchall()


def count_rows(db: Database, table_name: str, /, **key: Any) -> int:
    table = get_table(table_name)
    return _fetch_count(db, select(func.count()).select_from(table).where(*_match_key(table, key)))


def insert_row(db: Database, table_name: str, row: Mapping[str, Any]) -> None:
    execute_statement(db, insert(get_table(table_name)).values(dict(row)))


def update_rows(db: Database, table_name: str, values: Mapping[str, Any], /, **key: Any) -> int:
    """Assign `values` to the rows that match `key`, and return their number."""
    table = get_table(table_name)
    return _fetch_count(db, update(table).where(*_match_key(table, key)).values(dict(values)))


def delete_rows(db: Database, table_name: str, /, **key: Any) -> int:
    """Delete the rows that match `key`, and return their number."""
    table = get_table(table_name)
    return _fetch_count(db, delete(table).where(*_match_key(table, key)))


def _match_key(table: Table, key: Mapping[str, Any]) -> list[ColumnElement[bool]]:
    return [
        table.columns[name].in_(value) if isinstance(value, list) else table.columns[name] == value
        for name, value in key.items()
    ]


def _fetch_count(db: Database, statement: ClauseElement) -> int:
    ((row_count,),) = execute_statement(db, statement).fetchall()
    return row_count
