"""Convert a query's table to a DataFrame."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pandas import DataFrame

    from mtassay.queries.core.table import Table


def to_data_frame(table: Table) -> DataFrame:
    """Return the visible columns of `table` under their CSV names. `attrs` holds `title`, `notes` and `legend`."""
    import pandas as pd

    cells = {}
    for column in table.columns:
        # pandas cannot infer the type of a column of figures that are all undefined.
        is_undefined = column.decimals is not None and all(cell is None for cell in table[column.name])
        cells[column.name] = pd.Series(table[column.name], dtype=float if is_undefined else None)
    frame = pd.DataFrame(cells)
    frame.attrs = {"title": table.title, "notes": list(table.notes), "legend": list(table.legend)}
    return frame
