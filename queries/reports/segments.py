"""The `segments` report."""

from mtassay.queries.reports.report import NoOptions, QueryReport
from mtassay.queries.segments.segment_search import build_segment_table

REPORT = QueryReport("Every source and translation", build_segment_table, NoOptions)
