"""Glossary adherence: whether translations use the terms that a glossary prescribes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from mtassay.measures.terms.phrases import find_phrases


class GlossaryEntry(NamedTuple):
    """One allowed translation of a term. If the 1-based `segment` is set, the entry applies only to that segment."""

    source: str
    target: str
    segment: int | None = None


@dataclass(frozen=True)
class TermRequirement:
    """A source occurrence of a glossary term, with its allowed translations."""

    line: int
    start: int
    end: int
    term: str
    allowed_targets: tuple[str, ...]


def find_term_requirements(
    sources: Sequence[str], entries: Sequence[GlossaryEntry], language: str
) -> list[TermRequirement]:
    """Return the occurrences of the terms of `entries` in `sources`, in text order.

    Of overlapping terms, the longest wins, then the one whose spelling matches the text. A segment-specific entry
    overrides the global entries.
    """
    allowed_targets: dict[tuple[str, int | None], set[str]] = defaultdict(set)
    for entry in entries:
        allowed_targets[entry.source.lower(), entry.segment].add(entry.target)
    terms = sorted({entry.source.lower(): entry.source for entry in sorted(entries, key=str)}.values())
    requirements = []
    for term, spans in zip(terms, find_phrases(sources, terms, language), strict=True):
        for line, start, end in spans:
            if targets := allowed_targets.get((term.lower(), line + 1)) or allowed_targets.get((term.lower(), None)):
                requirements.append(TermRequirement(line, start, end, term, tuple(sorted(targets))))
    requirements.sort(
        key=lambda match: (
            match.line,
            match.start - match.end,
            sources[match.line][match.start : match.end].lower() != match.term.lower(),
        )
    )
    selected_requirements: list[TermRequirement] = []
    for _, line_requirements in groupby(requirements, lambda requirement: requirement.line):
        covered_positions: set[int] = set()
        for requirement in line_requirements:
            if covered_positions.isdisjoint(positions := range(requirement.start, requirement.end)):
                covered_positions.update(positions)
                selected_requirements.append(requirement)
    return sorted(selected_requirements, key=lambda requirement: (requirement.line, requirement.start))


def check_adherence(
    requirements: Sequence[TermRequirement], sources: Sequence[str], translations: Sequence[str], language: str
) -> list[bool]:
    """Return, for each of `requirements`, whether `translations` meet it.

    A term that occurs twice in a source segment must occur twice in the translation. Each target occurrence meets the
    nearest requirement.
    """
    line_indices = sorted({requirement.line for requirement in requirements})
    phrases = sorted({target for requirement in requirements for target in requirement.allowed_targets})
    starts: dict[tuple[int, str], list[int]] = defaultdict(list)
    spans_by_phrase = find_phrases(
        [translations[line_index] for line_index in line_indices], phrases, language, in_compounds=True
    )
    for phrase, spans in zip(phrases, spans_by_phrase, strict=True):
        for line, start, _ in spans:
            starts[line_indices[line], phrase].append(start)
    groups: dict[tuple[int, tuple[str, ...]], list[int]] = defaultdict(list)
    for index, requirement in enumerate(requirements):
        groups[requirement.line, requirement.allowed_targets].append(index)
    unmet_indices: set[int] = set()
    for (line, allowed_targets), pending_indices in groups.items():
        target_starts = sorted({start for phrase in allowed_targets for start in starts.get((line, phrase), ())})
        if len(target_starts) < len(pending_indices):
            for start in target_starts:
                expected_start = start * len(sources[line]) / len(translations[line])
                pending_indices.remove(
                    min((abs(requirements[index].start - expected_start), index) for index in pending_indices)[1]
                )
            unmet_indices.update(pending_indices)
    return [index not in unmet_indices for index in range(len(requirements))]
