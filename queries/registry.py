"""The tables that `mtassay report`, the Python API and the exports offer. Each is imported on first use."""

from mtassay.core.registry import Registry
from mtassay.queries.reports.report import Report

REPORTS: Registry[Report] = Registry(
    "reports",
    {
        "scores": "mtassay.queries.reports.scores:REPORT",
        "recommendation": "mtassay.queries.reports.recommendation:REPORT",
        "leaderboard": "mtassay.queries.reports.leaderboard:REPORT",
        "significance": "mtassay.queries.reports.significance:REPORT",
        "segments": "mtassay.queries.reports.segments:REPORT",
        "counts": "mtassay.queries.reports.counts:REPORT",
        "flags": "mtassay.queries.reports.flags:REPORT",
        "edits": "mtassay.queries.reports.edits:REPORT",
        "hter": "mtassay.queries.reports.hter:REPORT",
        "diversity": "mtassay.queries.reports.diversity:REPORT",
        "terms": "mtassay.queries.reports.terms:REPORT",
        "alignments": "mtassay.queries.reports.alignments:REPORT",
        "glossary": "mtassay.queries.reports.glossary:REPORT",
        "human": "mtassay.queries.reports.human:REPORT",
        "errors": "mtassay.queries.reports.errors:REPORT",
        "preferences": "mtassay.queries.reports.preferences:REPORT",
        "verdicts": "mtassay.queries.reports.verdicts:REPORT",
        "agreement": "mtassay.queries.reports.agreement:REPORT",
        "correlation": "mtassay.queries.reports.correlation:REPORT",
        "preprocessing": "mtassay.queries.reports.preprocessing:REPORT",
        "translationese": "mtassay.queries.reports.translationese:REPORT",
        "length-ratio": "mtassay.queries.reports.length_ratio:REPORT",
        "runs": "mtassay.queries.reports.runs:REPORT",
        "translatability": "mtassay.queries.reports.translatability:REPORT",
        "ti-prediction": "mtassay.queries.reports.ti_prediction:REPORT",
    },
)
