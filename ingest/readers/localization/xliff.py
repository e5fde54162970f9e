"""Read XLIFF 1.2 and 2.x, including the dialects of Trados, memoQ and Phrase."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from mtassay.core.errors import make_file_error
from mtassay.core.languages import LanguagePair, get_base_language
from mtassay.core.system_roles import ENGINE, POST_EDIT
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
from mtassay.ingest.readers.localization.inline_text import extract_text, is_deleted, normalize_text
from mtassay.ingest.readers.reader import ImportFile
from mtassay.ingest.records import TARGET, ImportBatch, ReaderOptions, format_post_edit_name

_UNTRANSLATED_STATES = ("new", "needs-translation", "initial", "NotStarted")
_MT_ORIGIN_PATTERN = re.compile(r"^(x-|leveraged-)?[an]?mt\b|machine|google|deepl|microsoft|modernmt|amazon", re.I)
_GENERIC_MT_PREFIX_PATTERN = re.compile(r"^(x-|leveraged-)?(mt|machine[- ]?trans\w*)(-suggestion)?\b[ /:-]*", re.I)

LanguageTags = tuple[str | None, str | None]


@dataclass(frozen=True)
class _Segment:
    """One XLIFF segment. `proposals` holds the (match, target) elements that may contain an engine's translation."""

    key: str
    source: Element
    target: Element | None
    is_started: bool
    proposals: list[tuple[Element, Element]]


suffixes = (".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff")


def matches_file(file: ImportFile) -> bool:
    return file.root_name == "xliff"


def read_file(file: ImportFile) -> ImportBatch:
    path, reader_options = file.path, file.options
    origin, builder, locked_count = str(path), BatchBuilder(str(path)), 0
    pairs: dict[LanguageTags, None] = {}
    for unit in stream_elements(path, ("trans-unit", "unit", "group", "file"), reader_options.encoding):
        if get_local_name(unit) in ("group", "file"):
            continue
        ancestors = [unit, *unit.iterancestors()]
        pairs[languages := _get_languages(ancestors)] = None
        if reader_options.pair and not _matches_pair(languages, reader_options.pair):
            continue
        document = re.split(r"[/\\]", _get_inherited_attribute(ancestors, "original") or "")[-1]
        is_locked = _get_inherited_attribute(ancestors, "translate") == "no" and not unit.xpath(
            ".//*[@translate='yes']"
        )
        for segment in (_iter_v2_segments if get_local_name(unit) == "unit" else _iter_v1_segments)(unit):
            if source := extract_text(segment.source, origin):
                if is_locked:
                    locked_count += 1
                else:
                    _add_translations(
                        builder, builder.add_segment(source, segment.key, normalize_text(document)), segment
                    )
    languages = _select_languages(origin, list(pairs), reader_options.pair)
    batch = builder.build_batch()
    batch.languages, batch.encoding = languages, detect_xml_encoding(path, reader_options.encoding)
    if len(set(batch.documents or ())) == 1:
        batch.documents = None
    if locked_count:
        batch.notes.append(f"{path.name}: segments marked not to be translated, left out: {locked_count:,}.")
    _resolve_proposals(batch, path, reader_options)
    return batch


def _get_inherited_attribute(ancestors: list[Element], *names: str) -> str | None:
    return next((value for element in ancestors for name in names if (value := element.get(name))), None)


def _get_languages(ancestors: list[Element]) -> LanguageTags:
    source = _get_inherited_attribute(ancestors, "source-language", "srcLang")
    target = _get_inherited_attribute(ancestors, "target-language", "trgLang")
    return normalize_language_code(source), normalize_language_code(
        target or _get_inherited_attribute(find_children(ancestors[0], "target"), XML_LANG)
    )


def _matches_pair(languages: LanguageTags, pair: LanguagePair) -> bool:
    tag_pairs = zip(languages, (pair.source, pair.target), strict=True)
    return all(
        not declared_tag or get_base_language(declared_tag) == get_base_language(requested_tag)
        for declared_tag, requested_tag in tag_pairs
    )


def _select_languages(origin: str, declared_pairs: list[LanguageTags], pair: LanguagePair | None) -> LanguageTags:
    complete_pairs = [languages for languages in declared_pairs if all(languages)] or declared_pairs
    matching_pairs = [languages for languages in complete_pairs if not pair or _matches_pair(languages, pair)]
    pair_list = ", ".join(f"{source or '?'} to {target or '?'}" for source, target in complete_pairs)
    if complete_pairs and not matching_pairs:
        raise make_file_error(origin, None, f"the file is {pair_list}, and not {pair}.")
    if len({tuple(get_base_language(tag or "") for tag in languages) for languages in matching_pairs}) > 1:
        raise make_file_error(origin, None, f"the file has {pair_list}. Choose the two languages with --pair.")
    return matching_pairs[0] if matching_pairs else (None, None)


def _find_child(element: Element, name: str) -> Element | None:
    return next(element.iterchildren(f"{{*}}{name}"), None)


def _find_segment_markers(element: Element | None) -> dict[str | None, Element]:
    """Return the `mrk` elements that divide `element` into segments, by id."""
    markers = () if element is None else element.iter("{*}mrk")
    return {
        marker.get("mid"): marker
        for marker in markers
        if marker.get("mtype") == "seg" and not any(map(is_deleted, marker.iterancestors("{*}mrk")))
    }


