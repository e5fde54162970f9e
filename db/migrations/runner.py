"""Create the schema in an empty database, or migrate an older one to the current format."""

from functools import cache
from pkgutil import resolve_name

import duckdb
from sqlalchemy.dialects.postgresql.base import PGDialect
from sqlalchemy.schema import CreateTable

from mtassay.db.schema.base import MACROS, VIEWS, metadata
from mtassay.db.storage.database import FORMAT_VERSION, quote_literal
from mtassay.db.storage.journal_entries import JOURNALED_TABLES

# MIGRATIONS[n] names the function that migrates the tables from format n to n + 1.
# Views and macros are recreated afterwards.
MIGRATIONS = {1: "mtassay.db.migrations.format_2:migrate_to_format_2"}


def create_schema(connection: duckdb.DuckDBPyConnection) -> None:
    create_tables(connection)
    _create_views_and_macros(connection)


def create_tables(connection: duckdb.DuckDBPyConnection) -> None:
    connection.execute(_build_tables_sql())
    connection.execute("INSERT INTO store.workspace VALUES (?, 0, 0)", [FORMAT_VERSION])


@cache
def _build_tables_sql() -> str:
    dialect = PGDialect()
    statements = [
        str(CreateTable(table, include_foreign_key_constraints=[]).compile(dialect=dialect))
        for table in metadata.sorted_tables
    ]
    return ";".join(["BEGIN", "CREATE SCHEMA store", "SET search_path = 'store,main'", *statements, "COMMIT"])


def migrate_schema(connection: duckdb.DuckDBPyConnection, current_version: int, target_version: int) -> None:
    for version in range(current_version, target_version):
        resolve_name(MIGRATIONS[version])(connection)
    connection.execute("UPDATE store.workspace SET format_version = ?", [target_version])
    _create_views_and_macros(connection)


def _create_views_and_macros(connection: duckdb.DuckDBPyConnection) -> None:
    statements = [f"CREATE OR REPLACE MACRO main.{macro}" for macro in MACROS]
    # The views read through these. A snapshot shadows them with temporary macros that add the journal's entries.
    statements += [
        f"CREATE OR REPLACE MACRO main.current_{table}() AS TABLE FROM store.{table}" for table in JOURNALED_TABLES
    ]
    for view in VIEWS:
        columns = ", ".join(f'{expression} AS "{name}"' for name, (expression, _) in view.columns.items())
        statements.append(f"CREATE OR REPLACE VIEW main.{view.name} AS SELECT {columns} FROM {view.source}")
        statements.append(f"COMMENT ON VIEW main.{view.name} IS {quote_literal(view.comment)}")
        for name, (_, comment) in view.columns.items():
            statements.append(f'COMMENT ON COLUMN main.{view.name}."{name}" IS {quote_literal(comment)}')
    connection.execute(";\n".join(["BEGIN", *statements, "COMMIT"]))
