"""The `preprocessing` report."""

from dataclasses import dataclass
from typing import Annotated

from mtassay.queries.meta_evaluation.preprocessing import build_preprocessing_table
from mtassay.queries.reports.report import Flag, QueryReport


@dataclass(frozen=True)
class PreprocessingReportOptions:
    metric_names: Annotated[tuple[str, ...], Flag("--metric", "Only these metrics.")] = ()
    use_sample: Annotated[bool, Flag("--sample", "Score a seeded sample of a large test set.")] = False


REPORT = QueryReport("Scores under each tokenisation and casing", build_preprocessing_table, PreprocessingReportOptions)