def _iter_v1_segments(unit: Element) -> Iterator[_Segment]:
    source, target, key = _find_child(unit, "source"), _find_child(unit, "target"), unit.get("id", "")
    is_started = (
        unit.get("{MQXliff}status") not in _UNTRANSLATED_STATES
        and unit.get("{http://www.memsource.com/mxlf/2.0}confirmed") != "0"
        and (target is None or target.get("state") not in _UNTRANSLATED_STATES)
    )
    matches = [
        (match, proposal)
        for match in unit.iterchildren("{*}alt-trans", "{*}insertedmatch")
        if (proposal := _find_child(match, "target")) is not None
    ]
    sources, targets = _find_segment_markers(_find_child(unit, "seg-source")), _find_segment_markers(target)
    # A target that is not segmented like the source can only be paired with the entire source.
    if not sources or (not targets and target is not None and "".join(target.itertext()).strip()):
        if source is not None:
            yield _Segment(key, source, target, is_started, [m for m in matches if not m[0].get("mid")])
        return
    # Trados lists every segment, and omits the status of an untranslated one.
    untranslated_ids = {seg.get("id") for seg in unit.iterfind("{*}seg-defs/{*}seg") if not seg.get("conf")}
    proposals: dict[str | None, list[tuple[Element, Element]]] = {mid: [] for mid in sources}
    for match, proposal in matches:
        default_mid = match.get("mid") or (next(iter(sources)) if len(sources) == 1 else "")
        for mid, text in (_find_segment_markers(proposal) or {default_mid: proposal}).items():
            proposals.get(mid, []).append((match, text))
    for mid, marker in sources.items():
        is_segment_started = is_started and mid not in untranslated_ids
        yield _Segment(f"{key}/{mid}", marker, targets.get(mid), is_segment_started, proposals[mid])


def _iter_v2_segments(unit: Element) -> Iterator[_Segment]:
    segments, key = find_children(unit, "segment"), unit.get("id", "")
    matches: dict[str, list[tuple[Element, Element]]] = {}
    for match in unit.iterfind("{*}matches/{*}match"):
        if (proposal := _find_child(match, "target")) is not None:
            matches.setdefault(re.split(r"[#/=]", match.get("ref", ""))[-1], []).append((match, proposal))
    for segment_number, segment in enumerate(segments, 1):
        if (source := _find_child(segment, "source")) is None:
            continue
        # A match references the segment or a marker. It is used only if that element spans the entire source.
        source_text = "".join(source.itertext()).strip()
        spans = [segment, *(m for m in find_children(source, "mrk") if "".join(m.itertext()).strip() == source_text)]
        yield _Segment(
            f"{key}/{segment.get('id', segment_number)}" if len(segments) > 1 else key,
            source,
            _find_child(segment, "target"),
            segment.get("state") not in _UNTRANSLATED_STATES,
            [match for span in spans for match in matches.get(span.get("id"), ())],
        )


def _add_translations(builder: BatchBuilder, index: int, segment: _Segment) -> None:
    if segment.target is not None:
        text = extract_text(segment.target, builder.origin)
        # CAT tools leave the target of an untranslated segment empty, or copy the source into it.
        if segment.is_started or text not in ("", builder.sources[index]):
            builder.add_translation(index, TARGET, "", text)
    proposals = {_get_engine_name(match, proposal): proposal for match, proposal in reversed(segment.proposals)}
    for engine, proposal in proposals.items():
        if engine and (text := extract_text(proposal, builder.origin)):
            builder.add_translation(index, ENGINE, engine, text)


def _get_engine_name(match: Element, proposal: Element) -> str | None:
    """Return the engine name of `match`, or None if it came from a translation memory."""
    origin = match.get("origin") or match.get("source") or ""
    type_labels = [
        origin,
        match.get("type"),
        match.get("extype"),
        match.get("match-quality"),
        proposal.get("state-qualifier"),
    ]
    if match.get("type") == "tm" or not any(_MT_ORIGIN_PATTERN.search(type_label or "") for type_label in type_labels):
        return None
    return normalize_text(_GENERIC_MT_PREFIX_PATTERN.sub("", origin)) or "MT"


def _resolve_proposals(batch: ImportBatch, path: Path, reader_options: ReaderOptions) -> None:
    """If `batch` has MT proposals, treat the final target as the post-edit of the engine with the most proposals. If
    the user assigned a role, keep only the target.
    """
    targets = [record for record in batch.systems if record.role == TARGET and any(record.lines)]
    engines = [record for record in batch.systems if record.role == ENGINE]
    batch.systems = [*engines, *targets]
    if not targets or not engines:
        return
    if reader_options.role:
        batch.systems = targets
        batch.notes.append(f"{path.name}: took the final target, and left out the MT proposals beside it.")
        return
    proposal_counts = Counter({record.name: sum(map(bool, record.lines)) for record in engines})
    edited_system = proposal_counts.most_common(1)[0][0]
    batch.systems[-1] = replace(
        targets[0], name=format_post_edit_name(edited_system), role=POST_EDIT, post_edit_of=edited_system
    )
    batch.notes.append(
        f"{path.name} keeps the proposals of {edited_system} beside the final target, so that is read as their "
        "post-edit. It can be the reference instead. For that, give the file with --reference."
    )
