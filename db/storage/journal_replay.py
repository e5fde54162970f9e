"""Apply journal entries to a database: as temporary macros and views for a reader, or as rows for a writer."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from mtassay.db.storage.database import Database
from mtassay.db.storage.journal_entries import ColumnsByTable, JournalEntry, Row, StoredColumn
from mtassay.db.storage.journal_validation import EntryValidator, find_key_error

REJECTED_ENTRY_KIND = "rejected journal entry"

type _KeysByColumns = dict[tuple[str, ...], set[tuple[Any, ...]]]


def get_journal_position(db: Database) -> int:
    """Return the position of the last journal entry that is folded into `db`."""
    return db.fetch_value("SELECT journal_position FROM workspace")


def overlay_entries(db: Database, entries: Sequence[JournalEntry]) -> None:
    """Shadow each table that the valid `entries` change, and the macro through which the public views read it."""
    if not entries:
        return
    validator = EntryValidator(db, entries)
    valid_entries = [entry for entry in entries if not validator.find_error(entry)]
    for table, is_replaced, new_rows in _stage_changes(db, valid_entries, validator.columns_by_table):
        rows_query = f"FROM store.{table} stored WHERE NOT {is_replaced} UNION ALL FROM {new_rows}"
        db.execute(
            f"CREATE TEMP MACRO current_{table}() AS TABLE {rows_query}; CREATE TEMP VIEW {table} AS {rows_query}"
        )
    db.pending_positions = {entry.testset_id: entry.position for entry in entries}


def drop_table_overlays(db: Database) -> None:
    """Free the tables' names for a user's temporary tables. The public views still include the journal."""
    for table in db.fetch_column("SELECT view_name FROM duckdb_views() WHERE temporary AND NOT internal"):
        db.execute(f"DROP VIEW temp.{table}")


def fold_entries(db: Database, entries: Sequence[JournalEntry]) -> None:
    """Store `entries` in the tables, and advance the stored journal positions. An invalid entry goes to `set_aside`."""
    from mtassay.db.repositories.rows import update_rows

    if not entries:
        return
    validator, valid_entries = EntryValidator(db, entries), []
    for entry in entries:
        if error := validator.find_error(entry) or find_key_error(entry):
            judgment = json.dumps(asdict(entry) | {"error": str(error)})
            db.insert_row(
                "set_aside", testset_id=entry.testset_id, system="", kind=REJECTED_ENTRY_KIND, judgment=judgment
            )
        else:
            valid_entries.append(entry)
    for table, is_replaced, new_rows in _stage_changes(db, valid_entries, validator.columns_by_table):
        db.execute(f"DELETE FROM {table} stored WHERE {is_replaced}; INSERT INTO {table} FROM {new_rows}")
    for testset_id, position in {entry.testset_id: entry.position for entry in entries}.items():
        update_rows(db, "testset", {"journal_position": position}, testset_id=testset_id)
    update_rows(db, "workspace", {"journal_position": entries[-1].position})


def _stage_changes(
    db: Database, entries: Sequence[JournalEntry], columns_by_table: ColumnsByTable
) -> Iterator[tuple[str, str, str]]:
    """Yield each table's name, the SQL condition that a stored row is replaced, and the relation of its new rows."""
    for table in sorted({entry.table for entry in entries}):
        columns = columns_by_table[table]
        keys, rows = _merge_entries([entry for entry in entries if entry.table == table])
        conditions = []
        for index, (names, key_values) in enumerate(keys.items()):
            key_rows = [dict(zip(names, values, strict=True)) for values in key_values]
            changed_keys = _stage_rows(db, f"{table}_keys_{index}", key_rows, {name: columns[name] for name in names})
            matches = " AND ".join(f'changed."{name}" IS NOT DISTINCT FROM stored."{name}"' for name in names)
            conditions.append(f"EXISTS (FROM {changed_keys} changed WHERE {matches})")
        yield table, f"({' OR '.join(conditions)})", _stage_rows(db, f"{table}_rows", rows, columns)


def _merge_entries(entries: Sequence[JournalEntry]) -> tuple[_KeysByColumns, list[Row]]:
    """Return the keys, grouped by their column names, and the rows that no later key matches."""
    keys: _KeysByColumns = defaultdict(set)
    rows = []
    for entry in reversed(entries):
        for row in reversed(entry.rows):
            if not any(tuple(map(row.get, names)) in later_keys for names, later_keys in keys.items()):
                rows.append(row)
        keys[tuple(entry.key)].add(tuple(entry.key.values()))
    return keys, rows[::-1]


def _stage_rows(db: Database, name: str, rows: list[Row], columns: Mapping[str, StoredColumn]) -> str:
    """Store `rows` in a temporary table, and return its name."""
    db.execute(
        f"""CREATE OR REPLACE TEMP TABLE journal_{name} AS
        SELECT parsed.* FROM (SELECT unnest(from_json($rows, $structure)) AS parsed)""",
        rows=json.dumps(rows),
        structure=json.dumps([{column_name: column.type for column_name, column in columns.items()}]),
    )
    return f"journal_{name}"
