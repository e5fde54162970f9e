"""Resolve a report's name, options and columns from the API's arguments."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from mtassay.api.arguments import parse_value, parse_values
from mtassay.api.selection import SelectionFilters

if TYPE_CHECKING:
    from mtassay.queries.core.table import Table
    from mtassay.queries.reports.report import Report


def require_report(name: str) -> Report:
    from mtassay.db.repositories.catalog import make_not_found_error
    from mtassay.queries.registry import REPORTS

    if parse_value("table", name, str) not in REPORTS:
        raise make_not_found_error("table", name, list(REPORTS))
    return REPORTS[name]


def parse_report_options(report: Report, values: Mapping[str, object]) -> Any:
    """Return the options dataclass of `report`. `values` is keyed by flag keyword, and None means the default."""
    from mtassay.db.repositories.catalog import make_not_found_error
    from mtassay.queries.reports.report import list_option_fields

    fields = {field.flag.keyword: field for field in list_option_fields(report)}
    parsed_values = {}
    for keyword, value in values.items():
        if not (field := fields.get(keyword)):
            raise make_not_found_error("option", keyword, [*fields, *SelectionFilters.__annotations__, "columns"])
        if value is not None:
            parse = parse_values if field.is_repeatable else parse_value
            parsed_values[field.name] = parse(keyword, value, field.value_type)
    return report.options_type(**parsed_values)


def select_report_columns(table: Table, names: Sequence[str]) -> Table:
    """Return `table` with only the columns `names`, and without the signatures and notes of the other metrics."""
    from mtassay.db.repositories.catalog import make_not_found_error
    from mtassay.queries.core.score_definitions import IMPORTED_METRIC_NOTE

    available_names = [column.name for column in table.columns]
    if unknown_names := [name for name in names if name not in available_names]:
        raise make_not_found_error("column", unknown_names[0], available_names)
    removed_note_prefixes = tuple(f"{column.label}|" for column in table.columns if column.name not in names)
    if all(table.get_column(name).help != IMPORTED_METRIC_NOTE for name in names):
        removed_note_prefixes += (IMPORTED_METRIC_NOTE,)
    notes, legend = (
        tuple(text for text in note_texts if not text.startswith(removed_note_prefixes))
        for note_texts in (table.notes, table.legend)
    )
    return replace(table.select_columns(*dict.fromkeys(names)), notes=notes, legend=legend)
