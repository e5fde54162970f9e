"""The `scores` report."""

from mtassay.queries.reports.report import NoOptions, QueryReport
from mtassay.queries.scores.corpus_scores import build_marked_score_table

REPORT = QueryReport(
    "Each system's score on every metric", build_marked_score_table, NoOptions, jobs=("lexical_metrics",)
)
