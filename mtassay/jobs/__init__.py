"""Slow computations whose results are stored."""

from typing import TYPE_CHECKING

from mtassay.core.registry import Registry

if TYPE_CHECKING:
    from mtassay.jobs.job import Job

JOBS: Registry[Job] = Registry(
    "jobs",
    {
        "translatability": "mtassay.jobs.translatability:TRANSLATABILITY",
        "lexical_metrics": "mtassay.jobs.lexical_metrics:LEXICAL_METRICS",
        "diversity": "mtassay.jobs.diversity:DIVERSITY",
        "qa": "mtassay.jobs.qa:QA",
        "term_extraction": "mtassay.jobs.terminology:TERM_EXTRACTION",
        "alignment": "mtassay.jobs.terminology:ALIGNMENT",
        "term_equivalents": "mtassay.jobs.terminology:TERM_EQUIVALENTS",
        "glossary_check": "mtassay.jobs.terminology:GLOSSARY_CHECK",
    },
)
