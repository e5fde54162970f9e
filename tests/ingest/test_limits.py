"""Files over a limit are rejected quickly, and large files are read in bounded memory."""

import gzip
import json
import subprocess
import sys
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from mtassay.core.errors import InputError
from mtassay.ingest.parsers.decoding import MAX_FILE_BYTES, MAX_SEGMENT_LENGTH, MAX_SEGMENTS, MAX_UNCOMPRESSED_BYTES
from tests.support.files import ROOT, write_text_file, write_workbook
from tests.support.import_files import OUTPUT_A, SOURCES, build_tmx, build_tmx_unit, read_import_batch, write_tmx
from tests.support.oversized_files import build_ods_cell, build_ods_row, write_ods, write_repeated_gzip, write_xlsx
from tests.support.workspaces import run_cli

# Reads each file within 400 MB of additional memory and 30 s of CPU time, and prints its size or the error.
RESOURCE_LIMITED_SCRIPT = """
import resource, sys
from pathlib import Path
import mtassay.ingest.readers.texts.text_table, mtassay.ingest.parsers.workbook, mtassay.ingest.readers.localization.tmx
import mtassay.ingest.parsers.parquet
from mtassay.ingest.request import ImportRequest, NamedFile, read_request
from mtassay.core.errors import InputError

used_bytes = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used_bytes + 400 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for name in sys.argv[1:]:
    try:
        print(read_request(ImportRequest(systems=[NamedFile("a", Path(name))])).size)
    except InputError as error:
        print(error)
"""


def read_with_resource_limits(*files):
    if sys.platform != "linux":
        pytest.skip("the memory cap needs Linux")
    return subprocess.check_output(
        [sys.executable, "-c", RESOURCE_LIMITED_SCRIPT, *files], cwd=ROOT, text=True
    ).splitlines()


