"""Tests of the translatability index formula, its weights and its command."""

from itertools import combinations

import docx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtassay.measures.arrays import compute_offsets
from mtassay.measures.translatability.disagreement import compute_disagreement
from mtassay.measures.translatability.fitting import MIN_PRIOR_FRACTION, RatedSegments, fit_weights
from mtassay.measures.translatability.rule_matching import get_rules, match_rules
from mtassay.measures.translatability.scoring import SentenceFeatures, classify_suitability, load_default_weights
from mtassay.queries.translatability.text_scoring import score_texts
from tests.support.corpora import require_corpus
from tests.support.files import ROOT
from tests.support.workspaces import get_cli_rows, run_cli

PRE_EDITS = {
    "en": (
        "Before using the coffee machine water tank (if fitted), which is hidden behind the cover, make sure "
        "that it has been cleaned and that they have not switched it off, as this may damage it.",
        "The water tank is behind the cover. Clean the tank before use. The machine must be on.",
    ),
    "de": (
        "Dass er die von seinem seit Jahren dort arbeitenden Kollegen geprüfte Maschine eben doch allein "
        "repariert hat, liegt ja wohl daran, dass sie ihm gerade erst (leider) damit gedroht hatten, ihn zu "
        "entlassen, und dass er also Angst hatte.",
        "Ein Kollege hat die Maschine geprüft. Paul hat die Maschine repariert. Paul hatte Angst.",
    ),
    "fr": (
        "Avant de remplir le réservoir (en option), qui se trouve derrière le couvercle, vérifiez - c'est "
        "important - que la machine est propre, sèche et débranchée, sinon elle risque de tomber en panne !",
        "Nettoyez la machine. Débranchez la machine. Remplissez le réservoir.",
    ),
}


def build_weights(language, **weight_by_rule):
    return np.array([weight_by_rule.get(rule.name, 0.0) for rule in get_rules(language)])


def test_a_sentence_starts_at_7_and_stops_at_1_and_english_takes_the_mean():
    scored_texts = score_texts(
        {"d": ["Go. Is it red, green, or blue?", "a, " * 20 + "b."]},
        "en",
        frozenset(),
        build_weights("en", comma=0.5, question=1),
    )
    assert scored_texts.line_index.ti.tolist() == [(7 + 5) / 2, 1]
    assert scored_texts.document_index.ti[0] == pytest.approx((7 + 5 + 1) / 3)
    costs = dict(
        zip(scored_texts.build_table("reason")["rule"], scored_texts.build_table("reason")["cost"], strict=True)
    )
    assert list(costs.items()) == [("comma", pytest.approx(7 / 3)), ("question", pytest.approx(1 / 3))]


def test_length_counts_by_itself_and_against_the_documents_mean():
    lines = ["word " * 40, "word " * 4, "word " * 4, "word " * 40]
    counts = SentenceFeatures.from_rule_matches(match_rules(lines, "en"), np.array([0, 0, 0, 1])).match_counts[:, :3]
    assert counts.tolist() == [[35, 10, 40 - 16 - 10], [0, 0, 0], [0, 0, 0], [35, 10, 0]]


def test_a_german_document_also_has_a_score_as_a_whole():
    lines = [
        "Dass Paul morgen mit dem Auto in die Stadt fährt, ist gut.",
        "Anna bleibt halt mit dem Hund im Haus.",
    ]
    document_scores = score_texts({"d": lines}, "de", frozenset(), build_weights("de", comma=1)).document_index
    # The mean of 10 words per sentence is 2 over the limit; half start with "dass", and half have a particle.
    text = 7 - 2 * 0.07 - 1.5 / 2 - 1.5 / 2
    assert (document_scores.sentence_ti[0], document_scores.text_ti[0]) == pytest.approx((6.5, text))
    assert document_scores.ti[0] == pytest.approx((6.5 + text) / 2) == 7 - document_scores.penalties.sum()


def test_verdicts():
    assert list(map(classify_suitability, [5, 4.996, 4.99, 4, 3.99, np.nan])) == [
        *["suitable"] * 2,
        *["conditionally suitable"] * 2,
        "not suitable",
        None,
    ]


@pytest.mark.parametrize("language", PRE_EDITS)
def test_a_pre_edit_raises_the_score(language):
    before, after = score_texts(dict(enumerate([text] for text in PRE_EDITS[language])), language).document_index.ti
    assert before < 5 < 6 < after
    assert (load_default_weights(language) > 0).all()


