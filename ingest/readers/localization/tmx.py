"""Read TMX translation memories, streaming one unit at a time."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from pathlib import Path

from mtassay.core.errors import InputError, make_file_error
from mtassay.core.languages import LanguagePair, get_base_language
from mtassay.ingest.detection.languages import normalize_language_code
from mtassay.ingest.parsers.safe_xml import (
    XML_LANG,
    Element,
    detect_xml_encoding,
    find_children,
    get_local_name,
    stream_elements,
)
from mtassay.ingest.readers.batch_builder import BatchBuilder
from mtassay.ingest.readers.localization.inline_text import extract_text, normalize_text
from mtassay.ingest.readers.reader import ImportFile
from mtassay.ingest.records import TARGET, ImportBatch

_LANGUAGE_SAMPLE_SIZE = 2_000
_DOCUMENT_PROPERTIES = ("document", "doc", "docid", "file", "filename")
_DOMAIN_PROPERTIES = ("domain", "subject", "genre")

Variants = list[tuple[str, Element]]


suffixes = (".tmx",)


def matches_file(file: ImportFile) -> bool:
    return file.root_name == "tmx"


def read_file(file: ImportFile) -> ImportBatch:
    path, reader_options = file.path, file.options
    origin, builder, missing_source_count = str(path), BatchBuilder(str(path)), 0
    declared_source, tags = _scan_languages(path, reader_options.encoding)
    pair = reader_options.pair or _infer_pair(origin, declared_source, tags)
    expected_languages = {get_base_language(pair.source), get_base_language(pair.target)}
    selectors = _build_language_selectors(pair, declared_source, tags)
    for unit in stream_elements(path, ("tu",), reader_options.encoding):
        variants = _get_variants(unit)
        unit_tags = tuple(tag for tag, _ in variants)
        if not reader_options.pair and not expected_languages.issuperset(map(get_base_language, unit_tags)):
            raise _build_ambiguous_pair_error(origin, [*tags, *unit_tags])
        try:
            source_index, target_index = (_select_variant(unit_tags, *selector) for selector in selectors)
        except InputError as error:
            raise make_file_error(origin, unit.sourceline, str(error)) from error
        if source_index is None or not (text := extract_text(variants[source_index][1], origin)):
            missing_source_count += 1
            continue
        index = builder.add_segment(text, unit.get("tuid"), *_read_unit_labels(unit))
        if target_index is not None:
            builder.add_translation(index, TARGET, "", extract_text(variants[target_index][1], origin))
    if reader_options.pair and (not builder or (not builder.lines and len(tags) > 1)):
        raise make_file_error(origin, None, f"no unit has both languages of {pair}. The file has {', '.join(tags)}.")
    batch = builder.build_batch()
    batch.pair, batch.encoding = pair, detect_xml_encoding(path, reader_options.encoding)
    if not reader_options.pair and not declared_source:
        batch.notes.append(f"{path.name} names no source language, and is read as {pair}. Turn it round with --pair.")
    if missing_source_count:
        batch.notes.append(f"{path.name}: units without {pair.source} text, left out: {missing_source_count:,}.")
    return batch


def _get_variants(unit: Element) -> Variants:
    """Return each `seg` of `unit` with its language. TMX 1.1 uses `lang` where later versions use `xml:lang`."""
    return [
        (normalize_language_code(variant.get(XML_LANG) or variant.get("lang")) or "und", seg)
        for variant in unit.iterchildren("{*}tuv")
        for seg in variant.iterchildren("{*}seg")
    ]


def _scan_languages(path: Path, encoding: str | None) -> tuple[str | None, list[str]]:
    """Return the source language that the file declares, and the languages of its first units."""
    declared_source, tags = None, []
    for element in islice(stream_elements(path, ("header", "tu"), encoding), _LANGUAGE_SAMPLE_SIZE):
        declared_source = declared_source or normalize_language_code(element.get("srclang"))
        tags += [tag for tag, _ in _get_variants(element)] if get_local_name(element) == "tu" else []
    if not tags:
        raise make_file_error(str(path), None, "the file has no translation units.")
    return declared_source, list(dict.fromkeys(tags))


def _infer_pair(origin: str, declared_source: str | None, tags: list[str]) -> LanguagePair:
    """Infer the language pair from `tags`. Without `declared_source`, the first language in the file is the source."""
    base_languages = list(dict.fromkeys(map(get_base_language, tags)))
    if len(tags) == 2:
        pair_tags = tags
    elif len(base_languages) == 2:
        tag_groups = ([tag for tag in tags if get_base_language(tag) == base] for base in base_languages)
        pair_tags = [
            tag_group[0] if len(tag_group) == 1 else get_base_language(tag_group[0]) for tag_group in tag_groups
        ]
    else:
        raise _build_ambiguous_pair_error(origin, tags)
    pair_tags = sorted(
        pair_tags,
        key=lambda tag: (tag != declared_source, get_base_language(tag) != get_base_language(declared_source or "")),
    )
    return LanguagePair(*pair_tags)


def _build_ambiguous_pair_error(origin: str, tags: Iterable[str]) -> InputError:
    name_list = ", ".join(dict.fromkeys(tags))
    return make_file_error(origin, None, f"the file has text in {name_list}. Choose the two languages with --pair.")


def _build_language_selectors(
    pair: LanguagePair, declared_source: str | None, tags: list[str]
) -> list[tuple[str, frozenset[str]]]:
    """Return, for the source and the target, the requested tag and the tags excluded as fallbacks: that of the
    opposite side and, if the file has the requested region, those of other regions.
    """
    is_declared = (
        pair.source not in tags and declared_source in tags and get_base_language(declared_source or "") == pair.source
    )
    source = declared_source if declared_source and is_declared else pair.source
    regional_tags = {tag for tag in tags if "-" in tag}
    return [
        (
            requested_tag,
            frozenset({opposite_tag, *(regional_tags if requested_tag in regional_tags else ())} - {requested_tag}),
        )
        for requested_tag, opposite_tag in ((source, pair.target), (pair.target, source))
    ]


@lru_cache(maxsize=1000)
def _select_variant(tags: tuple[str, ...], requested_tag: str, excluded_tags: frozenset[str]) -> int | None:
    """Return the index of the first variant with exactly `requested_tag`, else with its base language, else with its
    only regional form.
    """
    base = get_base_language(requested_tag)
    candidate_tags = list(
        dict.fromkeys(tag for tag in tags if get_base_language(tag) == base and tag not in excluded_tags)
    )
    for tag in (requested_tag, base):
        if tag in candidate_tags:
            return tags.index(tag)
    if len(candidate_tags) > 1:
        raise InputError(
            f"the unit has {' and '.join(candidate_tags)}. Choose the region with --pair, as in en-US:pt-BR."
        )
    return tags.index(candidate_tags[0]) if candidate_tags else None


def _read_unit_labels(unit: Element) -> tuple[str | None, str | None]:
    """Return the document and domain of `unit`, from properties such as `x-domain` and `Txt::FileName`."""
    properties = {
        prop.get("type", "").lower().rpartition(":")[2].removeprefix("x-"): normalize_text(prop.text or "")
        for prop in find_children(unit, "prop")
    }
    if not properties:
        return None, None
    document, domain = (
        next(filter(None, map(properties.get, names)), None) for names in (_DOCUMENT_PROPERTIES, _DOMAIN_PROPERTIES)
    )
    return document, domain
