"""Tables of the test sets and systems in a workspace."""

from mtassay.db.repositories.catalog import ENGINE, REFERENCE, list_systems, list_testsets, require_testset
from mtassay.db.storage.database import Database
from mtassay.queries.core.table import SYSTEM, Column, Table

_SEGMENTS = Column("segments", "Segments")


def build_testsets_table(db: Database) -> Table:
    rows = []
    for testset in list_testsets(db):
        roles = [system.role for system in list_systems(db, testset.id)]
        rows.append(
            (testset.name, str(testset.pair), testset.segment_count, roles.count(ENGINE), roles.count(REFERENCE))
        )
    name_columns = (Column("testset", "Test set"), Column("pair", "Languages"))
    columns = (*name_columns, _SEGMENTS, Column("systems", "Systems"), Column("references", "References"))
    notes = [] if rows else ["The workspace is empty. Add a test set with 'mtassay import' or 'mtassay demo'."]
    return Table.from_rows("Test sets", columns, rows, notes)


def build_systems_table(db: Database, testset_name: str) -> Table:
    rows = [(s.name, s.role, s.family, s.coverage) for s in list_systems(db, require_testset(db, testset_name).id)]
    return Table.from_rows("Systems", (SYSTEM, Column("role", "Role"), Column("family", "Family"), _SEGMENTS), rows)
