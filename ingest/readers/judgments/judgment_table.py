"""Resolve the columns that all judgment tables share: the system, the segment or document, and the rater."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from mtassay.core.errors import InputError, make_file_error, make_not_found_error
from mtassay.ingest.judgment_records import Judgments, ScoreOptions
from mtassay.ingest.parsers.tables import (
    TABLE_SUFFIXES,
    RawTable,
    normalize_name,
    parse_nonnegative_integer,
    parse_number,
)
from mtassay.ingest.readers.reader import FunctionReader, ImportFile
from mtassay.ingest.readers.testset_lookup import TestSetLookup, normalize_for_comparison
from mtassay.ingest.records import UNNAMED_RATER

_SEGMENT_NUMBER_HEADERS = (
    *("segment", "segment number", "segment no", "segment nr", "seg", "line", "line number", "line no"),
    *("sentence", "sentence number", "sentence no", "sent"),
)
_SEGMENT_ID_HEADERS = (
    "segment id",
    "seg id",
    "src index",
    "sentence id",
    "sent id",
    "line id",
    "key",
    "unit id",
    "tu id",
)
_GENERIC_ID_HEADERS = ("id", "item", "item id", "no", "nr", "number", "#", "row", "index")
HEADERS_BY_ROLE = {
    "segment": (*_SEGMENT_NUMBER_HEADERS, *_SEGMENT_ID_HEADERS, *_GENERIC_ID_HEADERS),
    "document": ("document", "doc", "document name", "doc name", "document id", "doc id", "file"),
    "system": (
        *("system", "system name", "system id", "sys", "sys id", "engine", "mt system", "mt engine"),
        *("model", "provider"),
    ),
    "rater": (
        *(
            f"{prefix}{suffix}"
            for prefix in ("rater", "annotator", "judge", "evaluator")
            for suffix in ("", "id", "name")
        ),
        *(
            "reviewer",
            "assessor",
            "linguist",
            "translator",
            "user",
            "user id",
            "username",
            "worker id",
            "who",
        ),
    ),
    "is_model": ("rater is model", "is model", "model labelled", "model labeled"),
    "source": ("source", "source text", "src"),
    "translation": ("translation", "target", "target text", "output", "mt output", "hypothesis"),
}
JUDGMENT_COLUMN_ROLES = ("segment", "document", "system", "rater", "criterion", "score", "category", "severity")
_TRUE_VALUES = {"yes", "y", "true", "1", "x"}
_FALSE_VALUES = {"no", "n", "false", "0"}


def parse_boolean(cell: str, origin: str, line: int) -> bool:
    if (word := cell.strip().casefold()) not in _TRUE_VALUES | _FALSE_VALUES:
        raise make_file_error(origin, line, f"expected yes or no, not {cell[:60]!r}.")
    return word in _TRUE_VALUES


def apply_column_roles(file: ImportFile) -> RawTable:
    """Return the table of `file`, with each column renamed to the role that the user assigned to it, if any."""
    raw_table, roles = file.table, file.options.columns
    header = [f"{name} (unused)" if normalize_name(name) in roles.values() else name for name in raw_table.header]
    for column_name, role in roles.items():
        if role not in JUDGMENT_COLUMN_ROLES:
            raise InputError(f"'{role}' is not a column role. There are: {', '.join(JUDGMENT_COLUMN_ROLES)}.")
        if (column_index := raw_table.find_column(column_name)) is None:
            message = f"it has no column '{column_name}', only {', '.join(raw_table.header)}."
            raise make_file_error(raw_table.origin, None, message)
        header[column_index] = role
    return replace(raw_table, header=header)


def build_table_reader(
    matches_table: Callable[[JudgmentTable], bool], read_table: Callable[[JudgmentTable], Judgments]
) -> FunctionReader[Judgments]:
    """Return the reader of a table of human judgments, which never matches a metric's scores."""
    return FunctionReader(
        TABLE_SUFFIXES,
        lambda file: file.score_options.metric is None and matches_table(JudgmentTable.from_file(file)),
        lambda file: read_table(JudgmentTable.from_file(file)),
    )


