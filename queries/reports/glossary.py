"""The `glossary` report."""

from dataclasses import dataclass
from typing import Annotated

from mtassay.queries.reports.report import Flag, QueryReport
from mtassay.queries.terms.glossary_adherence import GlossaryRowUnit, build_glossary_table


@dataclass(frozen=True)
class GlossaryReportOptions:
    row_unit: Annotated[GlossaryRowUnit, Flag("--per", "What a row stands for.")] = "system"


REPORT = QueryReport(
    "Adherence to the prescribed terms", build_glossary_table, GlossaryReportOptions, jobs=("glossary_check",)
)
