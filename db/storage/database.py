"""A cursor on one generation of the workspace. SQL parameters are named, as in `$testset`."""

import re
from collections.abc import Mapping
from pathlib import Path
from types import NoneType
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

FORMAT_VERSION = 2


def quote_literal(text: str) -> str:
    """Quote `text` as an SQL string literal, for DDL, which accepts no parameters."""
    return "'" + text.replace("'", "''") + "'"


def _filter_parameters(sql: str, parameters: Mapping[str, Any]) -> dict[str, Any]:
    referenced_names = set(re.findall(r"\$(\w+)", sql))
    return {name: value for name, value in parameters.items() if name in referenced_names}


class Database:
    """A single-threaded cursor. `pending_positions` maps a test set ID to its last unapplied journal position."""

    def __init__(self, cursor: duckdb.DuckDBPyConnection, workspace_directory: Path | None = None) -> None:
        self.workspace_directory = workspace_directory
        self._cursor: duckdb.DuckDBPyConnection | None = cursor
        self.pending_positions: dict[int, int] = {}
        cursor.execute("SET search_path = 'store,main'")

    @property
    def cursor(self) -> duckdb.DuckDBPyConnection:
        assert self._cursor is not None
        return self._cursor

    def execute(self, sql: str, **parameters: Any) -> duckdb.DuckDBPyConnection:
        """Execute `sql`, ignoring any `parameters` that it does not reference."""
        return self.cursor.execute(sql, _filter_parameters(sql, parameters))

    def fetch_rows(self, sql: str, **parameters: Any) -> list[tuple[Any, ...]]:
        return self.execute(sql, **parameters).fetchall()

    def fetch_column(self, sql: str, **parameters: Any) -> list[Any]:
        return [row[0] for row in self.fetch_rows(sql, **parameters)]

    def fetch_value(self, sql: str, **parameters: Any) -> Any:
        """Return the first column of the first row, or None if `sql` returns no rows."""
        return next(iter(self.fetch_column(sql, **parameters)), None)

    def fetch_arrow(self, sql: str, **parameters: Any) -> pa.Table:
        return self.cursor.sql(sql, params=_filter_parameters(sql, parameters)).to_arrow_table()

    def insert_columns(self, table: str, columns: Mapping[str, Any], **constants: Any) -> None:
        """Insert rows into `table` from `columns` of equal length, with `constants` in every row."""
        rows = pa.table({name: to_arrow(values) for name, values in columns.items()})
        if rows.num_rows:
            self.cursor.register("incoming", rows)
            self.insert_query(table, "FROM incoming", **constants)
            self.cursor.unregister("incoming")

    def insert_query(self, table: str, query: str, **constants: Any) -> None:
        """Insert the rows of `query` into `table` by column name, with `constants` in every row."""
        constant_expressions = "".join(f", ${name} AS {name}" for name in constants)
        self.execute(f"INSERT INTO {table} BY NAME SELECT *{constant_expressions} FROM ({query})", **constants)

    def insert_row(self, table: str, **row: Any) -> None:
        from mtassay.db.repositories.rows import insert_row

        insert_row(self, table, row)


def to_arrow(values: Any) -> pa.Array | pa.ChunkedArray:
    """Convert a column to Arrow. Numbers and strings bypass `pa.array`, which imports pandas."""
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if isinstance(values, np.ndarray):
        return _wrap_numbers(values, None) if values.dtype.kind in "iuf" else pa.array(values)
    value_types = set(map(type, values)) - {NoneType}
    if not value_types:
        return pa.nulls(len(values))
    if value_types != {str} and not value_types <= {int, float}:
        return pa.array(values)
    validity = pa.py_buffer(np.packbits([value is not None for value in values], bitorder="little"))
    if value_types != {str}:
        return _wrap_numbers(np.array([0 if value is None else value for value in values]), validity)
    encoded = [(text or "").encode() for text in values]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    buffers = [validity, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string(), len(values), buffers)


def _wrap_numbers(values: np.ndarray, validity: pa.Buffer | None) -> pa.Array:
    data = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [validity, data])


def build_list_column(values: np.ndarray, offsets: np.ndarray) -> pa.Array:
    """Return an Arrow list column whose rows are the slices of `values` between consecutive `offsets`."""
    return pa.LargeListArray.from_arrays(to_arrow(np.asarray(offsets, np.int64)), to_arrow(values))


def flatten_list_column(column: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
    """Return the concatenated values of the list `column` and the offsets of its rows."""
    lists = combine_chunks(column)
    offsets = to_numpy(lists.offsets).astype(np.int64)
    return to_numpy(lists.flatten()), offsets - offsets[0]


def to_numpy(column: pa.ChunkedArray | pa.Array) -> np.ndarray:
    """Convert a numeric Arrow `column` without NULLs to a NumPy array."""
    # Arrow's `to_numpy` would import pandas, which takes longer than most commands.
    return np.from_dlpack(combine_chunks(column) if isinstance(column, pa.ChunkedArray) else column)


def combine_chunks(column: pa.ChunkedArray) -> pa.Array:
    # Without chunks, the method of Arrow imports pandas.
    return column.combine_chunks() if column.num_chunks else pa.nulls(0, column.type)
