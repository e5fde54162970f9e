"""Tests of term extraction and equivalents, from imported texts to report tables."""

import pytest

from mtassay.core.languages import LanguagePair
from mtassay.db.schema.terms import build_term_statistics_sql as figures_sql
from mtassay.db.storage.workspace import Workspace
from mtassay.jobs.runner import run_jobs
from mtassay.measures.terms.equivalents import EquivalentExtractor, TermOccurrence
from mtassay.measures.terms.extraction import extract_candidates
from mtassay.measures.terms.keyness import compute_keyness
from mtassay.measures.text.lemmatization import lemmatize_forms
from mtassay.measures.text.lexicon import get_lexicon
from mtassay.queries.terms import term_aggregates
from mtassay.queries.terms.term_concordance import NO_EQUIVALENT_LABEL, build_equivalent_table
from mtassay.queries.terms.term_selection import TermOptions
from mtassay.queries.terms.term_statistics import build_reference_comparison_table
from tests.support.terminology import (
    HUMAN_TRANSLATION,
    INCONSISTENT_OUTPUT,
    SOURCES,
    add_printer_manual,
    get_term_statistics,
)
from tests.support.workspaces import add_texts, build_context, get_cli_rows, run_cli

# Tables 6, 7, 8 and 10 of Brglez and Vintar (2022): the counts of a system's equivalents that are shared with
# the human translation, then the counts of the others. Ellipsis, if present, is the last shared count.
PUBLISHED_COUNTS = {
    "chop": ([310, 31, 17, 6, 1], [17, 3, 3, 2, 1, 1, 1], True, 12, 92.88),
    "control panel": ([136], [1, 1, 1, 1], False, 5, 97.14),
    "deposition": ([3, 1, 2], [23, 5, 2, 1, 1, 1, 1, 1, 1, 1, 1], True, 14, 13.64),
    "grin": ([2], [13, 7, 3, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1], False, 14, 5.26),
}


@pytest.mark.parametrize("term", PUBLISHED_COUNTS)
def test_the_studys_agreement_values(term, tmp_path):
    shared_counts, other_counts, has_ellipsis, count, agreement = PUBLISHED_COUNTS[term]
    names = [f"shared{n}" for n in range(len(shared_counts))]
    if has_ellipsis:
        names[-1] = ""
    counts = [(1, name, True, 1) for name in [*names, "human only"]]
    counts += [(2, name, False, n) for name, n in zip(names, shared_counts, strict=True)]
    counts += [(2, f"other{index}", False, n) for index, n in enumerate(other_counts)]
    values_subquery = f"(SELECT 't' AS term, * FROM (VALUES {str(counts)[1:-1]}) AS v(system_id, lemma, is_human, n))"
    human, system = sorted(Workspace(tmp_path).open_snapshot().fetch_rows(figures_sql(values_subquery, "term")))
    assert (human[4], system[3], round(100 * system[4], 2)) == (None, count, agreement)


def test_the_studys_control_panel_from_the_texts(workspace):
    frequent_equivalents = ["nadzorna plošča", "nadzorni plošči", "nadzorno ploščo", "nadzorne plošče"] * 35
    system = [*frequent_equivalents[:136], "nadzorni", "kontrolna tabla", "krmilni pult", "plošča kontrole"]
    add_texts(workspace, {"smt": system}, {"ht": frequent_equivalents}, pair="en-sl", sources=["control panel"] * 140)
    run_jobs(workspace)
    assert get_term_statistics(workspace, "control panel", "ht") == (140, 1, None, 1)
    assert get_term_statistics(workspace, "control panel", "smt") == (140, 5, 136 / 140, 136 / 140)


def test_terms_have_five_occurrences_and_are_no_names(workspace):
    add_printer_manual(workspace)
    actual = {(row["term"], row["kind"]) for row in get_cli_rows(workspace, "report", "t", "terms")}
    assert actual == {("cartridge", "keyword"), ("panel", "keyword"), ("control panel", "expression")}
    assert get_term_statistics(workspace, "cartridge", "human") == (5, 1, None, 1)
    assert get_term_statistics(workspace, "cartridge", "varied") == (5, 4, 0.4, 0.4)
    assert get_term_statistics(workspace, "control panel", "varied") == (5, 1, 1, 1)
    table = build_equivalent_table(build_context(workspace), "cartridge")
    assert dict(zip(table["equivalent"], table["mark"], strict=True)) == {
        "Patrone": "",
        "Kartusche": "",
        "cartridge": "untranslated",
        NO_EQUIVALENT_LABEL: "",
    }


