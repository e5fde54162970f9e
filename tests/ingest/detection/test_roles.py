"""Tests of the roles that the Import page proposes for uploaded files."""

from mtassay.ingest.detection.file_roles import infer_file_roles
from mtassay.ingest.input_files import InputFile
from mtassay.ingest.readers.localization import tmx as tmx_reader
from mtassay.ingest.readers.reader import ImportFile
from mtassay.ingest.readers.texts.plain_text import read_lines
from tests.support.import_files import OUTPUT_A, OUTPUT_B, REFERENCE, SOURCES, write_lines, write_tmx


def detect_file_roles(*files):
    contents = (tmx_reader.read_file(ImportFile(f)) if f.suffix == ".tmx" else read_lines(f) for f in files)
    parts = [InputFile(str(file), content) for file, content in zip(files, contents, strict=True)]
    return [(part.role, part.name) for part in infer_file_roles(parts, None)]


def test_roles_are_detected_from_names_and_languages(tmp_path):
    lines_by_filename = {
        "news.txt": SOURCES,
        "ref.txt": REFERENCE,
        "x.out.txt": OUTPUT_A,
        "y.out.txt": OUTPUT_B,
        "y.pe.txt": OUTPUT_A,
    }
    assert detect_file_roles(
        *(write_lines(tmp_path / name, file_lines) for name, file_lines in lines_by_filename.items())
    ) == [
        ("source", ""),
        ("reference", "ref"),
        ("engine", "x"),
        ("engine", "y"),
        ("post-edit", "y"),
    ]


def test_bilingual_files_are_one_project_or_one_system_each(tmp_path):
    first_tmx, second_tmx = (
        write_tmx(tmp_path / "a.tmx", SOURCES, OUTPUT_A),
        write_tmx(tmp_path / "b.tmx", SOURCES, OUTPUT_B),
    )
    assert detect_file_roles(first_tmx) == [("reference", "a")]
    assert detect_file_roles(first_tmx, second_tmx) == [("engine", "a"), ("engine", "b")]
    assert (
        detect_file_roles(first_tmx, write_tmx(tmp_path / "c.tmx", ["More."], ["Mehr."]))
        == [("reference", "reference")] * 2
    )
