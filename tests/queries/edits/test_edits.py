import tarfile

import pytest
from sacrebleu import sentence_bleu

from mtassay.queries.edits.edit_counts import build_edits_by_winner_table, build_edits_table, find_winning_segments
from mtassay.queries.edits.edit_extraction import get_edit_pairs
from mtassay.queries.edits.edit_words import build_frequent_edits_table, build_substitutions_table
from mtassay.queries.sql.example_queries import EXAMPLE_QUERIES
from tests.support.browser import get_page_html, render_page, serve_workspace
from tests.support.corpora import require_corpus
from tests.support.files import read_text_lines, write_text_file
from tests.support.workspaces import add_texts, build_context, create_shared_fixture, get_cli_rows, run_cli

REFERENCE = ["das Haus ist sehr alt und grau", "wir gehen heute in die Stadt", "er liest das Buch gern."]
OUTPUT_A = ["das Haus ist sehr alt und grau", "wir gehen in die Stadt heute", "er liest nun wirklich das Buch gern"]
OUTPUT_B = ["das Häuser ist und grau", "wir gehen heute in die Stadt", "er liest das <b>Heft</b> gern."]
POST_EDIT = ["das Haus ist sehr alt und grau", "Wir gehen in die Stadt heute", "er liest das Buch gern"]
EDIT_TYPES = ("insertions", "deletions", "substitutions", "shifts")


def populate_workspace(workspace):
    add_texts(
        workspace, {"A": OUTPUT_A, "B": OUTPUT_B}, {"ref": REFERENCE}, domains=["x", "x", "y"], documents=[*"112"]
    )
    post_edit_path = write_text_file(workspace.directory.with_name("edited.txt"), "\n".join(POST_EDIT))
    run_cli(workspace, "import", "t", "--post-edit", f"A={post_edit_path}")


edit_workspace = create_shared_fixture("edits", populate_workspace)


def get_edit_counts(report_rows):
    return [tuple(row[edit_type] for edit_type in EDIT_TYPES) for row in report_rows]


def test_the_report_counts_each_edit_type_relative_to_the_output(edit_workspace):
    result_rows = get_cli_rows(edit_workspace, "report", "t", "edits")
    assert get_edit_counts(result_rows) == [(2, 0, 1, 1), (0, 2, 2, 0)]
    assert result_rows[0]["insertions_share"] == 0.5
    assert result_rows[1]["deletions_rate"] == pytest.approx(100 * 2 / 18)
    assert [row["rate"] for row in result_rows] == pytest.approx(
        [r["ter"] for r in get_cli_rows(edit_workspace, "report", "t", "scores")]
    )


def test_merging_and_slices_change_the_counts(edit_workspace):
    assert get_edit_counts(get_cli_rows(edit_workspace, "report", "t", "edits", "--merged")) == [
        (1, 0, 1, 1),
        (0, 1, 2, 0),
    ]
    assert get_edit_counts(get_cli_rows(edit_workspace, "report", "t", "edits", "--domain", "y")) == [
        (2, 0, 1, 0),
        (0, 0, 1, 0),
    ]


def test_edits_are_split_by_who_wins_the_segment(edit_workspace):
    context = build_context(edit_workspace)
    bleu = [
        [sentence_bleu(line, [r]).score for line, r in zip(output, REFERENCE, strict=True)]
        for output in (OUTPUT_A, OUTPUT_B)
    ]
    assert bleu[0][2] < 85 and bleu[1][2] < 85
    a_wins, b_wins = find_winning_segments(context, *context.outputs)
    assert sorted(a_wins) == [n for n in range(3) if bleu[0][n] > bleu[1][n]]
    assert sorted(b_wins) == [n for n in range(3) if bleu[0][n] < bleu[1][n]]
    table = build_edits_by_winner_table(context, *context.outputs, 85.0)
    assert list(zip(table["winner"], table["system"], table["n"], strict=True)) == [
        (winner, system, 1) for winner in "AB" for system in "AB"
    ]
    assert get_edit_counts(table.to_rows()) == [(0, 0, 0, 0), (0, 2, 1, 0), (0, 0, 0, 1), (0, 0, 0, 0)]


def test_substitutions_are_classified(edit_workspace):
    context = build_context(edit_workspace)
    table = build_substitutions_table(context)
    assert (table["punctuation"], table["inflection"], table["wording"]) == ([1, 0], [0, 0.5], [0, 0.5])
    result_rows = build_frequent_edits_table(context, get_edit_pairs(context)[1]).filter_rows(output="häuser").to_rows()
    assert [(r["target"], r["nature"], r["segments"]) for r in result_rows] == [("haus", "inflection", [1])]


def test_the_page_downloads_each_edit_with_its_sentences(edit_workspace, create_session):
    with serve_workspace(edit_workspace) as base_url:
        actual = create_session(base_url).open("edits", tab="sentences", of="A", kind="insertion").get_table_rows()
    assert [list(row.values()) for row in actual] == [
        ["3", "A", "insertion", "nun wirklich", "", OUTPUT_A[2], REFERENCE[2]]
    ]


