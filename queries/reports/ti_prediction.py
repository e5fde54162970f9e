"""The `ti-prediction` report."""

from dataclasses import dataclass
from typing import Annotated

from mtassay.queries.reports.report import Flag, QueryReport
from mtassay.queries.translatability.index_tables import IndexType
from mtassay.queries.translatability.quality_prediction import PredictionLevel, build_ti_prediction_table


@dataclass(frozen=True)
class TiPredictionReportOptions:
    level: Annotated[PredictionLevel, Flag("--per", "The unit that is correlated.")] = "document"
    criterion_name: Annotated[
        str, Flag("--criterion", "The rating to predict: else the QI, or the first criterion.")
    ] = ""
    index_type: Annotated[IndexType, Flag("--index", "Which TI. auto is the imported one, if any.")] = "auto"
    pool_testsets: Annotated[bool, Flag("--pool", "Add the test sets that have the same source language.")] = False


REPORT = QueryReport(
    "How well the TI and its baselines predict human judgments",
    build_ti_prediction_table,
    TiPredictionReportOptions,
    jobs=("lexical_metrics", "translatability"),
)
