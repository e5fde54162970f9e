"""The `edits` report."""

from dataclasses import dataclass
from typing import Annotated

from mtassay.queries.edits.edit_counts import build_edits_table
from mtassay.queries.edits.edit_extraction import EditTargetType
from mtassay.queries.reports.report import Flag, QueryReport


@dataclass(frozen=True)
class EditsReportOptions:
    merge_adjacent: Annotated[bool, Flag("--merged", "Count adjacent edits as one.")] = False
    edit_target: Annotated[EditTargetType, Flag("--against", "The text that each output is edited into.")] = "reference"


REPORT = QueryReport(
    "Insertions, deletions, substitutions and shifts", build_edits_table, EditsReportOptions, jobs=("lexical_metrics",)
)
