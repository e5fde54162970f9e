import itertools
import random
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mtassay.core.languages import LanguagePair
from mtassay.jobs.runner import run_jobs
from mtassay.measures.alignment.aligner import align_translations
from mtassay.measures.alignment.hmm import MAX_NEAR_JUMP, compute_hmm_posteriors
from mtassay.measures.alignment.spelling_similarity import compute_spelling_similarity, encode_spellings
from mtassay.measures.alignment.units import tokenize_units
from tests.support import gold_alignments
from tests.support.corpora import require_corpus
from tests.support.workspaces import add_texts, get_cli_rows


def align_words(sources, targets, pair):
    """Return the alignment links of each line as (source word, target word) pairs."""
    pair = LanguagePair.parse(pair)
    (links,) = align_translations(
        tokenize_units(sources, pair.source, True), [tokenize_units(targets, pair.target, True)], pair
    )
    spans = np.c_[links.source_starts, links.source_ends, links.target_starts, links.target_ends]
    return [
        [(source[a:b], target[c:d]) for a, b, c, d in line_spans]
        for source, target, line_spans in zip(sources, targets, np.split(spans, links.offsets[1:-1]), strict=True)
    ]


def test_the_error_rate_on_english_slovenian(workspace):
    gold = gold_alignments.load_xlwa(require_corpus("xlwa-en-sl"))
    add_texts(workspace, {}, {"human": gold.targets}, pair="en-sl", sources=gold.sources)
    run_jobs(workspace)
    links = get_cli_rows(workspace, "report", "t", "alignments")
    predicted_links = gold_alignments.convert_to_token_links(
        gold, ((r["segment"] - 1, r["source_start"], r["target_start"]) for r in links)
    )
    assert gold_alignments.compute_error_rate(gold, predicted_links) <= 24
    assert gold_alignments.compute_content_word_recall(gold, predicted_links) >= 88


def test_the_error_rate_is_computed_as_published():
    directory = require_corpus("align-en-fr")
    published = gold_alignments.parse_links((directory / "enfr.awesome-align.out").read_text().splitlines(), "-")
    assert gold_alignments.compute_error_rate(gold_alignments.load_hansards(directory), published) == pytest.approx(
        4.1, abs=0.05
    )


def generate_parallel_text(line_count, word_count, seed=1):
    """Generate word-for-word translations in two synthetic languages, with some adjacent words swapped."""
    rng = random.Random(seed)
    words = ["".join(rng.choices("bdfgklmn", k=6)) for _ in range(150)]
    dictionary = {word: "".join(rng.choices("aeiouprstv", k=6)) for word in words}
    sources, targets = [], []
    for _ in range(line_count):
        source = rng.choices(words, k=word_count)
        target = [dictionary[word] for word in source]
        for index in range(0, word_count - 1, 5):
            target[index : index + 2] = target[index + 1], target[index]
        sources.append(" ".join(source))
        targets.append(" ".join(target))
    return sources, targets, dictionary


def test_languages_without_any_word_list_are_learned_from_the_text():
    sources, targets, dictionary = generate_parallel_text(300, 10)
    links = [link for line in align_words(sources, targets, "zu-xh") for link in line]
    assert sum(dictionary[a] == b for a, b in links) >= 0.97 * max(3000, len(links))


def test_a_paragraph_of_20000_words_takes_little_memory():
    sources, targets, dictionary = generate_parallel_text(300, 10)
    long_source, long_target, _ = generate_parallel_text(1, 20_000)
    tracemalloc.start()
    links = align_words(sources + long_source, targets + long_target, "zu-xh")[-1]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 800e6  # the full alignment matrix would have 400 million cells
    assert sum(dictionary[a] == b for a, b in links) > 18_000


def test_a_long_text_is_tokenized_like_its_individual_lines():
    text = tokenize_units([f"Line {number}." for number in range(10_050)], "en")
    assert [text.forms[form] for form in text.ids[text.offsets[-2] :]] == ["line", "10049", "."]
    assert text.starts[-3:].tolist() == [0, 5, 10]


def test_cognates_are_linked_across_scripts():
    (links,) = align_words(["Moscow philosophy students"], ["студенты философии Москвы"], "en-ru")
    assert {("philosophy", "философии"), ("students", "студенты")} <= set(links)


def test_a_compound_is_linked_whole_to_each_of_its_words():
    sources = [
        "the water is cold",
        "the tank is empty",
        "water flows",
        "a tank bursts",
        "the water tank is new",
    ]
    targets = [
        "das Wasser ist kalt",
        "der Tank ist leer",
        "Wasser fließt",
        "ein Tank platzt",
        "der Wassertank ist neu",
    ]
    assert {("water", "Wassertank"), ("tank", "Wassertank")} <= set(align_words(sources, targets, "en-de")[-1])


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(*[st.text(st.sampled_from("ab ß İ.-'’漢字กa\u0301😀\t"), max_size=20)] * 2),
        min_size=1,
        max_size=4,
    ),
    st.sampled_from(["en-de", "zh-en", "fr-th"]),
)
def test_links_are_always_words_of_their_lines(pairs, pair):
    for line in align_words(*zip(*pairs, strict=True), pair):
        assert all(word and word.split() == [word] for link in line for word in link)


@settings(max_examples=25)
@given(st.integers(1, 9), st.integers(1, 3), st.integers(0, 1000))
def test_posteriors_equal_a_sum_over_every_path(state_count, word_count, seed):
    rng = np.random.default_rng(seed)
    weights, null_weights = rng.random((state_count, word_count), np.float32) + 0.01, rng.random(word_count) + 0.01
    near_weights, far_weight = rng.random(2 * MAX_NEAR_JUMP + 1), 0.05

    def get_transition_weight(a, b):
        return far_weight + (near_weights[b - a + MAX_NEAR_JUMP] if abs(b - a) <= MAX_NEAR_JUMP else 0)

    expected, total = np.zeros((state_count + 1, word_count)), 0
    for path in itertools.product(range(state_count + 1), repeat=word_count):
        mass, state = 1.0, 0
        for word, next_state in enumerate(path):
            total_transition_weight = sum(
                get_transition_weight(state, candidate_state) for candidate_state in range(1, state_count + 1)
            )
            mass *= (
                get_transition_weight(state, next_state) / total_transition_weight * weights[next_state - 1, word]
                if next_state
                else null_weights[word]
            )
            state = next_state or state
        expected[path, range(word_count)] += mass
        total += mass
    layout, cells = np.array([[0, state_count, word_count, word_count, 1]]), np.arange(weights.size, dtype=np.int32)
    actual = compute_hmm_posteriors(cells, weights.ravel(), layout, null_weights, near_weights, far_weight)
    assert actual == pytest.approx(expected[1:].ravel() / total, rel=1e-4)


def test_similarity_is_the_proportion_of_common_letters():
    letters = encode_spellings(["philosophy", "filosofi", "garden", "marten"])
    assert compute_spelling_similarity(letters, letters, np.array([0, 2]), np.array([1, 3])) == pytest.approx(
        [1, 8 / 14]
    )
