"""Records that the judgment readers produce and `store_judgments` stores. Segments are numbered from 1."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from mtassay.core.languages import LanguagePair
from mtassay.ingest.records import Score, ScoreSet
from mtassay.measures.criteria import get_mqm_penalty

WideColumnType = Literal["raters", "criteria", "errors"]
UnlistedSegmentPolicy = Literal["clean", "unrated"]


@dataclass(frozen=True)
class ScoreOptions:
    """User-supplied options for reading a file of scores or judgments."""

    criterion: str | None = None
    metric: str | None = None  # "" if the metric's name comes from the file
    scale: tuple[float, float] | None = None
    system: str | None = None
    rater: str | None = None
    by_model: bool = False
    lower_is_better: bool | None = None
    description: str | None = None
    wide: WideColumnType | None = None
    unlisted: UnlistedSegmentPolicy | None = None
    batches: Path | None = None
    encoding: str | None = None
    sheet: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # column header -> role
    pair: LanguagePair | None = None  # for a table of QI and TI values, which can create a test set


class ErrorAnnotation(NamedTuple):
    """`error_count` errors of one type. A count of 0 means that the rater reviewed the translation and found no
    error.
    """

    system: str
    segment: int
    rater: str
    error_count: int = 1
    category: str | None = None
    severity: str | None = None
    start: int | None = None
    end: int | None = None
    in_source: bool = False


@dataclass(frozen=True)
class ErrorAnnotationSet:
    """All raters' error annotations of the translations that they reviewed, for one criterion."""

    criterion: str
    annotations: Sequence[ErrorAnnotation]
    origin: str

    def compute_scores(self, is_weighted: bool) -> ScoreSet:
        """Return a score for each rater and translation: the MQM penalty if `is_weighted`, otherwise the
        error count.
        """
        sums: dict[tuple[str, int, str], float] = defaultdict(float)
        for annotation in self.annotations:
            weight = get_mqm_penalty(annotation.category, annotation.severity or "neutral") if is_weighted else 1
            sums[annotation.system, annotation.segment, annotation.rater] += annotation.error_count * weight
        scores = [
            Score(system, round(total, 6), segment, rater=rater) for (system, segment, rater), total in sums.items()
        ]
        return ScoreSet(self.criterion, True, scores, self.origin, -1, 0, None)


class Preference(NamedTuple):
    """A pairwise preference. `choice` is 1 if `system_a` is better, -1 if `system_b` is better, and 0 for a tie."""

    system_a: str
    system_b: str
    segment: int
    rater: str
    choice: int


class Verdict(NamedTuple):
    """A rater's verdict on the edit at character offsets `start` to `end` (exclusive) of the output."""

    system: str
    segment: int
    start: int
    end: int
    kind: str
    rater: str
    would_fix: bool


@dataclass
class Judgments:
    """The judgments read from one file. `model_raters` holds the names of the raters that are models."""

    origin: str
    score_sets: list[ScoreSet] = field(default_factory=list)
    annotation_sets: list[ErrorAnnotationSet] = field(default_factory=list)
    preferences: list[Preference] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    model_raters: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        record_lists = [s.scores for s in self.score_sets] + [s.annotations for s in self.annotation_sets]
        return any([*record_lists, self.preferences, self.verdicts])

    def collect_raters(self) -> set[str]:
        scores = (score for record_set in self.score_sets if record_set.is_human for score in record_set.scores)
        annotations = (annotation for record_set in self.annotation_sets for annotation in record_set.annotations)
        return {
            record.rater for records in (scores, annotations, self.preferences, self.verdicts) for record in records
        }
