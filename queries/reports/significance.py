"""The `significance` report."""

from dataclasses import dataclass
from typing import Annotated

from mtassay.measures.stats.resampling import SignificanceTest
from mtassay.queries.reports.report import Flag, QueryReport
from mtassay.queries.scores.ranking import ResamplingUnit
from mtassay.queries.scores.significance import build_significance_table


@dataclass(frozen=True)
class SignificanceReportOptions:
    metric_names: Annotated[tuple[str, ...], Flag("--metric", "Only these metrics or criteria.")] = ()
    resampling_unit: Annotated[
        ResamplingUnit, Flag("--resample", "The unit that is resampled; auto prefers documents.")
    ] = "auto"
    significance_test: Annotated[SignificanceTest, Flag("--test", "The paired significance test.")] = "auto"


REPORT = QueryReport(
    "Paired significance tests between all systems",
    build_significance_table,
    SignificanceReportOptions,
    jobs=("lexical_metrics",),
)
