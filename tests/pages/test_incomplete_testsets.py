"""On an incomplete test set, every tab of every page shows a summary or says what to import."""

import re
from unittest import mock

import pytest

from mtassay.jobs.runner import run_jobs
from mtassay.pages.components import display, widgets
from mtassay.queries.cache_warmup import preload_query_results
from mtassay.server.page_names import PAGE_NAMES
from tests.support.browser import get_page_html, render_page
from tests.support.judgments import import_score_text
from tests.support.workspaces import add_texts, build_context

# The excluded pages show no results and are tested separately.
PAGES = sorted(set(PAGE_NAMES) - {"agenda", "import", "rate", "sql"})
SOURCE = ["The printer has no ink.", "Open the printer and add 2 sheets.", "The printer is ready."]
REFERENCE = [
    "Der Drucker hat keine Tinte.",
    "Drucker öffnen und 2 Blatt einlegen.",
    "Der Drucker ist bereit.",
]
OUTPUTS = {
    "smt": ["Der Drucker keine Tinte hat.", "Offen der Drucker und Blätter.", ""],
    "nmt": ["Der Drucker hat keine Farbe.", "Öffnen Sie den Drucker.", "Der Drucker ist bereit."],
}
RATINGS = "segment,system,r1,r2\n1,smt,2,3\n1,nmt,4,4\n"
# Each value is (outputs, references, source, ratings).
TEST_SETS = {
    "no reference": (OUTPUTS, None, SOURCE, RATINGS),
    "no ratings": (OUTPUTS, {"ref": REFERENCE}, SOURCE, None),
    "neither": (OUTPUTS, None, SOURCE, None),
    "no source": (OUTPUTS, {"ref": REFERENCE}, None, RATINGS),
    "no system": ({}, None, SOURCE, None),
    "one system": ({"smt": OUTPUTS["smt"]}, {"ref": REFERENCE}, SOURCE, "segment,system,r1,r2\n1,smt,2,3\n"),
    "one segment": (
        {n: lines[:1] for n, lines in OUTPUTS.items()},
        {"ref": REFERENCE[:1]},
        SOURCE[:1],
        RATINGS,
    ),
}


def render_all_tabs(workspace, page):
    with mock.patch.object(widgets, "select_tab", wraps=widgets.select_tab) as tabs:
        yield page, render_page(workspace, page, testset="t")
    if not tabs.called:
        return
    for tab in list(tabs.call_args.args[0])[1:]:
        yield f"{page}, {tab}", render_page(workspace, page, testset="t", tab=tab)


def find_page_defects(app):
    page_html = get_page_html(app)
    text = re.sub(r"<style>.*?</style>|<[^>]*>", " ", page_html, flags=re.DOTALL)
    has_import_button = any(button.label == "Go to Import" for button in app.button)
    checks = {
        "neither answers nor leads to Import": 'class="answer"' not in page_html and not has_import_button,
        "shows an error": "box problem" in page_html,
        "shows an undefined figure": re.search(r"\b(nan|inf|None)\b(?!\.)", text),
        "has an empty table": any(dataframe.value.empty for dataframe in app.dataframe),
    }
    return [defect for defect, is_present in checks.items() if is_present]


@pytest.mark.parametrize("case_name", TEST_SETS)
def test_each_tab_shows_a_summary_or_says_what_to_import(workspace, case_name):
    outputs, references, source, ratings = TEST_SETS[case_name]
    add_texts(workspace, outputs, references, sources=source)
    run_jobs(workspace)
    if ratings:
        import_score_text(workspace, ratings, criterion="fluency")
    preload_query_results(build_context(workspace))  # warm the cache, as the server does at startup
    defects_by_view = {view: find_page_defects(app) for page in PAGES for view, app in render_all_tabs(workspace, page)}
    assert {view: defects for view, defects in defects_by_view.items() if defects} == {}


def test_the_overview_summarizes_preferences_without_other_scores(workspace):
    add_texts(workspace, OUTPUTS, sources=SOURCE)
    import_score_text(workspace, "segment,system_a,system_b,better\n1,smt,nmt,B\n2,smt,nmt,B\n")
    app = render_page(workspace, "overview", testset="t")
    assert 'class="answer"' in get_page_html(app)
    assert "See the preferences" in [button.label for button in app.button]


@pytest.mark.parametrize(("metric", "sign"), [("chrf", 1), ("ter", -1)])
def test_the_pairwise_matrix_is_blue_where_the_row_is_better(workspace, metric, sign):
    outputs = {"bad": ["Nein."] * 60, "good": REFERENCE * 20, "twin": REFERENCE * 20}
    add_texts(workspace, outputs, {"ref": REFERENCE * 20})
    with mock.patch.object(display, "_render_vega_chart", wraps=display._render_vega_chart) as chart:
        render_page(workspace, "overview", testset="t", tab="pairs", metric=metric)
    (rows,) = chart.call_args.args[0]["datasets"].values()
    cells = {(row["y"], row["x"]): row for row in rows}
    assert [row["x"] for row in rows[:3]] == ["good", "twin", "bad"]
    assert [cells[pair]["shade"] for pair in (("good", "bad"), ("bad", "good"), ("good", "twin"))] == [
        1,
        -1,
        0,
    ]
    assert sign * float(cells["good", "bad"]["text"]) == -sign * float(cells["bad", "good"]["text"]) > 0
