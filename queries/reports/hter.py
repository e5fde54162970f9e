"""The `hter` report."""

from dataclasses import dataclass
from typing import Annotated

from mtassay.queries.edits.post_edit_distance import HterRowUnit, build_hter_table
from mtassay.queries.reports.report import Flag, QueryReport


@dataclass(frozen=True)
class HterReportOptions:
    row_unit: Annotated[HterRowUnit, Flag("--per", "What a row stands for.")] = "system"


REPORT = QueryReport("Post-edit distance (HTER)", build_hter_table, HterReportOptions, jobs=("lexical_metrics",))
