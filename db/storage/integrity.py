"""Check, at commit, the declared keys that DuckDB does not enforce."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from sqlalchemy import ForeignKeyConstraint, Table, func, select

from mtassay.core.errors import StorageError
from mtassay.db.repositories.rows import execute_statement
from mtassay.db.schema.base import JUDGMENTS, get_key_index, get_table, metadata
from mtassay.db.storage.database import Database

_PARENT_IDS_SQL = "SELECT testset_id FROM testset UNION ALL SELECT system_id FROM system"


class IntegrityChecker:
    """Checks only what a transaction can have broken, since some tables have millions of rows."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._initial_parent_ids = set(db.fetch_column(_PARENT_IDS_SQL))
        self._inserted_keys: dict[str, set[tuple[int | None, int | None]]] = defaultdict(set)

    def track_insert(self, table_name: str, constants: Mapping[str, Any]) -> None:
        """Record an insert of rows that all have the values in `constants`."""
        self._inserted_keys[table_name].add((constants.get("testset_id"), constants.get("system_id")))

    def check_changes(self) -> None:
        """Raise `StorageError` if a row has a duplicate key, or refers to a row that does not exist."""
        is_parent_deleted = not self._initial_parent_ids <= set(self._db.fetch_column(_PARENT_IDS_SQL))
        self._check_foreign_keys(
            [
                constraint
                for table in metadata.sorted_tables
                for constraint in table.foreign_key_constraints
                if is_parent_deleted
                or table.name in self._inserted_keys
                or (table.info == JUDGMENTS and constraint.referred_table.name == "system")
            ]
        )
        for table_name, keys in self._inserted_keys.items():
            self._check_unique_key(get_table(table_name), keys)

    def _check_foreign_keys(self, constraints: list[ForeignKeyConstraint]) -> None:
        queries = []
        for index, constraint in enumerate(constraints):
            columns = ", ".join(constraint.column_keys)
            parent_columns = ", ".join(element.column.name for element in constraint.elements)
            queries.append(
                f"""SELECT {index}, [{columns}] FROM (SELECT DISTINCT {columns} FROM {constraint.table.name}
                WHERE {constraint.column_keys[-1]} IS NOT NULL
                EXCEPT SELECT {parent_columns} FROM {constraint.referred_table.name})"""
            )
        for index, values in self._db.fetch_rows(" UNION ALL ".join(queries)):
            constraint = constraints[index]
            raise StorageError(
                f"Nothing was changed: the table {constraint.table.name} would refer to the "
                f"{constraint.referred_table.name} with ID {values[-1]}, which does not exist."
            )

    def _check_unique_key(self, table: Table, inserted_keys: set[tuple[int | None, int | None]]) -> None:
        key_index = get_key_index(table)
        if not key_index.unique:
            return
        statement = select(*key_index.columns).group_by(*key_index.columns).having(func.count() > 1)
        for name, values in zip(("testset_id", "system_id"), zip(*inserted_keys, strict=True), strict=True):
            if name in key_index.columns and None not in values:
                statement = statement.where(table.columns[name].in_(set(values)))
        if duplicate := execute_statement(self._db, statement.limit(1)).fetchall():
            key = dict(zip(key_index.columns.keys(), duplicate[0], strict=True))
            raise StorageError(f"Nothing was changed: the table {table.name} would have the key {key} twice.")
