"""The `leaderboard` report."""

from dataclasses import dataclass
from typing import Annotated

from mtassay.measures.stats.resampling import SignificanceTest
from mtassay.queries.reports.report import Flag, QueryReport
from mtassay.queries.scores.leaderboard import build_leaderboard_table
from mtassay.queries.scores.ranking import ResamplingUnit


@dataclass(frozen=True)
class LeaderboardReportOptions:
    metric_name: Annotated[str, Flag("--metric", "The metric or criterion to rank by.")] = ""
    resampling_unit: Annotated[
        ResamplingUnit, Flag("--resample", "The unit that is resampled; auto prefers documents.")
    ] = "auto"
    significance_test: Annotated[SignificanceTest, Flag("--test", "The paired significance test.")] = "auto"


REPORT = QueryReport(
    "The ranking, with confidence intervals and rank groups",
    build_leaderboard_table,
    LeaderboardReportOptions,
    jobs=("lexical_metrics",),
)
