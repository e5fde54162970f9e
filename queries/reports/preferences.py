"""The `preferences` report."""

from dataclasses import dataclass
from typing import Annotated

from mtassay.queries.human.pairwise_preferences import CountUnit, build_preference_table
from mtassay.queries.reports.report import Flag, QueryReport


@dataclass(frozen=True)
class PreferencesReportOptions:
    count_unit: Annotated[CountUnit, Flag("--count", "Count each segment's majority, or every judgment.")] = "segments"
    rater_names: Annotated[tuple[str, ...], Flag("--rater", "Only these raters.")] = ()


REPORT = QueryReport("Pairwise preferences, with the sign test", build_preference_table, PreferencesReportOptions)
