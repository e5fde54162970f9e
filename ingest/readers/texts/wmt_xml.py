"""Read the XML format in which WMT has published test sets, references and outputs since 2021."""

from mtassay.core.errors import make_file_error
from mtassay.core.languages import get_base_language
from mtassay.core.system_roles import ENGINE, REFERENCE
from mtassay.ingest.detection.languages import normalize_language_code
from mtassay.ingest.parsers.safe_xml import Element, detect_xml_encoding, find_children, stream_elements
from mtassay.ingest.readers.batch_builder import BatchBuilder
from mtassay.ingest.readers.localization.inline_text import extract_text, normalize_text
from mtassay.ingest.readers.reader import ImportFile
from mtassay.ingest.records import ImportBatch

suffixes = (".xml",)


def matches_file(file: ImportFile) -> bool:
    return file.root_name == "dataset"


def read_file(file: ImportFile) -> ImportBatch:
    path, reader_options = file.path, file.options
    origin, builder, test_suite_count = str(path), BatchBuilder(str(path)), 0
    source_languages: set[str] = set()
    target_languages: set[str] = set()
    for document in stream_elements(path, ("doc",), reader_options.encoding):
        if document.get("testsuite"):
            test_suite_count += 1
            continue
        document_name, domain = (normalize_text(document.get(key, "")) for key in ("id", "domain"))
        labels, indices_by_id = (document_name, domain, normalize_language_code(document.get("origlang"))), {}
        for source in find_children(document, "src"):
            source_languages.add(_get_language(source))
            for seg in source.iter("{*}seg"):
                if seg.get("id") in indices_by_id:
                    raise make_file_error(
                        origin, seg.sourceline, f"'{document_name}' has the segment id {seg.get('id')!r} twice."
                    )
                indices_by_id[seg.get("id")] = builder.add_segment(extract_text(seg, origin), seg.get("id"), *labels)
        for role, tag in ((REFERENCE, "ref"), (ENGINE, "hyp")):
            for text_element in find_children(document, tag):
                target_languages.add(language := _get_language(text_element))
                if reader_options.pair and get_base_language(language) not in (
                    "",
                    get_base_language(reader_options.pair.target),
                ):
                    continue
                for seg in text_element.iter("{*}seg"):
                    if (key := seg.get("id")) not in indices_by_id:
                        if source_languages:
                            raise make_file_error(
                                origin, seg.sourceline, f"'{document_name}' has no source segment {key!r}."
                            )
                        indices_by_id[key] = builder.add_segment("", key, *labels)
                    builder.add_translation(
                        indices_by_id[key],
                        role,
                        _get_system_name(text_element, role),
                        extract_text(seg, origin),
                        seg.sourceline,
                    )
    batch = builder.build_batch()
    requested_language = reader_options.pair and get_base_language(reader_options.pair.target)
    matching_languages = {
        tag for tag in target_languages if get_base_language(tag) == requested_language
    } or target_languages
    batch.languages = (
        _require_single_language(origin, source_languages),
        _require_single_language(origin, matching_languages),
    )
    batch.encoding = detect_xml_encoding(path, reader_options.encoding)
    if test_suite_count:
        batch.notes.append(f"{path.name}: documents of test suites, left out: {test_suite_count:,}.")
    return batch


def format_reference_name(translator: str) -> str:
    """Return the reference name for `translator`. WMT's translators A and B are conventionally named refA and refB."""
    return f"ref{translator}" if len(translator) == 1 else translator or "reference"


def _get_system_name(text_element: Element, role: str) -> str:
    return (
        format_reference_name(normalize_text(text_element.get("translator", "")))
        if role == REFERENCE
        else normalize_text(text_element.get("system", ""))
    )


def _get_language(text_element: Element) -> str:
    return normalize_language_code(text_element.get("lang") or text_element.get("language")) or ""


def _require_single_language(origin: str, tags: set[str]) -> str | None:
    declared_tags = sorted(tags - {""})
    if len(set(map(get_base_language, declared_tags))) > 1:
        raise make_file_error(
            origin, None, f"it has text in {', '.join(declared_tags)}. Choose the languages with --pair."
        )
    return declared_tags[0] if declared_tags else None
