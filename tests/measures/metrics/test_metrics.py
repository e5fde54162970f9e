import math
import random

import jiwer
import numpy as np
import pytest
import Stemmer
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.translate.meteor_score import meteor_score
from nltk.translate.nist_score import corpus_nist
from sacrebleu import BLEU, CHRF, TER

from mtassay.measures.metrics import METRICS
from mtassay.measures.metrics.metric import ReferenceComparison, References
from mtassay.measures.metrics.scoring import compute_segment_statistics
from mtassay.measures.metrics.ter import compute_ter_edits
from mtassay.measures.metrics.ter_search import EDIT_KINDS
from mtassay.measures.text.tokens import Texts
from mtassay.measures.text.wordnet import read_wordnet
from tests.support.corpora import require_corpus
from tests.support.files import read_text_lines

WORDS = ["the", "The", "cat", "cats", "sat", "on,", "(a)", "mat.", "3.5", "über", "!", "running", "runs"]
SENTENCE = st.lists(st.sampled_from(WORDS), max_size=14).map(" ".join)
NON_EMPTY_SENTENCE = SENTENCE.filter(bool)
ROWS = st.lists(st.tuples(SENTENCE, NON_EMPTY_SENTENCE, SENTENCE, SENTENCE), min_size=1, max_size=4)
SACREBLEU_METRICS = {"bleu": BLEU(), "chrf": CHRF(), "chrf_pp": CHRF(word_order=2), "ter": TER()}


def compute_statistics(name, output, *references, language="en", wordnet=None):
    return compute_segment_statistics([output], References(references, language, wordnet), [METRICS[name]])[name][:, 0]


def compute_corpus_score(name, output, *references, **options):
    return METRICS[name].compute_score(np.nansum(compute_statistics(name, output, *references, **options), axis=1))


def compute_segment_scores(name, output, *references, **options):
    return METRICS[name].score_segments(compute_statistics(name, output, *references, **options)).tolist()


def get_edits(output, reference):
    edit_arrays = compute_ter_edits(
        ReferenceComparison(Texts([output], "en"), References([[reference]], "en"), np.array([0]))
    )
    spans = zip(
        edit_arrays.kind,
        edit_arrays.output_start,
        edit_arrays.output_end,
        edit_arrays.reference_start,
        edit_arrays.reference_end,
        strict=True,
    )
    return [(EDIT_KINDS[edit_type], output[a:b], reference[c:d]) for edit_type, a, b, c, d in spans]


@pytest.mark.parametrize("name", SACREBLEU_METRICS)
@given(rows=ROWS)
def test_scores_match_sacrebleu_with_several_references(name, rows):
    output, *references = map(list, zip(*rows, strict=True))
    absent_as_none = [[line or None for line in lines] for lines in references]
    assert compute_corpus_score(name, output, *references) == pytest.approx(
        SACREBLEU_METRICS[name].corpus_score(output, absent_as_none).score
    )
    sentence_metric = BLEU(effective_order=True) if name == "bleu" else SACREBLEU_METRICS[name]
    expected = [sentence_metric.sentence_score(row[0], [s for s in row[1:] if s]).score for row in rows]
    assert compute_segment_scores(name, output, *references) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(40))
def test_ter_matches_sacrebleu_at_the_limits_of_its_search(seed):
    """A small vocabulary reaches the shift candidate limit, and unequal lengths exceed the beam width."""
    rng = random.Random(seed)
    vocabulary = [f"w{n}" for n in range(rng.choice([2, 4, 12, 80]))]
    reference = rng.choices(vocabulary, k=rng.choice([8, 30, 70, 130]))
    output = reference[rng.choice([0, 0, 35, len(reference) - 1]) :] + rng.choices(vocabulary, k=rng.choice([0, 0, 40]))
    for _ in range(3):
        start = rng.randrange(len(output) + 1)
        block, output = output[start : start + 4], output[:start] + output[start + 4 :]
        index = rng.randrange(len(output) + 1)
        output[index:index] = block
    output, reference = " ".join(output), " ".join(reference)
    assert compute_corpus_score("ter", [output], [reference]) == pytest.approx(
        TER().sentence_score(output, [reference]).score
    )


