"""The SQL page: run read-only queries on the workspace."""

import streamlit as st

from mtassay.db.sandbox import client
from mtassay.pages.components import display, url, widgets
from mtassay.pages.views.sql import panels
from mtassay.queries.sql.example_queries import EXAMPLE_QUERIES
from mtassay.queries.sql.user_queries import list_documented_views
from mtassay.server.settings import get_workspace

CUSTOM_QUERY_LABEL = "Your own query"
LIMITS = client.QueryLimits()
METHOD = f"""
The dialect is DuckDB's. A query can only read, reaches no file and no network, and is stopped at
{LIMITS.seconds:g} seconds, {LIMITS.megabytes:,} MB of memory or {LIMITS.rows:,} rows. A corpus score is not a
mean of segment scores: use the macros `bleu(bleu_stats)`, `chrf(chrf_stats)`, `ter(ter_stats)` and
`wer(wer_stats)`, which work under any `GROUP BY`. The address of this page holds the query, so it is a
link to it. `mtassay sql QUERY` and `duckdb -readonly mtassay-data/mtassay.duckdb` give the same views.
"""


def load_example_query() -> None:
    if query := EXAMPLE_QUERIES.get(st.session_state["example"]):
        url.update_parameters(query=query, x=None, y=None, colour=None)


client.prestart_worker()
workspace = get_workspace()
db = workspace.open_snapshot()
with st.sidebar:
    panels.render_view_list(list_documented_views(db))

default_query = next(iter(EXAMPLE_QUERIES.values()))
current_query = st.query_params.get("query", default_query)
st.session_state["example"] = next(
    (title for title, sql in EXAMPLE_QUERIES.items() if sql == current_query), CUSTOM_QUERY_LABEL
)
st.selectbox("Example", [*EXAMPLE_QUERIES, CUSTOM_QUERY_LABEL], key="example", on_change=load_example_query)
st.html("<style>textarea { font-family: monospace !important; font-size: 0.85rem !important; }</style>")
height = min(max(current_query.count("\n") + 3, 6), 22) * 21
query = widgets.render_text_input(
    "Query", "query", default_query, st.text_area, height=height, help="Ctrl+Enter runs it."
)
url.pin_parameter("query", query)
is_run_clicked = st.button("Run", type="primary")

result = panels.get_query_result(workspace, db, query, LIMITS, is_run_clicked)
if isinstance(result, str):
    panels.render_query_error(result)
else:
    panels.render_result(result)
display.render_method_note(METHOD)
client.prestart_worker()
