"""Execution of user-written SQL queries, and the documented views available to them."""

from dataclasses import dataclass
from itertools import count, groupby
from typing import Any

from mtassay.db.sandbox import client
from mtassay.db.storage.database import Database
from mtassay.db.storage.workspace import Workspace
from mtassay.queries.core.table import Column, Table

_MAX_DECIMALS = 4


@dataclass(frozen=True)
class ViewColumn:
    name: str
    type: str
    comment: str


@dataclass(frozen=True)
class DocumentedView:
    name: str
    comment: str
    columns: tuple[ViewColumn, ...]


def build_query_result_table(workspace: Workspace, query: str, limits: client.QueryLimits) -> Table:
    """Run `query` in the sandbox and return its result, with a note if it was truncated at the row limit."""
    result = client.run_query(workspace.directory, query, limits)
    cells = list(map(_convert_oversized_integers, zip(*result.rows, strict=True))) or [() for _ in result.column_names]
    columns = map(_infer_column, _deduplicate_names(result.column_names), cells, strict=False)
    truncation_note = (
        f"The query was stopped at the limit of {len(result.rows):,} rows. `mtassay sql` gives all of them."
    )
    return Table.from_columns(
        "Query result", dict(zip(columns, cells, strict=True)), [truncation_note] if result.is_truncated else []
    )


def _convert_oversized_integers(cells: tuple[Any, ...]) -> tuple[Any, ...]:
    """Convert `cells` to text if any integer exceeds 64 bits (a hash, for example), which data grids and spreadsheets
    cannot hold.
    """
    if any(isinstance(cell, int) and abs(cell) >= 2**63 for cell in cells):
        return tuple(None if cell is None else str(cell) for cell in cells)
    return cells


def _deduplicate_names(names: list[str]) -> list[str]:
    """Append a numeric suffix to each repeated name in `names`, as DuckDB does."""
    unique_names: list[str] = []
    for name in names:
        candidates = (f"{name}_{number}" for number in count(1))
        unique_names.append(
            next(candidate for candidate in candidates if candidate not in names + unique_names)
            if name in unique_names
            else name
        )
    return unique_names


def _infer_column(name: str, cells: tuple[Any, ...]) -> Column:
    """Return a column with as many decimals as `cells` need, up to `_MAX_DECIMALS`, or unrounded if that limit would
    hide a nonzero value.
    """
    float_values = [cell for cell in cells[:1000] if isinstance(cell, float)]
    if not float_values or any(0 < abs(value) < 10**-_MAX_DECIMALS for value in float_values):
        return Column(name, name)
    exact_decimals = (
        decimals
        for decimals in range(_MAX_DECIMALS)
        if all(round(float_value, decimals) == float_value for float_value in float_values)
    )
    return Column(name, name, decimals=next(exact_decimals, _MAX_DECIMALS) if len(cells) <= 1000 else _MAX_DECIMALS)


def list_documented_views(db: Database) -> list[DocumentedView]:
    """Return the views sorted by name, with the comments stored in the database."""
    rows = db.fetch_rows(
        """SELECT view_name, v.comment, column_name, data_type, c.comment
        FROM duckdb_views() v JOIN duckdb_columns() c ON c.table_oid = v.view_oid
        WHERE NOT v.internal AND NOT v.temporary ORDER BY view_name, column_index"""
    )
    return [
        DocumentedView(name, comment, tuple(ViewColumn(*row[2:]) for row in columns))
        for (name, comment), columns in groupby(rows, lambda row: row[:2])
    ]