def test_the_fit_recovers_known_weights_and_keeps_them_positive():
    rng = np.random.default_rng(0)
    violation_counts = rng.poisson(3, (4000, 3)).astype(float)
    quality = -violation_counts @ [2, 1, -1] + rng.normal(size=4000)
    first, second, clamped_weight = fit_weights(
        [RatedSegments(violation_counts, quality)], np.ones(3), regularization=1e-6
    )
    assert first / second == pytest.approx(2, rel=0.15)
    assert clamped_weight == MIN_PRIOR_FRACTION


def test_the_default_weights_and_documented_results_match_the_fitting_script():
    for name in ("wmt23-en-de", "mqm-ted-en-de", "qrev-en-hr", "mlqe-pe-en-de", "fluency-adequacy-fa-en"):
        require_corpus(name)
    from tools.fit_translatability import run_cross_validation

    fitted_weights, results = run_cross_validation()
    assert fitted_weights == pytest.approx(load_default_weights("en"), abs=0.0011)
    docs = (ROOT / "docs" / "translatability.md").read_text()
    assert all(f"| {' | '.join(row)} |" in docs for row in results)


@given(st.lists(st.tuples(st.integers(0, 2), st.lists(st.integers(0, 5), max_size=6)), max_size=9))
def test_disagreement_matches_a_naive_pairwise_comparison(texts):
    segments = np.array([segment for segment, _ in texts], np.int32)
    ids = np.array([word for _, text in texts for word in text], np.int32)
    offsets = compute_offsets([len(text) for _, text in texts])
    actual = compute_disagreement(ids, offsets, segments, np.argsort(segments, kind="stable"), 3)
    for segment in range(3):
        pairs = list(combinations([set(text) for text_segment, text in texts if text_segment == segment], 2))
        sizes = sum(len(a) + len(b) for a, b in pairs)
        expected = sum(len(a ^ b) for a, b in pairs) / sizes if sizes else np.nan
        assert actual[segment] == pytest.approx(expected, nan_ok=True)


def test_the_command_scores_a_directory_and_needs_no_workspace(workspace, tmp_path):
    (directory := tmp_path / "texts").mkdir()
    hard_text, easy_text = PRE_EDITS["de"]
    (directory / "hard.txt").write_text(hard_text, "utf-16")
    document = docx.Document()
    document.add_paragraph(easy_text[:6]).add_run(easy_text[6:])
    document.save(directory / "easy.docx")
    result_rows = get_cli_rows(workspace, "translatability", directory, "--lang", "DE")
    assert [(row["document"], row["verdict"], row["sentences"]) for row in result_rows] == [
        ("easy.docx", "suitable", 3),
        ("hard.txt", "not suitable", 1),
    ]
    notes = run_cli(workspace, "translatability", directory, "--lang", "de").err
    assert notes.startswith("What most often makes these 2 documents hard to translate")
    assert "Write shorter sentences" in notes
    assert "1994" in notes
    assert not workspace.directory.exists()


def test_the_command_gives_a_row_for_each_line_and_takes_a_glossary(workspace, tmp_path):
    text, terms = tmp_path / "text.txt", tmp_path / "terms.txt"
    text.write_text("Open the flurbo.\n\nOpen the door.\n")
    terms.write_text("flurbo\n")
    command = ("translatability", text, "--lang", "en", "--per")
    first, blank, last = get_cli_rows(workspace, *command, "segment")
    assert (first["ti"] < 7, blank["ti"], last["segment"], last["ti"]) == (True, None, 3, 7)
    assert get_cli_rows(workspace, *command, "word") == [{"word": "flurbo", "kind": "word", "occurrences": 1}]
    assert get_cli_rows(workspace, *command, "segment", "--glossary", terms)[0]["ti"] == 7


def test_the_command_reports_language_neutral_rules_and_invalid_input(workspace, tmp_path):
    (text := tmp_path / "text.txt").write_text("门开着。", "utf-8")
    assert "language-neutral" in run_cli(workspace, "translatability", text, "--lang", "zh").err
    assert "--lang" in run_cli(workspace, "translatability", text, fails=True).err
    text.write_text("\n")
    assert "no text" in run_cli(workspace, "translatability", text, "--lang", "en", fails=True).err
