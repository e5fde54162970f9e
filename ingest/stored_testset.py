"""Load the data of a stored test set that readers and segment matching need, and recheck it before a write."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from mtassay.core.errors import StorageError
from mtassay.db.repositories.catalog import System, TestSet, find_testset, list_systems, load_translations
from mtassay.db.storage.database import Database
from mtassay.db.storage.workspace import Workspace
from mtassay.ingest.readers.testset_lookup import ScoreDefinitions, TestSetLookup
from mtassay.ingest.records import ImportBatch
from mtassay.ingest.segment_matching import SEGMENT_COLUMNS

_MAX_READ_ATTEMPTS = 5


@dataclass(frozen=True)
class ReadAttempt:
    """The snapshot that files are read against, before the write lock is taken. `testset` and `lookup` are None if
    the test set does not exist.
    """

    db: Database
    testset: TestSet | None
    lookup: TestSetLookup | None

    def recheck_testset(self, transaction: Database) -> TestSet | None:
        """Return the test set in `transaction`, or None if data that readers depend on has changed since `db`."""
        if not (self.testset and self.lookup and (current := find_testset(transaction, self.testset.name))):
            return None
        is_unchanged = (
            (current.id, current.text_revision) == (self.testset.id, self.testset.text_revision)
            and _load_rater_names(transaction, current) == self.lookup.raters
            and _load_score_definitions(transaction, current) == self.lookup.score_definitions
        )
        return current if is_unchanged else None


def iter_read_attempts(workspace: Workspace, name: str) -> Iterator[ReadAttempt]:
    """Yield the newest state of the test set `name` until the caller has stored its records and leaves the loop."""
    for _ in range(_MAX_READ_ATTEMPTS):
        testset = find_testset(db := workspace.open_snapshot(), name)
        yield ReadAttempt(db, testset, load_testset_lookup(db, testset) if testset else None)
    raise StorageError(f"'{name}' kept changing while the files were read. Try again when other imports have ended.")


def load_testset_lookup(db: Database, testset: TestSet) -> TestSetLookup:
    """Return the lookup of `testset`. Its translations are available only while `db` is open."""
    query = "SELECT source, key, document, domain, origlang FROM segment WHERE testset_id = $id ORDER BY segment"
    segments = ImportBatch(testset.segment_count, testset.pair)
    for column, cells in zip(SEGMENT_COLUMNS, db.fetch_arrow(query, id=testset.id).to_pydict().values(), strict=True):
        setattr(segments, column, cells if any(cells) else None)
    systems = list_systems(db, testset.id)
    return TestSetLookup(
        segments,
        {system.name: system.role for system in systems},
        _StoredTranslations(db, testset, systems),
        {system.name for system in systems if system.coverage == testset.segment_count},
        _load_rater_names(db, testset),
        _load_score_definitions(db, testset),
    )


def _load_rater_names(db: Database, testset: TestSet) -> list[str]:
    return db.fetch_column("SELECT rater FROM rater WHERE testset_id = $testset ORDER BY rater", testset=testset.id)


def _load_score_definitions(db: Database, testset: TestSet) -> ScoreDefinitions:
    rows = db.fetch_rows(
        """SELECT true, criterion, direction, low, high FROM criterion WHERE testset_id = $testset
        UNION ALL SELECT false, metric, direction, NULL, NULL FROM outside_metric
        WHERE testset_id = $testset ORDER BY ALL""",
        testset=testset.id,
    )
    return {(row[0], row[1].casefold()): row[1:] for row in rows}


class _StoredTranslations(Mapping[str, Sequence[str | None]]):
    """Translations by system name, loaded on first access, since most files need few of them or none."""

    def __init__(self, db: Database, testset: TestSet, systems: Sequence[System]) -> None:
        self._db, self._testset = db, testset
        self._systems = {system.name: system for system in systems}
        self._loaded: dict[str, Sequence[str | None]] = {}

    def __getitem__(self, name: str) -> Sequence[str | None]:
        if name not in self._loaded:
            self._loaded[name] = load_translations(self._db, self._testset, self._systems[name])
        return self._loaded[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._systems)

    def __len__(self) -> int:
        return len(self._systems)
