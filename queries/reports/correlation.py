"""The `correlation` report."""

from dataclasses import dataclass
from typing import Annotated

from mtassay.queries.meta_evaluation.data_points import DEFAULT_BLOCK_SIZE, AggregationLevel
from mtassay.queries.meta_evaluation.metric_correlation import Statistic, build_correlation_table
from mtassay.queries.reports.report import Flag, QueryReport


@dataclass(frozen=True)
class CorrelationReportOptions:
    metric_names: Annotated[tuple[str, ...], Flag("--metric", "Only these metrics.")] = ()
    criterion_names: Annotated[tuple[str, ...], Flag("--criterion", "Only these human criteria.")] = ()
    levels: Annotated[tuple[AggregationLevel, ...], Flag("--level", "Only these levels.")] = ()
    statistic_names: Annotated[tuple[Statistic, ...], Flag("--statistic", "Only these statistics.")] = ()
    block_size: Annotated[int, Flag("--block", "The number of segments in a block.", "N")] = DEFAULT_BLOCK_SIZE


REPORT = QueryReport(
    "Each metric's correlation with human judgments",
    build_correlation_table,
    CorrelationReportOptions,
    jobs=("lexical_metrics",),
)
