"""The `alignments` report."""

from mtassay.queries.reports.report import NoOptions, QueryReport
from mtassay.queries.terms.word_alignments import build_alignments_table

REPORT = QueryReport(
    "Word alignments, as character offsets",
    build_alignments_table,
    NoOptions,
    jobs=("term_extraction", "alignment", "term_equivalents"),
)
