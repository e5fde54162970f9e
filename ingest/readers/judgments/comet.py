"""Read the standard output or the JSON file of `comet-score`."""

import json
import re
import unicodedata
from collections import defaultdict
from dataclasses import replace
from typing import Any

from mtassay.core.errors import make_file_error
from mtassay.ingest.judgment_records import Judgments
from mtassay.ingest.parsers.decoding import normalize_newlines
from mtassay.ingest.parsers.tables import parse_number
from mtassay.ingest.readers.judgments.score_sets import build_score_set
from mtassay.ingest.readers.reader import ImportFile
from mtassay.ingest.readers.testset_lookup import TestSetLookup, normalize_for_comparison
from mtassay.ingest.records import Score

_STDOUT_MARKER = "\tSegment 0\tscore: "
_STDOUT_PATTERN = re.compile(r"^(.+)\tSegment (\d+)\tscore: (\S+)", re.M)
# A list of entries, or an object with such a list for each scored file.
_JSON_START_PATTERN = re.compile(r'\s*(?P<file_name>\{\s*"(?:[^"\\]|\\.)*"\s*:\s*)?\[\s*\{')
_JSON_LINES_PATTERN = re.compile(r"\}\s*\n\{")
_SCORE_KEYS = ("COMET", "predicted_score", "score")

suffixes = (".json", ".txt")


def matches_file(file: ImportFile) -> bool:
    if _STDOUT_MARKER in file.text_head:
        return True
    if '"mt"' not in file.text_head or not (start_match := _JSON_START_PATTERN.match(file.text_head)):
        return False
    keys = _SCORE_KEYS if start_match["file_name"] else _SCORE_KEYS[:2]  # a list with `score` is an ordinary table
    return any(f'"{key}"' in file.text for key in keys) and not _JSON_LINES_PATTERN.search(file.text)


def _parse_entries(file: ImportFile) -> dict[str, list[dict[str, Any]]]:
    """Return the per-segment entries of each scored file, by file name."""
    if _STDOUT_MARKER in file.text_head:
        stdout_entries = defaultdict(list)
        for name, _, score in _STDOUT_PATTERN.findall(normalize_newlines(file.text)):
            stdout_entries[name].append({"COMET": score})
        return stdout_entries
    try:
        content = json.loads(file.text)
    except json.JSONDecodeError as error:
        message = f"this is not JSON: {error.msg.removesuffix(' at')}."
        raise make_file_error(file.origin, error.lineno, message) from error
    except (ValueError, RecursionError) as error:
        raise make_file_error(file.origin, None, "the JSON is nested too deeply, or a number is too long.") from error
    entries_by_file = content if isinstance(content, dict) else {file.path.name: content}
    for name, entries in entries_by_file.items():
        if not isinstance(entries, list) or not all(isinstance(e, dict) and e.keys() & _SCORE_KEYS for e in entries):
            raise make_file_error(file.origin, None, f"expected a COMET score in every entry of {name[:80]!r}.")
    return entries_by_file


def read_file(file: ImportFile) -> Judgments:
    """Read COMET scores. Each file is matched to a system by its translations, so scores are never assigned to other
    text.
    """
    origin, lookup, entries_by_file = file.origin, file.require_testset(), _parse_entries(file)
    metric = file.score_options.metric or "COMET"
    options, scores = replace(file.score_options, metric=metric), []
    for name, entries in entries_by_file.items():
        if len(entries) != lookup.size:
            message = f"it has {len(entries):,} scores for {name}, and the test set {lookup.size:,} segments."
            raise make_file_error(origin, None, message)
        expected_system = options.system if options.system and len(entries_by_file) == 1 else None
        expected_system = (
            lookup.require_system(expected_system, origin, None)
            if expected_system
            else lookup.find_system(re.split(r"[/\\]", name)[-1])
        )
        system = _match_system_by_text(entries, name, expected_system, origin, lookup)
        for segment, entry in enumerate(entries, 1):
            cell = next(entry[key] for key in _SCORE_KEYS if key in entry)
            if (value := parse_number(str(cell), origin, None)) is not None and lookup.translations[system][
                segment - 1
            ] is not None:
                scores.append(Score(system, value, segment))
    notes: list[str] = []
    return Judgments(origin, [build_score_set(metric, scores, origin, lookup, options, notes)], notes=notes)


def _match_system_by_text(
    entries: list[dict[str, Any]], file_name: str, expected_system: str | None, origin: str, lookup: TestSetLookup
) -> str:
    if "mt" not in entries[0]:
        return expected_system or lookup.resolve_default_system(None, origin)
    texts = [normalize_for_comparison(unicodedata.normalize("NFC", str(entry.get("mt")))) for entry in entries]

    def find_first_difference(system: str) -> int | None:
        pairs = enumerate(zip(texts, lookup.translations[system], strict=True), 1)
        return next((segment for segment, (text, line) in pairs if text != normalize_for_comparison(line or "")), None)

    if expected_system and find_first_difference(expected_system) is None:
        return expected_system
    matching_systems = [system for system in lookup.roles if find_first_difference(system) is None]
    if expected_system or not matching_systems:
        mismatch = (
            f"{expected_system} has other text in segment {find_first_difference(expected_system)}"
            if expected_system
            else "no system has them"
        )
        raise make_file_error(origin, None, f"it scores the translations of {file_name}, but {mismatch}.")
    if len(matching_systems) > 1:
        raise make_file_error(
            origin, None, f"{' and '.join(matching_systems)} both have the text of {file_name}. Name one with --system."
        )
    return matching_systems[0]
