"""The `Job` protocol."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Protocol

from mtassay.core.progress import ProgressCallback
from mtassay.db.repositories.catalog import TestSet
from mtassay.db.storage.database import Database
from mtassay.db.storage.workspace import WriteTransaction


class Stage(IntEnum):
    """Earlier stages run first. The jobs of one stage share a lock and, where they can, a write."""

    SCORES = 0
    TERMS = 1


@dataclass(frozen=True)
class ResultBatch:
    """Results that are stored atomically. `byte_count` is roughly the memory that they hold until then."""

    store: Callable[[WriteTransaction], None]
    byte_count: int = 0


class Job(Protocol):
    """Slow work on one test set, whose results are stored. `dependencies` names the jobs whose results it reads."""

    stage: Stage
    dependencies: tuple[str, ...] = ()

    def compute_fingerprint(self, db: Database, testset: TestSet) -> str:
        """Return a cheap digest of all inputs. The job is pending while the stored digest differs."""
        ...

    def compute_results(self, db: Database, testset: TestSet, progress: ProgressCallback) -> Iterator[ResultBatch]:
        """Compute from the snapshot `db`, without the write lock.

        A job that yields several batches may be interrupted between them, and should then skip what is stored.
        """
        ...

    def is_automatic(self, db: Database, testset: TestSet) -> bool:
        """Return whether the job runs after every import, and not only when it is requested by name."""
        return True