def test_users_can_change_thresholds_and_add_terms(workspace):
    add_printer_manual(workspace)
    assert get_term_statistics(workspace, "sells", "human", "--least", "2") == (2, 1, None, 1)
    assert get_term_statistics(workspace, "printer", "human", "--term", "Printer") == (1, 1, None, 1)
    result = run_cli(workspace, "report", "t", "terms", "--keywords", "0", "--term", "giraffe")
    assert "cartridge" not in result.out
    assert "'giraffe' is not in this source text." in result.err


def test_the_summary_is_the_mean_over_terms(workspace):
    add_printer_manual(workspace)
    context, term_options = build_context(workspace), TermOptions(keyword_count=1)
    row = (
        term_aggregates.build_term_summary_table(context, term_options, context.references[0])
        .filter_rows(system="varied")
        .to_rows()[0]
    )
    assert [row[n] for n in ("equivalents", "agreement", "not_found", "more", "fewer")] == [
        2.5,
        0.7,
        0.1,
        1,
        0,
    ]
    table = build_reference_comparison_table(context, term_options, context.references[0])
    assert term_aggregates.build_equivalent_spread_table(table)["spread"] == pytest.approx([4.5**0.5, 0])
    assert term_aggregates.build_variable_term_table(table)["term"] == ["cartridge"]


def test_names_and_the_order_of_import_change_no_value(workspace):
    add_printer_manual(workspace)
    add_texts(workspace, {"a": INCONSISTENT_OUTPUT}, name="u", sources=SOURCES)
    run_jobs(workspace)
    add_texts(workspace, {}, {"z": HUMAN_TRANSLATION}, name="u")
    run_jobs(workspace)
    first, second = (
        [list(row.values())[1:] for row in get_cli_rows(workspace, "report", n, "alignments")] for n in "tu"
    )
    assert first == second
    assert len(first) > 80


def test_a_noun_and_a_verb_are_two_terms():
    lines = [
        "You can print the page.",
        "The print is faint.",
        "I didn't print it.",
        "Two prints are ready.",
    ] * 3
    actual = {candidate.term: len(candidate.spans) for candidate in extract_candidates(lines, "en")}
    assert (actual["print (noun)"], actual["print (verb)"]) == (6, 6)
    assert not {"didn", "did", "two"} & set(actual)


def test_german_terms_join_their_inflections():
    lines = ["Der schwarze Pfeffer liegt im Haus.", "Mit schwarzem Pfeffer würzt man in den Häusern."]
    actual = {candidate.term: len(candidate.spans) for candidate in extract_candidates(lines, "de")}
    assert actual == {"Haus": 2, "Pfeffer": 2, "schwarze Pfeffer": 2}


def test_german_nouns_in_lower_case_are_no_verbs():
    forms = ["haus", "häuser", "baum", "bäume", "zwiebeln", "spielen", "muss"]
    assert lemmatize_forms(forms, "de") == ["haus", "haus", "baum", "baum", "zwiebel", "spielen", "müssen"]


def test_keyness_is_the_ratio_per_million_plus_one():
    assert compute_keyness(5, 9.0, 10_000) == pytest.approx(501 / 10)


def extract_equivalent(source, term, text, *pairs, others=()):
    """Return the equivalent of `term` in `text`, given alignment links as word `pairs`."""

    def build_occurrence(number, source, text, pairs):
        links = [(source.index(a), source.index(a) + len(a), text.index(b), text.index(b) + len(b)) for a, b in pairs]
        return TermOccurrence(1, number, source, source.index(term), source.index(term) + len(term), text, links)

    other_occurrences = [build_occurrence(n, term, word, [(term, word)]) for n, word in enumerate(others, 1)]
    return EquivalentExtractor(LanguagePair("en", "de")).extract_equivalents(
        [build_occurrence(0, source, text, pairs), *other_occurrences]
    )[0]


