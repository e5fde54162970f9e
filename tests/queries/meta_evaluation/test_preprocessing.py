"""Tests of scores under each preprocessing setting, against sacrebleu, jiwer and nltk on naively preprocessed text."""

import unicodedata
from collections import Counter

import jiwer
import numpy as np
import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.translate.nist_score import corpus_nist
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a
from scipy import stats

from mtassay.measures.metrics.bleu import BLEU
from mtassay.measures.metrics.preprocessing import tokenize_without_punctuation
from mtassay.measures.text.tokens import Texts
from mtassay.queries.meta_evaluation import preprocessing, ranking_stability
from mtassay.queries.meta_evaluation.preprocessing_correlation import build_setting_agreement_table
from mtassay.queries.summaries.meta_evaluation_summary import describe_best_setting
from tests.support.synthetic_scores import build_score_set, generate_texts
from tests.support.workspaces import add_texts, build_context, get_cli_rows, run_cli

REFERENCE, SYSTEMS = generate_texts(25, {"a": 0.15, "b": 0.4})
REFERENCE[0], SYSTEMS["a"][0] = "„Čaj“, sagte er – für 3,50 €.", "«čaj» sagte Er: für 3,50 €!"


def preprocess_line(line, tokenization, lowercase):
    line = line.lower() if lowercase else line
    tokens = (line if tokenization == "none" else Tokenizer13a()(line)).split()
    punctuation = "".join(
        c for c in line if unicodedata.category(c).startswith("P") and tokenization == "no_punctuation"
    )
    return [token.strip(punctuation) for token in tokens if token.strip(punctuation)]


def compute_expected_scores(lines, references, *setting):
    output_tokens, reference_tokens = (
        [preprocess_line(line, *setting) for line in side] for side in (lines, references)
    )
    output_text, reference_text = (list(map(" ".join, side)) for side in (output_tokens, reference_tokens))
    matches = sum((Counter(a) & Counter(b)).total() for a, b in zip(output_tokens, reference_tokens, strict=True))
    return {
        "wer": 100 * jiwer.wer(reference_text, output_text),
        "f_measure": 200 * matches / sum(map(len, output_tokens + reference_tokens)),
        "bleu": sacrebleu.corpus_bleu(output_text, [reference_text], tokenize="none").score,
        "nist": corpus_nist([[tokens] for tokens in reference_tokens], output_tokens),
    }


def test_every_cell_of_the_table(workspace):
    add_texts(workspace, SYSTEMS, {"ref": REFERENCE})
    result_rows = get_cli_rows(workspace, "report", "t", "preprocessing")
    assert len(result_rows) == 2 * 4 * 6
    for row in result_rows:
        expected = compute_expected_scores(SYSTEMS[row["system"]], REFERENCE, row["tokenisation"], row["lowercase"])
        assert row["score"] == pytest.approx(expected[row["metric"]]), row


@settings(max_examples=100)
@given(st.lists(st.text("aB3 .,-'„“…¿€", max_size=12), min_size=1, max_size=4))
def test_punctuation_is_trimmed_as_strip_does(lines):
    tokens = tokenize_without_punctuation(Texts(lines, "de"))
    assert [tokens.get_line_tokens(n) for n in range(len(lines))] == [
        preprocess_line(line, "no_punctuation", False) for line in lines
    ]


@pytest.mark.parametrize("max_words", [preprocessing.MAX_OUTPUT_WORDS, 100])
def test_the_default_setting_matches_the_scores_table_on_a_slice_with_missing_segments(
    workspace, monkeypatch, max_words
):
    monkeypatch.setattr(preprocessing, "MAX_OUTPUT_WORDS", max_words)
    references = {"ref": ["", *REFERENCE[1:]], "other": ["", "", *generate_texts(23, {}, seed=1)[0]]}
    systems = SYSTEMS | {"b": [*SYSTEMS["b"][:5], None, "", *SYSTEMS["b"][7:]]}
    add_texts(workspace, systems, references, domains=["x"] * 15 + ["y"] * 10)
    scores = {row["system"]: row for row in get_cli_rows(workspace, "report", "t", "scores", "--domain", "x")}
    result_rows = get_cli_rows(workspace, "report", "t", "preprocessing", "--domain", "x")
    default_rows = [row for row in result_rows if (row["tokenisation"], row["lowercase"]) == ("tokenised", False)]
    assert len(default_rows) == 2 * 4
    assert [row["score"] for row in default_rows] == pytest.approx(
        [scores[row["system"]][row["metric"]] for row in default_rows]
    )
    sampled_result = run_cli(workspace, "report", "t", "preprocessing", "--sample")
    assert ("fixed sample" in sampled_result.err) == (max_words == 100)


