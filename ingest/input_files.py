"""Read one input file in the role that the user assigned, and name the systems that it contains."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mtassay.core.errors import make_file_error
from mtassay.core.system_roles import ENGINE, POST_EDIT, REFERENCE
from mtassay.ingest.parsers.decoding import get_suffix
from mtassay.ingest.readers.judgments.index_table import IndexTable
from mtassay.ingest.readers.reader import ImportFile
from mtassay.ingest.readers.registry import collect_suffixes, find_reader
from mtassay.ingest.readers.texts.plain_text import TextFile, read_lines
from mtassay.ingest.records import DOCUMENTS, SOURCE, TARGET, ImportBatch, SystemRecord, format_post_edit_name

_ARCHIVE_SUFFIXES = (".zip", ".sdlppx", ".sdlrpx", ".mqxlz", ".mqout", ".mqback", ".tgz", ".tar", ".7z", ".rar")
_UNSUPPORTED_SUFFIXES = (".doc", ".docx", ".pdf", ".rtf", ".odt", ".pptx", ".sdltm", ".sdltb", ".numbers", ".po")


@dataclass(frozen=True)
class InputFile:
    """The parsed content of one file. `role` is None for a self-describing file. For a post-edit, `name` is the name
    of the system that was edited.
    """

    origin: str
    content: ImportBatch | TextFile
    role: str | None = None
    name: str = ""


def read_input_file(file: ImportFile, name: str = "") -> InputFile:
    path, role = file.path, file.options.role
    if role != DOCUMENTS and (reader := find_reader(file, "texts")):
        return apply_role(file.origin, require_texts(reader.read_file(file)), role, name)
    check_plain_text(file)
    if not role:
        message = "this is not a table, TMX, XLIFF or WMT file."
        raise make_file_error(str(path), None, f"{message} Name plain text with --source, --reference or --system.")
    return InputFile(str(path), read_lines(path, file.options.encoding), role, name)


def require_texts(records: ImportBatch | IndexTable) -> ImportBatch:
    if isinstance(records, IndexTable):
        raise make_file_error(records.origin, None, "a table of QI and TI values is imported on its own.")
    return records


def check_plain_text(file: ImportFile) -> None:
    """Raise `InputError` with the reason if `file`, which no reader matches, is not plain text either."""
    path, suffix = file.path, file.suffix
    if path.is_file() and not path.stat().st_size:
        message = "the file is empty."
    elif path.is_dir():
        message = "the folder has no table, TMX, XLIFF or WMT file. Name plain text with --system."
    elif suffix in _ARCHIVE_SUFFIXES:
        message = "this is an archive. Unpack it, and import the files in it."
    elif suffix in _UNSUPPORTED_SUFFIXES:
        message = f"{suffix} files are not read. Export the text as a spreadsheet, TMX or XLIFF."
    elif suffix == ".tbx" or file.root_name in ("martif", "tbx"):
        message = "this is a termbase. Import it as a glossary."
    elif suffix in collect_suffixes("texts") and file.options.role != DOCUMENTS:
        root_description = f"<{file.root_name}>" if file.root_name else "no tag"
        message = f"it starts with {root_description}, and so is not TMX, XLIFF, WMT's XML or another known format."
    else:
        return
    raise make_file_error(str(path), None, message)


def apply_role(origin: str, batch: ImportBatch, role: str | None, name: str = "") -> InputFile:
    """Return an `InputFile` with only the texts of `batch` that `role` selects."""
    if role == SOURCE and not batch.sources:
        raise make_file_error(origin, None, "it has no source text.")
    if role is None:
        return InputFile(origin, batch)
    if role == SOURCE:
        return InputFile(origin, replace(batch, systems=[], score_sets=[], judgments=[]), role)
    candidates = (
        [record for record in batch.systems if record.role == candidate_role] for candidate_role in (role, TARGET)
    )
    records = next(filter(None, candidates), batch.systems if len(batch.systems) == 1 else [])
    if not records:
        system_names = ", ".join(record.name for record in batch.systems)
        message = f"it has {system_names}. Give it without a role." if system_names else "it has no translations."
        raise make_file_error(origin, None, message)
    if len(records) == 1:
        records = [replace(records[0], name="", post_edit_of=None)]
    systems = [replace(record, role=record.role if record.name else TARGET) for record in records]
    return InputFile(origin, replace(batch, systems=systems, score_sets=[], judgments=[]), role, name)


def apply_default_name(record: SystemRecord, role: str | None, name: str) -> SystemRecord:
    """Return `record` with the file's `role` and `name`, unless it already has a name."""
    if record.name:
        return record
    if role == POST_EDIT:
        return replace(record, name=format_post_edit_name(name), role=role, post_edit_of=name)
    return replace(record, name=name, role=role or record.role)


def rename_systems(input_file: InputFile, new_names: Mapping[str, str]) -> InputFile:
    """Return `input_file` with its systems renamed by the mapping `new_names`."""
    if isinstance(input_file.content, TextFile):
        return input_file
    systems = [
        replace(record, name=format_post_edit_name(edited_system), post_edit_of=edited_system)
        if (edited_system := new_names.get(record.post_edit_of or ""))
        else replace(record, name=new_names.get(record.name) or record.name)
        for record in input_file.content.systems
    ]
    return replace(input_file, content=replace(input_file.content, systems=systems))


def assign_default_names(input_files: Sequence[InputFile]) -> list[InputFile]:
    """Name each unnamed file after its path, comparing it with the other unnamed files of the same role."""
    named_files = list(input_files)
    for role in (REFERENCE, ENGINE, POST_EDIT, TARGET):
        unnamed_indices = [
            index
            for index, input_file in enumerate(input_files)
            if not input_file.name and _get_unnamed_role(input_file) == role
        ]
        for index, name in zip(
            unnamed_indices,
            derive_default_names([Path(input_files[index].origin) for index in unnamed_indices]),
            strict=True,
        ):
            named_files[index] = replace(input_files[index], name=name)
    return named_files


def _get_unnamed_role(input_file: InputFile) -> str | None:
    if input_file.role or isinstance(input_file.content, TextFile):
        return input_file.role
    return next((record.role for record in input_file.content.systems if not record.name), None)


def derive_default_names(paths: Sequence[Path]) -> list[str]:
    """Return each file's name without the leading and trailing components that all `paths` share. A hyphen is not a
    separator, so ONLINE-A.txt and ONLINE-B.txt keep the prefix ONLINE.
    """
    if len(paths) == 1:
        return [Path(paths[0].name.removesuffix(".gz")).stem]
    names = [_strip_format_suffix(path) for path in paths]
    if len(set(names)) < len(names):
        names = [str(path.resolve()) for path in paths]
    components = [re.split(r"([._/\\])", name) for name in names]
    for _ in range(2):
        common_length = min(len(os.path.commonprefix(components)), min(map(len, components), default=1) - 1)  # noqa: RUF071
        components = [name[common_length:][::-1] for name in components]
    return ["".join(name).strip("._/\\") for name in components]


def _strip_format_suffix(path: Path) -> str:
    name = path.name.removesuffix(".gz")
    return Path(name).stem if get_suffix(path) in {*collect_suffixes("texts"), ".txt"} else name
