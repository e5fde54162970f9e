"""Measure an XLSX or ODS workbook's expanded size from its XML, without loading it.

calamine loads a sheet as a dense rectangle, with a copy of the text in every cell. An outlying cell, a shared string
or a repeat attribute can therefore expand a file of a few kilobytes to gigabytes.
"""

import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import IO
from xml.parsers import expat

from mtassay.core.errors import make_file_error
from mtassay.ingest.parsers.decoding import MAX_UNCOMPRESSED_BYTES, check_uncompressed_size
from mtassay.ingest.parsers.table_limits import MAX_CELLS, MAX_ROW_LENGTH, check_cell_count, make_row_length_error

# Matches cells with content. A cell that has only a style is a self-closing tag.
_CELL_PATTERN = re.compile(rb"""r=(?<=\sr=)["']([A-Z]{1,3})(\d{1,9})[^<>]{0,99}+(?<!/)>""")
_CELL_TAG_PATTERN = re.compile(rb"[<:]c[\s/>]")
_ROW_NUMBER_PATTERN = re.compile(rb"""row\s[^<>]{0,99}?\br=["'](\d{1,9})""")
_SHARED_INDEX_PATTERN = re.compile(rb"""t=["']s["'][^<>]{0,999}+>\s*(?:<[^<>]*>[^<>]*){0,2}?<(?:\w+:)?v>\s*(\d{1,9})""")
_SHARED_STRING_END_PATTERN = re.compile(rb"<(?:/(?:\w+:)?si\s*|(?:\w+:)?si\s*/)>")
_MIN_SHARED_CELL_BYTES = len('<c t="s"><v>0</v></c>')
_ODS_CELL_TAGS = ("table:table-cell", "table:covered-table-cell")


def check_workbook_size(path: Path, archive: zipfile.ZipFile) -> None:
    """Raise `InputError` if the workbook in `archive` expands beyond `MAX_CELLS` or `MAX_UNCOMPRESSED_BYTES`."""
    check_uncompressed_size(path, sum(member.file_size for member in archive.infolist()))
    shared_name = next((name for name in archive.namelist() if name.lower().endswith("sharedstrings.xml")), None)
    blocks = _iter_blocks(path, archive.open(shared_name), b"si>") if shared_name else ()
    max_shared_length = max((max(map(len, block.split(b"/si>"))) for block in blocks), default=0)
    for name in archive.namelist():
        if name == "content.xml":
            _OdsSizeChecker(path).parser.ParseFile(archive.open(name))
        elif "worksheets/" in name.lower() and not name.endswith(".bin"):  # XLSB sheets are not XML
            # Most sheets are too small to reach the limit, even with the longest shared string in every cell.
            max_byte_count = archive.getinfo(name).file_size // _MIN_SHARED_CELL_BYTES * max_shared_length
            shared_lengths = []
            if shared_name and max_byte_count > MAX_UNCOMPRESSED_BYTES:
                shared_lengths = _measure_shared_strings(path, archive.open(shared_name))
            _check_xlsx_sheet(path, archive.open(name), shared_lengths)


def _check_extent(path: Path, height: int, width: int) -> None:
    if height * width > MAX_CELLS:
        message = f"a sheet spans {height:,} rows and {width:,} columns, over the limit of {MAX_CELLS:,} cells."
        raise make_file_error(str(path), None, f"{message} Delete the cells outside the table.")


def _iter_blocks(path: Path, file: IO[bytes], terminator: bytes) -> Iterator[bytes]:
    """Yield the content of `file` in blocks that end with `terminator`, so that no row or string is split."""
    remainder = b""
    while block := file.read(1 << 21):
        complete, found_terminator, remainder = (remainder + block).rpartition(terminator)
        if len(remainder) > 4 * MAX_ROW_LENGTH:
            raise make_row_length_error(str(path), None)
        yield complete + found_terminator
    yield remainder


def _measure_shared_strings(path: Path, file: IO[bytes]) -> list[int]:
    """Return the byte count of each shared string, markup included."""
    lengths: list[int] = []
    for block in _iter_blocks(path, file, b"si>"):
        lengths += map(len, _SHARED_STRING_END_PATTERN.split(block)[:-1])
        check_cell_count(len(lengths), str(path))
    return lengths


def _check_xlsx_sheet(path: Path, file: IO[bytes], shared_lengths: list[int]) -> None:
    height = width = row_count = byte_count = 0
    for block in _iter_blocks(path, file, b"row>"):
        cells = _CELL_PATTERN.findall(block)
        height = max([height, *map(int, {row for _, row in cells})])
        for letters in {letters for letters, _ in cells}:
            width = max(width, sum((letter - 64) * 26**exponent for exponent, letter in enumerate(letters[::-1])))
        row_count += block.count(b"/row>") + block.count(b"<row/>")
        if block.count(b"/c>") > len(cells):  # a cell without a reference follows the previous cell
            height = max([height, row_count, *map(int, _ROW_NUMBER_PATTERN.findall(block))])
            width = max(width, *(len(_CELL_TAG_PATTERN.findall(row)) for row in block.split(b"row>")))
        _check_extent(path, height, width)
        index_counts = Counter(map(int, _SHARED_INDEX_PATTERN.findall(block) if shared_lengths else ()))
        byte_count += sum(shared_lengths[i] * count for i, count in index_counts.items() if i < len(shared_lengths))
        check_uncompressed_size(path, byte_count)


class _OdsSizeChecker:
    """Handlers that add up the cells and text of `content.xml`, multiplied by their repeat attributes.

    Empty rows and cells count only before content, since LibreOffice pads every sheet with them. All sheets count,
    since calamine loads them all.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.previous_cell_count = self.character_count = 0
        self.height = self.width = self.row_end = self.column_end = 0
        self.row_repeat = self.cell_repeat = 1
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._handle_element
        self.parser.CharacterDataHandler = lambda text: self._add_characters(len(text.strip()) and len(text))

    def _handle_element(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in _ODS_CELL_TAGS:
            column_repeat = _parse_repeat_count(attributes.get("table:number-columns-repeated"))
            self.column_end += column_repeat
            self.cell_repeat = column_repeat * self.row_repeat
            if any(name.startswith("office:") or name == "table:formula" for name in attributes):
                self.height, self.width = self.row_end, max(self.width, self.column_end)
                _check_extent(self.path, self.height, self.width)
                check_cell_count(self.previous_cell_count + self.height * self.width, str(self.path))
                self._add_characters(sum(len(attributes.get(n, "")) for n in ("office:string-value", "table:formula")))
        elif tag == "table:table-row":
            self.row_repeat = _parse_repeat_count(attributes.get("table:number-rows-repeated"))
            self.row_end, self.column_end = self.row_end + self.row_repeat, 0
        elif tag == "text:s":
            self._add_characters(_parse_repeat_count(attributes.get("text:c")))
        elif tag == "table:table":
            self.previous_cell_count += self.height * self.width
            self.height = self.width = self.row_end = 0

    def _add_characters(self, count: int) -> None:
        self.character_count += count * self.cell_repeat
        check_uncompressed_size(self.path, self.character_count)


def _parse_repeat_count(text: str | None) -> int:
    return 1 if text is None else max(int(text), 1)