@pytest.mark.parametrize(
    ("language", "tokenizer", "output", "reference"),
    [
        ("zh", "zh", "他在2020年买了三本Python书。", "他于2020年买了3本python书。"),
        ("ja", "ja-mecab", "私は昨日東京へ行きました。", "昨日、私は東京に行きました。"),
        ("ko", "ko-mecab", "나는 어제 서울에 갔습니다.", "어제 나는 서울로 갔습니다."),
        ("th", "char", "ฉันชอบกินข้าวมาก", "ฉันชอบทานข้าว"),
    ],
)
def test_the_target_language_picks_the_tokenizer(language, tokenizer, output, reference):
    bleu = BLEU(tokenize=tokenizer)
    tokenized_output, tokenized_reference = bleu.tokenizer(output), bleu.tokenizer(reference)
    expected = {
        "bleu": bleu.corpus_score([output], [[reference]]).score,
        "ter": TER().sentence_score(tokenized_output, [tokenized_reference]).score,
        "wer": 100 * jiwer.wer(tokenized_reference, tokenized_output),
    }
    assert {n: compute_corpus_score(n, [output], [reference], language=language) for n in expected} == pytest.approx(
        expected
    )
    signature = METRICS["bleu"].format_signature(References([[reference]], language))
    assert signature.partition("|version:")[0] == str(bleu.get_signature()).partition("|version:")[0]


@pytest.mark.parametrize("name", SACREBLEU_METRICS)
def test_signatures_match_sacrebleu(name):
    SACREBLEU_METRICS[name].corpus_score(["a"], [["a"], ["b"]])
    actual = METRICS[name].format_signature(References([["a"], ["b"]], "de"))
    assert str(SACREBLEU_METRICS[name].get_signature()).split("|version")[0] + "|version:mtassay-0.1.0" == actual


def test_a_blank_reference_is_absent():
    texts = ["the cat sat on"], ["the cat sat on the mat in the sun today"], [""]
    assert compute_corpus_score("bleu", *texts) == pytest.approx(
        100 * math.exp(1 - 10 / 4)
    )  # only the brevity penalty applies
    assert compute_corpus_score("ter", *texts) == pytest.approx(60)


def test_a_segment_without_a_reference_or_a_translation_is_not_scored():
    assert np.isnan(compute_statistics("ter", ["a", "b", None], ["a", " ", "c"])[0]).tolist() == [False, True, True]


def test_an_empty_output_is_scored():
    assert compute_corpus_score("ter", [""], ["hello world foo"]) == 100
    assert get_edits("", "hello world foo") == [("deletion", "", word) for word in ("hello", "world", "foo")]
    for name in ("bleu", "chrf", "chrf_pp", "nist", "meteor", "f_measure", "length_ratio"):
        assert compute_corpus_score(name, ["", ""], ["hello world foo", "bar"]) == 0


def test_ter_can_exceed_100():
    assert compute_corpus_score("ter", ["hello hello the a dog"], ["jumps dog lazy the"]) == 125


def test_segment_bleu_uses_the_orders_that_exist():
    assert compute_segment_scores("bleu", ["hello world"], ["hello world"]) == [100]


def test_one_wrong_chinese_character_in_ten():
    assert compute_corpus_score("ter", ["今天我们一起去看电视"], ["今天我们一起去看电影"], language="zh") == 10


def test_displayed_edits_are_not_limited_by_the_beam_width():
    words = [f"w{n}" for n in range(244)]
    output, reference = " ".join(words[40:]), " ".join(words)
    expected = TER().sentence_score(output, [reference])
    assert expected.num_edits > 40
    assert compute_corpus_score("ter", [output], [reference]) == pytest.approx(expected.score)
    assert get_edits(output, reference) == [("deletion", "", word) for word in words[:40]]


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("One two extra three four five", ("insertion", "extra", "")),
        ("one two four five", ("deletion", "", "three")),
        ("one two Drei four five", ("substitution", "Drei", "three")),
        ("four five one two three", ("shift", "four five", "four five")),
    ],
)
def test_edit_types_are_relative_to_the_output(output, expected):
    assert get_edits(output, "one two three four five") == [expected]


@given(output=SENTENCE, reference=NON_EMPTY_SENTENCE)
def test_edits_add_up_to_ter(output, reference):
    assert len(get_edits(output, reference)) == TER().sentence_score(output, [reference]).num_edits


