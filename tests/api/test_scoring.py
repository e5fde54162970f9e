import re

import numpy as np
import pandas as pd
import pytest
import sacrebleu

import mtassay
from tests.support.files import SAMPLE_TEXTS, read_text_lines
from tests.support.workspaces import get_cli_rows

REFERENCE = read_text_lines(SAMPLE_TEXTS / "reference.de.txt")
SYSTEMS = {name: read_text_lines(SAMPLE_TEXTS / "systems" / f"{name}.txt") for name in ("t5-small", "flan-t5-base")}
TEXTS = ["a b c d", "e f g h", "i j k l"]


@pytest.mark.parametrize(
    ("pair", "tokenizer", "hypotheses", "references"),
    [
        ("en-de", "13a", SYSTEMS["t5-small"][:60], [REFERENCE[:60], SYSTEMS["flan-t5-base"][:60]]),
        ("en-de", "13a", ["a b c d\n", "e f-\ng\nh i", "", "j\tk \0 l"], [["a b c d", "e fg h i\n", "x", "j k l"]]),
        ("en-zh", "zh", ["我们明天下午去北京。", "你好啊"], [["我们今天下午去北京。", "你好"]]),
    ],
)
def test_scores_equal_sacrebleus(pair, tokenizer, hypotheses, references):
    expected = {
        "bleu": sacrebleu.corpus_bleu(hypotheses, references, tokenize=tokenizer).score,
        "chrf": sacrebleu.corpus_chrf(hypotheses, references).score,
        "chrf_pp": sacrebleu.corpus_chrf(hypotheses, references, word_order=2).score,
    }
    if tokenizer == "13a":
        expected["ter"] = sacrebleu.corpus_ter(hypotheses, references).score
    scores = mtassay.score_corpus(hypotheses, references, pair=pair, metrics=list(expected))
    assert scores == pytest.approx(expected)
    assert set(map(type, scores.values())) == {float}


@pytest.mark.parametrize("convert", [tuple, np.array, iter, lambda texts: pd.Series(texts, index=[7, 2, 5])])
def test_any_ordered_collection_is_accepted(convert):
    assert mtassay.score_corpus(convert(TEXTS), [convert(TEXTS)], pair="en-de", metrics=["chrF++"]) == {"chrf_pp": 100}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"hypotheses": "a b c"}, "hypotheses must be a list of strings"),
        ({"hypotheses": set(TEXTS)}, "hypotheses must be a list of strings"),
        ({"hypotheses": pd.DataFrame({"a": TEXTS})}, "not a value of type DataFrame"),
        ({"hypotheses": []}, "hypotheses is empty"),
        ({"hypotheses": [TEXTS]}, "hypotheses[0] must be a string"),
        ({"hypotheses": ["a", None, "c"]}, "hypotheses[1] must be a string, not None"),
        ({"hypotheses": pd.Series(["a", "b", None])}, "hypotheses[2] must be a string, not nan"),
        ({"hypotheses": ["a", "\udc80", "c"]}, "hypotheses[1] has a surrogate"),
        ({"references": TEXTS}, "Pass [reference]"),
        ({"references": []}, "references is empty"),
        ({"references": [[text] for text in TEXTS]}, "one for each segment"),
        ({"references": [TEXTS, TEXTS[:2]]}, "length of references[1] is 2, and that of hypotheses is 3"),
        ({"references": [["", " ", ""]]}, "references is blank"),
        ({"metrics": "bleu"}, "metrics must be a list"),
        ({"metrics": ["blue"]}, "metrics: There is no metric named 'blue'"),
        ({"metrics": []}, "metrics: The list is empty"),
        ({"pair": "german"}, "pair: 'german' is not a language pair"),
        ({"pair": ("en", "de")}, "pair must be a string"),
    ],
)
def test_an_invalid_argument_is_named(arguments, message):
    with pytest.raises(mtassay.InputError, match=re.escape(message)):
        mtassay.score_corpus(**{"hypotheses": TEXTS, "references": [TEXTS], "pair": "en-de"} | arguments)


def test_a_segment_without_a_reference_is_left_out_with_a_warning():
    with pytest.warns(UserWarning, match="left out: 1"):
        assert mtassay.score_corpus(TEXTS, [[*TEXTS[:2], ""]], pair="en-de", metrics=["ter"]) == {"ter": 0}


def test_a_comparison_equals_the_significance_report(sample):
    frame = mtassay.compare_systems(pd.DataFrame(SYSTEMS), [REFERENCE], pair="en-de", metrics=["bleu"])
    flags = ["--metric", "bleu", "--resample", "segment", *(part for name in SYSTEMS for part in ("--system", name))]
    (row,) = frame.to_dict("records")
    assert [row] == get_cli_rows(sample, "report", "sample", "significance", *flags)
    bleu_a, bleu_b = (sacrebleu.corpus_bleu(SYSTEMS[row[key]], [REFERENCE]).score for key in ("system_a", "system_b"))
    assert row["delta"] == pytest.approx(bleu_a - bleu_b)
    assert frame.attrs["notes"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"systems": [TEXTS, TEXTS]}, "systems must be a dict"),
        ({"systems": {"a": TEXTS}}, "at least 2 systems"),
        ({"systems": {"a": TEXTS, 2: TEXTS}}, "Each key of systems must be a string"),
        ({"systems": {"a": TEXTS, "b": TEXTS[1:]}}, "length of systems['b'] is 2"),
        ({"test": "t-test"}, "test must be one of 'auto', 'bootstrap', 'randomisation'"),
        ({"resample": "document"}, "needs documents"),
    ],
)
def test_an_invalid_comparison_is_rejected(arguments, message):
    valid_arguments = {"systems": {"a": TEXTS, "b": TEXTS}, "references": [TEXTS], "pair": "en-de"}
    with pytest.raises(mtassay.InputError, match=re.escape(message)):
        mtassay.compare_systems(**valid_arguments | arguments)
