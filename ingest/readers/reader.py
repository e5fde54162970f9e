"""The `Reader` protocol, and the file object that readers receive."""

from collections.abc import Callable, Collection
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol

from mtassay.core.errors import MissingDataError
from mtassay.ingest.judgment_records import ScoreOptions
from mtassay.ingest.parsers import tables
from mtassay.ingest.parsers.decoding import get_suffix, normalize_newlines, open_binary
from mtassay.ingest.parsers.safe_xml import find_root_name
from mtassay.ingest.readers.testset_lookup import TestSetLookup
from mtassay.ingest.records import ReaderOptions

_HEAD_LENGTH = 20_000


class ImportFile:
    """A file or directory to import, with the user's options and the test set that it is added to, if any.

    Each view of the content is computed once and shared by all readers, so choosing a reader parses nothing twice.
    """

    def __init__(
        self,
        path: Path,
        options: ReaderOptions | None = None,
        testset: TestSetLookup | None = None,
        score_options: ScoreOptions | None = None,
    ) -> None:
        self.path, self.origin, self.suffix = path, str(path), get_suffix(path)
        self.options, self.score_options = options or ReaderOptions(), score_options or ScoreOptions()
        self.testset = testset
        self.detected_encoding: str | None = None  # set when `text` is decoded

    def replace_options(self, options: ReaderOptions) -> ImportFile:
        """Return a copy that shares the parsed content. `options` must not differ in encoding, sheet or header."""
        file = copy(self)
        file.options = options
        return file

    def require_testset(self) -> TestSetLookup:
        if self.testset is None:
            raise MissingDataError(f"{self.origin} refers to a test set. Import its texts first.", "texts")
        return self.testset

    @cached_property
    def head(self) -> bytes:
        """The first bytes without NULs, so that ASCII also matches in UTF-16. Empty for a directory."""
        if self.path.is_dir():
            return b""
        with open_binary(self.path) as file:
            return file.read(_HEAD_LENGTH).replace(b"\0", b"")

    @cached_property
    def root_name(self) -> str | None:
        """The lowercase name of the first tag, if the file starts as XML or SGML."""
        return find_root_name(self.head)

    @cached_property
    def text(self) -> str:
        text, self.detected_encoding = tables.decode_table_file(self.path, self.options.encoding)
        return text

    @cached_property
    def text_head(self) -> str:
        """The start of `text` with LF line ends. Empty for a workbook or a Parquet file."""
        return "" if self.suffix in tables.BINARY_SUFFIXES else normalize_newlines(self.text[:_HEAD_LENGTH])

    @cached_property
    def table(self) -> tables.RawTable:
        return self.read_table(self.options.has_header)

    def read_table(self, has_header: bool) -> tables.RawTable:
        if self.suffix in tables.BINARY_SUFFIXES:
            return tables.read_raw_table(self.path, sheet=self.options.sheet, has_header=has_header)
        return tables.parse_text_table(self.path, self.text, str(self.detected_encoding), has_header)


class Reader[Records](Protocol):
    """A file format. A reader returns records, and knows no database."""

    @property
    def suffixes(self) -> Collection[str]:
        """The format's usual suffixes. A file that has one, and that no reader matches, is never read as plain text."""

    def matches_file(self, file: ImportFile) -> bool:
        """Return whether `file` has this format, judging by its name, first bytes or header."""

    def read_file(self, file: ImportFile) -> Records:
        """Return the records in `file`. Raise `InputError`, with the file and line, if it is invalid."""


@dataclass(frozen=True)
class FunctionReader[Records]:
    """A `Reader` made of two functions, for a module that has several. Any other module is a `Reader` itself."""

    suffixes: Collection[str]
    matches_file: Callable[[ImportFile], bool]
    read_file: Callable[[ImportFile], Records]
