"""Which imported metric scores count for the references in use, and why the others do not."""

from collections import defaultdict
from collections.abc import Sequence

from mtassay.db.repositories.catalog import REFERENCE
from mtassay.db.repositories.imported_scores import ScoreProvenance, load_provenance
from mtassay.queries.core.cache import cache_by_text_revision
from mtassay.queries.core.context import QueryContext


def get_valid_system_ids(context: QueryContext) -> dict[str, tuple[int, ...]]:
    """Return the systems whose scores count, for each imported metric that has any."""
    system_ids: dict[str, tuple[int, ...]] = defaultdict(tuple)
    for provenance in _load_provenance(context.unfiltered):
        if provenance.is_valid_with(context.references):
            system_ids[provenance.metric] += (provenance.system_id,)
    return dict(system_ids)


def describe_imported_metrics(context: QueryContext, metric: str | None = None) -> tuple[str, ...]:
    """Return notes on the scores of `metric`, or of all imported metrics, that do not count or omit a reference."""
    valid_system_ids, names_by_id = get_valid_system_ids(context), {s.id: s.name for s in context.outputs}
    excluded_names: dict[tuple[str, str], list[str]] = defaultdict(list)
    notes = []
    for provenance in _load_provenance(context.unfiltered):
        if metric not in (None, provenance.metric):
            continue
        if provenance.is_valid_with(context.references):
            notes += _describe_omitted_references(context, provenance)
        elif provenance.system_id in names_by_id or provenance.metric not in valid_system_ids:
            reason = _describe_exclusion(context, provenance)
            excluded_names[provenance.metric, reason].append(names_by_id.get(provenance.system_id, ""))
    for (name, reason), system_names in excluded_names.items():
        scope = f" for {', '.join(sorted(system_names))}" if name in valid_system_ids else ""
        notes.append(f"{name} is left out{scope}: {reason}")
    return tuple(dict.fromkeys(notes))


def _describe_exclusion(context: QueryContext, provenance: ScoreProvenance) -> str:
    if provenance.changed_input:
        cause = "replaced or removed" if provenance.changed_input == "reference" else "replaced"
        return (
            f"the {provenance.changed_input} that it was computed with has been {cause}. "
            "Import scores for the current texts to use it again."
        )
    return (
        f"it was imported with {_format_references(context, provenance.reference_digests)}, and this selection uses "
        f"{_format_references(context, [system.digest for system in context.references])}."
    )


def _describe_omitted_references(context: QueryContext, provenance: ScoreProvenance) -> list[str]:
    digests, digests_in_use = set(provenance.reference_digests), {system.digest for system in context.references}
    if digests - digests_in_use:
        return [f"{provenance.metric} was imported without a record of which references it used."]
    if digests and digests != digests_in_use:
        return [
            f"{provenance.metric} was computed with {_format_references(context, provenance.reference_digests)}, "
            f"and does not use {_format_references(context, list(digests_in_use - digests))}."
        ]
    return []


def _format_references(context: QueryContext, digests: Sequence[str]) -> str:
    names = [system.name for system in context.systems if system.role == REFERENCE and system.digest in digests]
    return f"the reference{'s' if len(names) > 1 else ''} {', '.join(names)}"


@cache_by_text_revision
def _load_provenance(unfiltered_context: QueryContext) -> list[ScoreProvenance]:
    return load_provenance(unfiltered_context.db, unfiltered_context.testset)
