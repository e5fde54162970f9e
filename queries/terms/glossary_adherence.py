"""Each translation's glossary adherence and violations."""

from typing import Literal

import numpy as np

from mtassay.db.repositories.terms import GLOSSARY_CHECK_JOB
from mtassay.measures.arrays import safe_divide
from mtassay.measures.stats.inference import compute_wilson_interval
from mtassay.queries.core.cache import cache_by_text_revision
from mtassay.queries.core.context import IN_SLICE_SQL, QueryContext
from mtassay.queries.core.table import SEGMENT, SYSTEM, Column, Table, build_interval_columns
from mtassay.queries.terms.term_selection import count_glossary_terms, require_finished_job
from mtassay.queries.terms.term_statistics import OCCURRENCES, TERM

GlossaryRowUnit = Literal["system", "term", "violation"]
ADHERENCE = Column(
    "adherence",
    "Adherence",
    "The share of the terms' occurrences that are translated as prescribed.",
    1,
    1,
    True,
)
VIOLATIONS = Column("violations", "Violations", "Occurrences without a prescribed translation.")
PRESCRIBED = Column("prescribed", "Prescribed")
_GLOSSARY_USES_SQL = f"""FROM glossary_use JOIN system USING (testset_id, system_id)
    WHERE testset_id = $testset AND {IN_SLICE_SQL} AND list_contains($everyone::INT[], system_id)"""
_SYSTEM_ORDER_SQL = "list_position($everyone::INT[], system_id)"


def build_glossary_table(context: QueryContext, row_unit: GlossaryRowUnit = "system") -> Table:
    if count_glossary_terms(context.unfiltered):
        require_finished_job(context, GLOSSARY_CHECK_JOB)
    return {
        "system": _build_system_adherence_table,
        "term": _build_term_adherence_table,
        "violation": build_violations_table,
    }[row_unit](context)


def _build_notes(context: QueryContext, has_rows: bool) -> tuple[str, ...]:
    if not count_glossary_terms(context.unfiltered):
        return ("This test set has no glossary. Add one with import-glossary.",)
    return context.notes if has_rows else ("No term of the glossary occurs in a segment that is translated.",)


@cache_by_text_revision
def _build_system_adherence_table(context: QueryContext) -> Table:
    rows = context.fetch_rows(
        f"""SELECT name, count(*), count_if(followed)::INT AS met {_GLOSSARY_USES_SQL} GROUP BY name, system_id
        ORDER BY met / count(*) DESC, {_SYSTEM_ORDER_SQL}"""
    )
    occurrence_counts, adherent_counts = (np.array([row[index] for row in rows], int) for index in (1, 2))
    cells = {
        SYSTEM: [row[0] for row in rows],
        OCCURRENCES: occurrence_counts,
        VIOLATIONS: occurrence_counts - adherent_counts,
        ADHERENCE: safe_divide(adherent_counts, occurrence_counts),
        **dict(
            zip(
                build_interval_columns(1, is_share=True),
                compute_wilson_interval(adherent_counts, occurrence_counts),
                strict=True,
            )
        ),
    }
    return Table.from_columns("Glossary adherence", cells, _build_notes(context, bool(rows)))


@cache_by_text_revision
def _build_term_adherence_table(context: QueryContext) -> Table:
    rows = context.fetch_rows(
        f"""SELECT term, prescribed, name, count(*), count_if(NOT followed)::INT, avg(followed::INT)
        {_GLOSSARY_USES_SQL}
        GROUP BY term, prescribed, name, system_id ORDER BY lower(term), prescribed, {_SYSTEM_ORDER_SQL}"""
    )
    columns = (TERM, PRESCRIBED, SYSTEM, OCCURRENCES, VIOLATIONS, ADHERENCE)
    return Table.from_rows("Glossary adherence by term", columns, rows, _build_notes(context, bool(rows)))


@cache_by_text_revision
def build_violated_terms_table(context: QueryContext, system_name: str | None) -> Table:
    """Build a table of the terms that `system_name` (or any system, if None) violates, by descending
    violation count.
    """
    rows = context.fetch_rows(
        f"""SELECT term, prescribed, count(*), count_if(NOT followed)::INT AS broken, avg(followed::INT)
        {_GLOSSARY_USES_SQL} AND name = coalesce($name, name)
        GROUP BY ALL HAVING broken > 0 ORDER BY broken DESC, term, prescribed""",
        name=system_name,
    )
    return Table.from_rows("Violated terms", (TERM, PRESCRIBED, OCCURRENCES, VIOLATIONS, ADHERENCE), rows)


@cache_by_text_revision
def build_violations_table(
    context: QueryContext,
    system_name: str | None = None,
    term: str | None = None,
    row_range: tuple[int, int] | None = None,
) -> Table:
    """Build a table of violations, optionally filtered by `system_name` and `term`. `row_range` is the (start, stop)
    of the rows to return.
    """
    rows = context.fetch_rows(
        f"""SELECT name, segment, term, prescribed, source_start, source_end, system_id
        {_GLOSSARY_USES_SQL} AND NOT followed AND name = coalesce($name, name) AND term = coalesce($term, term)
        ORDER BY segment, source_start, {_SYSTEM_ORDER_SQL} LIMIT $count OFFSET $first""",
        name=system_name,
        term=term,
        first=row_range[0] if row_range else 0,
        count=row_range and row_range[1] - row_range[0],
    )
    offset_columns = (Column("source_start", "Source start"), Column("source_end", "Source end"))
    columns = (SYSTEM, SEGMENT, TERM, PRESCRIBED, *offset_columns, "system_id")
    return Table.from_rows("Glossary violations", columns, rows, _build_notes(context, True))
