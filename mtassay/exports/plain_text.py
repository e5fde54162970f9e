"""Draw a table as aligned plain text."""

import io
from collections.abc import Sequence

from rich.cells import cell_len

from mtassay.exports.cells import format_rows
from mtassay.queries.core.table import Table

# Rich's layout takes about 30 microseconds for each cell, so a larger table is only padded.
MAX_LAYOUT_CELLS = 3000
# In a padded table a wider cell overflows its column, so that one long text does not widen every row.
_MAX_PADDED_WIDTH = 60
_MIN_WRAPPED_WIDTH = 30
_COLUMN_GAP = "  "


def format_plain_text(table: Table, terminal_width: int | None = None) -> str:
    """Return `table` with one line for each row. Long texts are wrapped only to fit a `terminal_width`, and no cell is
    ever truncated.
    """
    if not (rows := format_rows(table, str, marker_template="")):
        return "\n"
    widths = [max(1, *map(cell_len, column)) for column in zip(*rows, strict=True)]
    numeric_mask = [table.is_numeric(column.name) for column in table.columns]
    if len(rows) * len(widths) > MAX_LAYOUT_CELLS:
        lines = _pad_rows(rows, [min(width, _MAX_PADDED_WIDTH) for width in widths], numeric_mask)
    else:
        lines = _lay_out_rows(rows, _fit_widths(widths, terminal_width) if terminal_width else widths, numeric_mask)
    return "".join(f"{line.rstrip()}\n" for line in lines)


def _fit_widths(widths: list[int], terminal_width: int) -> list[int]:
    """Narrow the widest columns until the table fits `terminal_width`, but none below `_MIN_WRAPPED_WIDTH`."""
    available_width = terminal_width - len(_COLUMN_GAP) * (len(widths) - 1)
    max_width = min(max(widths), available_width)
    while max_width > _MIN_WRAPPED_WIDTH and sum(min(width, max_width) for width in widths) > available_width:
        max_width -= 1
    return [min(width, max(max_width, _MIN_WRAPPED_WIDTH)) for width in widths]


def _lay_out_rows(rows: list[Sequence[str]], widths: list[int], numeric_mask: list[bool]) -> list[str]:
    import rich.table
    from rich.console import Console
    from rich.text import Text

    grid = rich.table.Table.grid(padding=(0, len(_COLUMN_GAP), 0, 0))
    for width, is_numeric in zip(widths, numeric_mask, strict=True):
        grid.add_column(width=width, justify="right" if is_numeric else "left", overflow="fold")
    for row in _insert_header_rule(rows, widths):
        grid.add_row(*map(Text, row))  # Rich would parse a `str` for markup and emoji codes
    console_width = sum(widths) + len(_COLUMN_GAP) * len(widths)
    console = Console(file=io.StringIO(), width=console_width, height=1, legacy_windows=False)
    return ["".join(segment.text for segment in line) for line in console.render_lines(grid)]


def _pad_rows(rows: list[Sequence[str]], widths: list[int], numeric_mask: list[bool]) -> list[str]:
    def pad_cell(cell: str, width: int, is_numeric: bool) -> str:
        padding = " " * (width - cell_len(cell))
        return padding + cell if is_numeric else cell + padding

    rows = _insert_header_rule(rows, widths)
    return [_COLUMN_GAP.join(map(pad_cell, row, widths, numeric_mask, strict=True)) for row in rows]


def _insert_header_rule(rows: list[Sequence[str]], widths: list[int]) -> list[Sequence[str]]:
    return [rows[0], ["─" * width for width in widths], *rows[1:]]
