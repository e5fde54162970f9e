"""Tests of scores by original language, by run and by system family."""

import statistics

import pytest

from mtassay.measures.metrics.bleu import BLEU
from mtassay.queries.scores.ranking import SignificanceOptions
from mtassay.queries.summaries.translationese_summary import describe_mixed_directions, describe_rank_reversals
from mtassay.queries.translationese import direction_scores, system_groups
from mtassay.queries.translationese.text_comparison import build_length_ratio_table, build_text_comparison_table
from tests.support.corpora import WMT16_BLEU, require_corpus
from tests.support.translation_directions import (
    FLUENCY,
    ORIGLANGS,
    OUTPUTS_BY_QUALITY,
    REFERENCE,
    SLICES_BY_ORIGLANG,
    SYSTEMS,
    compute_expected_bleu,
    populate_mixed_direction_workspace,
)
from tests.support.workspaces import add_texts, build_context, get_cli_rows, run_cli


def test_each_part_is_scored_as_a_test_set_of_its_own(mixed_direction_workspace):
    result_rows = get_cli_rows(mixed_direction_workspace, "report", "t", "translationese")
    assert len(result_rows) == 9
    assert set(get_cli_rows(mixed_direction_workspace, "report", "t", "scores")[0]) <= set(result_rows[0])
    for row in result_rows:
        part = SLICES_BY_ORIGLANG[row["origlang"]]
        assert row["bleu"] == pytest.approx(compute_expected_bleu(SYSTEMS[row["system"]], part))
        assert row["fluency"] == pytest.approx(FLUENCY[list(SYSTEMS).index(row["system"]), part].mean())


def test_a_rank_reversal_is_distinguished_from_a_stable_order(mixed_direction_workspace):
    context = build_context(mixed_direction_workspace)
    first_row, *other_rows = direction_scores.build_rank_reversal_table(context, BLEU, SignificanceOptions()).to_rows()
    assert (first_row["system_a"], first_row["system_b"], first_row["outcome"]) == ("forward", "reverse", "flips")
    assert first_row["translated"] == pytest.approx(
        compute_expected_bleu(SYSTEMS["forward"], SLICES_BY_ORIGLANG["de"])
        - compute_expected_bleu(SYSTEMS["reverse"], SLICES_BY_ORIGLANG["de"])
    )
    assert [row["outcome"] for row in other_rows] == ["same order, other gap"] * 2
    assert "forward beats reverse on source-original text" in describe_rank_reversals(
        context, BLEU, SignificanceOptions()
    )


def test_a_reversal_caused_by_two_segments_is_not_significant(workspace):
    a, b = [REFERENCE[0], *OUTPUTS_BY_QUALITY["poor"][1:]], [*OUTPUTS_BY_QUALITY["poor"][:-1], REFERENCE[-1]]
    add_texts(workspace, {"a": a, "b": b}, {"ref": REFERENCE}, origlangs=ORIGLANGS)
    assert "none significantly" in describe_rank_reversals(build_context(workspace), BLEU, SignificanceOptions())


def test_only_a_slice_with_both_directions_is_called_mixed(mixed_direction_workspace):
    assert "60 of 120 segments were first written in de" in describe_mixed_directions(
        build_context(mixed_direction_workspace)
    )
    assert describe_mixed_directions(build_context(mixed_direction_workspace, origlangs=("de",))) is None


def test_third_languages_count_as_translated_and_regions_as_their_language(workspace):
    add_texts(
        workspace,
        SYSTEMS,
        {"ref": REFERENCE},
        origlangs=["en-GB"] * 30 + ["de"] * 30 + ["fr"] * 30 + [None] * 30,
    )
    result_rows = get_cli_rows(workspace, "report", "t", "translationese", "--system", "weak")
    assert [(row["origlang"], row["part"], row["n"]) for row in result_rows] == [
        ("en-GB", "source-original", 30),
        ("de", "translated", 30),
        ("fr", "translated", 30),
        ("de+fr", "translated", 60),
        ("(none)", "unknown", 30),
        ("mixed", "mixed", 120),
    ]


def test_length_ratio_and_sentence_length_matches_manual_calculation(mixed_direction_workspace):
    context = build_context(mixed_direction_workspace)
    ratios = [
        sum(len(line.split()) for line in REFERENCE[part]) / words
        for part, words in zip(SLICES_BY_ORIGLANG.values(), (360, 240, 600), strict=True)
    ]
    assert build_length_ratio_table(context).filter_rows(system="ref")["ratio"] == pytest.approx(ratios)
    table, findings = build_text_comparison_table(context)
    english = table.filter_rows(language="en")
    assert (english["kind"], english["sentence"]) == (["original", "translated"], [6, 2])
    assert english["mattr"] == pytest.approx([6 / 50, 4 / 50])
    assert table.filter_rows(language="de", kind="original")["origlangs"] == [("de",)]
    assert (
        findings[0] == "In en, translated text has shorter sentences and a less varied vocabulary than original text."
    )
    assert "no significant difference" in findings[1]


def test_runs_have_a_mean_standard_deviation_and_median(workspace):
    quality_by_system = {
        "o-run1": "poor",
        "o-run2": "worse",
        "o-run3": "good",
        "t.seed1": "worst",
        "t.seed2": "worse",
        "gpt-4": "good",
    }
    add_texts(
        workspace,
        {name: OUTPUTS_BY_QUALITY[quality] for name, quality in quality_by_system.items()},
        {"ref": REFERENCE},
    )
    row_by_system = {
        row["system"]: row
        for row in system_groups.build_system_group_table(build_context(workspace), ("bleu",)).to_rows()
    }
    scores = [compute_expected_bleu(OUTPUTS_BY_QUALITY[quality]) for quality in ("poor", "worse", "good")]
    assert (row_by_system["o"]["mean"], row_by_system["o"]["sd"]) == pytest.approx(
        (statistics.mean(scores), statistics.stdev(scores))
    )
    assert (row_by_system["o"]["median_run"], row_by_system["gpt-4"]["runs"], row_by_system["gpt-4"]["sd"]) == (
        "o-run1",
        1,
        None,
    )


def test_two_families_are_compared_in_each_direction(workspace):
    populate_mixed_direction_workspace(workspace)
    run_cli(workspace, "label", "t", "--system", "forward", "--family", "O→T")
    run_cli(workspace, "label", "t", "--system", "reverse", "--system", "weak", "--family", "T→O")
    original = system_groups.build_group_comparison_table(build_context(workspace), BLEU, "family").to_rows()[0]
    scores = {name: compute_expected_bleu(lines, SLICES_BY_ORIGLANG["en"]) for name, lines in SYSTEMS.items()}
    assert original["lead"] == pytest.approx(scores["forward"] - (scores["reverse"] + scores["weak"]) / 2)
    assert (original["ahead"], original["apart"], original["p_adjusted"] < 0.01) == ("O→T", True, True)


def test_wmt16_bleu_by_original_language(workspace):
    directory = require_corpus("wmt16-en-cs-smt-nmt")
    source, reference = (next(directory.glob(f"references/*{side}*")) for side in ("-src", "-ref"))
    files = ("--source", source, "--reference", reference, "--system", directory / "systems")
    run_cli(workspace, "import", "wmt16", "--pair", "en-cs", *files)
    actual = {
        (r["system"], r["origlang"]): r["bleu"] for r in get_cli_rows(workspace, "report", "wmt16", "translationese")
    }
    assert {name: [round(actual[name, part], 2) for part in ("mixed", "cs", "en")] for name in WMT16_BLEU} == WMT16_BLEU
