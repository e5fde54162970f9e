"""The `translationese` report."""

from mtassay.queries.reports.report import NoOptions, QueryReport
from mtassay.queries.translationese.direction_scores import build_translationese_table

REPORT = QueryReport("Scores by original language", build_translationese_table, NoOptions, jobs=("lexical_metrics",))
