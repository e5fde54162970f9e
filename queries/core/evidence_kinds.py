"""The kinds of evidence, and the classification of metrics and criteria by name."""

import re
from typing import Literal

EvidenceKind = Literal["human", "judge", "trained", "surface"]
EVIDENCE_KINDS: tuple[EvidenceKind, ...] = ("human", "judge", "trained", "surface")  # strongest first
EVIDENCE_KIND_LABELS = {
    "human": "Human",
    "judge": "LLM judge",
    "trained": "Trained metric",
    "surface": "Surface metric",
}

# Both are in order of precedence. The first family whose key occurs in an imported metric's name gives its kind.
CRITERION_PRECEDENCE = ("mqm", "esa", "da", "adequacy", "qi", "errors", "fluency")
_METRIC_FAMILIES: dict[str, EvidenceKind] = {
    "gemba": "judge",
    **dict.fromkeys(("metricx", "xcomet", "comet", "bleurt", "unite", "prism"), "trained"),
}
_SURFACE_NAME_PATTERN = re.compile(
    r"bleu|chrf|meteor|nist|rouge|bertscore|yisi|(?<![a-z])[tw]er(?![a-z])", re.IGNORECASE
)
_REFERENCE_FREE_PATTERN = re.compile(r"kiwi|qe|src|noref", re.IGNORECASE)


def classify_metric(name: str) -> tuple[EvidenceKind, tuple[int, int]]:
    """Return the kind of the metric `name` and its sort key within that kind, reference-based metrics first. An
    unrecognized name is `surface`, the weakest kind.
    """
    for index, (family, kind) in enumerate(_METRIC_FAMILIES.items()):
        if re.search(rf"(?<![a-z]){family}", name.lower()):
            return kind, (bool(_REFERENCE_FREE_PATTERN.search(name)), index)
    return "surface", (0, 0)


def is_known_surface_metric(name: str) -> bool:
    return bool(_SURFACE_NAME_PATTERN.search(name))
