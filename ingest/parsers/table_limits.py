"""Limits on the expanded size of a table. Parsers check them before they allocate the cells."""

from collections import Counter
from pathlib import Path

from mtassay.core.errors import InputError, make_file_error
from mtassay.ingest.parsers.decoding import GZIP_SUFFIXES, open_binary

MAX_COLUMNS = 1_000
MAX_CELLS = 20_000_000
MAX_ROW_LENGTH = 5_000_000
# A character has at most 4 bytes, so a block without a line break is part of a line over `MAX_ROW_LENGTH`.
_BLOCK_SIZE = 4 * MAX_ROW_LENGTH + 4


def check_column_count(column_count: int, origin: str, line: int | None = None) -> None:
    if column_count > MAX_COLUMNS:
        raise make_file_error(origin, line, f"the table is over the limit of {MAX_COLUMNS:,} columns.")


def check_cell_count(cell_count: int, origin: str) -> None:
    if cell_count > MAX_CELLS:
        raise make_file_error(origin, None, f"the table is over the limit of {MAX_CELLS:,} cells.")


def make_row_length_error(origin: str, line: int | None) -> InputError:
    return make_file_error(origin, line, f"a row is over the limit of {MAX_ROW_LENGTH:,} characters.")


def check_encoded_size(path: Path, separators: bytes, check_line_length: bool = True) -> None:
    """Stream the undecoded bytes of `path`, and raise `InputError` if one of `separators` occurs more than
    `MAX_CELLS` times or, with `check_line_length`, a line is far over `MAX_ROW_LENGTH`.
    """
    if path.is_file() and path.suffix.lower() not in GZIP_SUFFIXES and path.stat().st_size < _BLOCK_SIZE:
        return
    counts = Counter[int]()
    with open_binary(path) as file:
        while block := file.read(_BLOCK_SIZE):
            if len(block) < _BLOCK_SIZE and not counts:
                return
            if check_line_length and len(block) == _BLOCK_SIZE and b"\n" not in block and b"\r" not in block:
                raise make_row_length_error(str(path), None)
            counts.update({separator: block.count(separator) for separator in separators})
            check_cell_count(max(counts.values()), str(path))
