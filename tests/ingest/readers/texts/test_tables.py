import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mtassay.core.errors import InputError
from mtassay.ingest.template import build_template_workbook
from tests.support.files import write_text_file, write_workbook
from tests.support.import_files import (
    OUTPUT_A,
    OUTPUT_B,
    REFERENCE,
    SOURCES,
    get_system_roles,
    get_system_texts,
    read_import_batch,
    write_csv,
)
from tests.support.workspaces import get_cli_rows, run_cli

HEADER = ["Source", "Reference", "DeepL", "Google"]
COLUMNS = (SOURCES, REFERENCE, OUTPUT_A, OUTPUT_B)
ROWS = [list(row) for row in zip(*COLUMNS, strict=True)]
EXPECTED = {"Reference": REFERENCE, "DeepL": OUTPUT_A, "Google": OUTPUT_B}


def write_parquet(path):
    pq.write_table(pa.table(dict(zip(HEADER, COLUMNS, strict=True))), path)
    return path


def build_delimited_text(delimiter, preamble=""):
    return preamble + "".join(delimiter.join(row) + "\r\n" for row in [HEADER, *ROWS])


@pytest.mark.parametrize(
    "write_file",
    [
        lambda directory: write_csv(directory / "t.csv", HEADER, *COLUMNS),
        lambda directory: write_csv(directory / "t.TSV", HEADER, *COLUMNS, delimiter="\t"),
        lambda directory: write_text_file(
            directory / "t.csv", build_delimited_text(";", "Test of May;;;\r\n;;;\r\n") + ";;;\r\n", "utf-8-sig"
        ),
        lambda directory: write_text_file(directory / "t.csv", build_delimited_text("|", "sep=|\r\n")),
        lambda directory: write_text_file(directory / "t.txt", build_delimited_text("\t"), "utf-16"),
        lambda directory: write_workbook(directory / "t.xlsx", Cover=[["A test"]], Data=[["Title"], [], HEADER, *ROWS]),
        lambda directory: write_text_file(
            directory / "t.jsonl", "\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in ROWS)
        ),
        lambda directory: write_parquet(directory / "t.parquet"),
    ],
)
def test_each_file_format_gives_the_same_texts(tmp_path, write_file):
    batch = read_import_batch(write_file(tmp_path))
    assert (batch.sources, get_system_texts(batch)) == (SOURCES, EXPECTED)
    assert get_system_roles(batch) == {"Reference": "reference", "DeepL": "engine", "Google": "engine"}


@pytest.mark.parametrize(
    ("header", "pair"),
    [
        (["SRC", "ref_A", "Language Weaver", "MS"], None),
        (["source_text", "Human translation", "mt", "LLM with context"], None),
        (["Source (EN)", "Reference (de-DE)", "MS Translator", "Target (Google)"], "en:de-DE"),
        (["English", "German", "x", "y"], "en-de"),
        (["translation.en", "translation.de", "x", "y"], "en-de"),
        (["English", "Approved German", "x", "y"], "en-de"),
        (["English", "Reference", "x", "y"], None),
        (["Quelltext", "Übersetzung", "x", "y"], None),
    ],
)
def test_common_headers_are_recognized(tmp_path, header, pair):
    batch = read_import_batch(write_csv(tmp_path / "t.csv", header, *COLUMNS))
    assert (batch.sources, batch.pair and str(batch.pair)) == (SOURCES, pair)
    assert get_system_roles(batch) == dict(zip(header[1:], ["reference", "engine", "engine"], strict=True))


def test_labels_are_kept_and_comment_and_numeric_columns_are_ignored(tmp_path):
    header = ["ID", "Doc", "Genre", "Original language", *HEADER, "Comments", "Human adequacy", "BLEU"]
    labels = (["1.0", "2.0", "x"], "aab", ["News", "news.", "News"], ["English", "EN", "deu"])
    batch = read_import_batch(
        write_csv(tmp_path / "t.csv", header, *labels, *COLUMNS, OUTPUT_B, "453", ["1,5", "2", ""])
    )
    assert (batch.keys, batch.documents) == (["1", "2", "x"], ["a", "a", "b"])
    assert (batch.domains, batch.origlangs) == (["News"] * 3, ["en", "en", "de"])
    assert get_system_texts(batch) == EXPECTED
    assert "left out: 'Comments', 'Human adequacy', 'BLEU'." in batch.notes[1]


