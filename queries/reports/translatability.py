"""The `translatability` report."""

from dataclasses import dataclass
from typing import Annotated

from mtassay.queries.reports.report import Flag, QueryReport
from mtassay.queries.translatability.index_tables import Granularity, IndexType, build_translatability_table


@dataclass(frozen=True)
class TranslatabilityReportOptions:
    granularity: Annotated[Granularity, Flag("--per", "What a row stands for.")] = "document"
    criterion_name: Annotated[str, Flag("--criterion", "The rating in the column qi.")] = "qi"
    index_type: Annotated[IndexType, Flag("--index", "Which TI. auto is the imported one, if any.")] = "auto"
    pool_testsets: Annotated[bool, Flag("--pool", "Add the test sets that have the same source language.")] = False


REPORT = QueryReport(
    "Each document's TI beside its QI",
    build_translatability_table,
    TranslatabilityReportOptions,
    jobs=("translatability",),
)
