"""The panels of the SQL page: the list of views, and a query's result."""

from collections.abc import Sequence

import streamlit as st

from mtassay.charts.query_result_plot import build_query_result_chart, choose_color_column, select_plottable_rows
from mtassay.core.errors import MTAssayError
from mtassay.core.formatting import format_count
from mtassay.db.sandbox.client import QueryLimits
from mtassay.db.storage.database import Database
from mtassay.db.storage.workspace import Workspace
from mtassay.exports.templating import load_macros
from mtassay.pages.components import display, widgets
from mtassay.queries.core.table import Table
from mtassay.queries.sql.user_queries import DocumentedView, build_query_result_table


def render_view_list(views: Sequence[DocumentedView]) -> None:
    display.render_section_heading("Views", "Open one to see its columns.")
    st.html(load_macros("sql_views.html").view_list(views))


def get_query_result(
    workspace: Workspace, db: Database, query: str, limits: QueryLimits, force_rerun: bool
) -> Table | str:
    """Return the result table of `query`, or its error message. The last result is cached, so chart changes run no
    query.
    """
    cache_key = (query, workspace.list_generations()[-1:], db.pending_positions)
    if force_rerun or st.session_state.get("_sql_asked") != cache_key:
        try:
            with st.spinner("Running…"):
                st.session_state["_sql_result"] = build_query_result_table(workspace, query, limits)
        except MTAssayError as error:
            st.session_state["_sql_result"] = str(error)
        st.session_state["_sql_asked"] = cache_key
    return st.session_state["_sql_result"]


def render_query_error(message: str) -> None:
    """Render `message`, with DuckDB's pointer to the error position in a monospace font."""
    cause, _, location = message.partition("\nLINE ")
    display.render_error(cause.strip())
    if location:
        st.code(f"LINE {location}", language=None)


def render_result(result: Table) -> None:
    display.render_warning(*result.notes)
    display.render_section_heading(format_count(len(result), "row"))
    display.render_table(result, with_notes=False)
    column_names = list(result.data)
    numeric_columns = [name for name in column_names if result.is_numeric(name)]
    if not numeric_columns or len(column_names) < 2:
        return
    text_columns = [name for name in column_names if name not in numeric_columns]
    columns_by_cardinality = sorted(text_columns, key=lambda name: -len(set(map(str, result[name][:500]))))
    display.render_section_heading("Quick chart")
    value_container, label_container, color_container = st.columns(3)
    with value_container:
        default_value_column = next(
            (name for name in numeric_columns if result.get_column(name).decimals), numeric_columns[-1]
        )
        value_column = (
            widgets.select_optional("Figure", "y", numeric_columns, placeholder=default_value_column)
            or default_value_column
        )
    with label_container:
        label_candidates = [name for name in columns_by_cardinality + numeric_columns if name != value_column]
        label_column = (
            widgets.select_optional("By", "x", label_candidates, placeholder=label_candidates[0]) or label_candidates[0]
        )
    with color_container:
        default_color_column = choose_color_column(result, label_column)
        color_column = (
            widgets.select_optional("Colour", "colour", text_columns, placeholder=default_color_column or "None")
            or default_color_column
        )
    if len(chart_table := select_plottable_rows(result, label_column, value_column)):
        display.render_chart(
            build_query_result_chart(chart_table, label_column, value_column, color_column),
            f"{value_column} by {label_column}",
        )
    if len(chart_table) < len(result):
        display.render_notes([f"The chart shows {len(chart_table):,} of the {len(result):,} rows."])
