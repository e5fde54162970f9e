"""Table cell and note formatting shared by all export formats."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from mtassay.queries.core.table import Table

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def to_file_stem(title: str) -> str:
    return re.sub(r"\W+", "-", title.lower())[:80].strip("-") or "mtassay"


def get_visible_columns(table: Table) -> list[list[Any]]:
    return [table[column.name] for column in table.columns]


def to_single_line(text: str) -> str:
    return _CONTROL_CHARACTERS.sub(" ", text)


def format_rows(table: Table, escape: Callable[[str], str], marker_template: str = "{}") -> list[Sequence[str]]:
    """Return the header and the rows of `table` as rounded, single-line text with significance markers."""
    columns = []
    for column in table.columns:
        texts = [escape(to_single_line(t)) for t in (column.heading, *map(column.format_value, table[column.name]))]
        for row, marker in enumerate(table.data.get(f"{column.name}_mark", ()), 1):
            texts[row] += marker_template.format(escape(marker)) if marker else ""
        columns.append(texts)
    return list(zip(*columns, strict=True))


def collect_export_notes(table: Table) -> list[str]:
    """Return the notes that replace the page's tooltips for a reader of the exported file."""
    has_interval = {"low", "high"} <= {column.name for column in table.columns}
    interval_notes = ["CI is the 95% confidence interval."] if has_interval else []
    return [*interval_notes, *table.legend, *table.notes]
