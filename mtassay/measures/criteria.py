"""Built-in human evaluation criteria, their scale levels, and MQM error weights."""

from collections.abc import Mapping
from dataclasses import dataclass, field

MAX_ORDINAL_POINTS = 10


@dataclass(frozen=True)
class Rubric:
    """A rating criterion. `levels` describes each point of the scale, or the anchor points of a long scale."""

    name: str
    question: str
    low: float
    high: float | None
    direction: int = 1
    levels: Mapping[int, str] = field(default_factory=dict)


FLUENCY = Rubric(
    "fluency",
    "How well does the translation read, whatever the source says?",
    1,
    5,
    levels={
        1: "It cannot be understood.",
        2: "It is broken, and takes effort to follow.",
        3: "It is clear, but no native writer would put it so.",
        4: "It reads well, with a small slip.",
        5: "It reads as if a native writer wrote it.",
    },
)
ADEQUACY = Rubric(
    "adequacy",
    "How much of the source's meaning does the translation keep?",
    1,
    5,
    levels={1: "None of it.", 2: "Little of it.", 3: "Much of it.", 4: "Most of it.", 5: "All of it."},
)
QI = Rubric(
    "qi",
    "How much correcting does the translation need, style apart?",
    1,
    7,
    levels={
        1: "Nothing is of use: translate it anew.",
        2: "Long stretches have to be translated anew.",
        3: "Big repairs, which cannot be made without the source.",
        4: "Small repairs, but only the source shows which.",
        5: "Several small repairs, easy to guess; the source would confirm them.",
        6: "A small repair or two, clear without the source.",
        7: "It can stay as it is.",
    },
)
_SCALE_ANCHORS = {
    0: "The meaning is lost.",
    33: "Some meaning is left, but important parts are wrong or missing.",
    66: "Most of the meaning is there, with a few slips.",
    100: "Meaning and grammar are both right.",
}
DA = Rubric("da", "How well does the translation say what the source says?", 0, 100, levels=_SCALE_ANCHORS)
ESA = Rubric("esa", "With its errors in view, how good is the translation?", 0, 100, levels=_SCALE_ANCHORS)
MQM = Rubric("mqm", "MQM penalty per segment: 5 for a major error and 1 for a minor one.", 0, None, -1)
ERRORS = Rubric("errors", "How many errors does the translation have?", 0, None, -1)

BUILT_IN_RUBRICS = {rubric.name: rubric for rubric in (FLUENCY, ADEQUACY, QI, DA, ESA, MQM, ERRORS)}
CRITERION_LABELS = {name: name.upper() if len(name) <= 3 else name.title() for name in BUILT_IN_RUBRICS}

# The error classes of Brkić, Seljan and Vičić, which are counted under the criterion `errors`.
ERROR_CLASSES = {
    "omitted": "A word is missing, or left untranslated.",
    "surplus": "A word is there that should not be.",
    "morphological": "The right word has the wrong form or ending.",
    "lexical": "A word is translated wrongly.",
    "syntactic": "Words are in the wrong order.",
    "punctuation": "Punctuation is wrong, missing or extra.",
}

_SEVERITY_WEIGHTS = {"critical": 25.0, "major": 5.0, "minor": 1.0, "neutral": 0.0}
SEVERITIES = tuple(_SEVERITY_WEIGHTS)


def is_source_error(category: str) -> bool:
    return category.lower().startswith(("source issue", "source error"))


def is_creative_reinterpretation(category: str) -> bool:
    return category.lower().replace("_", " ").strip().endswith("creative reinterpretation")


def get_mqm_penalty(category: str | None, severity: str) -> float:
    """Return the MQM penalty of an error with `category` and `severity`.

    The weights are those of Freitag et al. 2021, with MQM's standard 25 for a critical error. An error in the source
    and, as in WMT23, a creative reinterpretation do not penalize the translation.
    """
    category_name = (category or "").lower()
    if is_source_error(category_name) or is_creative_reinterpretation(category_name):
        return 0.0
    if category_name.startswith("non-translation"):
        return 25.0
    if severity == "minor" and category_name == "fluency/punctuation":
        return 0.1
    return _SEVERITY_WEIGHTS[severity]


def is_ordinal(low: float | None, high: float | None) -> bool:
    return low is not None and high is not None and high - low < MAX_ORDINAL_POINTS
