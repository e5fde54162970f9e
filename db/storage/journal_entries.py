"""A journal entry, its validation and its stored form."""

import json
import sys
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from mtassay.db.storage.database import Database

NO_TESTSET = 0
# These are not in `db.schema`, because reading the journal must not import SQLAlchemy.
SYSTEM_ID_COLUMNS = ("system_id", "a_system_id", "b_system_id")
JOURNALED_TABLES = (
    "criterion",
    "rater",
    "rating",
    "error_mark",
    "preference",
    "verdict",
    "set_aside",
    "term_correction",
    "term_merge",
    "saved_view",
)

type ColumnsByTable = dict[str, dict[str, StoredColumn]]
type Row = dict[str, Any]
# The test set id, table name, key as JSON, rows as JSON, and the checksum of those four.
type EncodedEntry = tuple[int, str, str, str, int]


@dataclass(frozen=True)
class JournalEntry:
    position: int
    testset_id: int
    table: str
    key: Row
    rows: list[Row]

    def list_system_ids(self) -> list[int]:
        return sorted(
            {row[name] for row in (self.key, *self.rows) for name in SYSTEM_ID_COLUMNS if row.get(name) is not None}
        )


class StoredColumn(NamedTuple):
    type: str
    is_nullable: bool


def encode_entry(testset_id: int, table: str, key: Row, rows: list[Row]) -> EncodedEntry:
    fields = (testset_id, table, _encode_json(key), _encode_json(rows))
    return *fields, _compute_checksum(*fields)


def decode_entry(position: int, testset_id: Any, table: Any, key: Any, rows: Any, checksum: Any = None) -> JournalEntry:
    """Raise `ValueError` if the fields are corrupt. An entry from an earlier release has no `checksum`."""
    if checksum is not None:
        if checksum != _compute_checksum(testset_id, table, key, rows):
            raise ValueError(f"entry {position} fails its checksum")
        return JournalEntry(position, testset_id, table, json.loads(key), json.loads(rows))
    try:
        entry = JournalEntry(position, testset_id, table, json.loads(key), json.loads(rows))
        if format_error := find_format_error(entry, _load_current_columns()):
            raise ValueError(format_error)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"entry {position} is invalid") from error
    return entry


@cache
def _load_current_columns() -> ColumnsByTable:
    from mtassay.db.storage.connections import open_cursor

    return load_journaled_columns(Database(open_cursor(None)), JOURNALED_TABLES)


def load_journaled_columns(db: Database, tables: Iterable[str]) -> ColumnsByTable:
    """Return the stored columns of those `tables` that the journal may change, in the format that `db` has."""
    return {
        table: {
            name: StoredColumn(column_type, is_nullable == "YES")
            for name, column_type, is_nullable, *_ in db.fetch_rows(f"DESCRIBE store.{table}")
        }
        for table in set(tables).intersection(JOURNALED_TABLES)
    }


def find_format_error(entry: JournalEntry, columns_by_table: ColumnsByTable) -> str | None:
    """Return why the key or the rows of `entry` do not fit the columns of its table, or None if they do."""
    if (columns := columns_by_table.get(entry.table)) is None:
        return f"The journal cannot change the table {entry.table}."
    if entry.key.get("testset_id") != entry.testset_id or any(row | entry.key != row for row in entry.rows):
        return f"The rows for the table {entry.table} do not match their key {entry.key}."
    required_names = {name for name, column in columns.items() if not column.is_nullable}
    for row in (entry.key, *entry.rows):
        values = {name: value for name, value in row.items() if value is not None}
        invalid_names = (row.keys() - columns.keys()) or {
            name
            for name, value in values.items()
            if name == "import_id" or not _matches_type(value, columns[name].type)
        }
        if row is not entry.key:
            invalid_names |= required_names - values.keys()
        if invalid_names:
            return f"Invalid {', '.join(sorted(invalid_names))} for the table {entry.table}: {row}"
    return None


def _matches_type(value: Any, column_type: str) -> bool:
    if column_type.endswith("[]"):
        return isinstance(value, list | tuple) and all(_matches_type(item, column_type[:-2]) for item in value)
    if column_type == "INTEGER":
        return isinstance(value, int) and -(2**31) <= value < 2**31
    if column_type == "DOUBLE":
        return isinstance(value, int | float) and abs(value) <= sys.float_info.max
    return isinstance(value, bool if column_type == "BOOLEAN" else str)


def _encode_json(value: Any) -> str:
    return json.dumps(value, sort_keys=True, allow_nan=False, ensure_ascii=False)


def _compute_checksum(*fields: Any) -> int:
    return zlib.crc32("\n".join(map(str, fields)).encode(errors="replace"))
