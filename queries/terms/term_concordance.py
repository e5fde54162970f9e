"""Concordance of one term: its equivalents, and the segments in which each occurs."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from mtassay.db.repositories.catalog import System
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import Column, Table
from mtassay.queries.terms.term_selection import query_equivalents

NO_EQUIVALENT_LABEL = "No equivalent found"
_STATUS_HELP = "Untranslated: left as in the source. Unknown word: in no word list; rare real words land here too."


@dataclass(frozen=True)
class ConcordanceLine:
    """One occurrence of a term in one translation. `spans` are the character ranges of its equivalent."""

    system: System
    segment: int
    start: int
    end: int
    spans: list[tuple[int, int]]
    form: str
    is_corrected: bool


@cache_by_judgment_revision
def build_equivalent_table(context: QueryContext, term: str) -> Table:
    """Return one row per equivalent of `term`, the references' first, with each system's count in column `n<id>`.

    An equivalent is displayed as its lemma if a translation uses that form, and otherwise as its most frequent form.
    """
    counts: dict[str, Counter[int]] = defaultdict(Counter)
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    statuses: dict[str, set[str | None]] = defaultdict(set)
    sql = "SELECT lemma, form, mark, system_id, count(*) FROM rendered GROUP BY ALL"
    for lemma, form, status, system_id, count in query_equivalents(context, [term], sql):
        counts[lemma][system_id] += count
        forms[lemma][form] += count
        statuses[lemma].add(status)
    rows = []
    for lemma, system_counts in counts.items():
        display_form = max(forms[lemma].items(), key=lambda item: (item[0].lower() == lemma, item[1], item[0]))[0]
        reference_count = sum(system_counts[system.id] for system in context.references)
        status = None if reference_count or None in statuses[lemma] else min(filter(None, statuses[lemma]))
        cells = (system_counts[system.id] for system in context.selected_systems)
        rows.append(
            (lemma, -reference_count, -system_counts.total(), display_form or NO_EQUIVALENT_LABEL, status or "", *cells)
        )
    columns: tuple[Column | str, ...] = (
        *(
            "lemma",
            "by_human",
            "by_all",
            Column("equivalent", "Equivalent", "The translation that the term was given."),
            Column("mark", "Mark", _STATUS_HELP),
        ),
        *(
            Column(
                f"n{selected_system.id}",
                f"◆ {selected_system.name}" if selected_system in context.references else selected_system.name,
            )
            for selected_system in context.selected_systems
        ),
    )
    return Table.from_rows(f"Equivalents of {term}", columns, sorted(rows, key=lambda row: (row[1:3], row[0])))


@cache_by_judgment_revision
def load_concordance(
    context: QueryContext, term: str, lemma: str | None, system: System | None
) -> list[ConcordanceLine]:
    """Return the occurrences of `term` with the equivalent `lemma` in `system`. None matches any lemma or system."""
    rows = query_equivalents(
        context,
        [term],
        """SELECT system_id, segment, source_start, source_end, spans, form, is_corrected FROM rendered
        WHERE lemma = coalesce($lemma, lemma) AND system_id = coalesce($system, system_id)
        ORDER BY segment, source_start, list_position($everyone::INT[], system_id)""",
        lemma=lemma,
        system=system and system.id,
    )
    systems = {system.id: system for system in context.selected_systems}
    return [
        ConcordanceLine(
            systems[system_id], segment, start, end, list(zip(spans[::2], spans[1::2], strict=True)), *other_fields
        )
        for system_id, segment, start, end, spans, *other_fields in rows
    ]


def load_segment_texts(context: QueryContext, segments: Sequence[int]) -> dict[tuple[int, int | None], str]:
    """Return the texts of `segments`, keyed by segment number and system id. Sources have the system id None."""
    segment_condition = "testset_id = $testset AND segment IN (SELECT unnest($segments::INT[]))"
    rows = context.fetch_rows(
        f"""SELECT segment, system_id, text FROM translation WHERE {segment_condition}
        UNION ALL SELECT segment, NULL, source FROM segment WHERE {segment_condition}""",
        segments=list(segments),
    )
    return {(segment, system_id): text for segment, system_id, text in rows}


def list_equivalent_merges(context: QueryContext, term: str) -> list[tuple[str, str, str]]:
    """Return the lemma, the form and the merge target of each merged equivalent of `term`."""
    return context.fetch_rows(
        """SELECT lemma, form, into_form FROM term_merge
        WHERE testset_id = $testset AND term = $term ORDER BY ALL""",
        term=term,
    )
