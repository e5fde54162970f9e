"""Infer from its name which texts an imported metric was computed from, and how it is aggregated."""

import re
from collections.abc import Sequence

_REFERENCE_FREE_PATTERN = re.compile(
    r"kiwi|qe(?![a-z])|(?<![a-z])(src|no[-_ ]?ref|ref(erence)?[-_ ]?(free|less))|transquest|bicleaner|gemba.(mqm|esa)",
    re.IGNORECASE,
)
_SOURCE_FREE_PATTERN = re.compile(
    r"bleu|chrf|meteor|bert.?score|rouge|(?<![a-z])(h?ter|wer|cer|nist)(?![a-z])", re.IGNORECASE
)
_CORPUS_LEVEL_PATTERN = re.compile(r"bleu(?!rt)|chrf|(?<![a-z])(h?ter|wer|cer|nist)(?![a-z])", re.IGNORECASE)

CORPUS_METRIC_NOTE = (
    "An imported BLEU, chrF, NIST or error rate is not a mean of segment scores. It is shown only where its corpus "
    "score was imported, for the whole test set, and has no significance test."
)


def find_named_references(metric_name: str, reference_names: Sequence[str]) -> list[str] | None:
    """Return the references that `metric_name` states: `COMET-refA.refB` has two, and `CometKiwi` has none.

    Return None if it does not state them. The suffix is that of mt-metrics-eval.
    """
    for separator in re.finditer("-", metric_name):
        suffix = metric_name[separator.end() :]
        for names in ([suffix], suffix.split(".")):
            if set(names) <= set(reference_names):
                return [name for name in reference_names if name in names]
    return [] if _REFERENCE_FREE_PATTERN.search(metric_name) else None


def uses_source(metric_name: str) -> bool:
    """Return False for the metrics that are known to compare only the output and the references."""
    return not _SOURCE_FREE_PATTERN.search(metric_name)


def is_corpus_level(metric_name: str) -> bool:
    """Return True for the metrics whose system score is known not to be the mean of their segment scores."""
    return bool(_CORPUS_LEVEL_PATTERN.search(metric_name))
