"""Read parallel plain text, with one segment on each line. Only LF and CRLF are line separators."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mtassay.core.errors import InputError, make_file_error
from mtassay.core.languages import normalize_language_tag
from mtassay.ingest.parsers.decoding import check_record_count, check_segment_length, decode_file, normalize_newlines
from mtassay.ingest.parsers.table_limits import check_encoded_size


@dataclass(frozen=True)
class TextFile:
    origin: str
    lines: list[str]
    encoding: str

    @property
    def content_line_count(self) -> int:
        """The number of lines up to the last non-blank line."""
        return next((n for n in range(len(self.lines), 0, -1) if self.lines[n - 1].strip()), 0)


def read_lines(path: Path, encoding: str | None = None) -> TextFile:
    check_encoded_size(path, b"\n")
    text, encoding = decode_file(path, encoding)
    text = normalize_newlines(text).removesuffix("\n")
    check_record_count(text.count("\n") + 1, str(path))
    lines = text.split("\n") if text else []
    for line_number, line in enumerate(lines, 1):
        check_segment_length(line, str(path), line_number)
    return TextFile(str(path), lines, encoding)


def get_segment_count(
    files: Sequence[TextFile], expected_count: int | None = None, expected_origin: str = "the test set"
) -> int:
    """Return the segment count that all `files` share, ignoring trailing blank lines. Raise `InputError` if they
    differ from each other or from `expected_count`.
    """
    size = expected_count or max(file.content_line_count for file in files)
    if not size:
        raise make_file_error(files[0].origin, None, "the file has no text.")
    if all(file.content_line_count <= size <= len(file.lines) for file in files):
        return size
    count_descriptions = [f"{expected_origin}: {expected_count} segments"] if expected_count else []
    for file in files:
        blank_line_numbers = [
            str(line_number)
            for line_number, line in enumerate(file.lines[: file.content_line_count], 1)
            if not line.strip()
        ]
        blank_description = (
            f" (blank: line {', '.join(blank_line_numbers[:8])}{', …' if len(blank_line_numbers) > 8 else ''})"
            if blank_line_numbers
            else ""
        )
        count_descriptions.append(f"{file.origin}: {file.content_line_count} lines{blank_description}")
    raise InputError("The files do not have a line for each segment:\n  " + "\n  ".join(count_descriptions))


def parse_documents(file: TextFile, size: int) -> tuple[list[str | None], list[str | None], list[str | None]]:
    """Return the domains, documents and original languages from the first `size` lines of `file`. Each line is
    `document`, `domain<TAB>document` or `domain<TAB>document<TAB>language`.
    """
    rows: list[tuple[str | None, str | None, str | None]] = []
    for line_number, line in enumerate(file.lines[:size], 1):
        fields = [field.strip() for field in line.rstrip().split("\t")]
        domain, document, origlang, *extra_fields = ["", *fields, ""] if len(fields) == 1 else [*fields, ""]
        if not document or any(extra_fields):
            raise make_file_error(
                file.origin, line_number, "expected a document's name, or a domain, a tab and the name."
            )
        try:
            rows.append((domain or None, document, normalize_language_tag(origlang) if origlang else None))
        except InputError as error:
            raise make_file_error(file.origin, line_number, str(error)) from error
    return [row[0] for row in rows], [row[1] for row in rows], [row[2] for row in rows]


def describe_encodings(files: Sequence[TextFile]) -> str:
    non_utf8_descriptions = [
        f"{Path(f.origin).name} as {f.encoding}" for f in files if f.encoding not in ("utf-8", "ascii")
    ]
    if not non_utf8_descriptions:
        return "Read as utf-8."
    return (
        f"Read {', '.join(non_utf8_descriptions)}"
        f"{', and the rest as utf-8' if len(non_utf8_descriptions) < len(files) else ''}."
    )