@settings(max_examples=60)
@given(seed=st.integers(0, 10**6), size=st.sampled_from([1, 5, 63, 64, 65, 128, 200]))
def test_wer_matches_jiwer(seed, size):
    rng = random.Random(seed)
    output, reference = (" ".join(rng.choices("abcde", k=k)) for k in (rng.randint(1, 200), size))
    assert compute_corpus_score("wer", [output], [reference]) == pytest.approx(100 * jiwer.wer(reference, output))


@given(rows=st.lists(st.tuples(*[st.lists(st.sampled_from("abcd"), min_size=5, max_size=15)] * 2), min_size=1))
def test_nist_matches_nltk_with_one_reference(rows):
    output, reference = ([" ".join(row[side]) for row in rows] for side in (0, 1))
    expected = corpus_nist([[row[1]] for row in rows], [row[0] for row in rows])
    assert compute_corpus_score("nist", output, reference) == pytest.approx(expected)


def test_nist_with_two_references_matches_manual_calculation():
    # In 6 reference words, "a" occurs twice, and "b" and "a b" once. The mean reference length is 3.
    precision = (math.log2(6 / 2) + math.log2(6 / 1)) / 2 + math.log2(2 / 1) / 1
    assert compute_corpus_score("nist", ["a b"], ["a b"], ["a c d e"]) == pytest.approx(precision * 0.5)


def test_f_measure_and_length_ratio_matches_manual_calculation():
    texts = ["the the cat ran."], ["the cat sat down now."]
    assert compute_corpus_score("f_measure", *texts) == pytest.approx(100 * 2 * 3 / (5 + 6))
    assert compute_corpus_score("length_ratio", *texts) == pytest.approx(5 / 6)


class SnowballStemmer:
    stem = staticmethod(Stemmer.Stemmer("en").stemWord)


class EmptyWordNet:
    def synsets(self, word):
        return []


@given(rows=ROWS)
def test_meteor_matches_nltk_without_synonyms(rows):
    tokenize = BLEU().tokenizer
    expected = [
        100
        * meteor_score(
            [tokenize(s).split() for s in row[1:] if s],
            tokenize(row[0]).split(),
            str.lower,
            SnowballStemmer,
            EmptyWordNet(),
        )
        for row in rows
    ]
    assert compute_segment_scores("meteor", *map(list, zip(*rows, strict=True))) == pytest.approx(expected)


def test_meteor_uses_lemmas_where_there_is_no_stemmer():
    assert compute_statistics("meteor", ["hiše"], ["hiša"], language="sl")[0] == 1
    assert "stem:simplemma" in METRICS["meteor"].format_signature(References([["a"]], "sl"))


def test_meteor_matches_synonyms_given_a_wordnet(tmp_path):
    entries = {
        "adj": "big a 1 0 1 0 001\nlarge a 1 0 1 0 001\n",
        "noun": "car n 1 0 1 0 007\nauto n 1 0 1 0 007\n",
    }
    for part in ("noun", "verb", "adj", "adv"):
        (tmp_path / f"index.{part}").write_text("  1 licence\n" + entries.get(part, ""))
    wordnet, texts = read_wordnet(tmp_path), (["two big cars"], ["two large autos"])
    assert compute_corpus_score("meteor", *texts, wordnet=wordnet) == pytest.approx(100 * (1 - 0.5 / 27))
    assert compute_corpus_score("meteor", *texts) == pytest.approx(100 / 3 * 0.5)
    assert "syn:wordnet" in METRICS["meteor"].format_signature(References([["a"]], "en", wordnet))


WMT23_TER = {
    "AIRC": 63.6130, "GPT4-5shot": 44.6123, "Lan-BridgeMT": 47.6130, "NLLB_Greedy": 59.9971,
    "NLLB_MBR_BLEU": 60.4072, "ONLINE-A": 44.1819, "ONLINE-B": 45.5365, "ONLINE-G": 44.6123,
    "ONLINE-M": 46.8708, "ONLINE-W": 41.0859, "ONLINE-Y": 44.9184, "ZengHuiMT": 51.9567,
}  # fmt: skip


def test_ter_of_wmt23_is_what_the_sacrebleu_command_gives():
    directory = require_corpus("wmt23-en-de")
    reference = read_text_lines(directory / "references/en-de.refA.txt")
    actual = {
        n: compute_corpus_score("ter", read_text_lines(directory / f"system-outputs/en-de/{n}.txt"), reference)
        for n in WMT23_TER
    }
    assert actual == pytest.approx(WMT23_TER, abs=5e-5)
