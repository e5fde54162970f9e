"""The `verdicts` report."""

from dataclasses import dataclass
from typing import Annotated

from mtassay.queries.human.edit_verdicts import build_edit_verdict_table
from mtassay.queries.reports.report import Flag, QueryReport


@dataclass(frozen=True)
class VerdictsReportOptions:
    rater_names: Annotated[tuple[str, ...], Flag("--rater", "Only these raters.")] = ()


REPORT = QueryReport("The share of edits that raters would fix", build_edit_verdict_table, VerdictsReportOptions)
