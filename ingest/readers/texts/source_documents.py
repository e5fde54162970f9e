"""Read standalone source documents, in plain text or Word format, for the translatability index."""

import re
import unicodedata
import zipfile
import zlib
from pathlib import Path

from mtassay.core.errors import make_file_error
from mtassay.ingest.parsers.decoding import check_segment_length, check_uncompressed_size, get_suffix, list_files
from mtassay.ingest.readers.texts.plain_text import read_lines

DOCUMENT_SUFFIXES = (".txt", ".md", ".docx")
MAX_DOCX_XML_BYTES = 50_000_000  # the XML is parsed into a tree of about ten times its size
_FALLBACK_TAG = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_OFFICE_SUFFIXES = (".pdf", ".doc", ".odt", ".rtf", ".pptx", ".xlsx")
_UNSUPPORTED_SUFFIXES = (*_OFFICE_SUFFIXES, ".html", ".xml", ".tmx", ".tbx", ".xlf", ".xliff", ".sdlxliff", ".mqxliff")


def read_document_lines(path: Path, encoding: str | None = None) -> list[str]:
    """Return the lines of `path`, or its paragraphs if it is a Word document."""
    if get_suffix(path) in _UNSUPPORTED_SUFFIXES:
        raise make_file_error(str(path), None, "save it as plain text or .docx, or import it as a test set.")
    return _read_docx_paragraphs(path) if path.suffix.lower() == ".docx" else read_lines(path, encoding).lines


def read_documents(path: Path, encoding: str | None = None) -> dict[str, list[str]]:
    """Return the lines of the file `path`, or of each file under the directory `path`, by name."""
    files = {path.name: path}
    if path.is_dir():
        files = {file.relative_to(path).as_posix(): file for file in list_files(path, "**/*")}
    documents = {name: read_document_lines(file, encoding) for name, file in files.items()}
    if not any(line.strip() for lines in documents.values() for line in lines):
        raise make_file_error(str(path), None, "it has no text.")
    return documents


def _read_docx_paragraphs(path: Path) -> list[str]:
    """Return the text of every paragraph, including those in tables and text boxes, with tracked changes accepted."""
    import docx
    from docx.opc.exceptions import OpcError
    from docx.oxml.ns import qn

    try:
        _check_docx_size(path)
        root = docx.Document(str(path)).element
    except (OSError, KeyError, ValueError, SyntaxError, OpcError, zipfile.BadZipFile, zlib.error) as error:
        raise make_file_error(str(path), None, f"it does not open as a Word document: {error}") from error
    for duplicate in list(root.iter(_FALLBACK_TAG, qn("w:moveFrom"))):  # Word stores text boxes and moved text twice
        duplicate.clear()
    # `Paragraph.text` omits the runs in tracked insertions, fields and content controls.
    paragraphs: dict[object, list[str]] = {paragraph: [] for paragraph in root.iter(qn("w:p"))}
    for run in root.iter(qn("w:r")):
        paragraphs.get(next(run.iterancestors(qn("w:p")), None), []).append(run.text)
    texts = (re.sub(r"[\t\n]", " ", "".join(fragments)).strip() for fragments in paragraphs.values())
    return [check_segment_length(unicodedata.normalize("NFC", text), str(path), None) for text in texts]


def _check_docx_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
    check_uncompressed_size(path, sum(member.file_size for member in members))
    if sum(member.file_size for member in members if member.filename.endswith(".xml")) > MAX_DOCX_XML_BYTES:
        raise make_file_error(str(path), None, f"its XML is over the limit of {MAX_DOCX_XML_BYTES // 10**6} MB.")
