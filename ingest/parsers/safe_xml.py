"""Hardened XML parsing: no network access, bounded entity expansion and limited nesting depth."""

import re
from collections.abc import Collection, Iterator
from io import BufferedIOBase
from pathlib import Path

from lxml import etree

from mtassay.core.errors import make_file_error
from mtassay.ingest.parsers.decoding import open_binary

MAX_DEPTH = 200
MAX_TAGS_PER_UNIT = 500_000
_DEPTH_ERROR_MESSAGE = f"the XML is nested beyond the limit of {MAX_DEPTH} levels."
type Element = etree._Element
_WORD_CONTROL_PATTERN = re.compile(rb"&#x0?([BC]|1[EF]);", re.I)
_CONTROL_REPLACEMENTS = {b"B": b" ", b"C": b" ", b"1E": b"&#x2011;", b"1F": b"&#xAD;"}
XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def get_local_name(element: Element) -> str:
    """Return the tag name of `element` without its namespace."""
    return str(element.tag).rpartition("}")[2]


def find_children(element: Element, name: str) -> list[Element]:
    return list(element.iterchildren(f"{{*}}{name}"))


def find_root_name(head: bytes) -> str | None:
    """Return the lowercase name of the first tag if `head` starts as XML or SGML. The remainder may be malformed."""
    head = head.lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    tag = re.search(rb"<(?:\w+:)?([A-Za-z][\w.-]*)[\s>/]", re.sub(rb"(?s)<!--.*?(-->|$)", b"", head))
    return tag[1].decode().lower() if tag and head.startswith(b"<") else None


def parse_document(path: Path, encoding: str | None = None) -> Element:
    """Parse the entire document, without comments and processing instructions, and return its root."""
    *_, root = (element for element in _iter_closed_elements(path, encoding) if element.getparent() is None)
    return root


def stream_elements(path: Path, names: Collection[str], encoding: str | None = None) -> Iterator[Element]:
    """Yield each element whose local name is in `names`, with its descendants and ancestors. It is then cleared and
    its preceding siblings are deleted, so that memory use is independent of the file size.
    """
    tag_count = 0
    for element in _iter_closed_elements(path, encoding):
        if (tag_count := tag_count + 1) > MAX_TAGS_PER_UNIT:
            message = f"one unit is over the limit of {MAX_TAGS_PER_UNIT:,} tags."
            raise make_file_error(str(path), element.sourceline, message)
        if get_local_name(element) in names:
            yield element
            tag_count = 0
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]


def detect_xml_encoding(path: Path, encoding: str | None = None) -> str:
    """Return the name of the encoding that the parser uses, for the import summary."""
    with open_binary(path) as file:
        head = file.read(200)
    declaration_match = re.match(rb"""<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""", head)
    return encoding or (
        "utf-16" if b"\0" in head else declaration_match[1].decode().lower() if declaration_match else "utf-8"
    )


class _ControlCharacterFilter:
    """A stream that replaces the character references, invalid in XML 1.0, that Trados writes for Word's special
    hyphens and line breaks.
    """

    def __init__(self, file: BufferedIOBase) -> None:
        self.file = file

    def read(self, size: int) -> bytes:
        block = self.file.read(size)
        while b"&" in block[-6:] and not block.endswith(b";") and len(block) < size + 6:
            if not (next_byte := self.file.read(1)):
                break
            block += next_byte
        return _WORD_CONTROL_PATTERN.sub(lambda match: _CONTROL_REPLACEMENTS[match[1].upper()], block)


def _iter_closed_elements(path: Path, encoding: str | None) -> Iterator[Element]:
    depth = 0
    with open_binary(path) as file:
        try:
            # huge_tree allows the documents of over 10 MB that Trados embeds. Entity expansion stays bounded.
            for event, element in etree.iterparse(
                _ControlCharacterFilter(file),
                events=("start", "end"),
                encoding=encoding,
                resolve_entities="internal",
                load_dtd=False,
                no_network=True,
                huge_tree=True,
                remove_comments=True,
                remove_pis=True,
            ):
                if event == "end":
                    depth -= 1
                    yield element
                elif (depth := depth + 1) > MAX_DEPTH:
                    raise make_file_error(str(path), element.sourceline, _DEPTH_ERROR_MESSAGE)
        except etree.XMLSyntaxError as error:
            if "Excessive depth" in error.msg:  # the parser reads ahead, and may reach its own limit first
                raise make_file_error(str(path), error.lineno, _DEPTH_ERROR_MESSAGE) from error
            reason = re.sub(r",( see xml.*| line \d+, column \d+.*)", "", error.msg, flags=re.DOTALL).strip()
            raise make_file_error(str(path), error.lineno, f"the XML is malformed: {reason}.") from error
        except LookupError as error:
            raise make_file_error(str(path), None, f"it cannot be read as {encoding}.") from error
