"""Read a workspace's test sets, systems and texts. Every command needs these, so they avoid importing SQLAlchemy."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from mtassay.core.errors import make_not_found_error as make_not_found_error
from mtassay.core.languages import LanguagePair
from mtassay.core.system_roles import ENGINE as ENGINE
from mtassay.core.system_roles import POST_EDIT as POST_EDIT
from mtassay.core.system_roles import REFERENCE as REFERENCE
from mtassay.db.storage.database import Database

if TYPE_CHECKING:
    from mtassay.measures.metrics.metric import References
    from mtassay.measures.text.wordnet import WordNet

# The keys of reference sets, besides the ID of a single reference.
ALL_REFERENCES, NO_REFERENCES = 0, -1


@dataclass(frozen=True)
class TestSet:
    __test__ = False  # prevents collection by pytest

    id: int
    name: str
    pair: LanguagePair
    description: str | None
    wordnet: str | None
    text_revision: str
    judgment_revision: str
    segment_count: int
    source_digest: str | None  # None if there is no source text


@dataclass(frozen=True)
class System:
    id: int
    name: str
    role: str
    family: str | None
    post_edit_of: int | None
    digest: str
    coverage: int


def list_testsets(db: Database) -> list[TestSet]:
    rows = db.fetch_arrow(
        """SELECT testset.*, coalesce(segment_count, 0) AS segment_count FROM testset
        LEFT JOIN (SELECT testset_id, count(*) AS segment_count FROM segment GROUP BY ALL) USING (testset_id)
        ORDER BY lower(name), name"""
    )
    return [
        TestSet(
            row["testset_id"],
            row["name"],
            LanguagePair(row["source_language"], row["target_language"]),
            row["description"],
            row["wordnet"],
            row["text_revision"],
            f"{row['judgment_revision']}+{db.pending_positions.get(row['testset_id'], row['journal_position'])}",
            row["segment_count"],
            row["source_digest"],
        )
        for row in rows.to_pylist()
    ]


def find_testset(db: Database, name: str) -> TestSet | None:
    return next((testset for testset in list_testsets(db) if testset.name == name), None)


def require_testset(db: Database, name: str) -> TestSet:
    if testset_match := find_testset(db, name):
        return testset_match
    raise make_not_found_error("test set", name, [testset.name for testset in list_testsets(db)])


def list_systems(db: Database, testset_id: int) -> list[System]:
    """Return the systems of `testset_id` sorted by name, so that no result depends on the import order."""
    rows = db.fetch_rows(
        """SELECT system_id, name, role, family, post_edit_of, digest, coverage FROM system
        WHERE testset_id = $testset ORDER BY lower(name), name""",
        testset=testset_id,
    )
    return [System(*row) for row in rows]


def require_system(systems: Sequence[System], name: str, entity_type: str = "system") -> System:
    for system in systems:
        if system.name == name:
            return system
    raise make_not_found_error(entity_type, name, [system.name for system in systems])


def load_sources(db: Database, testset: TestSet) -> list[str]:
    table = db.fetch_arrow(
        "SELECT source FROM segment WHERE testset_id = $testset ORDER BY segment", testset=testset.id
    )
    return table["source"].to_pylist()


def load_translations(db: Database, testset: TestSet, system: System) -> list[str | None]:
    """Return the translation of every segment by `system`, with None for a missing translation."""
    table = db.fetch_arrow("SELECT segment, text FROM translation WHERE system_id = $system", system=system.id)
    lines: list[str | None] = [None] * testset.segment_count
    for segment, text in zip(table["segment"].to_pylist(), table["text"].to_pylist(), strict=True):
        lines[segment - 1] = text
    return lines


def get_reference_set_key(references: Sequence[System], all_systems: Sequence[System]) -> int | None:
    """Return the key under which statistics against `references` are stored, or None if they are not stored."""
    if len(references) == 1:
        return references[0].id
    return ALL_REFERENCES if references and len(references) == sum(s.role == REFERENCE for s in all_systems) else None


def load_references(db: Database, testset: TestSet, references: Sequence[System]) -> References:
    """Load `references` for scoring. A tie between two references is resolved in favor of the first by name."""
    from mtassay.measures.metrics.metric import References

    wordnet = _load_wordnet(testset.wordnet) if testset.wordnet else None
    lines = [load_translations(db, testset, system) for system in references] or [[None] * testset.segment_count]
    return References(lines, testset.pair.target, wordnet)


@lru_cache(maxsize=1)
def _load_wordnet(directory: str) -> WordNet:
    from mtassay.measures.text.wordnet import read_wordnet

    return read_wordnet(Path(directory))
