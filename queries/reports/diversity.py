"""The `diversity` report."""

from dataclasses import dataclass
from typing import Annotated

from mtassay.queries.diversity.diversity_tables import build_diversity_table
from mtassay.queries.reports.report import Flag, QueryReport


@dataclass(frozen=True)
class DiversityReportOptions:
    use_lemmas: Annotated[bool, Flag("--lemmas", "Count lemmas, not word forms.")] = False
    by_domain: Annotated[bool, Flag("--by-domain", "A row for each domain.")] = False
    by_family: Annotated[bool, Flag("--by-family", "Average the engines of each family.")] = False


REPORT = QueryReport(
    "TTR, MTLD and other measures of lexical diversity",
    build_diversity_table,
    DiversityReportOptions,
    jobs=("diversity",),
)