def test_a_table_in_three_languages_needs_the_pair(tmp_path):
    file = write_csv(tmp_path / "t.csv", ["de", "en", "fr", "id"], REFERENCE, SOURCES, OUTPUT_A, OUTPUT_B)
    with pytest.raises(InputError, match="columns in de, en, fr"):
        read_import_batch(file)
    assert (read_import_batch(file, pair="en-fr").sources, get_system_texts(read_import_batch(file, pair="en-fr"))) == (
        SOURCES,
        {"fr": OUTPUT_A},
    )
    assert get_system_texts(read_import_batch(file, pair="en-id")) == {"id": OUTPUT_B}


def test_rows_of_other_language_pairs_are_not_mixed_in(tmp_path):
    file = write_csv(tmp_path / "t.csv", ["lp", "src", "mt"], ["en-de", "en-cs", "en-de"], SOURCES, OUTPUT_A)
    with pytest.raises(InputError, match="en-cs, en-de"):
        read_import_batch(file)
    assert get_system_texts(read_import_batch(file, pair="en-de")) == {"mt": [OUTPUT_A[0], OUTPUT_A[2]]}


def test_flags_name_the_columns_and_the_sheet(workspace, tmp_path):
    file = write_workbook(tmp_path / "t.xlsx", Old=[HEADER, ROWS[0]], New=ROWS)
    command = ["import", "t", file, "--pair", "en-de", "--sheet", "New"]
    assert "--no-header" in run_cli(workspace, *command, fails=True).err
    run_cli(
        workspace,
        *command,
        "--no-header",
        "--column",
        "1=source",
        "--column",
        "2=Reference",
        "--column",
        "4=ignore",
    )
    actual = [(row["system"], row["role"], row["segments"]) for row in get_cli_rows(workspace, "list", "t")]
    assert actual == [("Column 2", "reference", 3), ("Column 3", "engine", 3)]


def test_words_that_look_like_values_stay_text(tmp_path):
    value_like_texts = ["None", "null", "N/A", "nan", "007", "1/2"]
    rows = list(zip(value_like_texts, value_like_texts, value_like_texts, strict=True))
    for file in (
        write_csv(tmp_path / "t.csv", HEADER[:3], value_like_texts, value_like_texts, value_like_texts),
        write_workbook(tmp_path / "t.xlsx", S=[HEADER[:3], *rows]),
    ):
        assert (read_import_batch(file).sources, get_system_texts(read_import_batch(file))) == (
            value_like_texts,
            {"Reference": value_like_texts, "DeepL": value_like_texts},
        )


def test_quotation_marks_in_tsv(tmp_path):
    unquoted_tsv = write_text_file(tmp_path / "raw.tsv", 'source\tmt\n"Go, he said\t"Geh\nNext\tWeiter\n')
    assert get_system_texts(read_import_batch(unquoted_tsv)) == {"mt": ['"Geh', "Weiter"]}
    quoted_texts = ['"Geh", sagte er', "zwei\nZeilen"]
    assert get_system_texts(
        read_import_batch(write_csv(tmp_path / "excel.tsv", ["source", "mt"], "ab", quoted_texts, delimiter="\t"))
    ) == {"mt": quoted_texts}


def test_a_blank_cell_is_empty_and_a_null_is_missing(tmp_path):
    assert get_system_texts(read_import_batch(write_text_file(tmp_path / "t.csv", "source,mt\na,x\nb,\nc\n"))) == {
        "mt": ["x", "", ""]
    }
    jsonl_text = '{"src": "a", "mt": ""}\n{"src": "b", "mt": null}\n{"src": "c"}'
    assert get_system_texts(read_import_batch(write_text_file(tmp_path / "t.jsonl", jsonl_text))) == {
        "mt": ["", None, None]
    }


def test_a_list_of_references(tmp_path):
    jsonl_text = '{"src": "a", "references": ["x \\"y\\"", "z"], "mt": "m"}\n'
    jsonl_text += '{"src": "b", "references": ["w"], "mt": "n"}'
    batch = read_import_batch(write_text_file(tmp_path / "t.jsonl", jsonl_text))
    assert get_system_texts(batch) == {"references 1": ['x "y"', "w"], "references 2": ["z", None], "mt": ["m", "n"]}
    assert list(get_system_roles(batch).values()) == ["reference", "reference", "engine"]


def test_one_column_without_a_header_is_an_output(tmp_path):
    assert get_system_texts(
        read_import_batch(systems=[write_text_file(tmp_path / "a.csv", '"Ja, gut"\nNein\n')], has_header=False)
    ) == {"a": ["Ja, gut", "Nein"]}


def test_a_post_edit_belongs_to_the_system_that_it_names(tmp_path):
    batch = read_import_batch(
        write_csv(
            tmp_path / "t.csv",
            ["source", "DeepL", "Google", "DeepL post-edited"],
            SOURCES,
            OUTPUT_A,
            OUTPUT_B,
            REFERENCE,
        )
    )
    assert [(r.name, r.post_edit_of, r.lines) for r in batch.systems if r.role == "post-edit"] == [
        ("DeepL (post-edit)", "DeepL", REFERENCE)
    ]


