"""The `length-ratio` report."""

from mtassay.queries.reports.report import NoOptions, QueryReport
from mtassay.queries.translationese.text_comparison import build_length_ratio_table

REPORT = QueryReport(
    "Target words per source word, by original language", build_length_ratio_table, NoOptions, jobs=("diversity",)
)
