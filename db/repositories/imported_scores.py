"""The provenance of imported metric scores, which count only while the texts that they scored are unchanged."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from mtassay.db.repositories.catalog import REFERENCE, System, TestSet, list_systems
from mtassay.db.storage.database import Database
from mtassay.measures.metrics.imported import find_named_references, uses_source

# `changed_input` is NULL for scores that count. References are matched by digest, so a renamed one still matches.
PROVENANCE_SQL = """(SELECT scoring.*, CASE
        WHEN NOT list_has_all(coalesce(stored_digests, []), reference_digests) THEN 'reference'
        WHEN scoring.source_digest != testset.source_digest THEN 'source'
        WHEN output_digest != system.digest THEN 'output' END AS changed_input
    FROM store.outside_scoring scoring JOIN store.testset USING (testset_id)
    JOIN store.system USING (testset_id, system_id)
    LEFT JOIN (SELECT testset_id, list(digest) AS stored_digests FROM store.system WHERE role = 'reference'
        GROUP BY testset_id) USING (testset_id))"""
VALID_SCORES_SQL = f"""(FROM store.outside_score
    SEMI JOIN (FROM {PROVENANCE_SQL} WHERE changed_input IS NULL) USING (system_id, metric))"""


@dataclass(frozen=True)
class ScoreProvenance:
    """The inputs of one system's scores on one imported metric.

    Format 1 did not record the references. Unless `are_references_known`, the scores used some of those listed.
    """

    system_id: int
    metric: str
    reference_ids: list[int]
    reference_digests: list[str]
    are_references_known: bool
    changed_input: str | None

    def is_valid_with(self, references: Sequence[System]) -> bool:
        """Return whether the scores count while `references` are the ones in use."""
        is_in_use = [any(system.digest == digest for system in references) for digest in self.reference_digests]
        return not self.changed_input and (all(is_in_use) or (not self.are_references_known and any(is_in_use)))


def load_provenance(db: Database, testset: TestSet) -> list[ScoreProvenance]:
    rows = db.fetch_rows(
        f"""SELECT system_id, metric, reference_ids, reference_digests, are_references_known, changed_input
        FROM {PROVENANCE_SQL} WHERE testset_id = $testset ORDER BY lower(metric), metric, system_id""",
        testset=testset.id,
    )
    return [ScoreProvenance(*row) for row in rows]


def delete_invalid_scores(db: Database, testset: TestSet, metric: str, system_ids: Collection[int]) -> int:
    """Delete the scores of `system_ids` on `metric` whose inputs have changed, and return their number."""
    from mtassay.db.repositories.rows import delete_rows

    invalid_ids = [
        provenance.system_id
        for provenance in load_provenance(db, testset)
        if provenance.changed_input and provenance.metric == metric and provenance.system_id in system_ids
    ]
    if not invalid_ids:
        return 0
    delete_rows(db, "outside_scoring", metric=metric, system_id=invalid_ids)
    return delete_rows(db, "outside_score", metric=metric, system_id=invalid_ids)


def delete_segment_scores(db: Database, system: System, segments: Sequence[int]) -> int:
    """Delete the scores of `system` on `segments`, and its system-level scores. Return their number."""
    deleted_count = db.fetch_value(
        """DELETE FROM outside_score
        WHERE system_id = $system AND (segment IS NULL OR segment IN (SELECT unnest($segments)))""",
        system=system.id,
        segments=segments,
    )
    db.execute(
        """DELETE FROM outside_scoring
        WHERE system_id = $system AND metric NOT IN (SELECT metric FROM outside_score WHERE system_id = $system)""",
        system=system.id,
    )
    return deleted_count


def store_provenance(db: Database, testset: TestSet, metric: str, signature: str, system_ids: Collection[int]) -> None:
    """Record that the scores of `system_ids` on `metric`, named `signature` in their file, are of the stored texts.

    Their references are those that the name states, else those of the metric's other scores, else all.
    """
    from mtassay.db.repositories.rows import delete_rows

    delete_rows(db, "outside_scoring", metric=metric, system_id=list(system_ids))
    all_systems = list_systems(db, testset.id)
    references = [system for system in all_systems if system.role == REFERENCE]
    peer = next((p for p in load_provenance(db, testset) if p.metric == metric and not p.changed_input), None)
    if (names := find_named_references(signature, [system.name for system in references])) is not None:
        references = [system for system in references if system.name in names]
    elif peer:
        references = [system for system in references if system.digest in peer.reference_digests]
    systems = [system for system in all_systems if system.id in system_ids]
    db.insert_columns(
        "outside_scoring",
        {"system_id": [system.id for system in systems], "output_digest": [system.digest for system in systems]},
        testset_id=testset.id,
        metric=metric,
        signature=signature,
        reference_ids=[system.id for system in references],
        reference_digests=[system.digest for system in references],
        are_references_known=names is not None or peer is None or peer.are_references_known,
        source_digest=testset.source_digest if uses_source(signature) else None,
    )