@pytest.mark.parametrize("key", ["segment", "ignored number"])
def test_a_long_table_with_an_absent_row(tmp_path, key):
    entries = [
        (n + 1, name, SOURCES[n], output_lines[n])
        for name, output_lines in (("refA", REFERENCE), ("b", OUTPUT_B), ("a", OUTPUT_A))
        for n in range(3)
    ]
    del entries[4]
    entries[-1] = (3, "A", *entries[-1][2:])
    batch = read_import_batch(
        write_csv(tmp_path / "t.csv", [key, "System", "source", "text"], *zip(*entries, strict=True))
    )
    assert (batch.sources, get_system_texts(batch)) == (
        SOURCES,
        {"refA": REFERENCE, "b": [OUTPUT_B[0], None, OUTPUT_B[2]], "a": OUTPUT_A},
    )
    assert get_system_roles(batch)["refA"] == "reference"


def test_a_long_table_is_put_in_the_order_of_its_ids(tmp_path):
    file = write_text_file(tmp_path / "t.csv", "id,engine,source,output,ref\n10,a,t,T,r\n9,b,s,Sb,q\n9,a,s,Sa,q\n")
    assert get_system_texts(read_import_batch(file)) == {"a": ["Sa", "T"], "b": ["Sb", None], "ref": ["q", "r"]}


def test_exported_segments_can_be_imported_again(sample, workspace, tmp_path):
    filter_flags = ["--domain", "recipes"]
    (tmp_path / "t.csv").write_bytes(
        run_cli(sample, "report", "sample", "segments", *filter_flags, "--format", "csv").stdout_bytes
    )
    run_cli(workspace, "import", "t", tmp_path / "t.csv", "--pair", "en-de")
    before, after = (
        get_cli_rows(sample, "report", "sample", "scores", *filter_flags),
        get_cli_rows(workspace, "report", "t", "scores"),
    )
    assert {row["system"]: row["chrf"] for row in after} == {row["system"]: row["chrf"] for row in before}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "t.csv",
            "id,system,source,text\n1,a,s,x\n1,a,s,y\n",
            "line 3: a has a second, different translation of '1'",
        ),
        (
            "t.csv",
            "id,system,source,text\n1,a,s,x\n1,b,t,y\n",
            "line 3: segment '1' has another source on line 2",
        ),
        ("t.csv", "system,text\na,x\na,y\nb,z\n", "different numbers of rows"),
        ("t.csv", "source,mt\na,b\nc,d\ne,f, and g\n", "line 4: the row has 3 cells"),
        ("t.csv", 'source,mt\na,b\nc,"d\ne,f\n', "line 3: a cell opens"),
        ("t.csv", "source,mt\n", "no rows below its header"),
        ("t.jsonl", '{"source": "a"}\n{"source": }', "line 2: this is not JSON"),
        ("t.xlsx", "not a workbook", "does not open as a workbook"),
        ("t.parquet", "not Parquet", "does not open as Parquet"),
        ("t.sdlppx", "PK", "Unpack it"),
        ("t.docx", "PK", "not read"),
        ("t.txt", "Some text.\n", "--source, --reference or --system"),
    ],
)
def test_invalid_files_are_rejected_with_the_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}" if "line" not in message else f"{name}, {message}"):
        read_import_batch(write_text_file(tmp_path / name, content))


def test_the_template_imports_as_it_is(tmp_path):
    (tmp_path / "t.xlsx").write_bytes(build_template_workbook())
    batch = read_import_batch(tmp_path / "t.xlsx")
    assert get_system_roles(batch) == {"Reference": "reference", "System A": "engine", "System B": "engine"}
    assert (batch.documents, batch.domains) == (["manual"] * 2, ["technical"] * 2)


CELL = st.text('ab ü,;"\n\t|', max_size=8).map(lambda text: f"x{text}y")


@settings(max_examples=60)
@given(st.lists(st.tuples(CELL, CELL, CELL), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_what_the_csv_module_writes_is_read_back(tmp_path, rows, delimiter):
    sources, references, outputs = map(list, zip(*rows, strict=True))
    file = write_csv(tmp_path / "t.csv", ["source", "ref", "mt"], sources, references, outputs, delimiter=delimiter)
    batch = read_import_batch(file, encoding="utf-8")
    assert (batch.sources, get_system_texts(batch)) == (sources, {"ref": references, "mt": outputs})
