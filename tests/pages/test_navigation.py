"""Browser tests that navigate the result pages and check their values against sacrebleu."""

import pytest
import sacrebleu
from playwright.sync_api import expect

from mtassay.measures.text.tokens import Texts
from mtassay.measures.text.words import tokenize_words
from mtassay.queries.scores.verification import import_lexical_diversity
from tests.support.files import SAMPLE_TEXTS, read_text_lines

REFERENCE = read_text_lines(SAMPLE_TEXTS / "reference.de.txt")
OUTPUTS = {path.stem: read_text_lines(path) for path in (SAMPLE_TEXTS / "systems").iterdir()}


def compute_expected_chrf(system, domain=None):
    domain_mask = [domain in (None, line.split("\t")[0]) for line in read_text_lines(SAMPLE_TEXTS / "documents.tsv")]
    output, reference = (
        [t for t, k in zip(lines, domain_mask, strict=True) if k] for lines in (OUTPUTS[system], REFERENCE)
    )
    return sacrebleu.corpus_chrf(output, [reference]).score


def navigate_to_page(session, group, page):
    session.page.get_by_test_id("stHeader").get_by_text(group, exact=True).last.click()
    session.page.get_by_role("menuitem", name=page, exact=True).click()
    expect(session.page.locator("h1")).to_have_text(page)
    return session.wait_until_idle()


def test_from_the_leaderboard_to_the_segments(sample_server, create_session):
    session = create_session(sample_server).open(metric="chrf")
    best_system = max(OUTPUTS, key=compute_expected_chrf)
    expect(session.main).to_contain_text("A language model wrote its source texts")
    expect(session.main.locator(".aside", has_text="on chrF").last).to_contain_text(best_system)
    expect(session.main.get_by_test_id("stVegaLiteChart")).to_contain_text(f"{compute_expected_chrf(best_system):.1f}")
    displayed_scores = {row["system"]: float(row["chrf"]) for row in session.get_table_rows() if row["chrf"]}
    assert displayed_scores == pytest.approx({system: compute_expected_chrf(system) for system in OUTPUTS})

    session.choose("Domains", "recipes")
    assert session.get_query_parameters()["domain"] == ["recipes"]
    navigate_to_page(session, "Results", "Compare").choose("System A", "t5-small").choose("System B", "flan-t5-small")
    session.choose("Metric", "chrF")
    difference = compute_expected_chrf("t5-small", "recipes") - compute_expected_chrf("flan-t5-small", "recipes")
    expect(session.main.locator(".answer")).to_contain_text(f"t5-small beats flan-t5-small by {difference:.1f} on chrF")

    navigate_to_page(session, "Results", "Overview").choose("Rank by", "chrF")
    session.main.locator(".mark-symbol path").first.click()
    expect(session.page.locator("h1")).to_have_text("Segments")
    session.wait_until_idle()
    (system,) = session.get_query_parameters()["show"]
    first_card = session.main.locator(".card").first
    number = int(first_card.locator("header").inner_text().split()[1])
    expect(first_card).to_contain_text(REFERENCE[number - 1])
    score = sacrebleu.sentence_chrf(OUTPUTS[system][number - 1], [REFERENCE[number - 1]]).score
    expect(first_card).to_contain_text(f"chrF {score:.1f}")

    session.main.get_by_role("button", name="Page 2").click()
    session.wait_until_idle()
    expect(first_card.locator("header")).not_to_contain_text(f"Segment {number} ")
    session.main.get_by_label("Search", exact=True).fill("no such words")
    session.page.keyboard.press("Enter")
    expect(session.main.locator(".answer")).to_have_text("No segment matches.")


def test_diversity_matches_the_lexical_diversity_package(sample_server, create_session):
    tokens = tokenize_words(Texts(REFERENCE, "de"))
    text = [word for line in range(len(REFERENCE)) for word in tokens.get_line_tokens(line)]
    row = create_session(sample_server).open("diversity", testset="sample").get_table_rows()[0]
    assert (row["system"], float(row["mtld"])) == ("reference", pytest.approx(import_lexical_diversity().mtld(text)))
