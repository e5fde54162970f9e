"""Registries and column factories for the tables of the `store` schema and the views over them.

Rows of a table with a foreign key to a test set or system are deleted with it. Rows of a table marked `JUDGMENTS` are
archived in `set_aside`, not deleted, when the judged text is removed. A table marked `DERIVED` is recomputed when a
system's text changes.

Keys are declared here, and DuckDB enforces only primary keys: an index takes at least 256 kB and slows bulk inserts,
and a foreign key forbids deleting and reinserting its parent. `db.storage.integrity` checks the other keys at commit.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Column, ForeignKeyConstraint, Index, Integer, MetaData, Table, Text
from sqlalchemy.schema import SchemaItem

from mtassay.db.storage.journal_entries import SYSTEM_ID_COLUMNS

# Names are unqualified and resolve through the search path, where a snapshot's journal overlay precedes `store`.
metadata = MetaData()

JUDGMENTS = {"holds": "judgments"}
DERIVED = {"holds": "derived"}


@dataclass(frozen=True)
class View:
    """A view of the SQL interface. `columns` maps each name to its expression and its comment."""

    name: str
    comment: str
    columns: dict[str, tuple[str, str]]
    source: str


VIEWS: list[View] = []
MACROS: list[str] = []

TESTSET_COLUMNS = {"testset": ("testset.name", "The test set's name.")}
SYSTEM_COLUMNS = {"system": ("system.name", "The engine, reference or post-editor.")}
SEGMENT_COLUMNS = {
    "segment": ("segment.segment", "The segment's number, from 1."),
    "document": ("segment.document", "The document's name, if the test set has documents."),
    "domain": ("segment.domain", "The document's domain or genre."),
    "origlang": ("segment.origlang", "The language that the document was first written in."),
}
DIMENSION_JOINS = """JOIN store.testset USING (testset_id) JOIN store.system USING (testset_id, system_id)
    JOIN store.segment USING (testset_id, segment)"""


def build_substring_sql(text: str, start: str, end: str) -> str:
    """Return SQL for the characters of `text` from `start` to `end`. `substring` is faster than a slice."""
    return f"substring({text}, {start} + 1, {end} - {start})"


def build_if_sql(condition: str, true_value: str, false_value: str) -> str:
    """Return a conditional expression. DuckDB 1.4 cannot read a view that was stored with `if`."""
    return f"CASE WHEN {condition} THEN {true_value} ELSE {false_value} END"


def define_table(
    name: str,
    *items: SchemaItem,
    key: Sequence[str],
    is_key_unique: bool = True,
    has_testset: bool = True,
    info: dict[str, str] | None = None,
) -> Table:
    """Declare the table `name` with a `testset_id` column followed by `items`.

    The key is `testset_id` and the columns in `key`, where NULL equals NULL. A write replaces all rows of a key, and
    there can be several unless `is_key_unique`. Columns that hold a system's or an import's ID become foreign keys.
    """
    key_index = Index(f"{name}_key", "testset_id", *key, unique=is_key_unique)
    table = Table(name, metadata, make_int_column("testset_id"), *items, key_index, info=info)
    if has_testset:
        _add_foreign_key(table, "testset")
    for column_name in SYSTEM_ID_COLUMNS:
        if column_name in table.columns:
            _add_foreign_key(table, "system", system_id=column_name)
    if "import_id" in table.columns:
        _add_foreign_key(table, "import_record", import_id="import_id")
    return table


def _add_foreign_key(table: Table, parent_name: str, **column_by_parent_column: str) -> None:
    if table.name != parent_name:
        columns = {"testset_id": "testset_id", **column_by_parent_column}
        table.append_constraint(
            ForeignKeyConstraint(list(columns.values()), [f"{parent_name}.{name}" for name in columns])
        )


def get_table(name: str) -> Table:
    return metadata.tables[name]


def get_key_index(table: Table) -> Index:
    (index,) = table.indexes
    return index


def get_key_columns(table: Table) -> list[str]:
    return get_key_index(table).columns.keys()


def get_system_id_columns(table: Table) -> list[str]:
    """Return the columns of `table` that are foreign keys to a system."""
    return sorted(key.parent.name for key in table.foreign_keys if key.target_fullname == "system.system_id")


def make_import_column() -> Column[int]:
    """Return the column for the import that wrote a row. It is NULL for an answer from the browser."""
    return make_int_column("import_id", nullable=True)


def make_int_column(name: str, nullable: bool = False) -> Column[int]:
    return Column(name, Integer, nullable=nullable, autoincrement=False)


def make_text_column(name: str, nullable: bool = False) -> Column[str]:
    return Column(name, Text, nullable=nullable)
