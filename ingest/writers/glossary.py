"""Write a glossary's entries."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from mtassay.core.errors import make_file_error
from mtassay.core.formatting import format_count
from mtassay.db.repositories.catalog import TestSet
from mtassay.db.storage.workspace import WriteTransaction
from mtassay.ingest.import_summary import ImportSummary
from mtassay.ingest.readers.glossaries.term_entries import Glossary
from mtassay.measures.terms.adherence import GlossaryEntry


def store_glossary(
    glossary: Glossary,
    transaction: WriteTransaction,
    testset: TestSet,
    summary: ImportSummary,
    may_replace: bool,
) -> None:
    """Add the entries of `glossary` to the stored ones or, if `may_replace` is true, replace the stored ones."""
    transaction.imports.describe_import(testset.id, [glossary.origin], summary)
    from_clause = "FROM glossary_entry WHERE testset_id = $testset"
    stored_targets = _group_targets_by_term(
        GlossaryEntry(*row)
        for row in transaction.fetch_rows(f"SELECT source_term, target_term, segment {from_clause}", testset=testset.id)
    )
    incoming_targets = _group_targets_by_term(glossary.entries)
    summary.notes += glossary.notes
    term_count = len({term for term, _ in incoming_targets})
    description = f"the glossary {Path(glossary.origin).name} ({format_count(term_count, 'term')})"
    for key, targets in incoming_targets.items():
        if not may_replace and stored_targets.get(key, targets) != targets:
            old, new = (" / ".join(sorted(side)) for side in (stored_targets[key], targets))
            message = f"it gives '{new}' for '{key[0]}', and the stored glossary gives '{old}'."
            raise make_file_error(
                glossary.origin, None, f"{message} Use --replace to make this file the whole glossary."
            )
    if incoming_targets == stored_targets or (incoming_targets.keys() <= stored_targets.keys() and not may_replace):
        summary.unchanged.append(description)
        return
    if may_replace:
        transaction.execute(f"DELETE {from_clause}", testset=testset.id)
    new_entries = [e for e in glossary.entries if may_replace or (e.source.lower(), e.segment) not in stored_targets]
    columns = dict(zip(("source_term", "target_term", "segment"), zip(*new_entries, strict=True), strict=True))
    transaction.insert_columns("glossary_entry", columns, testset_id=testset.id)
    transaction.mark_changed(testset.id)
    (summary.replaced if stored_targets and may_replace else summary.added).append(description)


def _group_targets_by_term(entries: Iterable[GlossaryEntry]) -> dict[tuple[str, int | None], set[str]]:
    targets = defaultdict(set)
    for entry in entries:
        targets[entry.source.lower(), entry.segment].add(entry.target)
    return dict(targets)
