"""The `recommendation` report."""

from dataclasses import dataclass, replace
from typing import Annotated

from mtassay.db.repositories.terms import GLOSSARY_CHECK_JOB
from mtassay.measures.stats.resampling import SignificanceTest
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import Table
from mtassay.queries.recommendation.recommendation import build_recommendation_table
from mtassay.queries.reports.report import Flag, QueryReport
from mtassay.queries.scores.ranking import ResamplingUnit, SignificanceOptions
from mtassay.queries.summaries.recommendation_summary import summarize_recommendation


@dataclass(frozen=True)
class RecommendationReportOptions:
    resampling_unit: Annotated[ResamplingUnit, Flag("--resample", "The unit that is resampled.")] = "auto"
    significance_test: Annotated[SignificanceTest, Flag("--test", "The paired significance test.")] = "auto"


def build_summarized_table(
    context: QueryContext,
    resampling_unit: ResamplingUnit = "auto",
    significance_test: SignificanceTest = "auto",
) -> Table:
    """Build the `recommendation` table, with the Overview's sentences as its first notes."""
    table = build_recommendation_table(context, resampling_unit, significance_test)
    summary = summarize_recommendation(context, SignificanceOptions(resampling_unit, significance_test))
    return replace(table, notes=(*summary.sentences, *table.notes))


REPORT = QueryReport(
    "The system to use, on the best evidence",
    build_summarized_table,
    RecommendationReportOptions,
    jobs=("lexical_metrics", GLOSSARY_CHECK_JOB),
)
