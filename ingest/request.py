"""Read the files that a user names on the command line into one import batch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from mtassay.core.errors import make_file_error
from mtassay.core.languages import LanguagePair
from mtassay.core.system_roles import ENGINE, POST_EDIT, REFERENCE
from mtassay.ingest.assembly import assemble_batch
from mtassay.ingest.input_files import InputFile, derive_default_names, read_input_file, require_texts
from mtassay.ingest.parsers.decoding import list_files
from mtassay.ingest.readers.judgments.index_table import IndexTable
from mtassay.ingest.readers.reader import ImportFile
from mtassay.ingest.readers.registry import find_reader
from mtassay.ingest.readers.testset_lookup import TestSetLookup
from mtassay.ingest.records import DOCUMENTS, SOURCE, ImportBatch, ReaderOptions


@dataclass(frozen=True)
class NamedFile:
    name: str
    path: Path


@dataclass(frozen=True)
class ImportRequest:
    """The files and options of one import. A post-edit's name is the name of the system that was edited. `wmt` is the
    name of a sacrebleu test set.
    """

    paths: Sequence[Path] = ()
    pair: LanguagePair | None = None
    source: Path | None = None
    documents: Path | None = None
    references: Sequence[NamedFile] = ()
    systems: Sequence[NamedFile] = ()
    post_edits: Sequence[NamedFile] = ()
    encoding: str | None = None
    sheet: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    has_header: bool = True
    wmt: str | None = None


def parse_file_arguments(arguments: Sequence[str]) -> list[NamedFile]:
    """Parse `arguments` of the forms NAME=FILE, FILE, DIR and NAME=DIR."""
    named_paths: list[tuple[str | None, Path]] = []
    for argument in arguments:
        name, separator, path_text = argument.partition("=")
        is_named = separator and not Path(argument).exists()
        path = Path(path_text).expanduser() if is_named else Path(argument)
        if not (files := list_files(path) if path.is_dir() else [path]):
            raise make_file_error(str(path), None, "the folder has no files.")
        named_paths += [(name if is_named else None, file) for file in files]
    default_name_iterator = iter(derive_default_names([path for name, path in named_paths if name is None]))
    return [NamedFile(next(default_name_iterator) if name is None else name, path) for name, path in named_paths]


def _read_named_files(request: ImportRequest, reader_options: ReaderOptions) -> list[InputFile]:
    """Read the WMT test set and the files that have a role."""
    input_files = []
    if request.wmt:
        from mtassay.ingest.readers.texts.wmt_catalog import fetch_wmt_testset

        input_files.append(InputFile(request.wmt, fetch_wmt_testset(request.wmt, reader_options.pair)))
    for role, path in ((SOURCE, request.source), (DOCUMENTS, request.documents)):
        if path:
            input_files.append(read_input_file(ImportFile(path, replace(reader_options, role=role))))
    for role, files in (
        (REFERENCE, request.references),
        (ENGINE, request.systems),
        (POST_EDIT, request.post_edits),
    ):
        input_files += [
            read_input_file(ImportFile(file.path, replace(reader_options, role=role)), file.name) for file in files
        ]
    return input_files


def _read_directory(directory: ImportFile) -> list[InputFile]:
    """Read the self-describing files in `directory`, and note the names of the others."""
    input_files, skipped_names = [], []
    for path in list_files(directory.path, "**/*"):
        if reader := find_reader(file := ImportFile(path, directory.options), "texts"):
            input_files.append(InputFile(file.origin, require_texts(reader.read_file(file))))
        else:
            skipped_names.append(path.name)
    if input_files and skipped_names and isinstance(input_files[0].content, ImportBatch):
        name_list = ", ".join(skipped_names[:10]) + (", …" if len(skipped_names) > 10 else "")
        input_files[0].content.notes.append(f"Left out, since they do not describe themselves: {name_list}.")
    return input_files


def read_request_records(
    request: ImportRequest, stored_testset: TestSetLookup | None = None
) -> ImportBatch | IndexTable:
    """Read `request` into one batch, unless its only file is a table of QI and TI values. `stored_testset` is the test
    set that the files extend, if it exists.
    """
    pair = request.pair or (stored_testset.pair if stored_testset else None)
    reader_options = ReaderOptions(pair, request.encoding, request.sheet, request.columns, request.has_header)
    named_files, input_files = _read_named_files(request, reader_options), []
    for path in request.paths:
        if reader := find_reader(file := ImportFile(path, reader_options), "texts"):
            records = reader.read_file(file)
            if isinstance(records, IndexTable) and len(request.paths) == 1 and not named_files:
                return records
            input_files.append(InputFile(file.origin, require_texts(records)))
        else:
            input_files += (path.is_dir() and _read_directory(file)) or [read_input_file(file)]
    return assemble_batch([*input_files, *named_files], request.pair, stored_testset)


def read_request(request: ImportRequest, stored_testset: TestSetLookup | None = None) -> ImportBatch:
    """Read `request` like `read_request_records`, and raise `InputError` if it has no texts."""
    return require_texts(read_request_records(request, stored_testset))