def test_an_equivalent_is_the_terms_own_part_of_a_compound():
    links = ("water", "Wassertank"), ("tank", "Wassertank")
    assert extract_equivalent("the water tank", "tank", "der Wassertank", *links).form == "Tank"
    assert extract_equivalent("the water tank", "water tank", "der Wassertank", *links).form == "Wassertank"


def test_a_verb_keeps_its_particle_and_a_noun_loses_its_article():
    actual = extract_equivalent("Insert the filter.", "Insert", "Setzen Sie den Filter ein.", ("Insert", "Setzen"))
    assert (actual.lemma, actual.form) == ("einsetzen", "Setzen … ein")
    assert extract_equivalent("a lid", "lid", "mit dem Deckel", ("lid", "dem"), ("lid", "Deckel")).form == "Deckel"


def test_a_spurious_link_is_overridden_only_by_a_frequent_equivalent_in_the_text():
    frequent_equivalents = ["Deckel"] * 3
    assert (
        extract_equivalent("a red lid", "lid", "ein roter Deckel", ("lid", "roter"), others=frequent_equivalents).form
        == "Deckel"
    )
    assert (
        extract_equivalent("a red lid", "lid", "eine rote Klappe", ("lid", "Klappe"), others=frequent_equivalents).form
        == "Klappe"
    )


def test_a_frequent_equivalent_aligned_to_another_word_is_not_reassigned():
    links = ("lid", "Klappe"), ("cover", "Deckel")
    actual = extract_equivalent(
        "a lid, and under it a cover", "lid", "Klappe, darunter Deckel", *links, others=["Deckel"] * 3
    )
    assert actual.form == "Klappe"


def test_an_unknown_word_is_flagged_and_a_new_compound_is_not():
    assert extract_equivalent("lid", "lid", "Flurbquax", ("lid", "Flurbquax")).mark == "unknown word"
    assert extract_equivalent("lid", "lid", "Zwiebeldeckel", ("lid", "Zwiebeldeckel")).mark is None


ENGLISH = ["The printer is new.", "I bought a printer.", "The printer is broken.", "We repair the printer."]
ENGLISH += ["My printer is cheap.", "The house is new.", "I bought a house.", "We repair the house."]
CHINESE = ["打印机是新的。", "我买了打印机。", "打印机坏了。", "我们修理打印机。", "我的打印机很便宜。"]
CHINESE += ["房子是新的。", "我买了房子。", "我们修理房子。"]
THAI = ["เครื่องพิมพ์ใหม่", "ฉันซื้อเครื่องพิมพ์", "เครื่องพิมพ์เสีย", "เราซ่อมเครื่องพิมพ์", "เครื่องพิมพ์ของฉันถูก"]
THAI += ["บ้านใหม่", "ฉันซื้อบ้าน", "เราซ่อมบ้าน"]


@pytest.mark.parametrize(
    ("pair", "sources", "targets", "term", "equivalent"),
    [
        ("en-zh", ENGLISH, CHINESE, "printer", "打印机"),
        ("zh-en", CHINESE, ENGLISH, "打印机", "printer"),
        ("en-th", ENGLISH, THAI, "printer", "เครื่องพิมพ์"),
        ("th-en", THAI, ENGLISH, "เครื่องพิมพ์", "printer"),
    ],
)
def test_scripts_without_spaces(workspace, pair, sources, targets, term, equivalent):
    add_texts(workspace, {"a": targets}, pair=pair, sources=sources)
    run_jobs(workspace)
    occurrences, _, agreement, consistency = get_term_statistics(workspace, term, "a")
    assert (occurrences, agreement) == (5, None)
    assert consistency >= (0.8 if pair == "th-en" else 1)  # Thai segmentation is inferred from only 8 lines
    assert build_equivalent_table(build_context(workspace), term)["equivalent"][0] == equivalent


def test_a_czech_case_that_the_dictionary_lacks_joins_its_noun():
    assert get_lexicon("cs").get_lemma("dezinfekci") == get_lexicon("cs").get_lemma("dezinfekce")
