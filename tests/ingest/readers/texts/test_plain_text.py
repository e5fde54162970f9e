import gzip
import unicodedata

import pytest

from mtassay.core.errors import InputError
from tests.support.corpora import require_corpus
from tests.support.files import SAMPLE_TEXTS, read_text_lines, write_text_file
from tests.support.import_files import (
    OUTPUT_A,
    OUTPUT_B,
    REFERENCE,
    SOURCES,
    get_system_texts,
    read_import_batch,
    write_lines,
)
from tests.support.workspaces import get_cli_rows, run_cli


@pytest.mark.parametrize("separator", ["\u2028", "\x85", "\f", "\r"])
def test_only_a_line_feed_ends_a_line(tmp_path, separator):
    file = write_text_file(tmp_path / "a.txt", f"eins{separator}zwei\r\ndrei\n")
    assert get_system_texts(read_import_batch(systems=[file], encoding="utf-8")) == {
        "a": [f"eins{separator}zwei", "drei"]
    }


@pytest.mark.parametrize(
    "encode_text",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: unicodedata.normalize("NFD", text).encode(),
        lambda text: text.rstrip().encode(),
        lambda text: (text + "\n \n\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
    ],
)
def test_a_perfect_output_stays_perfect_however_it_is_saved(workspace, tmp_path, encode_text):
    (tmp_path / "mt.txt").write_bytes(encode_text("\n".join(REFERENCE) + "\n"))
    reference = write_lines(tmp_path / "ref.txt", REFERENCE)
    flags = ["--pair", "en-de", "--metrics", "bleu,chrf", "--reference", reference, tmp_path / "mt.txt"]
    assert get_cli_rows(workspace, "score", *flags) == [
        {"system": "mt", "bleu": pytest.approx(100), "chrf": pytest.approx(100)}
    ]


def test_the_encoding_is_named_and_can_be_given(tmp_path):
    file = write_text_file(tmp_path / "a.txt", "čaj in žganje\n", "cp1250")
    batch = read_import_batch(systems=[file], encoding="cp1250")
    assert (get_system_texts(batch), batch.notes) == ({"a": ["čaj in žganje"]}, ["Read a.txt as cp1250."])
    with pytest.raises(InputError, match="cannot be read as utf-8"):
        read_import_batch(systems=[file], encoding="utf-8")


def test_valid_utf_8_is_never_detected_as_a_code_page():
    file = require_corpus("qrev-en-hr") / "src+hyp+ref" / "en-hr.google.hyp.txt"
    assert read_import_batch(systems=[file]).systems[0].lines == file.read_text("utf-8").rstrip("\n").split("\n")


def test_gzipped_text(tmp_path):
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress("\n".join(OUTPUT_A).encode()))
    assert get_system_texts(
        read_import_batch(systems=[tmp_path / "a.txt.gz", write_lines(tmp_path / "b.txt", OUTPUT_B)])
    ) == {"a": OUTPUT_A, "b": OUTPUT_B}


def test_unequal_files_are_rejected_with_counts_and_blank_lines(tmp_path):
    longer_file = write_lines(tmp_path / "a.txt", [OUTPUT_A[0], "", *OUTPUT_A[1:]])
    with pytest.raises(InputError, match=r"(?s)src.txt: 3 lines.*a.txt: 4 lines \(blank: line 2\)"):
        read_import_batch(source=write_lines(tmp_path / "src.txt", SOURCES), systems=[longer_file])


def test_a_blank_last_output_is_empty_and_not_missing(tmp_path):
    batch = read_import_batch(
        source=write_lines(tmp_path / "s.txt", SOURCES), systems=[write_lines(tmp_path / "a.txt", [*OUTPUT_A[:2], ""])]
    )
    assert get_system_texts(batch) == {"a": [*OUTPUT_A[:2], ""]}


def test_system_names_omit_the_common_prefix_and_suffix(tmp_path):
    for name in ("news.en-de.ONLINE-A.de.txt", "news.en-de.ONLINE-B.de.txt", ".DS_Store", "Thumbs.db"):
        write_lines(tmp_path / name, OUTPUT_A)
    assert list(get_system_texts(read_import_batch(systems=[tmp_path]))) == ["ONLINE-A", "ONLINE-B"]


def test_wrong_language_copies_and_shifts_are_flagged_at_import(workspace, tmp_path):
    source, output = (read_text_lines(SAMPLE_TEXTS / name)[:80] for name in ("source.en.txt", "systems/t5-small.txt"))
    reference = write_lines(tmp_path / "ref.txt", read_text_lines(SAMPLE_TEXTS / "reference.de.txt")[:80])
    french = ["Nous avons mangé une soupe de légumes dans le jardin de ma grand-mère."] * 80
    for name, output_lines in {
        "good": output,
        "copy": source,
        "late": output[1:] + output[:1],
        "french": french,
    }.items():
        write_lines(tmp_path / "out" / f"{name}.txt", output_lines)
    flags = [
        "--source",
        write_lines(tmp_path / "s.txt", source),
        "--reference",
        reference,
        "--system",
        tmp_path / "out",
    ]
    stderr = run_cli(workspace, "import", "t", "--pair", "en-de", *flags).err
    warnings = "\n".join(line for line in stderr.splitlines() if line.startswith("Warning"))
    assert [name for name in ("good", "copy", "late", "french") if name in warnings] == [
        "copy",
        "late",
        "french",
    ]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Die Tür ist größer als das Café.", "cp1252"),
        ("Il a été très déçu à Noël.", "cp1252"),
        ("Čaj je vruć, a žlica još šuška.", "cp1250"),
        ("Ovo je\u200b\u200b odli\u200bčna knji\u200bžica, čvrsta i laka.", "utf-8"),
        ("plain\n" * 50_000 + "für Müller", "utf-8"),
        ("Привет, как дела у тебя?", "cp1251"),
    ],
    ids=["German", "French", "Croatian", "zero-width spaces", "late accents", "Russian"],
)
def test_the_encoding_is_detected(tmp_path, text, encoding):
    file = write_text_file(tmp_path / "a.txt", text + "\n", encoding)
    assert get_system_texts(read_import_batch(systems=[file])) == {"a": text.split("\n")}