def test_chinese_is_tokenized_by_character_and_its_punctuation_is_removed(workspace):
    add_texts(workspace, {"a": ["今天天气很好！"]}, {"ref": ["今天天气不好。"]}, pair="en-zh")
    result_rows = get_cli_rows(workspace, "report", "t", "preprocessing", "--metric", "wer")
    assert [row["score"] for row in result_rows[::2]] == pytest.approx([100, 200 / 7, 100 / 6])


def test_a_missing_reference_is_reported(workspace):
    add_texts(workspace, SYSTEMS)
    assert "no reference" in run_cli(workspace, "report", "t", "preprocessing", fails=True).err


def test_metrics_across_the_settings(workspace):
    add_texts(workspace, SYSTEMS, {"ref": REFERENCE})
    setting_scores = [
        compute_expected_scores(SYSTEMS["a"], REFERENCE, t, c)
        for t in ("none", "tokenised", "no_punctuation")
        for c in (0, 1)
    ]
    expected = stats.pearsonr(
        [-scores["wer"] for scores in setting_scores], [scores["bleu"] for scores in setting_scores]
    )
    (row,) = (
        preprocessing.build_setting_correlation_table(build_context(workspace), "a", False)
        .filter_rows(down="WER", across="BLEU")
        .to_rows()
    )
    assert (row["value"], row["p_value"], row["n"]) == pytest.approx((*expected, 6))


@pytest.mark.parametrize("max_words", [preprocessing.MAX_OUTPUT_WORDS, 100])
def test_the_setting_most_correlated_with_human_scores_is_found(workspace, monkeypatch, max_words):
    monkeypatch.setattr(preprocessing, "MAX_OUTPUT_WORDS", max_words)
    rates = np.array(
        [
            [
                jiwer.wer(*(" ".join(preprocess_line(line, "no_punctuation", True)) for line in pair))
                for pair in zip(REFERENCE, lines, strict=True)
            ]
            for lines in SYSTEMS.values()
        ]
    )
    rates[:, 3:9] = np.nan
    add_texts(workspace, SYSTEMS, {"ref": REFERENCE}, score_sets=[build_score_set("h", "ab", rates, direction=-1)])
    table = build_setting_agreement_table(build_context(workspace), "h", "segment", "pearson", allow_sampling=False)
    assert describe_best_setting(table).startswith("WER correlates best under “No punctuation, lower case”, at 1.000.")
    blocks = build_setting_agreement_table(build_context(workspace), "h", "block", "pearson", 1, allow_sampling=False)
    assert blocks.filter_rows(metric="WER")["value"] == pytest.approx(table.filter_rows(metric="WER")["value"])


def test_the_order_changes_with_case_and_with_the_reference(workspace):
    uppercase_lines = [line.upper() for line in REFERENCE]
    add_texts(workspace, {"a": SYSTEMS["a"], "loud": uppercase_lines}, {"ref": REFERENCE, "upper": uppercase_lines})
    by_setting = ranking_stability.compare_rankings_by_setting(
        build_context(workspace, references=("ref",), systems=("a", "loud")), BLEU, False
    )
    assert (by_setting.change_table["best"], by_setting.change_table["clear"]) == (["a", "loud"] * 3, [0, 1] * 3)
    by_reference = ranking_stability.compare_rankings_by_reference(build_context(workspace), BLEU).change_table
    assert dict(zip(by_reference["variant"], by_reference["best"], strict=True)) == {
        "All together": "loud",
        "Only ref": "a",
        "Only upper": "loud",
    }
