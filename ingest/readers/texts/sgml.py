"""Read WMT's SGML (up to 2020) and mteval's XML. Real files are not well-formed, so tags are matched with regular
expressions.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from mtassay.core.errors import make_file_error
from mtassay.core.system_roles import ENGINE, REFERENCE
from mtassay.ingest.detection.languages import normalize_language_code, split_language
from mtassay.ingest.parsers.decoding import check_segment_length, decode_file, normalize_newlines
from mtassay.ingest.readers.batch_builder import BatchBuilder
from mtassay.ingest.readers.localization.inline_text import normalize_text
from mtassay.ingest.readers.reader import ImportFile
from mtassay.ingest.records import SOURCE, ImportBatch

_ROLES_BY_SET_TAG = {"srcset": SOURCE, "refset": REFERENCE, "tstset": ENGINE}
_TAG_PATTERN = re.compile(r"<(/?)(srcset|refset|tstset|doc|seg)((?:\s[^<>]{0,2000})?/?)>", re.I)
_ATTRIBUTE_PATTERN = re.compile(r"""\b(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'/]+))""")
# Any other & is a literal ampersand.
_ENTITY_PATTERN = re.compile(r"&(amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")

Attributes = dict[str, str]


suffixes = (".sgm", ".sgml", ".xml")


def matches_file(file: ImportFile) -> bool:
    return file.root_name in (*_ROLES_BY_SET_TAG, "mteval")


def read_file(file: ImportFile) -> ImportBatch:
    path, reader_options = file.path, file.options
    origin, builder = str(path), BatchBuilder(str(path))
    text, encoding = decode_file(path, reader_options.encoding)
    indices_by_id: dict[tuple[str, str], int] = {}
    file_attributes: Attributes = {}
    for line, role, attributes, key, segment in _iter_segments(normalize_newlines(text), origin):
        if (qualified_id := (attributes.get("docid", ""), key)) not in indices_by_id:
            domain = attributes.get("genre") or attributes.get("domain")
            indices_by_id[qualified_id] = builder.add_segment(
                "", key, qualified_id[0], domain, normalize_language_code(attributes.get("origlang"))
            )
        name = "" if role == SOURCE else attributes.get("refid") or attributes.get("sysid", "")
        builder.add_translation(indices_by_id[qualified_id], role, name, segment, line)
        file_attributes |= attributes
    batch = builder.build_batch()
    batch.encoding = encoding
    sources = [record for record in batch.systems if record.role == SOURCE]
    # A file with one text takes the user's role regardless of its tag. Its sysid is rarely informative.
    if len(batch.systems) == 1:
        batch.systems = [replace(batch.systems[0], name="", role=reader_options.role or batch.systems[0].role)]
        is_relabeled = bool(sources) != (batch.systems[0].role == SOURCE)
        file_attributes = {} if is_relabeled else file_attributes
        sources = [record for record in batch.systems if record.role == SOURCE]
    if sources:
        batch.sources = [line or "" for line in sources[0].lines]
        batch.systems.remove(sources[0])
    # The source language is usually declared as "any" and appears in the file name, as in test-src.fr.sgm.
    filename_language = split_language(Path(Path(path.name.removesuffix(".gz")).stem).suffix)[1] if sources else None
    batch.languages = (
        normalize_language_code(file_attributes.get("srclang")) or filename_language,
        normalize_language_code(file_attributes.get("trglang")),
    )
    return batch


def _iter_segments(text: str, origin: str) -> Iterator[tuple[int, str, Attributes, str, str]]:
    """Yield each segment's line number, role, set and document attributes, id and text."""
    role, line, scanned_offset, segment_number = ENGINE, 1, 0, 0
    set_attributes: Attributes = {}
    document_attributes: Attributes = {}
    tags = _TAG_PATTERN.finditer(text)
    for tag in (tag for tag in tags if not tag[1]):
        tag_name, attributes = tag[2].lower(), _parse_attributes(tag[3])
        line, scanned_offset = line + text.count("\n", scanned_offset, tag.start()), tag.start()
        if tag_name in _ROLES_BY_SET_TAG:
            role, set_attributes, document_attributes = _ROLES_BY_SET_TAG[tag_name], attributes, attributes
        elif tag_name == "doc":
            document_attributes, segment_number = set_attributes | attributes, 0
        else:
            segment_number, content = segment_number + 1, ""
            if not tag[3].endswith("/"):
                closing_tag = next(tags, None)
                if not closing_tag or (closing_tag[1], closing_tag[2].lower()) != ("/", "seg"):
                    raise make_file_error(origin, line, "the <seg> has no </seg>.")
                content = check_segment_length(_unescape_text(text[tag.end() : closing_tag.start()]), origin, line)
            yield line, role, document_attributes, attributes.get("id", str(segment_number)), content


def _parse_attributes(text: str) -> Attributes:
    """Parse the attributes in `text`. The first value of a repeated attribute takes precedence."""
    return {name.lower(): _unescape_text("".join(value)) for name, *value in reversed(_ATTRIBUTE_PATTERN.findall(text))}


def _unescape_text(text: str) -> str:
    return normalize_text(_ENTITY_PATTERN.sub(lambda entity: html.unescape(entity[0]), text))
