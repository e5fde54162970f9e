"""A summary of a database's contents, from which `repair` tells what a lost generation held."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import duckdb

from mtassay.db.storage.database import Database

# The tables of imported or entered data, with the noun for their rows. All others are recomputed, or describe these.
TABLE_LABELS = {
    "segment": "segments",
    "criterion": "criteria",
    "rater": "raters",
    "rating": "ratings",
    "error_mark": "error marks",
    "preference": "preferences",
    "verdict": "verdicts",
    "set_aside": "archived judgments",
    "outside_metric": "imported metrics",
    "outside_score": "imported metric scores",
    "given_figure": "imported translatability figures",
    "glossary_entry": "glossary entries",
    "term_correction": "term corrections",
    "term_merge": "term merges",
    "campaign": "campaigns",
    "campaign_rater": "campaign raters",
    "campaign_item": "campaign items",
    "saved_view": "saved views",
}


@dataclass(frozen=True)
class TestSetRecord:
    __test__ = False  # not a pytest class

    id: int
    name: str
    settings: str
    source_digest: str


@dataclass(frozen=True)
class SystemRecord:
    id: int
    testset_id: int
    name: str
    settings: str
    digest: str


@dataclass(frozen=True)
class TableRecord:
    """The rows of one test set in one table. `row_hash` does not depend on their order."""

    testset_id: int
    table: str
    row_count: int
    row_hash: int


@dataclass(frozen=True)
class Inventory:
    """Row hashes are comparable only between inventories with the same `duckdb_version`."""

    journal_position: int
    last_id: int
    duckdb_version: str
    testsets: list[TestSetRecord]
    systems: list[SystemRecord]
    tables: list[TableRecord]
    format_version: int = 1  # manifests of format 1 do not record it

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        record_types = {"testsets": TestSetRecord, "systems": SystemRecord, "tables": TableRecord}
        records: dict[str, Any] = {name: [kind(**item) for item in fields[name]] for name, kind in record_types.items()}
        return cls(**fields | records)


def compute_inventory(db: Database) -> Inventory:
    ((journal_position, last_id, format_version),) = db.fetch_rows(
        "SELECT journal_position, last_id, format_version FROM workspace"
    )
    testsets = db.fetch_rows(
        """SELECT testset_id, name, json_array(source_language, target_language, description, wordnet),
            coalesce(sources.digest, '')
        FROM testset LEFT JOIN (
            SELECT testset_id, bit_xor(md5_number(concat(segment, ' ', source)))::VARCHAR AS digest
            FROM segment GROUP BY ALL
        ) sources USING (testset_id) ORDER BY name"""
    )
    systems = db.fetch_rows(
        """SELECT system_id, testset_id, name, json_array(role, family, post_edit_of), digest
        FROM system ORDER BY name"""
    )
    stored_tables = db.fetch_column("SELECT table_name FROM duckdb_tables() WHERE schema_name = 'store'")
    table_queries = (
        f"SELECT testset_id, '{table}', count(*), sum(hash(stored)) FROM {table} stored GROUP BY testset_id"
        for table in TABLE_LABELS
        if table in stored_tables
    )
    return Inventory(
        journal_position,
        last_id,
        duckdb.__version__,
        [TestSetRecord(*row) for row in testsets],
        [SystemRecord(*row) for row in systems],
        [TableRecord(*row) for row in db.fetch_rows(" UNION ALL ".join(table_queries))],
        format_version,
    )


def describe_losses(expected: Inventory, actual: Inventory) -> list[str]:
    """Return one sentence for each difference between the lost state `expected` and the recovered one."""
    actual_testsets = {testset.id: testset for testset in actual.testsets}
    table_changes = defaultdict(list)
    for testset_id, change in _describe_table_changes(expected, actual):
        table_changes[testset_id].append(change)
    losses = [f"Workspace: {change}." for change in table_changes[0]]
    for testset in expected.testsets:
        if recovered := actual_testsets.pop(testset.id, None):
            changes = [*_describe_record_changes("the test set", testset, recovered)]
            if testset.source_digest != recovered.source_digest:
                changes.append("the replacement of the source text")
        else:
            changes = ["the whole test set"]
        changes += [*_describe_system_changes(testset.id, expected, actual), *table_changes[testset.id]]
        losses += [f"Test set '{testset.name}': {change}." for change in changes]
    return losses + [f"Test set '{testset.name}': its removal." for testset in actual_testsets.values()]


def _describe_record_changes[T: (TestSetRecord, SystemRecord)](subject: str, expected: T, actual: T) -> Iterator[str]:
    if expected.name != actual.name:
        yield f"the renaming of {subject} (its name is '{actual.name}' again)"
    if expected.settings != actual.settings:
        yield f"a change to the settings of {subject}, from {actual.settings} to {expected.settings}"


def _describe_system_changes(testset_id: int, expected: Inventory, actual: Inventory) -> Iterator[str]:
    actual_systems = {system.id: system for system in actual.systems if system.testset_id == testset_id}
    for system in expected.systems:
        if system.testset_id != testset_id:
            continue
        if recovered := actual_systems.pop(system.id, None):
            yield from _describe_record_changes(f"system '{system.name}'", system, recovered)
            if system.digest != recovered.digest:
                yield f"the replacement of the text of system '{system.name}'"
        else:
            yield f"system '{system.name}'"
    for system in actual_systems.values():
        yield f"the removal of system '{system.name}'"


def _describe_table_changes(expected: Inventory, actual: Inventory) -> Iterator[tuple[int, str]]:
    """Yield a test set id and a phrase for each table whose rows differ."""
    expected_tables, actual_tables = (
        {(record.testset_id, record.table): (record.row_count, record.row_hash) for record in inventory.tables}
        for inventory in (expected, actual)
    )
    for key in sorted(expected_tables.keys() | actual_tables.keys()):
        testset_id, label = key[0], TABLE_LABELS.get(key[1], key[1])
        expected_count, expected_hash = expected_tables.get(key, (0, 0))
        actual_count, actual_hash = actual_tables.get(key, (0, 0))
        if expected_count != actual_count:
            yield (
                testset_id,
                f"changes to {label} ({expected_count:,} before the damage, {actual_count:,} now)",
            )
        elif expected_hash != actual_hash and expected.duckdb_version == actual.duckdb_version:
            yield testset_id, f"changes to the values of existing {label}"
