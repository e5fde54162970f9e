"""The `errors` report."""

from dataclasses import dataclass
from typing import Annotated

from mtassay.queries.human.error_analysis import ErrorGrouping, build_errors_table
from mtassay.queries.human.judgment_arrays import ComparisonBasis
from mtassay.queries.reports.report import Flag, QueryReport


@dataclass(frozen=True)
class ErrorsReportOptions:
    criterion_name: Annotated[str, Flag("--criterion", "Only this criterion.")] = ""
    grouping: Annotated[ErrorGrouping, Flag("--by", "How errors are grouped. both is category and severity.")] = "both"
    comparison_basis: Annotated[
        ComparisonBasis, Flag("--on", "The segments rated for every system, or all rated segments.")
    ] = "shared"


REPORT = QueryReport("Marked errors by category and severity", build_errors_table, ErrorsReportOptions)
