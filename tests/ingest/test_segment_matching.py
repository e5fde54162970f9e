import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtassay.core.errors import InputError
from mtassay.ingest.records import ImportBatch, Score, ScoreSet
from mtassay.ingest.segment_matching import match_segments
from tests.support.import_files import (
    OUTPUT_A,
    OUTPUT_B,
    REFERENCE,
    SOURCES,
    get_system_roles,
    get_system_texts,
    read_import_batch,
    write_bilingual_xliff,
    write_csv,
    write_lines,
    write_tmx,
)
from tests.support.workspaces import add_texts, get_cli_rows, run_cli

SCORE_SETS = [ScoreSet("q", True, [Score("a", 3, 1), Score("a", 5, 2)], "ratings")]


def get_stored_texts(workspace, system):
    result_rows = get_cli_rows(workspace, "report", "t", "segments")
    return {row["segment"]: row["text"] for row in result_rows if row["system"] == system}


def test_a_tmx_for_each_system(workspace, tmp_path):
    run_cli(workspace, "import", "t", write_tmx(tmp_path / "human.tmx", SOURCES, REFERENCE, [1, 2, 3]))
    # The IDs are local to this file, so its units can be matched only by source text.
    file = write_tmx(
        tmp_path / "a.tmx", [SOURCES[2], "A stray unit.", SOURCES[0]], [OUTPUT_A[2], "?", OUTPUT_A[0]], [1, 2, 3]
    )
    stderr = run_cli(
        workspace, "import", "t", "--system", file, "--system", write_tmx(tmp_path / "b.tmx", SOURCES, OUTPUT_B)
    ).err
    assert "a.tmx: 1 of 3 units did not join a segment by source text, and are left out: id 2 'A stray unit.'" in stderr
    assert get_stored_texts(workspace, "a") == {1: OUTPUT_A[0], 3: OUTPUT_A[2]}
    assert "2 of 3 segments that are translated for all: a lacks 1" in run_cli(workspace, "report", "t", "scores").err


def test_the_score_command_matches_segments_by_source(workspace, tmp_path):
    reference, output = (
        write_tmx(tmp_path / "r" / "de.tmx", SOURCES, OUTPUT_A),
        write_tmx(tmp_path / "de.tmx", SOURCES[::-1], OUTPUT_A[::-1]),
    )
    assert get_cli_rows(
        workspace, "score", "--pair", "en-de", "--metrics", "ter", "--reference", reference, output
    ) == [{"system": "de", "ter": 0}]


def test_only_the_first_bilingual_file_is_taken_for_the_reference(workspace, tmp_path):
    first, second = write_tmx(tmp_path / "a.tmx", SOURCES, OUTPUT_A), write_tmx(tmp_path / "b.tmx", SOURCES, OUTPUT_B)
    assert "--system or --reference" in run_cli(workspace, "import", "t", first, second, fails=True).err
    run_cli(workspace, "import", "t", first)
    assert "Unchanged: a." in run_cli(workspace, "import", "t", first).out
    assert "--system or --reference" in run_cli(workspace, "import", "t", second, fails=True).err


def test_a_bilingual_file_is_never_joined_by_position(workspace, tmp_path):
    file = write_tmx(tmp_path / "a.tmx", ["x", "y", "z"], OUTPUT_A, [1, 2, 3])
    with pytest.raises(InputError, match="none of its 3 units joins"):
        read_import_batch(references=[write_tmx(tmp_path / "r.tmx", SOURCES, REFERENCE, [1, 2, 3])], systems=[file])
    add_texts(workspace, {}, {"ref": REFERENCE})
    assert "no source text" in run_cli(workspace, "import", "t", "--system", file, fails=True).err


def test_repeated_sources_are_matched_by_id_or_else_by_their_neighbors():
    base_batch = ImportBatch(4, sources=["OK", "a", "OK", "b"], keys=list("1234"))
    assert match_segments(base_batch, ImportBatch(2, sources=["OK", "OK"], keys=["3", "1"]), "")[0] == [2, 0]
    assert match_segments(base_batch, ImportBatch(3, sources=["a", "OK", "b"]), "")[0] == [1, 2, 3]


@given(st.lists(st.sampled_from("abcd"), min_size=1, max_size=12), st.data(), st.booleans())
def test_any_selection_in_any_order_finds_its_sources(sources, data, has_ids):
    selected_indices = data.draw(st.lists(st.integers(0, len(sources) - 1), min_size=1, unique=True))
    base_batch = ImportBatch(len(sources), sources=sources, keys=list(map(str, range(len(sources)))))
    incoming_batch = ImportBatch(
        len(selected_indices),
        sources=[sources[n] for n in selected_indices],
        keys=list(map(str, selected_indices)) if has_ids else None,
    )
    indices, _ = match_segments(base_batch, incoming_batch, "")
    assert [sources[index] for index in indices] == incoming_batch.sources
    assert indices == selected_indices if has_ids else len(set(indices)) == len(indices)


