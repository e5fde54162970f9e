"""The `agreement` report."""

from dataclasses import dataclass
from typing import Annotated

from mtassay.queries.agreement.agreement_table import AgreementGrouping, build_agreement_table
from mtassay.queries.reports.report import Flag, QueryReport


@dataclass(frozen=True)
class AgreementReportOptions:
    criterion_name: Annotated[str, Flag("--criterion", "Only this criterion, or preference, or edits.")] = ""
    grouping: Annotated[AgreementGrouping, Flag("--by", "Split by system, by type of error or edit, or by both.")] = (
        "overall"
    )
    coefficient_names: Annotated[
        tuple[str, ...], Flag("--coefficient", "Only these coefficients, such as cohen, fleiss or alpha.")
    ] = ()
    rater_names: Annotated[tuple[str, ...], Flag("--rater", "Only these raters.")] = ()


REPORT = QueryReport("Inter-annotator agreement", build_agreement_table, AgreementReportOptions)
