"""Statistics of each term in each translation: number of equivalents, consistency, and agreement with the reference."""

from dataclasses import replace

from mtassay.db.repositories.catalog import System
from mtassay.db.schema.terms import build_term_statistics_sql
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import DOMAIN, SYSTEM, Column, Table
from mtassay.queries.terms.term_selection import TermOptions, query_equivalents, select_terms

TERM = Column("term", "Term")
TERM_TYPE = Column("kind", "Kind", "A keyword is one word, and an expression several.")
OCCURRENCES = Column("occurrences", "Occurrences")
EQUIVALENTS = Column("equivalents", "Equivalents", "In how many ways the term is rendered. None found is one way.")
AGREEMENT = Column(
    "agreement",
    "Agreement",
    "The share of occurrences with an equivalent that the human translation also uses for the term.",
    1,
    1,
    is_share=True,
)
CONSISTENCY = Column(
    "consistency", "Consistency", "The share of occurrences with the commonest equivalent found.", 1, 1, True
)
NOT_FOUND = Column("not_found", "None found", "Occurrences for which no equivalent was found.")
_COLUMNS = (TERM, TERM_TYPE, SYSTEM, OCCURRENCES, EQUIVALENTS, AGREEMENT, CONSISTENCY, NOT_FOUND)
_EQUIVALENT_COUNTS_SQL = "(SELECT term, system_id, lemma, is_human, count(*) AS n FROM rendered GROUP BY ALL)"


@cache_by_judgment_revision
def build_term_statistics_table(context: QueryContext, term_options: TermOptions) -> Table:
    selected_terms = select_terms(context, term_options)
    statistics_by_key = {
        row[:2]: row[2:]
        for row in query_equivalents(
            context, [term.name for term in selected_terms], build_term_statistics_sql(_EQUIVALENT_COUNTS_SQL, "term")
        )
    }
    rows = [
        (term.name, term.term_type, system.name, *statistics_by_key[term.name, system.id])
        for term in selected_terms
        for system in context.selected_systems
        if (term.name, system.id) in statistics_by_key
    ]
    return Table.from_rows(
        "Terms", _COLUMNS, rows, _build_notes(context, term_options, {term.name.lower() for term in selected_terms})
    )


def _build_notes(context: QueryContext, term_options: TermOptions, term_names: set[str]) -> list[str]:
    notes = [*context.notes]
    notes += [
        f"'{custom_term}' is not in this source text."
        for custom_term in term_options.custom_terms
        if " ".join(custom_term.lower().split()) not in term_names
    ]
    if not term_names:
        notes.append(
            f"No word or phrase of this source text is a term that occurs {term_options.min_occurrences} times."
        )
    elif not context.references:
        notes.append("Agreement is undefined without a reference.")
    return notes


@cache_by_judgment_revision
def build_domain_term_statistics_table(context: QueryContext, term_options: TermOptions) -> Table:
    """Return the term statistics of each domain, for the terms selected within that domain."""
    domains = sorted(context.get_grouping("domain").select_segments(context.segments).labels)
    rows = [
        (domain, *row.values())
        for domain in domains
        for row in build_term_statistics_table(context.with_selection(domains=(domain,)), term_options).to_rows()
    ]
    return Table.from_rows("Terms by domain", (DOMAIN, *_COLUMNS), rows, context.notes)


@cache_by_judgment_revision
def build_reference_comparison_table(
    context: QueryContext, term_options: TermOptions, reference: System | None
) -> Table:
    """Return the table of `build_term_statistics_table` with a hidden column `more`: each system's number of
    equivalents minus that of `reference`.
    """
    table = build_term_statistics_table(context, term_options)
    reference_table = table.filter_rows(system=reference and reference.name)
    reference_counts = dict(zip(reference_table["term"], reference_table["equivalents"], strict=True))
    count_differences = [
        equivalent_count - reference_counts[term] if term in reference_counts else None
        for term, equivalent_count in zip(table["term"], table["equivalents"], strict=True)
    ]
    return replace(table, data={**table.data, "more": count_differences})


def build_term_list_table(context: QueryContext, term_options: TermOptions) -> Table:
    """Return the selected terms of each domain."""
    domains = sorted(context.get_grouping("domain").select_segments(context.segments).labels)
    rows = [
        (domain, term.name, term.term_type, term.occurrences, term.keyness)
        for domain in domains
        for term in select_terms(context.with_selection(domains=(domain,)), term_options)
    ]
    help_text = "How many times commoner the term is here than in general language."
    return Table.from_rows(
        "Terms of each domain",
        (DOMAIN, TERM, TERM_TYPE, OCCURRENCES, Column("keyness", "Keyness", help_text, 0)),
        rows,
    )
