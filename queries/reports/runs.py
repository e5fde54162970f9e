"""The `runs` report."""

from dataclasses import dataclass
from typing import Annotated

from mtassay.queries.reports.report import Flag, QueryReport
from mtassay.queries.translationese.system_groups import GroupingMode, build_system_group_table


@dataclass(frozen=True)
class RunsReportOptions:
    metric_names: Annotated[tuple[str, ...], Flag("--metric", "Only these metrics or criteria.")] = ()
    grouping: Annotated[GroupingMode, Flag("--by", "Group the runs of one system, or the engines of one family.")] = (
        "auto"
    )


REPORT = QueryReport(
    "Mean, spread and median of runs or families",
    build_system_group_table,
    RunsReportOptions,
    jobs=("lexical_metrics",),
)
