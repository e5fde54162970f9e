"""Tests of glossary adherence."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mtassay.measures.terms.adherence import GlossaryEntry, check_adherence, find_term_requirements
from mtassay.measures.terms.phrases import find_phrases
from tests.support.corpora import require_corpus
from tests.support.terminology import add_printer_manual, add_wmt25_dataset, read_published_rates
from tests.support.workspaces import get_cli_rows, run_cli


@pytest.mark.parametrize(
    ("language", "target_term", "text", "is_followed"),
    [
        ("de", "Topf", "in großen Töpfen", True),
        ("de", "Patrone", "die Tintenpatronen", True),
        ("de", "einschalten", "Schalten Sie das Gerät ein.", True),
        ("de", "einschalten", "Schalten Sie das Gerät aus.", False),
        ("de", "Data Warehouse", "des Data-Warehouses", True),
        ("de", "Splitkriterium", "zwei Splitkriterien", True),
        ("de", "Druck", "der Drucker", False),
        ("de", "Speicher", "die Speicherung", False),
        ("de", "Ei", "ein Eimer", False),
        ("sl", "nadzorna plošča", "na nadzorni plošči", True),
        ("ru", "картридж", "без картриджей", True),
        ("en", "setting", "They set it.", False),
        ("en", "IT", "Ask it.", False),
        ("zh", "墨盒", "请更换墨盒。", True),
        ("zu", "ikhatriji", "faka ikhatrijini", True),
    ],
)
def test_inflection_is_allowed_and_other_words_are_not(language, target_term, text, is_followed):
    required_terms = find_term_requirements(["the thing"], [GlossaryEntry("thing", target_term)], "en")
    assert check_adherence(required_terms, ["the thing"], [text], language) == [is_followed]


def test_the_longest_term_counts_and_each_occurrence_needs_its_own_translation():
    sources = ["One tank, the water tanks and another tank."]
    required_terms = find_term_requirements(
        sources, [GlossaryEntry("tank", "Behälter"), GlossaryEntry("Water tank", "Wassertank")], "en"
    )
    assert [required_term.term for required_term in required_terms] == ["tank", "Water tank", "tank"]
    translation = "Ein Bottich, die Wassertanks und noch ein Behälter."
    assert check_adherence(required_terms, sources, [translation], "de") == [False, True, True]


@settings(max_examples=40)
@given(st.lists(st.lists(st.sampled_from(["qx", "qy", "qz"]), max_size=6), min_size=1, max_size=4))
def test_a_phrase_is_found_at_any_position_and_never_across_lines(lines):
    expected = [
        (number, 3 * index, 3 * index + 5)
        for number, words in enumerate(lines)
        for index in range(len(words))
        if words[index : index + 2] == ["qx", "qy"]
    ]
    assert find_phrases([" ".join(words) for words in lines], ["qx qy"], "zu") == [expected]


def get_adherence(workspace):
    return {row["system"]: row["adherence"] for row in get_cli_rows(workspace, "report", "t", "glossary")}


def test_import_adds_rejects_a_conflict_and_replaces(workspace, tmp_path):
    add_printer_manual(workspace)
    path = tmp_path / "g.csv"
    path.write_text("en,de\ncartridge,Patrone\n")
    assert "Added: the glossary g.csv (1 term)" in run_cli(workspace, "import-glossary", "t", path).out
    assert "Unchanged" in run_cli(workspace, "import-glossary", "t", path).out
    assert get_adherence(workspace) == {"human": 1, "varied": 0.4}
    assert [row["segment"] for row in get_cli_rows(workspace, "report", "t", "glossary", "--per", "violation")] == [
        2,
        4,
        5,
    ]
    path.write_text("en,de\ncontrol panel,Bedienfeld\n")
    run_cli(workspace, "import-glossary", "t", path)
    view_rows = get_cli_rows(workspace, "sql", "SELECT system, avg(followed::INT) AS a FROM glossary GROUP BY ALL")
    assert get_adherence(workspace) == {row["system"]: row["a"] for row in view_rows} == {"human": 1, "varied": 0.7}
    path.write_text("segment,en,de\n,cartridge,Kartusche\n1,cartridge,Patrone\n")
    assert "--replace" in run_cli(workspace, "import-glossary", "t", path, fails=True).err
    assert get_adherence(workspace)["varied"] == 0.7
    run_cli(workspace, "import-glossary", "t", path, "--replace")
    assert get_adherence(workspace) == {"human": 0.2, "varied": 0.4}


def test_outputs_made_with_the_terms_follow_them_more(workspace, tmp_path):
    directory, teams = require_corpus("wmt25-term-en-de"), ("tower", "laniqo")
    add_wmt25_dataset(workspace, directory, tmp_path / "g.jsonl", teams)
    run_cli(workspace, "import-glossary", "t", tmp_path / "g.jsonl")
    actual, published_scores = get_adherence(workspace), read_published_rates(directory)
    for team in teams:
        assert actual[f"{team}.proper"] > actual[f"{team}.noterm"] + 0.3
    assert actual.pop("reference") > 0.9
    assert actual == pytest.approx({name: published_scores[name] for name in actual}, abs=0.08)