def test_each_input_limit_is_enforced_within_the_resource_limits(tmp_path):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    (tmp_path / "packed.txt.gz").write_bytes(gzip.compress(b"a" * 10**7) * (MAX_UNCOMPRESSED_BYTES // 10**7 + 1))
    with zipfile.ZipFile(write_workbook(tmp_path / "far.xlsx", S=[["source"]])) as original_archive:
        members = {name: original_archive.read(name) for name in original_archive.namelist()}
    with zipfile.ZipFile(tmp_path / "far.xlsx", "w") as modified_archive:
        for name, content in members.items():
            modified_archive.writestr(name, content.replace(b'r="A1"', b'r="XFD1048576"'))
    nested_entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    cases = {
        tmp_path / "huge.txt": "limit of 1,000 MB",
        tmp_path / "packed.txt.gz": "unpacked, it is over the limit",
        tmp_path / "far.xlsx": "20,000,000 cells",
        write_text_file(tmp_path / "long.txt", "a\n" + "b" * (MAX_SEGMENT_LENGTH + 1)): "line 2: the segment is over",
        write_text_file(tmp_path / "many.txt", "a\n" * (MAX_SEGMENTS + 1)): "2,000,000 lines",
        write_text_file(
            tmp_path / "deep.tmx", build_tmx(build_tmx_unit(en="<hi>" * 10**5))
        ): "line 2: the XML is nested beyond",
        write_text_file(tmp_path / "flat.tmx", build_tmx("<a/>" * 10**7)): "500,000 tags",
        write_text_file(
            tmp_path / "grows.tmx",
            f'<!DOCTYPE tmx [<!ENTITY e0 "ha">{nested_entities}]>' + build_tmx(build_tmx_unit(en="&e10;")),
        ): "the XML is malformed",
        write_text_file(tmp_path / "deep.jsonl", '{"a":' * 10**5): "nested too deeply",
        write_text_file(tmp_path / "wide.csv", ",".join(["a"] * 1001) + "\n" + ",".join(["b"] * 1001)): "1,000 columns",
        write_text_file(tmp_path / "open.sgm", "<srcset>" + "<seg " * 10**6): "no segments",
    }
    assert_all_refused(cases)


def assert_all_refused(expected_messages):
    for message, file in zip(read_with_resource_limits(*expected_messages), expected_messages, strict=True):
        assert message.startswith(str(file))
        assert expected_messages[file] in message


def test_a_workbook_is_measured_before_it_is_expanded(tmp_path):
    cell, row, long_text = build_ods_cell, build_ods_row, "x" * 40_000
    shared_row = "<row>" + '<c s="0" t="s"><v>2</v></c>' * 4 + "</row>"
    merged_rows = '<row r="1"><c r="A1" t="s"><v>0</v></c></row><row r="90000"><c r="B90000"><v>1</v></c></row>'
    implicit_rows = "<row>" + "<c><v>1</v></c>" * 9000 + '</row><row r="900000"><c><v>1</v></c></row>'
    merge = '<mergeCells><mergeCell ref="A1:A90000"/></mergeCells>'
    assert_all_refused(
        {
            write_ods(tmp_path / "rows.ods", row(cell("a", 30), repeat=900_000)): "20,000,000 cells",
            write_ods(tmp_path / "gap.ods", row(cell(), repeat=10**6) + row(cell(None, 999), cell("a"))): "0 cells",
            write_ods(tmp_path / "sheets.ods", *[row(cell("a", 10), repeat=10**6)] * 3): "20,000,000 cells",
            write_ods(tmp_path / "text.ods", row(cell(long_text, 50), repeat=1000)): "limit of 500 MB",
            write_ods(tmp_path / "spaces.ods", row(cell('a<text:s text:c="2000000000"/>'))): "limit of 500 MB",
            write_xlsx(tmp_path / "shared.xlsx", shared_row * 9000, ["", "a", long_text]): "limit of 500 MB",
            write_xlsx(tmp_path / "merged.xlsx", merged_rows, [long_text], merge): "limit of 500 MB",
            write_xlsx(
                tmp_path / "implicit.xlsx",
                implicit_rows,
            ): "20,000,000 cells",
        }
    )


def test_the_empty_padding_and_small_repeats_of_an_ods_are_read(tmp_path):
    cell, row = build_ods_cell, build_ods_row
    rows = row(cell("source"), cell("reference"), cell(None, 16_382)) + row(cell("OK", 2), repeat=3)
    batch = read_import_batch(write_ods(tmp_path / "a.ods", rows + row(cell(None, 16_384), repeat=1_048_572)))
    assert batch.sources == ["OK"] * 3


def test_wide_rows_and_large_json_values_are_refused_before_they_are_split(tmp_path):
    sparse_objects = json.dumps({f"c{n}": "a" for n in range(900)}) + '\n{"c1": "a"}' * 30_000
    assert_all_refused(
        {
            write_repeated_gzip(tmp_path / "cells.csv.gz", b"a;b\n", b"ab;" * 10**6, 150): "over the limit of",
            write_repeated_gzip(tmp_path / "line.txt.gz", b"", b"a" * 10**7, 45): "5,000,000 characters",
            write_repeated_gzip(tmp_path / "rows.tsv.gz", b"", b"ab\t" * 10**6 + b"\n", 15): "1,000 columns",
            write_repeated_gzip(tmp_path / "quoted.csv.gz", b"a,b\n", b'"\n",' + b"ab," * 10**5, 150): "line 2: a row",
            write_repeated_gzip(tmp_path / "list.json.gz", b'{"mt": [', b"[]," * 10**6, 15): "5,000,000 characters",
            write_text_file(tmp_path / "sparse.jsonl", sparse_objects): "20,000,000 cells",
        }
    )


def test_a_json_array_on_one_line_may_be_longer_than_a_row(tmp_path):
    sources = [f"{n} {'é' * 3000}" for n in range(1000)]  # 18 million characters when escaped
    path = write_text_file(tmp_path / "a.json", json.dumps([{"source": text, "mt": "a"} for text in sources]))
    assert read_import_batch(path).sources == sources


def test_a_parquet_file_is_measured_before_it_is_decoded(tmp_path):
    def write_parquet(name, column, **options):
        pq.write_table(pa.table({"source": column}), tmp_path / name, store_schema=False, **options)
        return tmp_path / name

    repeated_text = pa.DictionaryArray.from_arrays(pa.repeat(pa.scalar(0, pa.int32()), 900), ["x" * 900_000])
    zeros = pa.ListArray.from_arrays([0, 21_000_000], pa.repeat(pa.scalar(0, pa.int8()), 21_000_000))
    prefixed_text = pa.chunked_array([pa.repeat("x" * 40_000, 100)] * 130)
    prefix_options = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY", "write_statistics": False}
    assert_all_refused(
        {
            write_parquet("dictionary.parquet", repeated_text): "limit of 500 MB",
            write_parquet("nested.parquet", pa.ListArray.from_arrays([0, 900], repeated_text)): "limit of 500 MB",
            write_parquet("runs.parquet", zeros): "20,000,000 cells",
            write_parquet("prefixes.parquet", prefixed_text, **prefix_options): "limit of 500 MB",
        }
    )


def test_a_tmx_is_not_held_in_memory(tmp_path):
    """As a DOM tree, the file's 2.4 million tags and attributes would exceed the memory limit."""
    notes = '<prop a="" b="" c="" d="" e="" f="" g="" h="" i=""/>' * 24
    body = build_tmx_unit(en="One", de="Eins").replace("<tu>", f"<tu>{notes}") * 10_000
    assert read_with_resource_limits(write_text_file(tmp_path / "t.tmx", build_tmx(body))) == ["10000"]


def test_an_entity_never_reads_another_file(tmp_path):
    doctype = f'<!DOCTYPE tmx [<!ENTITY other SYSTEM "{write_text_file(tmp_path / "other.txt", "private").as_uri()}">]>'
    with pytest.raises(InputError, match="the XML is malformed") as error_info:
        read_import_batch(
            write_text_file(tmp_path / "t.tmx", doctype + build_tmx(build_tmx_unit(en="&other;", de="x")))
        )
    assert "private" not in str(error_info.value)


def test_a_malformed_file_leaves_the_workspace_unchanged(workspace, tmp_path):
    valid_tmx = write_tmx(tmp_path / "a.tmx", SOURCES, OUTPUT_A)
    run_cli(workspace, "import", "t", valid_tmx)
    before, truncated_tmx = (
        workspace.list_generations(),
        write_text_file(tmp_path / "cut.tmx", valid_tmx.read_text()[:-40]),
    )
    message = run_cli(workspace, "import", "t", "--system", f"b={valid_tmx}", "--system", truncated_tmx, fails=True).err
    assert "cut.tmx, line 4: the XML is malformed" in message
    assert workspace.list_generations() == before
