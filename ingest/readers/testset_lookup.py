"""Resolve the systems, segments and raters that a file of judgments names against a test set's data."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from mtassay.core.errors import InputError, make_file_error, make_not_found_error
from mtassay.core.languages import get_base_language, normalize_language_tag
from mtassay.core.system_roles import ENGINE
from mtassay.ingest.records import ImportBatch, validate_name

# The name, direction and bounds of each criterion and imported metric, by (is_human, casefolded name).
type ScoreDefinitions = Mapping[tuple[bool, str], tuple[str, int, float | None, float | None]]


def normalize_for_comparison(text: str) -> str:
    """Return `text` casefolded, without whitespace and punctuation."""
    return re.sub(r"[\W_]+", "", text.casefold())


class TestSetLookup:
    """A test set as plain data. `roles` and `translations` are keyed by system name, and `complete_systems` have a
    translation of every segment.
    """

    __test__ = False  # prevents collection by pytest

    def __init__(
        self,
        segments: ImportBatch,
        roles: Mapping[str, str],
        translations: Mapping[str, Sequence[str | None]],
        complete_systems: Collection[str] = (),
        raters: Sequence[str] = (),
        score_definitions: ScoreDefinitions | None = None,
    ) -> None:
        assert segments.pair
        self.segments, self.size, self.pair = segments, segments.size, segments.pair
        self.sources = segments.sources or [""] * self.size
        self.documents = segments.documents or [None] * self.size
        self.roles, self.translations, self._complete_systems = roles, translations, complete_systems
        self.raters, self.score_definitions = raters, score_definitions or {}
        self._system_name_cache: dict[str, str | None] = {}
        self._rater_names = {name.casefold(): name for name in raters} | {name: name for name in raters}

    @classmethod
    def from_batch(cls, batch: ImportBatch) -> TestSetLookup:
        """Return the lookup of the test set that `batch` will create."""
        return cls(batch, {s.name: s.role for s in batch.systems}, {s.name: s.lines for s in batch.systems})

    @cached_property
    def segments_by_key(self) -> dict[str, int]:
        """Segment numbers by imported id, for the ids that are unique."""
        numbers_by_key = _group_segment_numbers(self.segments.keys or ())
        return {key: segment_numbers[0] for key, segment_numbers in numbers_by_key.items() if len(segment_numbers) == 1}

    @cached_property
    def segments_by_document(self) -> dict[str, list[int]]:
        return _group_segment_numbers(self.documents)

    @cached_property
    def _segments_by_source(self) -> dict[str, list[int]]:
        return _group_segment_numbers(["".join(source.split()) for source in self.sources])

    def find_system(self, name: str) -> str | None:
        """Return the one system that matches `name`, ignoring case, or that is a component of a dotted name such as
        `newstest2016.uedin.4361.en-cs`. Otherwise return None.
        """
        if name not in self._system_name_cache:
            dotted_name = f".{name.strip().casefold()}."
            exact_matches = [system_name for system_name in self.roles if f".{system_name.casefold()}." == dotted_name]
            partial_matches = [
                system_name for system_name in self.roles if f".{system_name.casefold()}." in dotted_name
            ]
            matches = [name] if name in self.roles else exact_matches or partial_matches
            self._system_name_cache[name] = matches[0] if len(matches) == 1 else None
        return self._system_name_cache[name]

    def require_system(self, name: str, origin: str, line: int | None) -> str:
        if system_name := self.find_system(name):
            return system_name
        message = str(make_not_found_error("system", name.strip()[:80], list(self.roles)))
        raise make_file_error(
            origin, line, message[0].lower() + message[1:] if name.strip() else "the system is blank."
        )

    def resolve_default_system(self, requested_name: str | None, origin: str) -> str:
        """Return the system for a file that names none: `requested_name`, or else the only engine."""
        if requested_name:
            return self.require_system(requested_name, origin, None)
        engines = [name for name, role in self.roles.items() if role == ENGINE]
        if len(engines) != 1:
            raise make_file_error(origin, None, "it does not say which system is scored. Name one with --system.")
        return engines[0]

    def resolve_rater(self, name: str, origin: str, line: int | None) -> str:
        """Return the canonical spelling of the rater `name`, which keeps the letter case of its first occurrence."""
        if name not in self._rater_names:
            try:
                normalized_name = validate_name(" ".join(name.split()), "rater")
            except InputError as error:
                raise make_file_error(origin, line, str(error) if name.strip() else "the rater is blank.") from error
            self._rater_names[name] = self._rater_names.setdefault(normalized_name.casefold(), normalized_name)
        return self._rater_names[name]

    def check_translated(self, system: str, segment: int, origin: str, line: int | None) -> None:
        if system not in self._complete_systems and self.translations[system][segment - 1] is None:
            raise make_file_error(origin, line, f"{system} has no translation of segment {segment}.")

    def find_segments_by_source(self, source: str, document: str | None = None) -> list[int]:
        """Return the numbers of the segments whose source is `source`, restricted to `document` if it has any of
        them.
        """
        segment_numbers = self._segments_by_source.get("".join(source.split()), [])
        return [number for number in segment_numbers if self.documents[number - 1] == document] or segment_numbers

    def matches_pair(self, source: str, target: str) -> bool:
        pair = self.pair.strip_regions()
        try:
            return [get_base_language(normalize_language_tag(code)) for code in (source, target)] == [
                pair.source,
                pair.target,
            ]
        except InputError:
            return False


def _group_segment_numbers(labels: Sequence[str | None]) -> dict[str, list[int]]:
    numbers = defaultdict(list)
    for number, label in enumerate(labels, 1):
        if label:
            numbers[label].append(number)
    return dict(numbers)
