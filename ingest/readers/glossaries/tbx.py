"""Read TBX 2 and TBX 3 termbases."""

from mtassay.core.errors import make_file_error
from mtassay.ingest.detection.languages import normalize_language_code
from mtassay.ingest.parsers import safe_xml
from mtassay.ingest.parsers.decoding import check_record_count
from mtassay.ingest.parsers.tables import normalize_name
from mtassay.ingest.readers.glossaries.term_entries import (
    REJECTED_STATUS_PATTERN,
    STATUS_FIELD_NAMES,
    Glossary,
    build_glossary,
    describe_skipped_entries,
    find_language_indices,
    normalize_term,
)
from mtassay.ingest.readers.reader import ImportFile
from mtassay.measures.terms.adherence import GlossaryEntry

suffixes = (".tbx", ".xml")


def matches_file(file: ImportFile) -> bool:
    return file.suffix in suffixes or file.root_name in ("martif", "tbx")


def read_file(file: ImportFile) -> Glossary:
    path, pair = file.path, file.require_testset().pair
    entries: list[GlossaryEntry] = []
    languages: set[str | None] = set()
    incomplete_count = rejected_count = 0
    for concept in safe_xml.stream_elements(path, ("termEntry", "conceptEntry"), file.options.encoding):
        sections = list(concept.iter("{*}langSet", "{*}langSec"))
        tags = [normalize_language_code(section.get(safe_xml.XML_LANG) or section.get("lang")) for section in sections]
        languages.update(tags)
        sources, targets = (
            [
                term
                for index in find_language_indices(tags, language, opposite_language)
                for term in sections[index].iter("{*}term")
            ]
            for language, opposite_language in ((pair.source, pair.target), (pair.target, pair.source))
        )
        allowed_targets = [term for term in targets if not _is_rejected(term)]
        rejected_count += len(targets) - len(allowed_targets)
        texts = [_extract_term_texts(term_elements, str(path)) for term_elements in (sources, allowed_targets)]
        if not all(texts):
            incomplete_count += 1
        check_record_count(len(entries) + len(texts[0]) * len(texts[1]), str(path))
        entries += [GlossaryEntry(source, target) for source in texts[0] for target in texts[1]]
    if not entries and any(languages):
        language_list = ", ".join(sorted(filter(None, languages)))
        raise make_file_error(
            str(path), None, f"no entry has both {pair.source} and {pair.target}. Its languages are {language_list}."
        )
    notes = describe_skipped_entries(incomplete_count, "entries that lack one of the two languages")
    return build_glossary(
        file.origin,
        entries,
        notes + describe_skipped_entries(rejected_count, "translations whose status says not to use them"),
    )


def _extract_term_texts(terms: list[safe_xml.Element], origin: str) -> list[str]:
    """Return the normalized, non-blank texts of `terms`."""
    texts = (normalize_term("".join(map(str, term.itertext())), origin, term.sourceline) for term in terms)
    return list(filter(None, texts))


def _is_rejected(term: safe_xml.Element) -> bool:
    """Return whether `term` has a rejected status. The status field is a note's `type` or, in TBX 3's DCT style, an
    element's name.
    """
    statuses = set(map(normalize_name, STATUS_FIELD_NAMES))
    notes = (note for sibling in term.itersiblings() for note in sibling.iter())
    return any(
        normalize_name(note.get("type") or safe_xml.get_local_name(note)) in statuses
        and REJECTED_STATUS_PATTERN.search(note.text or "")
        for note in notes
    )
