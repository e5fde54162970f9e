"""The `Metric` protocol: additive statistics for each segment, and a score function of their sum."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Protocol, runtime_checkable

import numpy as np

from mtassay.measures.arrays import BoolArray, FloatArray, IntArray
from mtassay.measures.memoization import Memoizer
from mtassay.measures.metrics.score_definition import ScoreDefinition
from mtassay.measures.text.tokens import Texts
from mtassay.measures.text.wordnet import WordNet

# The release that last changed how a lexical metric is computed. It is not an input of the stored scores' digests.
LEXICAL_VERSION_FIELD = "version:mtassay-0.1.0"


class References(Texts):
    """The concatenated references of a test set. `is_present` is False for a blank or missing line."""

    def __init__(
        self, references: Sequence[Sequence[str | None]], language: str, wordnet: WordNet | None = None
    ) -> None:
        super().__init__([line or "" for lines in references for line in lines], language)
        self.count = len(references)
        self.wordnet = wordnet if self.language == "en" else None
        self.is_present: BoolArray = np.array([bool(text.strip()) for text in self.lines], bool).reshape(self.count, -1)


class PairedTokens(NamedTuple):
    """Output and reference token arrays, as kernel arguments.

    `reference_lines[r, i]` is the line index of the rth reference of output line i, or -1 if it is absent.
    """

    output: IntArray
    output_offsets: IntArray
    reference: IntArray
    reference_offsets: IntArray
    reference_lines: IntArray

    def get_output_lengths(self) -> IntArray:
        return np.diff(self.output_offsets)

    def get_reference_lengths(self) -> IntArray:
        """Return the token counts indexed by reference and line; 0 where the reference is absent."""
        return np.append(np.diff(self.reference_offsets), 0)[self.reference_lines]

    def split_by_reference(self) -> list[PairedTokens]:
        return [self._replace(reference_lines=lines[None]) for lines in self.reference_lines]


class ReferenceComparison(Memoizer):
    """Output lines paired with the references of their 0-based `segments`. Kernels need one in each segment."""

    def __init__(self, output: Texts, references: References, segments: IntArray) -> None:
        super().__init__()
        self.output = output
        self.references = references
        lines = np.arange(references.is_present.size).reshape(references.is_present.shape)
        self.reference_lines: IntArray = np.ascontiguousarray(np.where(references.is_present, lines, -1)[:, segments])

    def get_paired_tokens(self, tokenizer: Callable[[Texts], Any]) -> PairedTokens:
        output, reference = self.output.get_or_compute(tokenizer), self.references.get_or_compute(tokenizer)
        return PairedTokens(output.ids, output.offsets, reference.ids, reference.offsets, self.reference_lines)

    def select_best_statistics(
        self, candidates: Sequence[FloatArray], compute_score: Callable[[FloatArray], FloatArray]
    ) -> FloatArray:
        """Return, for each line, the statistics that maximize `compute_score`.

        `candidates` has one statistics array for each reference. The first reference wins a tie.
        """
        if len(candidates) == 1:
            return candidates[0]
        stacked_statistics = np.stack(candidates, axis=1)
        best_references = np.where(
            self.reference_lines >= 0, np.nan_to_num(compute_score(stacked_statistics)), -np.inf
        ).argmax(axis=0)
        return stacked_statistics[:, best_references, np.arange(len(best_references))]


class MetricBatch(ReferenceComparison):
    """Some segments of one system's output. `sources` is empty if the source is not available."""

    def __init__(self, output: Texts, references: References, segments: IntArray, all_sources: Sequence[str]) -> None:
        super().__init__(output, references, segments)
        self.outputs: Sequence[str] = output.lines
        self.sources = [all_sources[segment] for segment in segments.tolist()] if all_sources else []

    def get_reference_texts(self) -> list[list[str]]:
        """Return the references of each segment. There is at least one if the metric lists them as an input."""
        return [
            [self.references.lines[line] for line in lines if line >= 0] for lines in self.reference_lines.T.tolist()
        ]


@runtime_checkable
class Metric(ScoreDefinition, Protocol):
    """A computed metric. Subclass it for the defaults of `label`, `description`, `decimals` and `score_segments`."""

    @property
    def inputs(self) -> Collection[str]:
        """What it reads besides the output: "source", "references", both or neither."""
        ...

    @property
    def statistic_count(self) -> int: ...

    def format_signature(self, references: References, /) -> str:
        """Return the settings and the version. Stored scores are recomputed when this changes."""
        ...

    def compute_statistics(self, batch: MetricBatch, /) -> FloatArray:
        """Return `statistic_count` rows with a column for each segment. It is called from several threads at once."""
        ...


@dataclass(frozen=True)
class LexicalMetric:
    """A `Metric` on the tokens of the output and the references. `format_settings` gives its part of the signature."""

    inputs: ClassVar = ("references",)

    name: str
    label: str
    description: str
    direction: int
    decimals: int
    compute_score: Callable[[FloatArray], FloatArray]
    statistic_count: int
    compute_statistics: Callable[[ReferenceComparison], FloatArray]
    format_settings: Callable[[References], str]
    compute_segment_score: Callable[[FloatArray], FloatArray] | None = None

    def score_segments(self, statistics: FloatArray) -> FloatArray:
        return (self.compute_segment_score or self.compute_score)(statistics)

    def format_signature(self, references: References) -> str:
        reference_counts = set(references.is_present.sum(axis=0).tolist()) - {0}
        reference_count = reference_counts.pop() if len(reference_counts) == 1 else "var"
        return f"nrefs:{reference_count}|{self.format_settings(references)}|{LEXICAL_VERSION_FIELD}"
