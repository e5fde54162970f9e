"""What computed metrics, imported metrics and human criteria have in common."""

from dataclasses import dataclass
from typing import Protocol

from mtassay.measures.arrays import FloatArray, safe_divide


class ScoreDefinition(Protocol):
    """A score that is a function of additive statistics. Implementations must be hashable."""

    @property
    def name(self) -> str: ...

    @property
    def direction(self) -> int:
        """1 if higher is better, -1 if lower is better, and 0 otherwise."""
        ...

    @property
    def label(self) -> str:
        return self.name

    @property
    def description(self) -> str:
        return ""

    @property
    def decimals(self) -> int:
        return 3

    def compute_score(self, statistics: FloatArray, /) -> FloatArray:
        """Return the scores of summed `statistics`. The first axis holds the statistics, and any others are kept."""
        ...

    def score_segments(self, statistics: FloatArray, /) -> FloatArray:
        """As `compute_score`, for the statistics of single segments."""
        return self.compute_score(statistics)


def compute_mean_score(statistics: FloatArray) -> FloatArray:
    """Return the mean from `statistics` that consist of a sum and a count."""
    return safe_divide(statistics[0], statistics[1])


@dataclass(frozen=True)
class MeanScore:
    """A mean of segment scores."""

    name: str
    label: str
    description: str
    direction: int
    decimals: int

    def compute_score(self, statistics: FloatArray) -> FloatArray:
        return compute_mean_score(statistics)

    def score_segments(self, statistics: FloatArray) -> FloatArray:
        return compute_mean_score(statistics)
