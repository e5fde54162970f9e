"""The `QaCheck` protocol."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal, NamedTuple, Protocol

from mtassay.core.languages import LanguagePair
from mtassay.measures.memoization import Memoizer
from mtassay.measures.metrics.metric import References

type Severity = Literal["critical", "major", "minor"]


class Finding(NamedTuple):
    """What a check found. `span` holds character offsets in the translation, if the defect has a position there."""

    detail: str
    span: tuple[int, int] | None = None


@dataclass(frozen=True)
class QaIssue:
    """A finding of the check `kind`. `segment` is 1-based, or None if the issue concerns the entire output."""

    segment: int | None
    kind: str
    severity: Severity
    detail: str
    span: tuple[int, int] | None = None


class ReferencePolicy(Enum):
    """How a check treats the references, which are assumed to be correct."""

    IGNORE = auto()  # report every finding in an output, and none in a reference
    EXCUSE = auto()  # as IGNORE, but not in a segment where a reference has a finding too
    EXCUSE_AND_REPORT = auto()  # as EXCUSE, but report the findings in a reference
    REPORT = auto()  # report every finding, in outputs and references


class QaContext(Memoizer):
    """The texts that all outputs of a test set are checked against."""

    def __init__(self, sources: Sequence[str], pair: LanguagePair, references: References | None) -> None:
        super().__init__()
        self.sources, self.pair, self.references = sources, pair, references

    def list_reference_lines(self) -> list[Sequence[str]]:
        if not self.references:
            return []
        size = len(self.sources)
        return [self.references.lines[index * size : (index + 1) * size] for index in range(self.references.count)]


class QaOutput(Memoizer):
    """One system's translations, with None for a missing one."""

    def __init__(self, context: QaContext, lines: Sequence[str | None], is_reference: bool = False) -> None:
        super().__init__()
        self.context, self.lines, self.is_reference = context, lines, is_reference


class QaCheck(Protocol):
    """A subclass overrides `check_segment` or, to see more than one segment at a time, `check_output`."""

    name: str
    severity: Severity
    reference_policy: ReferencePolicy = ReferencePolicy.EXCUSE

    def check_segment(self, source: str, translation: str, pair: LanguagePair) -> Iterator[Finding]:
        return iter(())

    def check_output(self, output: QaOutput) -> Iterator[tuple[int | None, Finding]]:
        """Yield each finding with its 0-based segment index, or with None if it concerns the entire output."""
        for index, (source, line) in enumerate(zip(output.context.sources, output.lines, strict=True)):
            if line is not None:
                for finding in self.check_segment(source, line, output.context.pair):
                    yield index, finding
