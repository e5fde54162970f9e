"""The `counts` report."""

from mtassay.queries.reports.report import NoOptions, QueryReport
from mtassay.queries.segments.text_counts import build_counts_table

REPORT = QueryReport("Segments and words, by domain", build_counts_table, NoOptions, jobs=("diversity",))
