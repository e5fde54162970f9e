"""Parse objects from JSON Lines or from a single JSON array."""

import json
import re
import sys
from collections.abc import Iterator
from typing import Any

from mtassay.core.errors import make_file_error
from mtassay.ingest.parsers.decoding import check_record_count, check_segment_length, normalize_newlines
from mtassay.ingest.parsers.table_limits import (
    MAX_COLUMNS,
    MAX_ROW_LENGTH,
    check_cell_count,
    check_column_count,
    make_row_length_error,
)

# Numbers keep their literal text.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda name: None)
_SEPARATOR_PATTERN = re.compile(r"[\s,\[\]]*")
_WINDOW_LENGTH = MAX_ROW_LENGTH * 5 // 4
_DEPTH_ERROR_MESSAGE = "the JSON is nested too deeply."
_LONE_SURROGATE_PATTERN = re.compile("[\ud800-\udfff]")


def read_objects(text: str, origin: str) -> tuple[list[str], list[tuple[int, dict[str, Any]]]]:
    """Return the member names in `text`, and each object with its line number. Members of a nested object are named
    `outer.inner`.
    """
    names: dict[str, Any] = {}
    objects, has_surrogate_escapes = [], "\\ud" in text or "\\uD" in text
    for line, value in _iter_values(normalize_newlines(text), origin):
        if not isinstance(value, dict):
            raise make_file_error(origin, line, 'expected an object such as {"source": "…", "mt": "…"}.')
        try:
            members = _flatten_object(value, "", origin, line)
        except RecursionError as error:
            raise make_file_error(origin, line, _DEPTH_ERROR_MESSAGE) from error
        if has_surrogate_escapes and any(
            _LONE_SURROGATE_PATTERN.search(f"{name}{cell}") for name, cell in members.items()
        ):
            raise make_file_error(origin, line, r"a \u escape is an unpaired surrogate (half of a character).")
        objects.append((line, members))
        names |= members
        check_record_count(len(objects), origin)
        check_column_count(len(names), origin, line)
        check_cell_count(len(objects) * len(names), origin)
    return list(names), objects


def _iter_values(text: str, origin: str) -> Iterator[tuple[int, Any]]:
    """Yield the line number and the value of each row. The decoder sees only a window of `text`, which bounds the
    memory that one row can take.
    """
    line, scanned_offset, end, window_start, window = 1, 0, 0, 0, text[:_WINDOW_LENGTH]
    while (separator_match := _SEPARATOR_PATTERN.match(text, end)) and (start := separator_match.end()) < len(text):
        line, scanned_offset = line + text.count("\n", scanned_offset, start), start
        if start + MAX_ROW_LENGTH > window_start + _WINDOW_LENGTH:
            window_start, window = start, text[start : start + _WINDOW_LENGTH]
        try:
            value, window_offset = _DECODER.raw_decode(window, start - window_start)
        except json.JSONDecodeError as error:
            error_offset = len(window) if error.msg.startswith("Unterminated") else error.pos
            if window_start + error_offset - start > MAX_ROW_LENGTH - len(r"\u0000"):
                raise make_row_length_error(origin, line) from error
            raise make_file_error(origin, line, f"this is not JSON: {error.msg.removesuffix(' at')}.") from error
        except RecursionError as error:
            raise make_file_error(origin, line, _DEPTH_ERROR_MESSAGE) from error
        if (end := window_start + window_offset) - start > MAX_ROW_LENGTH:
            raise make_row_length_error(origin, line)
        yield line, value


def _flatten_object(value: dict[str, Any], prefix: str, origin: str, line: int) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for name, member in value.items():
        if isinstance(member, dict):
            members |= _flatten_object(member, check_segment_length(f"{prefix}{name}.", origin, line), origin, line)
        else:
            members[sys.intern(prefix + name)] = member
        if len(members) > MAX_COLUMNS:
            check_column_count(len(members), origin, line)
    return members
