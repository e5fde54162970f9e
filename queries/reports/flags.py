"""The `flags` report."""

from mtassay.queries.reports.report import NoOptions, QueryReport
from mtassay.queries.segments.qa_issues import build_qa_issues_table

REPORT = QueryReport("QA issues found by automatic checks", build_qa_issues_table, NoOptions, jobs=("qa",))
