"""Determine the role of each table column from the user's options, else from its header, else from its cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from mtassay.core.errors import make_file_error
from mtassay.core.languages import LanguagePair, get_base_language
from mtassay.core.system_roles import POST_EDIT, REFERENCE
from mtassay.ingest.detection.languages import detect_language, split_language
from mtassay.ingest.parsers.tables import RawTable, normalize_name
from mtassay.ingest.records import SOURCE, TARGET, ReaderOptions

SYSTEM, SYSTEM_NAME, ID, IGNORE = "system", "system-name", "id", "ignore"
DOCUMENT, DOMAIN, ORIGLANG = "document", "domain", "origlang"
COLUMN_ROLE_LABELS = {
    SOURCE: "Source",
    REFERENCE: "Reference",
    SYSTEM: "System output",
    POST_EDIT: "Post-edit",
    TARGET: "Translation",
    SYSTEM_NAME: "System's name",
    ID: "Segment id",
    DOCUMENT: "Document",
    DOMAIN: "Domain",
    ORIGLANG: "Original language",
    IGNORE: "Leave out",
}
_UNIQUE_ROLES = (SOURCE, SYSTEM_NAME, ID, DOCUMENT, DOMAIN, ORIGLANG)

_TEXT_SUFFIX_REGEX = "(text|segment|sentence|string|translation)?s?"
# Each pattern matches an entire lowercase header without spaces or punctuation. The first match takes precedence.
_HEADER_PATTERNS = {
    ID: r"(seg|segment|sent|sentence|string|unit|line|row|item|tu|globalseg|docseg)?"
    r"(id|no|nr|num|number|index|idx|key)|#|№|line|row|seg|segment|unnamed0",
    ORIGLANG: "orig(inal)?(source)?lang(uage)?",
    DOCUMENT: "(doc|document|file|article)(id|name|no|number)?|dokument",
    DOMAIN: "domain|genre|topic|subject|category|contenttype|texttype|domäne|domaine|dominio|domena",
    SOURCE: f"(source|src|orig|original|input)(language)?{_TEXT_SUFFIX_REGEX}|quelle|quelltext|ausgangstext|textesource"
    "|origen|fuente|origine|fonte|izvirnik|izvornik|原文|источник|оригинал",
    REFERENCE: f"(human|gold)?(ref|reference|human|gold|goldstandard|groundtruth|ht)s?{_TEXT_SUFFIX_REGEX}([a-z]|\\d+)?"
    "|referenz(übersetzung)?|référence|referencia|referência|riferimento|referenca|参考译文|参照訳|эталон",
    SYSTEM_NAME: "(mt)?(system|sys|engine|model|provider)(name|id)?",
    TARGET: f"(target|tgt|trg|translation|translated)(language)?{_TEXT_SUFFIX_REGEX}|text|ziel|zieltext|übersetzung"
    "|traduction|traducción|traduzione|prevod|prijevod|译文|訳文|перевод",
    SYSTEM: f"(mt|machine|hyp|hypothesis|candidate|prediction|(mt|system|model)?output){_TEXT_SUFFIX_REGEX}",
}
POST_EDIT_PATTERN = re.compile(r"post[\W_]?edit(ed|ing|s)?|(?<![^\W_])(mt)?pe(?![^\W_])", re.I)
_REFERENCE_PATTERN = re.compile(r"(?<![^\W_])(ref|reference|human|approved)(?![^\W_])", re.I)
# These words indicate a column of comments or labels, but not in `Language Weaver` or `LLM with context`.
_METADATA_HEADER_PATTERN = re.compile(
    r"(?<![^\W_])((comment|note|remark|status|description|date|time|timestamp|author|rater|reviewer|annotator"
    r"|score|rating|error|severity|url|link|kommentar|bemerkung|commentaire|comentario)s?(?![^\W_])"
    r"|(lang|language|locale|lp|pair|role|family|testset|state)$|^context)",
    re.I,
)
_NON_TEXT_CELL_PATTERN = re.compile(r"[\d\s.,:/%+−eET-]*|(?i:none|nan|null|#?n/?a|true|false|yes|no)")
_SAMPLE_ROW_COUNT = 2_000


@dataclass(frozen=True)
class ColumnLayout:
    """The label, role and header language (if any) of each column."""

    labels: list[str]
    roles: list[str]
    languages: list[str | None]

    def find_columns(self, *roles: str) -> list[int]:
        return [index for index, role in enumerate(self.roles) if role in roles]

    def get_language(self, *roles: str) -> str | None:
        return next(filter(None, (self.languages[index] for index in self.find_columns(*roles))), None)


def is_header_for_role(role: str, header: str) -> bool:
    return bool(re.fullmatch(_HEADER_PATTERNS[role], normalize_name(header)))


def infer_column_layout(raw_table: RawTable, reader_options: ReaderOptions) -> ColumnLayout:
    labels = [name or f"Column {column_number}" for column_number, name in enumerate(raw_table.header, 1)]
    labels = [f"{name} ({n})" if name in labels[: n - 1] else name for n, name in enumerate(labels, 1)]
    explicit_roles = {
        _resolve_column_index(raw_table, labels, name): _validate_role(raw_table, role)
        for name, role in reader_options.columns.items()
    }
    roles: list[str | None] = [explicit_roles.get(index) for index in range(len(labels))]
    for role in _UNIQUE_ROLES:
        if roles.count(role) > 1:
            raise make_file_error(
                raw_table.origin, None, f"only one column can have the role {COLUMN_ROLE_LABELS[role]}."
            )
    rows = raw_table.rows[:: max(1, len(raw_table.rows) // _SAMPLE_ROW_COUNT)]
    cells = [[(row[index] or "").strip() for row in rows] for index in range(len(labels))]
    pair_tags = (reader_options.pair.source, reader_options.pair.target) if reader_options.pair else ()
    # In an English-Indonesian table, a column `id` that contains sentences is a language column.
    header_matches = [
        (None, header.lower())
        if header.lower() in pair_tags and _compute_mean_word_count(column_cells) > 1.5
        else _parse_header(header)
        for header, column_cells in zip(raw_table.header, cells, strict=True)
    ]
    header_roles, languages = [role for role, _ in header_matches], [language for _, language in header_matches]
    unassigned_indices = [index for index in range(len(labels)) if index not in explicit_roles]
    for index in unassigned_indices:
        inferred_role = _disambiguate_role(header_roles[index], raw_table.header[index], cells[index], header_roles)
        roles[index] = IGNORE if inferred_role in _UNIQUE_ROLES and inferred_role in roles else inferred_role
    _assign_roles_by_language(raw_table, roles, unassigned_indices, languages, reader_options.pair)
    if SOURCE not in roles and reader_options.pair:
        _assign_source_by_content(roles, unassigned_indices, cells, reader_options.pair)
    elif SOURCE not in roles:
        _assign_source_by_unique_language(roles, unassigned_indices, cells, languages)
    sources = cells[roles.index(SOURCE)] if SOURCE in roles else None
    for index in unassigned_indices:
        if not roles[index]:
            roles[index] = SYSTEM if _is_text_column(cells[index], sources) else IGNORE
        elif roles[index] in (REFERENCE, SYSTEM, TARGET, POST_EDIT) and _is_numeric_column(cells[index], sources):
            roles[index] = IGNORE
    return ColumnLayout(labels, [role or IGNORE for role in roles], languages)


def _resolve_column_index(raw_table: RawTable, labels: list[str], name: str) -> int:
    """Return the index of the column whose header or 1-based number is `name`."""
    if name in labels:
        return labels.index(name)
    if (index := raw_table.find_column(name)) is not None:
        return index
    if name.isdecimal() and 1 <= int(name[:9]) <= len(labels):
        return int(name) - 1
    raise make_file_error(raw_table.origin, None, f"it has no column '{name}'. It has: {', '.join(labels)}.")


def _validate_role(raw_table: RawTable, role: str) -> str:
    if role not in COLUMN_ROLE_LABELS:
        raise make_file_error(
            raw_table.origin, None, f"a column cannot be '{role}'. The roles are: {', '.join(COLUMN_ROLE_LABELS)}."
        )
    return role


def _parse_header(header: str) -> tuple[str | None, str | None]:
    """Return the role and the language that `header` names."""
    if role := next((role for role in _HEADER_PATTERNS if is_header_for_role(role, header)), None):
        is_language_header = role in (SOURCE, TARGET) and normalize_name(header).endswith("language")
        return (f"{role}?" if is_language_header else role), None
    if _METADATA_HEADER_PATTERN.search(header):
        return IGNORE, None
    if POST_EDIT_PATTERN.search(header):
        return POST_EDIT, None
    remainder, language = split_language(header)
    if _REFERENCE_PATTERN.search(header):
        return REFERENCE, language
    if is_header_for_role(SOURCE, re.sub(r"\(.*?\)|\[.*?\]", "", remainder)):
        return SOURCE, language
    return next((role for role in (REFERENCE, TARGET) if is_header_for_role(role, remainder)), None), language


def _compute_mean_word_count(cells: list[str]) -> float:
    return sum(len(cell.split()) for cell in cells) / max(1, sum(map(bool, cells)))


def _disambiguate_role(
    role: str | None, header: str, cells: list[str], header_roles: Sequence[str | None]
) -> str | None:
    """Check `role` against `cells`, because some headers denote labels in one table and text in another."""
    mean_word_count, has_duplicates = _compute_mean_word_count(cells), len(set(cells)) < len(cells)
    if role and role.endswith("?"):  # "Source language"
        return IGNORE if mean_word_count < 2.5 and (has_duplicates or role[:-1] in header_roles) else role[:-1]
    if role == SYSTEM_NAME:
        has_text = TARGET in header_roles or SYSTEM in header_roles
        return role if 2 * len(set(cells)) <= len(cells) or (has_text and mean_word_count < 3) else SYSTEM
    if role == ID and mean_word_count > 2:
        return SOURCE if SOURCE not in header_roles and normalize_name(header) == "segment" else IGNORE
    return role


def _assign_roles_by_language(
    raw_table: RawTable,
    roles: list[str | None],
    unassigned_indices: list[int],
    languages: list[str | None],
    pair: LanguagePair | None,
) -> None:
    """Assign the source and target `roles` to columns named after a language, such as `English`, `de` or
    `translation.de`.
    """
    language_columns = {
        index: language
        for index in unassigned_indices
        if (language := languages[index])
        and (roles[index] == TARGET or (not roles[index] and _is_language_name(raw_table.header[index])))
    }
    source_columns = (
        _find_columns_by_language(language_columns, pair.source)
        if pair
        else list(language_columns)
        if len(language_columns) > 1
        else []
    )
    if is_source_assigned := SOURCE not in roles and bool(source_columns):
        roles[source_columns[0]] = SOURCE
        del language_columns[source_columns[0]]
    if not pair and len(set(map(get_base_language, language_columns.values()))) > 1:
        language_list = ", ".join(dict.fromkeys(filter(None, languages)))
        raise make_file_error(
            raw_table.origin, None, f"it has columns in {language_list}. Choose two languages with --pair."
        )
    target_columns = _find_columns_by_language(language_columns, pair.target) if pair else list(language_columns)
    for index in language_columns:
        roles[index] = (
            TARGET if index in target_columns else IGNORE if is_source_assigned or target_columns else roles[index]
        )


def _find_columns_by_language(columns: dict[int, str], requested_language: str) -> list[int]:
    exact_matches = [index for index, tag in columns.items() if tag == requested_language]
    return exact_matches or [
        index for index, tag in columns.items() if get_base_language(tag) == get_base_language(requested_language)
    ]


def _is_language_name(header: str) -> bool:
    return len(header) == 2 or not re.sub(r"\(.*?\)|[\W_]", "", split_language(header)[0])


def _assign_source_by_content(
    roles: list[str | None], unassigned_indices: list[int], cells: list[list[str]], pair: LanguagePair
) -> None:
    """Assign the source role to the first unrecognized column whose text is in the source language of `pair`."""
    source_language = get_base_language(pair.source)
    if source_language == get_base_language(pair.target):
        return
    for index in unassigned_indices:
        is_candidate = roles[index] in (None, TARGET) and sum(map(len, cells[index])) >= 100
        if is_candidate and _is_text_column(cells[index], None) and detect_language(cells[index]) == source_language:
            roles[index] = SOURCE
            return


def _assign_source_by_unique_language(
    roles: list[str | None], unassigned_indices: list[int], cells: list[list[str]], languages: list[str | None]
) -> None:
    """Assign the source role to the only column named after a language if all other text columns are in another
    language.
    """
    language_columns = [index for index in unassigned_indices if roles[index] == TARGET and languages[index]]
    if len(language_columns) != 1:
        return
    text_columns = (
        n for n, role in enumerate(roles) if role in (None, REFERENCE, SYSTEM) and _is_text_column(cells[n], None)
    )
    other_languages = {get_base_language(languages[n] or detect_language(cells[n]) or "") for n in text_columns} - {""}
    if other_languages and get_base_language(languages[language_columns[0]] or "") not in other_languages:
        roles[language_columns[0]] = SOURCE


def _collect_distinct_texts(cells: list[str]) -> set[str]:
    return {cell for cell in cells if not _NON_TEXT_CELL_PATTERN.fullmatch(cell)}


def _is_numeric_column(cells: list[str], sources: list[str] | None) -> bool:
    """Return whether `cells` are numbers although the header suggests text, as in `Human adequacy` or `Ref. no.`"""
    return (
        any(map(str.isdigit, "".join(cells)))
        and not _collect_distinct_texts(cells)
        and len(_collect_distinct_texts(sources or [])) > 1
    )


def _is_text_column(cells: list[str], sources: list[str] | None) -> bool:
    """Return whether `cells` resemble translations rather than numbers, labels or comments."""
    nonblank_count = sum(map(bool, cells))
    expected_count = len(_collect_distinct_texts(sources)) if sources and any(sources) else max(1, nonblank_count // 4)
    return (
        bool(nonblank_count)
        and 5 * nonblank_count >= len(cells)
        and 5 * len(_collect_distinct_texts(cells)) >= expected_count
    )