def test_the_documents_of_a_project(tmp_path):
    for directory, target_lines in (("human", REFERENCE), ("mt", OUTPUT_A)):
        write_bilingual_xliff(tmp_path / directory / "one.xlf", SOURCES[:2], target_lines[:2])
        write_bilingual_xliff(tmp_path / directory / "two.xlf", SOURCES[2:], target_lines[2:])
    batch = read_import_batch(tmp_path / "human", systems=[f"DeepL={tmp_path / 'mt'}"])
    assert (batch.documents, get_system_texts(batch)) == (
        ["one", "one", "two"],
        {"reference": REFERENCE, "DeepL": OUTPUT_A},
    )


def test_a_spreadsheet_for_each_system_shares_the_reference(tmp_path):
    first = write_csv(tmp_path / "1.csv", ["source", "ref", "a"], SOURCES, REFERENCE, OUTPUT_A)
    second = write_csv(tmp_path / "2.csv", ["source", "ref", "b"], SOURCES[::-1], REFERENCE[::-1], OUTPUT_B[::-1])
    assert get_system_texts(read_import_batch(first, second)) == {"ref": REFERENCE, "a": OUTPUT_A, "b": OUTPUT_B}


def test_plain_text_follows_the_order_of_the_bilingual_file(tmp_path):
    batch = read_import_batch(
        write_tmx(tmp_path / "r.tmx", SOURCES, REFERENCE), systems=[write_lines(tmp_path / "a.txt", OUTPUT_A)]
    )
    assert (get_system_texts(batch), get_system_roles(batch)["r"]) == ({"r": REFERENCE, "a": OUTPUT_A}, "reference")
    with pytest.raises(InputError, match=r"(?s)r.tmx: 3 segments.*b.txt: 2 lines"):
        read_import_batch(tmp_path / "r.tmx", systems=[write_lines(tmp_path / "b.txt", OUTPUT_B[:2])])


def test_a_table_of_segment_numbers_adds_a_system(workspace, tmp_path):
    add_texts(workspace, {}, {"ref": REFERENCE}, sources=SOURCES)
    run_cli(
        workspace, "import", "t", write_csv(tmp_path / "t.csv", ["segment", "a"], [3, 1], [OUTPUT_A[2], OUTPUT_A[0]])
    )
    assert get_stored_texts(workspace, "a") == {1: OUTPUT_A[0], 3: OUTPUT_A[2]}


def test_a_partial_import_adds_segments_and_removes_none(workspace, tmp_path):
    add_texts(
        workspace, {"a": [OUTPUT_A[0], OUTPUT_A[1], None]}, {"ref": REFERENCE}, sources=SOURCES, score_sets=SCORE_SETS
    )
    run_cli(
        workspace,
        "import",
        "t",
        write_csv(tmp_path / "t.csv", ["source", "ref", "a"], SOURCES[2:], REFERENCE[2:], OUTPUT_A[2:]),
    )
    assert [list(get_stored_texts(workspace, name).values()) for name in ("a", "ref")] == [OUTPUT_A, REFERENCE]
    assert get_cli_rows(workspace, "report", "t", "human")[0]["n"] == 2


def test_a_sorted_spreadsheet_leaves_judgments_with_their_text(workspace, tmp_path):
    add_texts(workspace, {"a": OUTPUT_A}, sources=SOURCES, score_sets=SCORE_SETS)
    file = write_csv(tmp_path / "t.csv", ["source", "a"], SOURCES[::-1], [OUTPUT_A[2], "Neu.", OUTPUT_A[0]])
    assert "1 judgments of a's earlier text" in run_cli(workspace, "import", "t", file, "--replace").err
    assert get_cli_rows(workspace, "sql", "SELECT segment, score FROM ratings") == [{"segment": 1, "score": 3}]
    assert get_cli_rows(workspace, "sql", "SELECT text FROM set_aside_judgments") == [{"text": OUTPUT_A[1]}]


def test_a_corrected_source_needs_replace(workspace, tmp_path):
    add_texts(workspace, {"a": OUTPUT_A, "b": OUTPUT_B}, sources=SOURCES)
    file = write_csv(tmp_path / "t.csv", ["source", "a"], ["Corrected.", *SOURCES[1:]], OUTPUT_A)
    assert "Segment 1 is 'The dog" in run_cli(workspace, "import", "t", file, fails=True).err
    run_cli(workspace, "import", "t", file, "--replace")
    assert get_cli_rows(workspace, "report", "t", "segments")[0]["source"] == "Corrected."


def test_a_rated_document_keeps_its_segments(workspace):
    score_sets = [ScoreSet("q", True, [Score("a", 3, document="x")], "ratings")]
    add_texts(workspace, {"a": OUTPUT_A}, documents=list("xxy"), score_sets=score_sets)
    with pytest.raises(InputError, match="'x' was rated as a whole"):
        add_texts(workspace, {"a": OUTPUT_A}, documents=list("xyy"), may_replace=True)


def test_families(workspace, tmp_path):
    file = write_csv(tmp_path / "t.csv", ["source", "a", "b"], SOURCES, OUTPUT_A, OUTPUT_B)
    assert "--pair en-de" in run_cli(workspace, "import", "t", file, fails=True).err
    run_cli(workspace, "import", "t", file, "--pair", "en-de", "--family", "a=NMT", "--family", "b=SMT")
    run_cli(workspace, "import", "t", "--family", "b=")
    assert [row["family"] for row in get_cli_rows(workspace, "list", "t")] == ["NMT", None]
