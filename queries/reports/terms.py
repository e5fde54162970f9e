"""The `terms` report."""

from dataclasses import dataclass
from typing import Annotated

from mtassay.measures.terms.keyness import DEFAULT_EXPRESSION_COUNT, DEFAULT_KEYWORD_COUNT, DEFAULT_MIN_OCCURRENCES
from mtassay.queries.reports.report import Flag, QueryReport
from mtassay.queries.terms.term_report import TermTableType, build_term_report_table


@dataclass(frozen=True)
class TermsReportOptions:
    keyword_count: Annotated[int, Flag("--keywords", "The number of one-word terms.", "N")] = DEFAULT_KEYWORD_COUNT
    expression_count: Annotated[int, Flag("--expressions", "The number of multi-word terms.", "N")] = (
        DEFAULT_EXPRESSION_COUNT
    )
    min_occurrences: Annotated[int, Flag("--least", "A term's minimum frequency.", "N")] = DEFAULT_MIN_OCCURRENCES
    custom_terms: Annotated[tuple[str, ...], Flag("--term", "Add this term.", "TEXT")] = ()
    by_domain: Annotated[bool, Flag("--by-domain", "A row for each domain.")] = False
    table_type: Annotated[
        TermTableType,
        Flag("--per", "A row for each term and system, a system's means, the list of terms, or each term's spread."),
    ] = "term"


REPORT = QueryReport(
    "Each term's equivalents, agreement and consistency",
    build_term_report_table,
    TermsReportOptions,
    jobs=("term_extraction", "alignment", "term_equivalents"),
)