def test_the_sql_example_counts_substitutions_and_their_systems(workspace):
    outputs = {"a": ["😀 ein Häuschen", "das Häuschen"], "b": ["😀 ein Häuschen", "das Dach"]}
    add_texts(workspace, outputs, {"ref": ["😀 ein Haus", "das Haus"]})
    result_rows = get_cli_rows(workspace, "sql", EXAMPLE_QUERIES["The commonest substitutions"])
    assert [list(row.values()) for row in result_rows] == [
        ["t", "Häuschen", "Haus", 3, 2],
        ["t", "Dach", "Haus", 1, 1],
    ]


def test_hter_is_against_the_systems_own_post_edit(edit_workspace):
    (row,) = get_cli_rows(edit_workspace, "report", "t", "hter")
    assert (row["system"], row["n"], *get_edit_counts([row])) == ("A", 3, (2, 0, 0, 0))
    assert row["hter"] == pytest.approx(100 * 2 / 18)
    assert row["hter_mean"] == pytest.approx(40 / 3)
    assert row["untouched"] == pytest.approx(1 / 3)  # a case change adds no edit but modifies the segment
    assert "--post-edit" in run_cli(edit_workspace, "report", "t", "hter", "--system", "B", fails=True).err


def test_a_reference_set_that_was_not_precomputed_gives_the_same_edits(workspace):
    add_texts(workspace, {"A": OUTPUT_A}, {"r1": REFERENCE, "r2": REFERENCE, "r3": OUTPUT_B})
    uncached_context, cached_context = (
        build_context(workspace, references=r, systems=("A",)) for r in (("r1", "r2"), ("r1",))
    )
    assert uncached_context.reference_set is None
    assert (
        build_edits_table(uncached_context, merge_adjacent=True).data
        == build_edits_table(cached_context, merge_adjacent=True).data
    )


def test_hter_matches_the_published_mlqe_pe_value_for_every_segment(workspace, tmp_path):
    with tarfile.open(require_corpus("mlqe-pe-en-de") / "post-editing/test/en-de-test.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    stem = tmp_path / "en-de-test20/test20"
    files = ("--source", f"{stem}.src", "--system", f"mt={stem}.mt", "--post-edit", f"mt={stem}.pe")
    run_cli(workspace, "import", "mlqe", "--pair", "en-de", *files)
    actual = [
        min(row["hter"] / 100, 1) for row in get_cli_rows(workspace, "report", "mlqe", "hter", "--per", "segment")
    ]
    assert actual == pytest.approx(list(map(float, read_text_lines(stem.with_suffix(".hter")))), abs=1e-6)
    (row,) = get_cli_rows(workspace, "report", "mlqe", "hter")
    assert (round(row["hter_mean"], 2), row["untouched"], row["n"]) == (16.68, 0.37, 1000)
    assert "left 37% of 1,000 segments untouched" in get_page_html(render_page(workspace, "edits", tab="hter"))


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ({}, "The 8 edits are substitutions (38%)"),
        ({"against": "post-edit", "form": "share"}, "The 2 edits are insertions (100%)"),
        ({"tab": "pair", "a": "A", "b": "B"}, "A has the higher BLEU on"),
        ({"tab": "divergent", "a": "A", "b": "B"}, "Only A is above BLEU 85 on 1 segment, and only B on 1."),
        (
            {"tab": "words", "of": "B"},
            "substitution of B is “&lt;b&gt;heft&lt;/b&gt;” in place of “buch” (1 time)",
        ),
        ({"tab": "words", "of": "B", "common": "shift"}, "B has no shifts"),
        ({}, "differ most in insertions: B has 0.0 per 100 words, and A 11.1."),
        ({"tab": "sentences", "of": "A"}, 'title="Reference: (nothing)">nun wirklich</mark>'),
        ({"tab": "sentences", "of": "B"}, ">&lt;b&gt;Heft&lt;/b&gt;</mark>"),
        (
            {"tab": "hter"},
            "A took 11.1 edits per 100 words (post-edit distance, HTER), and left 33% of 3 segments untouched",
        ),
        ({"tab": "hter", "system": "B"}, "Import a system&#x27;s post-edit."),
        ({"tab": "pair", "system": "B"}, "This takes two systems"),
    ],
)
def test_each_tab_shows_its_summary(edit_workspace, parameters, expected):
    assert expected in get_page_html(render_page(edit_workspace, "edits", **parameters))


def test_the_page_handles_missing_references(workspace):
    add_texts(workspace, {"A": OUTPUT_A}, name="bare")
    assert "a reference or a post-edit. Import one." in get_page_html(render_page(workspace, "edits"))
    add_texts(workspace, {"A": OUTPUT_A, "B": OUTPUT_B}, {"ref": ["x", "", ""]}, domains=[*"xyy"], documents=[*"122"])
    tabs = {"kinds": "No selected segment has both", "pair": "on 0 segments", "divergent": "on 0 segments"}
    for tab, expected_text in (tabs | {"words": "has no substitutions", "sentences": "edits in 0 of 2"}).items():
        page_html = get_page_html(render_page(workspace, "edits", testset="t", domain="y", tab=tab))
        assert expected_text in page_html
