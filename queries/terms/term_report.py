"""The tables of the Terms page, for `mtassay report`."""

from typing import Literal

from mtassay.measures.terms.keyness import DEFAULT_EXPRESSION_COUNT, DEFAULT_KEYWORD_COUNT, DEFAULT_MIN_OCCURRENCES
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import Table
from mtassay.queries.terms.term_aggregates import (
    build_domain_agreement_table,
    build_equivalent_spread_table,
    build_term_summary_table,
)
from mtassay.queries.terms.term_selection import TermOptions
from mtassay.queries.terms.term_statistics import (
    build_domain_term_statistics_table,
    build_term_list_table,
    build_term_statistics_table,
)

TermTableType = Literal["term", "system", "list", "spread"]


def build_term_report_table(
    context: QueryContext,
    keyword_count: int = DEFAULT_KEYWORD_COUNT,
    expression_count: int = DEFAULT_EXPRESSION_COUNT,
    min_occurrences: int = DEFAULT_MIN_OCCURRENCES,
    custom_terms: tuple[str, ...] = (),
    by_domain: bool = False,
    table_type: TermTableType = "term",
) -> Table:
    """Return the table of `table_type`, for `custom_terms` and for the highest-keyness terms that occur at least
    `min_occurrences` times.
    """
    term_options = TermOptions(keyword_count, expression_count, min_occurrences, custom_terms)
    if table_type == "list":
        return build_term_list_table(context, term_options)
    if table_type == "spread":
        return build_equivalent_spread_table(build_term_statistics_table(context, term_options))
    if table_type == "system":
        reference = next(iter(context.references), None)
        return (
            build_domain_agreement_table(context, term_options)
            if by_domain
            else build_term_summary_table(context, term_options, reference)
        )
    return (
        build_domain_term_statistics_table(context, term_options)
        if by_domain
        else build_term_statistics_table(context, term_options)
    )
