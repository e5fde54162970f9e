"""Merge imported rows into a table by its declared key."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from mtassay.core.errors import make_file_error
from mtassay.db.repositories.catalog import TestSet
from mtassay.db.schema.base import get_key_columns, get_table
from mtassay.db.storage.database import to_arrow
from mtassay.db.storage.workspace import WriteTransaction


def merge_rows(
    transaction: WriteTransaction,
    testset: TestSet,
    table: str,
    columns: Mapping[str, Any],
    origin: str,
    may_replace: bool,
) -> int:
    """Store `columns` in `table`, and return the number of new or changed keys. A key may have several rows.

    Rows that are stored already keep their import record and their other columns.
    """
    key_columns = [name for name in get_key_columns(get_table(table)) if name != "testset_id"]
    column_list, key_list = ", ".join(f'"{name}"' for name in columns), ", ".join(f'"{name}"' for name in key_columns)
    has_same_key = " AND ".join(f'this."{name}" IS NOT DISTINCT FROM other."{name}"' for name in key_columns)
    transaction.cursor.register("offered", pa.table({name: to_arrow(values) for name, values in columns.items()}))
    transaction.execute(
        f"""CREATE OR REPLACE TEMP TABLE new_rows AS SELECT {column_list} FROM {table} LIMIT 0;
        INSERT INTO new_rows BY NAME FROM offered"""
    )
    transaction.cursor.unregister("offered")
    transaction.execute(
        f"""CREATE OR REPLACE TEMP TABLE changed_keys AS
        WITH old_rows AS (SELECT {column_list} FROM {table} this
            WHERE testset_id = $testset AND EXISTS (FROM new_rows other WHERE {has_same_key}))
        SELECT {key_list}, EXISTS (FROM old_rows other WHERE {has_same_key}) AS is_stored
        FROM (SELECT DISTINCT {key_list}
            FROM ((FROM new_rows EXCEPT ALL FROM old_rows) UNION (FROM old_rows EXCEPT ALL FROM new_rows))) this""",
        testset=testset.id,
    )
    ((changed_count, conflict_count),) = transaction.fetch_rows(
        "SELECT count(*), count(*) FILTER (is_stored) FROM changed_keys"
    )
    if conflict_count and not may_replace:
        message = f"{conflict_count:,} of its entries differ from stored ones. Use --replace to change them."
        raise make_file_error(origin, None, message)
    is_changed = f"EXISTS (FROM changed_keys other WHERE {has_same_key})"
    if conflict_count:
        transaction.execute(
            f"DELETE FROM {table} this WHERE testset_id = $testset AND {is_changed}", testset=testset.id
        )
    if changed_count:
        transaction.insert_query(table, f"FROM new_rows this WHERE {is_changed}", testset_id=testset.id)
    return changed_count