class JudgmentTable:
    """A table of judgments. Rows are resolved on demand, so a row without a judgment is never validated."""

    def __init__(self, raw_table: RawTable, lookup: TestSetLookup, options: ScoreOptions) -> None:
        self.raw_table, self.lookup, self.options, self.origin = raw_table, lookup, options, raw_table.origin
        self.model_raters: set[str] = set()
        self.notes: list[str] = []

    @classmethod
    def from_file(cls, file: ImportFile) -> JudgmentTable:
        return cls(apply_column_roles(file), file.require_testset(), file.score_options)

    @cached_property
    def columns(self) -> dict[str, int]:
        """The column index of each role that the table has."""
        columns = {
            role: index
            for role, headers in HEADERS_BY_ROLE.items()
            if (index := self.raw_table.find_column(*headers)) is not None
        }
        if "document" in columns and set(self.get_cells(columns["document"])) <= {"", "-1"}:
            del columns["document"]
        return columns

    @cached_property
    def _cells_by_role(self) -> dict[str, list[str]]:
        return {role: self.get_cells(index) for role, index in self.columns.items()}

    def get_cells(self, index: int | None) -> list[str]:
        return ["" if index is None else (row_cells[index] or "").strip() for row_cells in self.raw_table.rows]

    @cached_property
    def value_columns(self) -> list[int]:
        """The indices of the columns that identify neither the judged item nor the rater."""
        role_headers = {normalize_name(name) for names in HEADERS_BY_ROLE.values() for name in names}
        return [
            column_index
            for column_index, name in enumerate(self.raw_table.header)
            if name and normalize_name(name) not in role_headers
        ]

    def is_numeric_column(self, column_index: int) -> bool:
        """Return whether most cells of column `column_index` are numeric, so that a typo is reported and does not
        hide the column.
        """
        cell_counts = Counter[bool]()
        for cell, frequency in Counter(self.get_cells(column_index)).items():
            try:
                if parse_number(cell, self.origin, None) is not None:
                    cell_counts[True] += frequency
            except InputError:
                cell_counts[False] += frequency
        return cell_counts[True] > 0 and cell_counts[True] >= cell_counts[False]

    def build_error(self, row_index: int, message: str) -> InputError:
        return make_file_error(self.origin, self.raw_table.line_numbers[row_index], message)

    def resolve_system(self, row_index: int) -> str:
        if "system" not in self.columns:
            return self._default_system
        name = self.lookup.require_system(
            self._cells_by_role["system"][row_index], self.origin, self.raw_table.line_numbers[row_index]
        )
        if self.options.system and name != self._default_system:
            raise self.build_error(
                row_index, f"this row is about {name}, and the file was said to be {self._default_system}'s."
            )
        return name

    @cached_property
    def _default_system(self) -> str:
        return self.lookup.resolve_default_system(self.options.system, self.origin)

    def resolve_rater(self, row_index: int, name: str | None = None) -> str:
        """Return the rater of row `row_index`. In a table with a column for each rater, `name` is the column's
        header.
        """
        if name is None:
            name = (
                self._cells_by_role["rater"][row_index]
                if "rater" in self.columns
                else self.options.rater or UNNAMED_RATER
            )
        name = self.lookup.resolve_rater(
            name or self.options.rater or "", self.origin, self.raw_table.line_numbers[row_index]
        )
        is_model = self._cells_by_role["is_model"][row_index] if "is_model" in self.columns else ""
        if is_model and parse_boolean(is_model, self.origin, self.raw_table.line_numbers[row_index]):
            self.model_raters.add(name)
        return name

    def resolve_item(self, row_index: int, system: str) -> tuple[int | None, str | None]:
        """Return the segment or the document that row `row_index` judges. Both are None for a system-level judgment."""
        if "segment" in self.columns and (cell := self._cells_by_role["segment"][row_index]):
            segment = self._segment_numbers[row_index]
            if segment is None:
                raise self.build_error(row_index, self._describe_unknown_segment(row_index, cell))
        elif "source" in self.columns and "segment" not in self.columns:
            segment = self._find_segment_by_source(row_index, system)
        elif "document" in self.columns and (document := self._cells_by_role["document"][row_index]):
            if document not in self.lookup.segments_by_document:
                message = str(make_not_found_error("document", document[:80], list(self.lookup.segments_by_document)))
                raise self.build_error(row_index, message[0].lower() + message[1:])
            return None, document
        elif self.columns.keys() & {"segment", "document"}:
            raise self.build_error(row_index, "the row names no segment and no document.")
        else:
            return None, None
        self.lookup.check_translated(system, segment, self.origin, self.raw_table.line_numbers[row_index])
        self._check_translation_text(row_index, system, segment)
        return segment, None

    def resolve_segment(self, row_index: int, system: str) -> int:
        segment, _ = self.resolve_item(row_index, system)
        if segment is None:
            raise self.build_error(row_index, "the row needs a segment: add a column named segment.")
        return segment

    def _check_translation_text(self, row_index: int, system: str, segment: int) -> None:
        """Raise `InputError` if row `row_index` judges a different text than the stored translation."""
        judged_text = self._cells_by_role["translation"][row_index] if "translation" in self.columns else ""
        stored_text = (self.lookup.translations[system][segment - 1] or "") if judged_text else ""
        if (
            judged_text != stored_text
            and normalize_for_comparison(judged_text) != normalize_for_comparison(stored_text)
            and not judged_text.replace(".", "").isdigit()
        ):
            raise self.build_error(
                row_index,
                f"it judges {judged_text[:60]!r}, but {system} has {stored_text[:60]!r} in segment {segment}.",
            )

    def _find_segment_by_source(self, row_index: int, system: str) -> int:
        document = self._cells_by_role["document"][row_index] if "document" in self.columns else None
        matching_segments = self.lookup.find_segments_by_source(self._cells_by_role["source"][row_index], document)
        if len(matching_segments) != 1:
            message = (
                f"segments {matching_segments[0]} and {matching_segments[1]} both have"
                if matching_segments
                else "no segment has"
            )
            raise self.build_error(row_index, f"{message} this source text. Add a column named segment.")
        return matching_segments[0]

    @cached_property
    def _segment_numbers(self) -> Sequence[int | None]:
        """The segment column, interpreted as test set numbers, as imported ids or as numbers within each document.
        The first interpretation that resolves the most rows is used.
        """
        cells, lookup = self._cells_by_role["segment"], self.lookup
        parsed_numbers = [parse_nonnegative_integer(cell) for cell in cells]
        interpretations = {
            "": [n if n and n <= lookup.size else None for n in parsed_numbers],
            "the ids that the segments were imported with": [lookup.segments_by_key.get(cell) for cell in cells],
        }
        column_name = normalize_name(self.raw_table.header[self.columns["segment"]])
        if column_name not in map(normalize_name, _SEGMENT_NUMBER_HEADERS):
            interpretations = dict(reversed(interpretations.items()))
        if "document" in self.columns and lookup.segments_by_document:
            document_names = self._cells_by_role["document"]
            document_segments = [lookup.segments_by_document.get(name, ()) for name in document_names]
            for description, numbers in interpretations.items():
                interpretations[description] = [
                    n if n and name in ("", lookup.documents[n - 1]) else None
                    for n, name in zip(numbers, document_names, strict=True)
                ]
            if column_name not in map(normalize_name, _GENERIC_ID_HEADERS):  # such a column may be a plain row number
                interpretations["numbers within each document"] = [
                    segments[n - 1] if n and n <= len(segments) else None
                    for n, segments in zip(parsed_numbers, document_segments, strict=True)
                ]
        elif "document" in self.columns and len(set(zip(cells, self._cells_by_role["document"], strict=True))) > len(
            set(cells)
        ):
            message = "it numbers segments within documents, and the test set has no documents."
            raise make_file_error(self.origin, None, f"{message} Import those first.")
        best_description = min(interpretations, key=lambda description: interpretations[description].count(None))
        if interpretations[best_description] != interpretations[""]:
            self.notes.append(f"Segments were read as {best_description}.")
        return interpretations[best_description]

    def _describe_unknown_segment(self, row_index: int, cell: str) -> str:
        segment_number, size = parse_nonnegative_integer(cell), self.lookup.size
        if (
            segment_number
            and segment_number <= size
            and "document" in self.columns
            and self._cells_by_role["document"][row_index]
        ):
            stored_document, row_document = (
                self.lookup.documents[segment_number - 1],
                self._cells_by_role["document"][row_index],
            )
            if stored_document != row_document:
                return f"segment {segment_number} is in the document '{stored_document}', not in '{row_document[:80]}'."
        return f"there is no segment {cell[:60]!r}: the test set's are numbered from 1 to {size:,}."
