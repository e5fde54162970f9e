"""The computations that a test set's metric scores need, and which of them are stored and current."""

from collections.abc import Sequence
from dataclasses import dataclass

from mtassay.db.repositories.catalog import (
    ALL_REFERENCES,
    NO_REFERENCES,
    POST_EDIT,
    REFERENCE,
    System,
    TestSet,
    list_systems,
)
from mtassay.db.repositories.jobs import hash_inputs
from mtassay.db.storage.database import Database
from mtassay.measures.metrics import LEXICAL_METRIC_NAMES, METRICS, select_metrics
from mtassay.measures.metrics.metric import References

# The system ID, the reference set and the metric's name.
type ScoringKey = tuple[int, int, str]


@dataclass(frozen=True)
class Scoring:
    """One output against one set of references, on all lexical metrics or on one other metric.

    `reference_set` is a reference's ID, `ALL_REFERENCES` or `NO_REFERENCES`.
    """

    system: System
    reference_set: int
    references: tuple[System, ...]
    metric_names: tuple[str, ...]
    text_digest: str
    settings_digest: str

    @property
    def is_lexical(self) -> bool:
        return self.metric_names == LEXICAL_METRIC_NAMES

    @property
    def keys(self) -> list[ScoringKey]:
        return [(self.system.id, self.reference_set, name) for name in self.metric_names]


def list_scorings(db: Database, testset: TestSet) -> list[Scoring]:
    """List every output against each reference separately and, if there are several, against all together."""
    systems = list_systems(db, testset.id)
    return [
        Scoring(
            system,
            reference_set,
            references,
            metric_names,
            _hash_texts(system, references, testset.source_digest if "source" in inputs else None),
            settings_digest,
        )
        for metric_names, settings_digest in _list_metric_groups(testset)
        for inputs in [METRICS[metric_names[0]].inputs]
        for reference_set, references in _list_reference_sets(systems).items()
        if bool(references) == ("references" in inputs)
        for system in _list_outputs(systems, references)
    ]


def list_pending_scorings(db: Database, testset: TestSet) -> list[Scoring]:
    stored_digests = _load_digests(db, testset)
    return [
        scoring
        for scoring in list_scorings(db, testset)
        if any(stored_digests.get(key) != (scoring.text_digest, scoring.settings_digest) for key in scoring.keys)
    ]


def list_stale_keys(db: Database, testset: TestSet) -> list[ScoringKey]:
    """Return the stored scorings whose texts or settings have changed.

    Those of a metric that is no longer registered stay while their texts do, since it may be installed again.
    """
    systems = list_systems(db, testset.id)
    current_text_digests = {
        (system.id, reference_set, _hash_texts(system, references, source_digest))
        for reference_set, references in _list_reference_sets(systems).items()
        for system in _list_outputs(systems, references)
        for source_digest in (None, testset.source_digest)
    }
    expected_digests = {
        key: (scoring.text_digest, scoring.settings_digest)
        for scoring in list_scorings(db, testset)
        for key in scoring.keys
    }

    def is_current(key: ScoringKey, digests: tuple[str, str]) -> bool:
        system_id, reference_set, metric_name = key
        if metric_name in METRICS:
            return expected_digests.get(key) == digests
        return (system_id, reference_set, digests[0]) in current_text_digests

    return [key for key, digests in _load_digests(db, testset).items() if not is_current(key, digests)]


def _list_metric_groups(testset: TestSet) -> list[tuple[tuple[str, ...], str]]:
    """Return the names of the metrics that are computed together, and the digest of each group's settings."""
    groups = [(LEXICAL_METRIC_NAMES, hash_inputs(testset.pair.target, testset.wordnet))]
    for name, metric in select_metrics(testset.source_digest is not None, has_references=True).items():
        if name not in LEXICAL_METRIC_NAMES:
            signature = metric.format_signature(References([[None]], testset.pair.target))
            groups.append(((name,), hash_inputs(signature, metric.statistic_count)))
    return groups


def _list_reference_sets(systems: Sequence[System]) -> dict[int, tuple[System, ...]]:
    references = tuple(system for system in systems if system.role == REFERENCE)
    reference_sets: dict[int, tuple[System, ...]] = {NO_REFERENCES: ()}
    reference_sets |= {reference.id: (reference,) for reference in references}
    if len(references) > 1:
        reference_sets[ALL_REFERENCES] = references
    return reference_sets


def _list_outputs(systems: Sequence[System], references: Sequence[System]) -> list[System]:
    return [system for system in systems if system not in references and system.role != POST_EDIT]


def _hash_texts(output: System, references: Sequence[System], source_digest: str | None) -> str:
    """The order of `references` counts, because the first wins a tie."""
    return hash_inputs(output.digest, [(system.id, system.digest) for system in references], source_digest)


def _load_digests(db: Database, testset: TestSet) -> dict[ScoringKey, tuple[str, str]]:
    rows = db.fetch_rows(
        """SELECT system_id, reference_set, metric, text_digest, settings_digest FROM scoring
        WHERE testset_id = $testset""",
        testset=testset.id,
    )
    return {row[:3]: row[3:] for row in rows}
