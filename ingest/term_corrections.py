"""Record manual corrections to term equivalents. They are keyed by text offsets and lemmas, so they survive
realignment.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mtassay.core.errors import InputError
from mtassay.db.repositories.catalog import TestSet
from mtassay.db.storage.journal import RowChange
from mtassay.db.storage.workspace import Workspace


class TermLocation(NamedTuple):
    """A term occurrence in the source, and the system whose translation of it is corrected."""

    system_id: int
    segment: int
    source_start: int
    source_end: int


def correct_equivalent(
    workspace: Workspace, testset: TestSet, location: TermLocation, spans: Sequence[tuple[int, int]]
) -> None:
    """Record `spans` of the translation as the equivalent at `location`. Empty `spans` means that there is no
    equivalent.
    """
    from mtassay.measures.terms.equivalents import EquivalentExtractor, TermOccurrence

    rows = workspace.open_snapshot().fetch_rows(
        """SELECT source, text FROM translation JOIN segment USING (testset_id, segment)
        WHERE system_id = $system_id AND segment = $segment""",
        **location._asdict(),
    )
    if not rows or not all(0 <= start < end <= len(rows[0][1]) for start, end in spans):
        raise InputError("That translation has changed since this page was drawn. Choose its words again.")
    source, text = rows[0]
    occurrence = TermOccurrence(
        location.system_id, location.segment, source, location.source_start, location.source_end, text
    )
    equivalent = EquivalentExtractor(testset.pair.strip_regions()).build_equivalent_from_spans(occurrence, spans)
    workspace.journal.record_changes(
        testset.id, RowChange("term_correction", location._asdict(), [equivalent._asdict()])
    )


def undo_correction(workspace: Workspace, testset: TestSet, location: TermLocation) -> None:
    workspace.journal.record_changes(testset.id, RowChange("term_correction", location._asdict()))


def merge_equivalents(
    workspace: Workspace, testset: TestSet, term: str, forms: Mapping[str, str], target_lemma: str
) -> None:
    """Merge equivalents of `term` into the one whose lemma is `target_lemma`.

    `forms` maps each lemma to merge, and `target_lemma`, to its form. Equivalents previously merged into those lemmas
    are merged too.
    """
    stored_merges = workspace.open_snapshot().fetch_rows(
        "SELECT lemma, form, into_lemma FROM term_merge WHERE testset_id = $testset AND term = $term",
        testset=testset.id,
        term=term,
    )
    if any(lemma in forms for lemma, _, _ in stored_merges):
        raise InputError("One of these was merged since this page was drawn. Choose them again.")
    forms_to_merge = {lemma: form for lemma, form, previous_target in stored_merges if previous_target in forms} | dict(
        forms
    )
    target_fields = {"into_lemma": target_lemma, "into_form": forms[target_lemma] if target_lemma else ""}
    changes = (
        RowChange("term_merge", {"term": term, "lemma": lemma}, [{"form": form} | target_fields])
        for lemma, form in forms_to_merge.items()
        if lemma != target_lemma
    )
    workspace.journal.record_changes(testset.id, *changes)


def undo_merge(workspace: Workspace, testset: TestSet, term: str, lemma: str) -> None:
    workspace.journal.record_changes(testset.id, RowChange("term_merge", {"term": term, "lemma": lemma}))
