"""Extract the text of a TMX or XLIFF segment, without the CAT tool's inline codes and tracked deletions."""

import re
import unicodedata
from collections.abc import Iterator

from mtassay.ingest.parsers.decoding import check_segment_length
from mtassay.ingest.parsers.safe_xml import Element, get_local_name

# These elements contain the original format's markup. All others (g, pc, hi, mrk) contain text.
_INLINE_CODE_TAGS = frozenset(("bpt", "ept", "ph", "it", "ut", "x", "bx", "ex", "sc", "ec", "cp"))
# A code that represents a break or a space separates the adjacent words.
_BREAK_PATTERN = re.compile(r"<(w:)?(br|tab)\b|<mq:ch\b|&nbsp;|^\s*\\[nrt]\s*$|\\(line|tab|par)\b|^\s+$", re.I)
_BREAK_TYPES = frozenset(("lb", "pb", "cb", "x-br", "x-tab", "xlf:lb", "xlf:pb"))
_LAYOUT_WHITESPACE_PATTERN = re.compile(r"[\t\r\n][ \t\r\n]*| [ \t\r\n]+")


def normalize_text(text: str) -> str:
    """Return `text` in NFC, with indentation and line breaks collapsed to single spaces."""
    if "\n" in text or "  " in text or "\t" in text or "\r" in text:
        text = _LAYOUT_WHITESPACE_PATTERN.sub(" ", text)
    return unicodedata.normalize("NFC", text.strip(" \ufeff"))


def extract_text(element: Element, origin: str) -> str:
    raw_text = "".join(_iter_text_fragments(element)) if len(element) else element.text or ""
    return check_segment_length(normalize_text(raw_text), origin, element.sourceline)


def is_deleted(element: Element) -> bool:
    """Return whether `element` is a tracked deletion from Trados or memoQ."""
    return element.get("mtype") == "x-sdl-deleted" or element.get("{MQXliff}tctype") == "del"


def _iter_text_fragments(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if get_local_name(child) in _INLINE_CODE_TAGS:
            yield " " if _is_break(child) else ""
        elif not is_deleted(child):
            yield from _iter_text_fragments(child)
        yield child.tail or ""


def _is_break(code: Element) -> bool:
    equivalent_text = code.get("equiv-text") or code.get("equiv") or code.text or ""
    return any(code.get(name) in _BREAK_TYPES for name in ("ctype", "type", "subType")) or bool(
        _BREAK_PATTERN.search(equivalent_text)
    )
