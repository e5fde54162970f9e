"""Export all tables of a selection as one Excel workbook."""

from collections.abc import Collection
from dataclasses import replace

from mtassay.exports.table_collection import OPT_IN_TABLES, collect_tables
from mtassay.exports.xlsx import MAX_EXCEL_ROWS, format_xlsx
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.score_definitions import require_score_definition
from mtassay.queries.core.table import Column, Table
from mtassay.queries.registry import REPORTS
from mtassay.queries.scores.ranking import SignificanceOptions
from mtassay.queries.summaries.selection_summary import format_selection_caption

_CONTENTS_COLUMNS = (
    Column("sheet", "Sheet"),
    Column("about", "About"),
    Column("rows", "Rows"),
    Column("left_out", "Left out", "Why there is no such sheet."),
)


def export_xlsx_report(
    context: QueryContext,
    requested: Collection[str] = (),
    metric: str | None = None,
    significance_options: SignificanceOptions = SignificanceOptions(),  # noqa: B008
) -> bytes:
    """Return a workbook with a contents sheet and one sheet per table, named as in `mtassay report`.

    `metric` and `significance_options` apply to the tables that rank systems.
    """
    if metric:
        require_score_definition(context, metric)
    exceeds_row_limit = int(context.filter_mask.sum()) * len(context.selected_systems) > MAX_EXCEL_ROWS
    collected = collect_tables(
        context,
        (*OPT_IN_TABLES, "segments") if exceeds_row_limit else OPT_IN_TABLES,
        requested,
        metric,
        significance_options,
    )
    sheets = {name: table for name, table in collected.tables.items() if len(table) <= MAX_EXCEL_ROWS}
    rows: list[tuple[object, ...]] = [("Contents", format_selection_caption(context), None, None)]
    for name in sorted(REPORTS, key=lambda name: name not in sheets):
        if name in sheets:
            rows.append((name, REPORTS[name].description, len(sheets[name]), None))
        else:
            is_unrequested = name in OPT_IN_TABLES and name not in requested
            reason = f"Add --table {name}." if is_unrequested else "It has more rows than Excel holds. Use Parquet."
            rows.append((name, REPORTS[name].description, None, collected.omission_reasons.get(name, reason)))
    contents = Table.from_rows("Contents", _CONTENTS_COLUMNS, rows, filter(None, [context.testset.description]))
    return format_xlsx([contents, *(replace(table, title=name) for name, table in sheets.items())])
