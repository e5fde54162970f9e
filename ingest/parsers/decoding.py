"""Open files and decode them to text, enforcing the documented size limits."""

import gzip
import tarfile
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from typing import Any, cast

import chardet
from chardet import EncodingEra

from mtassay.core.errors import make_file_error

MAX_FILE_BYTES = 1_000_000_000
MAX_UNCOMPRESSED_BYTES = 500_000_000
MAX_SEGMENT_LENGTH = 50_000
MAX_SEGMENTS = 2_000_000
GZIP_SUFFIXES, TAR_SUFFIXES = (".gz", ".tgz"), (".tar", ".tgz")
_CHARDET_OPTIONS: dict[str, Any] = {
    "encoding_era": EncodingEra.MODERN_WEB | EncodingEra.LEGACY_ISO | EncodingEra.LEGACY_MAC,
    "exclude_encodings": ["utf-7", "hz"],  # plain ASCII can be misdetected as these
    "compat_names": False,
    "no_match_encoding": None,
}
_ENCODING_DISPLAY_NAMES = {"ascii": "utf-8", "utf-8-sig": "utf-8"}


def get_suffix(path: Path) -> str:
    """Return the lowercase suffix of `path`, ignoring a final `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def check_uncompressed_size(path: Path, byte_count: int) -> None:
    if byte_count > MAX_UNCOMPRESSED_BYTES:
        raise make_file_error(
            str(path), None, f"unpacked, it is over the limit of {MAX_UNCOMPRESSED_BYTES // 10**6} MB."
        )


def check_segment_length(text: str, origin: str, line: int | None) -> str:
    if len(text) > MAX_SEGMENT_LENGTH:
        raise make_file_error(origin, line, f"the segment is over the limit of {MAX_SEGMENT_LENGTH:,} characters.")
    return text


def check_record_count(record_count: int, origin: str) -> None:
    if record_count > MAX_SEGMENTS:
        raise make_file_error(origin, None, f"the file is over the limit of {MAX_SEGMENTS:,} lines or units.")


@contextmanager
def open_binary(path: Path) -> Iterator[BufferedIOBase]:
    """Open `path` for binary reading. Gzip is decompressed, and a tar archive gives its only file."""
    with _open_decompressed(path) as file:
        if get_suffix(path) not in TAR_SUFFIXES:
            yield file
            return
        try:
            with tarfile.open(fileobj=file, mode="r:") as archive:
                members = [m for m in archive if m.isfile() and not Path(m.name).name.startswith(".")]
                if len(members) != 1:
                    raise make_file_error(str(path), None, f"the archive holds {len(members)} files. Unpack it first.")
                check_uncompressed_size(path, members[0].size)
                yield cast(BufferedIOBase, archive.extractfile(members[0]))
        except tarfile.TarError as error:
            raise make_file_error(str(path), None, "the tar archive is truncated or corrupt.") from error


@contextmanager
def _open_decompressed(path: Path) -> Iterator[BufferedIOBase]:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise make_file_error(str(path), None, f"the file is over the limit of {MAX_FILE_BYTES // 10**6:,} MB.")
        if path.suffix.lower() not in GZIP_SUFFIXES:
            with path.open("rb") as file:
                yield file
            return
        with gzip.open(path) as gzip_file:
            check_uncompressed_size(path, gzip_file.seek(MAX_UNCOMPRESSED_BYTES + 1))  # seeking keeps nothing in memory
            gzip_file.rewind()
            yield gzip_file
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise make_file_error(str(path), None, "the gzip file is truncated or corrupt.") from error
    except OSError as error:
        raise make_file_error(str(path), None, f"{error.strerror or error}.") from error


def decode_file(path: Path, encoding: str | None = None) -> tuple[str, str]:
    """Return the text of `path` in NFC without a BOM, and the name of its encoding."""
    with open_binary(path) as file:
        data = file.read()
    encoding = encoding or chardet.detect(data, max_bytes=len(data) + 1, **_CHARDET_OPTIONS)["encoding"]
    if not encoding:
        raise make_file_error(str(path), None, "this is not text in a known encoding. Name one with --encoding.")
    try:
        text = data.decode(encoding)
    except (LookupError, UnicodeError) as error:
        raise make_file_error(str(path), None, f"it cannot be read as {encoding}: {error}") from error
    return unicodedata.normalize("NFC", text.removeprefix("\ufeff")), _ENCODING_DISPLAY_NAMES.get(encoding, encoding)


def normalize_newlines(text: str) -> str:
    """Convert CRLF to LF. Convert a bare CR only if `text` has several and no LF, as in classic Mac OS files."""
    if "\n" not in text and text.count("\r") > 1:
        return text.replace("\r", "\n")
    return text.replace("\r\n", "\n")


def list_files(directory: Path, pattern: str = "*") -> list[Path]:
    """List the files in `directory` that match `pattern`, except hidden files and Windows or Office system files."""
    return [
        file
        for file in sorted(directory.glob(pattern))
        if file.is_file()
        and not any(component.startswith((".", "~$")) for component in file.relative_to(directory).parts)
        and file.name.lower() not in ("thumbs.db", "desktop.ini")
    ]
