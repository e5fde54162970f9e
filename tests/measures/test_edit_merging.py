import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mtassay.measures.edit_merging import WhitespaceMask, merge_adjacent_edits
from mtassay.measures.metrics.metric import ReferenceComparison, References
from mtassay.measures.metrics.ter import compute_ter_edits
from mtassay.measures.metrics.ter_search import EDIT_KINDS
from mtassay.measures.substitutions import classify_substitution
from mtassay.measures.text.tokens import Texts
from mtassay.queries.edits.edit_extraction import EditedText


def get_merged_edits(outputs, references, language="fr"):
    comparison = ReferenceComparison(
        Texts(outputs, language), References([references], language), np.arange(len(outputs))
    )
    edits = merge_adjacent_edits(
        compute_ter_edits(comparison), WhitespaceMask.from_texts(outputs), WhitespaceMask.from_texts(references)
    )
    words = EditedText(edits, outputs, [references]).get_edit_texts(edits)
    return [(EDIT_KINDS[edit_type], *pair) for edit_type, pair in zip(edits.kind, words, strict=True)]


@pytest.mark.parametrize(
    ("output", "reference", "expected"),
    [
        # Mutal et al., Table 3
        (
            "les filiales sont autorisées à vérifier certains groupes",
            "les filiales peuvent vérifier certains groupes",
            [("substitution", "sont autorisées à", "peuvent")],
        ),
        (
            "dus aux éléments naturels (inondations)",
            "dus aux forces de la nature (inondations)",
            [("substitution", "éléments naturels", "forces de la nature")],
        ),
        ("a x  y b", "a b", [("insertion", "x  y", "")]),
        ("a b", "a x\u00a0 y b", [("deletion", "", "x\u00a0 y")]),
        ("x b y", "a b c", [("substitution", "x", "a"), ("substitution", "y", "c")]),
        ("", "hello world foo", [("deletion", "", "hello world foo")]),
        ("😀 a x y", "😀 a z", [("substitution", "x y", "z")]),
        ("same words", "Same words", []),
    ],
)
def test_adjacent_edits_are_merged(output, reference, expected):
    assert get_merged_edits([output], [reference]) == expected


def test_a_shift_is_not_merged_with_an_adjacent_edit():
    assert sorted(get_merged_edits(["d e x a b c"], ["y a b c d e"])) == [
        ("shift", "d e", "d e"),
        ("substitution", "x", "y"),
    ]


def test_one_matching_character_separates_two_chinese_edits():
    actual = get_merged_edits(["我甲乙欢丙书"], ["我很喜欢看书"], "zh")
    assert actual == [("substitution", "甲乙", "很喜"), ("substitution", "丙", "看")]


def test_edits_of_different_segments_never_merge():
    assert get_merged_edits(["a x", "y b"], ["a c", "d b"]) == [("substitution", "x", "c"), ("substitution", "y", "d")]


@settings(max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=2, max_size=4))
def test_each_span_between_matching_words_is_one_edit(sizes):
    gaps = [
        (
            " ".join(f"o{index}{n}" for n in range(output_length)),
            " ".join(f"r{index}{n}" for n in range(reference_length)),
        )
        for index, (output_length, reference_length) in enumerate(sizes)
    ]
    anchors = [" ".join(f"k{index}{n}" for n in range(12)) for index in range(len(gaps))]
    output, reference = (" ".join(f"{g[s]} {a}" for g, a in zip(gaps, anchors, strict=True)) for s in (0, 1))
    assert [edit[1:] for edit in get_merged_edits([output], [reference])] == [gap for gap in gaps if any(gap)]


def test_substitutions_are_classified_by_difference_type():
    expected = {
        ("Häuser", "Haus"): "inflection",
        ("den", "dem"): "inflection",
        ("kleinen Häuser,", "kleine Haus"): "inflection",
        ("„Haus“", "haus."): "punctuation",
        ("3,5", "3.5"): "punctuation",
        ("35", "3.5"): "wording",
        ("Gebäude", "Haus"): "wording",
    }
    assert {pair: classify_substitution(*pair, "de") for pair in expected} == expected
    assert classify_substitution("कि", "का", "xx") == "wording"
