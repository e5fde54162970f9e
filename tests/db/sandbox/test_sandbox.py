"""User SQL can only read the workspace, within time, memory and row limits."""

import socket
import time

import pytest

from mtassay.core.errors import InputError
from mtassay.db.sandbox import client
from mtassay.db.sandbox.client import QueryLimits
from mtassay.queries.sql.user_queries import build_query_result_table
from tests.support.special_characters import SPECIAL_CHARACTER_NAME, record_fluency_scores
from tests.support.workspaces import get_cli_rows, run_cli


def get_query_error(workspace, query, **limits):
    with pytest.raises(InputError) as error_info:
        client.run_query(workspace.directory, query, QueryLimits(**{"seconds": 60} | limits))
    return str(error_info.value)


def read_all_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "query",
    [
        "FROM read_text('{}/private.csv')",
        "FROM '{}/private.csv'",
        "FROM glob('{}/*')",
        "COPY translations TO '{}/out.csv'",
        "EXPORT DATABASE '{}/out'",
        "ATTACH '{}/new.duckdb' AS other (READ_WRITE)",
    ],
)
def test_a_query_cannot_access_files(special_character_workspace, tmp_path, query):
    (tmp_path / "private.csv").write_text("word\nconfidential\n")
    assert "no file and no network" in get_query_error(special_character_workspace, query.format(tmp_path))
    assert [path.name for path in tmp_path.iterdir()] == ["private.csv"]


@pytest.mark.parametrize("query", ["FROM read_csv('{}/a.csv')", "INSTALL trial FROM '{}'"])
def test_a_query_cannot_access_the_network(special_character_workspace, query):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        base_url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        assert "no file and no network" in get_query_error(special_character_workspace, query.format(base_url))
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize(
    "query",
    ["DELETE FROM store.translation", "DROP VIEW ratings", "SET enable_external_access = true; SELECT 1"],
)
def test_a_query_changes_nothing(special_character_workspace, query):
    before = read_all_files(special_character_workspace.directory)
    assert "can only read" in get_query_error(special_character_workspace, query)
    assert read_all_files(special_character_workspace.directory) == before


def test_a_slow_query_is_stopped(special_character_workspace):
    start = time.monotonic()
    assert "limit of 2 seconds" in get_query_error(special_character_workspace, "SELECT sleep_ms(600000)", seconds=2)
    assert time.monotonic() - start < 60


@pytest.mark.parametrize(
    "query", ["SELECT length(repeat('x', 2000000000))", "SELECT len(list(range)) FROM range(500000000)"]
)
def test_a_query_over_the_memory_limit_is_stopped(special_character_workspace, query):
    assert "limit of 100 MB of memory" in get_query_error(special_character_workspace, query, megabytes=100)


def test_a_result_over_the_row_limit_is_truncated_with_a_note(special_character_workspace):
    actual = build_query_result_table(special_character_workspace, "FROM range(1000000000000)", QueryLimits(60, rows=3))
    assert actual["range"] == [0, 1, 2]
    assert "limit of 3 rows" in actual.notes[0]
    assert not build_query_result_table(special_character_workspace, "FROM range(3)", QueryLimits(60, rows=3)).notes


def test_an_sql_error_is_reported(special_character_workspace):
    assert '"sytem"' in run_cli(special_character_workspace, "sql", "SELECT sytem FROM systems", fails=True).err


def test_all_column_types_and_duplicate_names_are_returned(special_character_workspace):
    query = """-- a = b
        SELECT 1 a, 2.50 a, DATE '2020-01-02' d, [1] l, 'nan'::DOUBLE n, 1::HUGEINT << 70 h"""
    expected = {"a": 1, "a_1": 2.5, "d": "2020-01-02", "l": [1], "n": None, "h": str(2**70)}
    assert get_cli_rows(special_character_workspace, "sql", query) == [expected]


def test_a_judgment_is_visible_before_the_journal_is_merged(writable_special_character_workspace):
    record_fluency_scores(writable_special_character_workspace, SPECIAL_CHARACTER_NAME, [2, 5])
    writable_special_character_workspace.publish_journal()
    record_fluency_scores(writable_special_character_workspace, SPECIAL_CHARACTER_NAME, [4])
    result_rows = get_cli_rows(
        writable_special_character_workspace, "sql", "SELECT system, segment, score FROM ratings ORDER BY segment"
    )
    assert [tuple(row.values()) for row in result_rows] == [
        (SPECIAL_CHARACTER_NAME, 1, 4),
        (SPECIAL_CHARACTER_NAME, 2, 5),
    ]
