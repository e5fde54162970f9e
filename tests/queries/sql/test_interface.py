"""Tests of the SQL views, macros and documented examples, from Python and from the DuckDB CLI."""

import re
import shlex

import numpy as np
import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st

from mtassay.db.schema.base import MACROS, VIEWS
from mtassay.measures.metrics import METRICS
from mtassay.measures.metrics.metric import References
from mtassay.measures.metrics.scoring import score_outputs
from mtassay.queries.sql.example_queries import EXAMPLE_QUERIES
from mtassay.queries.sql.user_queries import list_documented_views
from tests.support.files import ROOT
from tests.support.special_characters import REFERENCE, SPECIAL_CHARACTER_NAME, SYSTEMS, record_fluency_scores
from tests.support.workspaces import get_cli_rows, run_cli, run_duckdb_cli

MACRO_NAMES = [macro.partition("(")[0] for macro in MACROS if macro.partition("(")[0] in METRICS]
DOC_PAGES = {path.name: path.read_text("utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
EMPTY_RESULT_EXAMPLES = [EXAMPLE_QUERIES["An imported metric beside chrF"]]  # the sample has no imported metric
LINES = st.lists(st.sampled_from(["a", "b", "cat", "dog", "the", "sat", "."]), max_size=7).map(" ".join)


def find_doc_examples(pattern):
    return [
        pytest.param(example, id=f"{name}-{index}")
        for name, text in DOC_PAGES.items()
        for index, example in enumerate(re.findall(pattern, text, re.S | re.M), 1)
    ]


@settings(max_examples=40)
@given(st.lists(st.tuples(LINES, LINES.filter(bool), LINES), min_size=1, max_size=3))
def test_the_macros_equal_the_python_formulas(special_character_workspace, segments):
    outputs, *references = map(list, zip(*segments, strict=True))
    metrics, db = [METRICS[name] for name in MACRO_NAMES], special_character_workspace.open_snapshot()
    (chunk,) = score_outputs([outputs], References(references, "en"), metrics)
    assert set(MACRO_NAMES) >= {"bleu", "chrf", "ter", "wer"}
    for metric in metrics:
        statistics = chunk.statistics[metric.name].astype(float)
        query = f"SELECT {metric.name}(stats) FROM unnest($listed::DOUBLE[][]) AS given(stats)"
        expected = metric.compute_score(statistics.sum(axis=1, keepdims=True))[0]
        assert db.fetch_value(query, listed=statistics.T.tolist()) == pytest.approx(expected, abs=1e-9)


def test_the_cli_gives_the_dashboards_scores_for_a_group(full_sample):
    macros = ", ".join(f"{name}({name}_stats) AS {name}" for name in MACRO_NAMES)
    result_rows = run_duckdb_cli(
        full_sample, f"SELECT system, domain, {macros} FROM segment_scores GROUP BY system, domain"
    )
    result_rows = {row["system"]: row for row in result_rows if row["domain"] == "recipes"}
    expected = get_cli_rows(full_sample, "report", "sample", "scores", "--domain", "recipes")
    assert len(result_rows) == len(expected) > 1
    for row in expected:
        score_vectors = [[source_row[name] for name in MACRO_NAMES] for source_row in (result_rows[row["system"]], row)]
        np.testing.assert_allclose(*score_vectors)


def test_the_cli_gives_sacrebleus_scores(special_character_workspace):
    row_by_system = {
        row["system"]: row for row in run_duckdb_cli(special_character_workspace, EXAMPLE_QUERIES["Corpus scores"])
    }
    for system, lines in SYSTEMS.items():
        for name in ("bleu", "chrf", "ter"):
            expected = getattr(sacrebleu, f"corpus_{name}")(lines, [REFERENCE]).score
            assert row_by_system[system][name] == pytest.approx(expected)


def test_the_cli_has_every_view_with_its_comments(full_sample):
    query = """SELECT table_name, column_name, comment FROM duckdb_columns()
        WHERE schema_name = 'main' AND NOT internal"""
    declared_columns = {(view.name, name, comment) for view in VIEWS for name, (_, comment) in view.columns.items()}
    assert {tuple(row.values()) for row in run_duckdb_cli(full_sample, query)} == declared_columns
    view_docs = list_documented_views(full_sample.open_snapshot())
    assert {(view.name, c.name, c.comment) for view in view_docs for c in view.columns if c.comment} == declared_columns
    count_query = "SELECT " + ", ".join(f"(SELECT count(*) FROM {view.name}) AS {view.name}" for view in VIEWS)
    assert run_duckdb_cli(full_sample, count_query) == get_cli_rows(full_sample, "sql", count_query)


def test_the_cli_has_judgments_after_the_journal_is_merged(writable_special_character_workspace):
    record_fluency_scores(writable_special_character_workspace, SPECIAL_CHARACTER_NAME, [2, 5])
    writable_special_character_workspace.sync_public_copy()
    assert run_duckdb_cli(writable_special_character_workspace, "SELECT avg(score) AS mean FROM ratings") == [
        {"mean": 3.5}
    ]


def test_the_docs_list_every_view():
    assert set(re.findall(r"^\| `(\w+)` \|", DOC_PAGES["sql.md"], re.M)) == {view.name for view in VIEWS}


@pytest.mark.parametrize(
    "query",
    [*(pytest.param(q, id=title) for title, q in EXAMPLE_QUERIES.items()), *find_doc_examples(r"^ *```sql\n(.*?)```")],
)
def test_an_example_runs_in_the_sandbox_and_in_the_cli(full_sample, query):
    result_rows = get_cli_rows(full_sample, "sql", query)
    assert len(result_rows) == len(run_duckdb_cli(full_sample, query))
    assert result_rows or query in EMPTY_RESULT_EXAMPLES


@pytest.mark.parametrize("quoted_query", find_doc_examples(r'^(?:mtassay sql|duckdb -readonly \S+) ("[^"]+")'))
def test_a_command_in_the_docs_gives_the_clis_rows(full_sample, quoted_query):
    (query,) = shlex.split(quoted_query)
    actual, expected = (
        sorted(query_rows, key=str)
        for query_rows in (get_cli_rows(full_sample, "sql", query), run_duckdb_cli(full_sample, query))
    )
    assert actual and actual == [pytest.approx(row) for row in expected]
    assert run_cli(full_sample, "sql", query).out.strip()
