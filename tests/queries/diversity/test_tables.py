import numpy as np
import pytest

from mtassay.queries.diversity import diversity_tables as analysis
from mtassay.queries.diversity.word_frequencies import build_distinctive_word_table, build_frequency_band_table
from mtassay.queries.summaries.diversity_summary import summarize_diversity
from tests.support.browser import get_page_html, render_page
from tests.support.workspaces import add_texts, build_context, get_cli_rows


def index_by_system(report_rows):
    return {row["system"]: row for row in report_rows}


def test_quotes_and_case_make_no_new_type(workspace):
    add_texts(workspace, {"a": ["„Čaj“ «čaj» čaj", "didn't"]}, {"ref": ["čaj je", "dober čaj"]}, pair="en-sl")
    row_by_system = index_by_system(get_cli_rows(workspace, "report", "t", "diversity"))
    assert (row_by_system["a"]["tokens"], row_by_system["a"]["types"], row_by_system["a"]["ttr"]) == (4, 2, 0.5)
    assert (row_by_system["ref"]["types"], row_by_system["ref"]["hdd"]) == (3, None)


def test_texts_are_compared_on_shared_segments_and_at_equal_length(workspace):
    add_texts(workspace, {"a": ["x y x y", None]}, {"ref": ["x y", "z"]})
    table = analysis.build_diversity_table(build_context(workspace))
    assert (table["tokens"], table["ttr"], table["ttr_equal"]) == ([2, 4], [1, 0.5], [1, 1])
    assert "a lacks 1" in table.notes[0]


def test_lemmas_and_distinctive_words(workspace):
    output, reference = "Häuser Haus Häuser Haus Flurbquax " * 6, "Gebäude " * 30
    add_texts(workspace, {"a": [output]}, {"ref": [reference]}, sources=["house"])
    context = build_context(workspace)
    assert analysis.build_diversity_table(context)["types"] == [1, 3]
    assert analysis.build_diversity_table(context, use_lemmas=True)["types"] == [1, 2]
    table = build_distinctive_word_table(context, context.outputs[0], context.references[0], use_lemmas=True)
    assert table.filter_rows(kind="overused")["own"] == [24, 6]
    assert table.filter_rows(kind="lost")["word"] == ["gebäude"]
    assert table.filter_rows(kind="invented")["word"] == ["flurbquax"]
    assert build_frequency_band_table(context)["rare"] == [0, 0.2]


def test_only_a_significant_difference_is_reported(workspace):
    rng = np.random.default_rng(1)

    def generate_lines(type_count):
        return [" ".join(f"w{word}" for word in rng.integers(type_count, size=20)) for _ in range(300)]

    add_texts(workspace, {"poor": generate_lines(100), "alike": generate_lines(400)}, {"ref": generate_lines(400)})
    context = build_context(workspace)
    assert summarize_diversity(context, context.references[0], False) == (
        "By MATTR, against ref, the vocabulary is less varied in poor. "
        "For 1 other system the difference is not statistically significant."
    )


def test_the_view_has_the_reports_values(sample):
    query = "FROM diversity WHERE testset = 'sample' AND domain IS NOT NULL"
    view_mtld = {(row["system"], row["domain"]): row["mtld"] for row in get_cli_rows(sample, "sql", query)}
    report_rows = get_cli_rows(sample, "report", "sample", "diversity", "--by-domain")
    assert len(view_mtld) == 15
    assert view_mtld == {(row["system"], row["domain"]): row["mtld"] for row in report_rows}


def test_a_family_has_the_mean_of_its_engines(sample):
    engines = index_by_system(get_cli_rows(sample, "report", "sample", "diversity"))
    family = index_by_system(get_cli_rows(sample, "report", "sample", "diversity", "--by-family"))["T5 family"]
    assert family["ttr"] == pytest.approx((engines["t5-small"]["ttr"] + engines["t5-small-beam"]["ttr"]) / 2)


@pytest.mark.parametrize("tab", ["measures", "domains", "growth", "frequency", "words"])
def test_each_tab_opens_with_the_verdict_and_has_a_table(sample, tab):
    page = render_page(sample, "diversity", testset="sample", tab=tab)
    assert "varied" in get_page_html(page)
    assert len(page.dataframe[0].value) >= 1


@pytest.mark.parametrize(
    ("tab", "expected"),
    [
        ("measures", [["ref", 6, 6, 1], ["a", 10, 2, 2 / 10]]),
        ("domains", [["ref", "x", 4, 4], ["a", "x", 9, 1], ["ref", "y", 2, 2], ["a", "y", 1, 1]]),
        ("growth", [["ref", 6, 6, 1, 1], ["a", 10, 2, 2 / 10, 1 / 6]]),
        ("frequency", [["ref"], ["a", 90, 0, 0, 10]]),
        ("words", [["das", 9, 1]]),
    ],
)
def test_each_tabs_rows_start_with_the_counts(workspace, tab, expected):
    output, reference = ["das " * 9, "Flurbquax"], ["das Haus ist alt", "ein Baum"]
    add_texts(workspace, {"a": output}, {"ref": reference}, domains=["x", "y"])
    page = render_page(workspace, "diversity", testset="t", tab=tab)
    assert "MATTR runs from 0.200 for a to 1.000 for ref." in get_page_html(page)
    displayed_rows = page.dataframe[0].value.drop(columns="open").to_numpy().tolist()
    for row, expected_prefix in zip(displayed_rows, expected, strict=True):
        assert row[: len(expected_prefix)] == pytest.approx(expected_prefix)
