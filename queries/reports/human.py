"""The `human` report."""

from mtassay.queries.human.human_scores import build_human_scores_table
from mtassay.queries.reports.report import NoOptions, QueryReport

REPORT = QueryReport("Each system's mean on each human criterion", build_human_scores_table, NoOptions)
