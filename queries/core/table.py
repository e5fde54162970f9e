"""The result type of every query, which pages, commands, charts and exports consume."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mtassay.measures.metrics.score_definition import ScoreDefinition

Row = dict[str, Any]


@dataclass(frozen=True)
class Column:
    """`decimals` is None for text and integers. `direction` is 1 if higher is better and -1 if lower is better. An
    `is_share` value is stored as a fraction and displayed as a percentage.
    """

    name: str
    label: str
    help: str = ""
    decimals: int | None = None
    direction: int = 0
    is_share: bool = False

    @classmethod
    def from_definition(cls, definition: ScoreDefinition, name: str | None = None) -> Column:
        return cls(
            name or definition.name, definition.label, definition.description, definition.decimals, definition.direction
        )

    @property
    def heading(self) -> str:
        return self.label + {1: " ↑", -1: " ↓", 0: ""}[self.direction]

    @property
    def min_displayed_value(self) -> float:
        """The display floor that keeps a p-value from showing as 0. P-value columns have names that start with `p_`."""
        return 10.0**-self.decimals if self.name.startswith("p_") and self.decimals else -math.inf

    def format_value(self, value: Any) -> str:
        """Format `value` for display."""
        if value is None:
            return "–"
        if isinstance(value, bool):
            return "yes" if value else "no"
        if self.decimals is None or isinstance(value, str):
            return str(value)
        if value < self.min_displayed_value:
            return f"<{self.format_value(self.min_displayed_value)}"
        return f"{value:z.{self.decimals}{'%' if self.is_share else 'f'}}"


SYSTEM = Column("system", "System")
SEGMENT = Column("segment", "Segment")
DOCUMENT = Column("document", "Document")
DOMAIN = Column("domain", "Domain")
METRIC = Column("metric", "Metric")
CRITERION = Column("criterion", "Criterion")
SAMPLE_SIZE = Column("n", "n", "Sample size: the number of segments behind the figure.")
_INTERVAL_HELP = "the 95% confidence interval: the range of values that is compatible with the data."


def build_interval_columns(decimals: int | None, is_share: bool = False) -> tuple[Column, Column]:
    """Return the confidence interval columns `low` and `high`, which charts draw as a line."""
    return (
        Column("low", "95% CI low", f"The lower bound of {_INTERVAL_HELP}", decimals, is_share=is_share),
        Column("high", "95% CI high", f"The upper bound of {_INTERVAL_HELP}", decimals, is_share=is_share),
    )


@dataclass(frozen=True)
class Table:
    """Cells are built-in Python values, with None for an undefined value; `notes` give the reason.

    `data` may have more keys than `columns`. These hidden columns serve charts and links. Those named `<column>_mark`
    hold significance markers for typeset tables, which `legend` explains.
    """

    title: str
    columns: tuple[Column, ...]
    data: Mapping[str, list[Any]]
    notes: tuple[str, ...] = ()
    legend: tuple[str, ...] = ()

    @classmethod
    def from_columns(cls, title: str, cells: Mapping[Any, Any], notes: Iterable[str] = ()) -> Table:
        """Build a table from `cells`, which maps each column to its values. A `str` key creates a hidden column."""
        columns = tuple(column for column in cells if isinstance(column, Column))
        data = {getattr(column, "name", column): _to_python_values(values) for column, values in cells.items()}
        if len(set(map(len, data.values()))) > 1:
            raise ValueError(f"The columns of '{title}' differ in length.")
        return cls(title, columns, data, tuple(dict.fromkeys(notes)))

    @classmethod
    def from_rows(
        cls,
        title: str,
        columns: Sequence[Column | str],
        rows: Iterable[Sequence[Any]],
        notes: Iterable[str] = (),
    ) -> Table:
        cells = list(zip(*rows, strict=True)) or [() for _ in columns]
        return cls.from_columns(title, dict(zip(columns, cells, strict=True)), notes)

    def __len__(self) -> int:
        return len(next(iter(self.data.values()), ()))

    def __getitem__(self, name: str) -> list[Any]:
        return self.data[name]

    def get_column(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)

    def get_row(self, index: int) -> Row:
        return {name: cells[index] for name, cells in self.data.items()}

    def is_numeric(self, name: str) -> bool:
        """Return whether the first non-null cell of column `name` is a number."""
        return type(next((cell for cell in self.data[name] if cell is not None), None)) in (int, float)

    def to_rows(self) -> list[Row]:
        return [dict(zip(self.data, cells, strict=True)) for cells in zip(*self.data.values(), strict=True)]

    def select_rows(self, indices: Iterable[int]) -> Table:
        indices = list(indices)
        return replace(self, data={name: [cells[i] for i in indices] for name, cells in self.data.items()})

    def filter_rows(self, **expected_values: Any) -> Table:
        """Return a table of the rows whose cells equal `expected_values`."""
        conditions = [(self.data[name], value) for name, value in expected_values.items()]
        return self.select_rows(i for i in range(len(self)) if all(cells[i] == value for cells, value in conditions))

    def select_columns(self, *names: str) -> Table:
        """Return a copy in which only the columns in `names` are visible."""
        return replace(self, columns=tuple(map(self.get_column, names)))

    def with_labels(self, **labels: str) -> Table:
        """Return a copy with new column `labels`, keyed by column name."""
        return replace(
            self, columns=tuple(replace(column, label=labels.get(column.name, column.label)) for column in self.columns)
        )

    def with_legend(self, *lines: str) -> Table:
        """Return a copy with the non-empty `lines` appended to the legend of typeset tables and workbooks."""
        return replace(self, legend=(*self.legend, *filter(None, lines)))

    def pivot_wide(self, row_key: str, column_key: str, value_column: Column) -> Table:
        """Return a table with one row per value of `row_key` and one column per value of `column_key`."""
        value_by_keys = dict(
            zip(zip(self[row_key], self[column_key], strict=True), self[value_column.name], strict=True)
        )
        row_labels = list(dict.fromkeys(self[row_key]))
        row_label_column = next((c for c in self.columns if c.name == row_key), Column(row_key, row_key.capitalize()))
        cells = {row_label_column: row_labels}
        for label in dict.fromkeys(self[column_key]):
            column = replace(value_column, name=f"{column_key} {label}", label=str(label), direction=0)
            cells[column] = [value_by_keys.get((row_label, label)) for row_label in row_labels]
        return Table.from_columns(self.title, cells, self.notes).with_legend(f"Cells: {value_column.heading}.")

    def drop_columns(self, *names: str) -> Table:
        """Return a copy in which the columns in `names` are hidden. Their cells stay in `data`."""
        return replace(self, columns=tuple(column for column in self.columns if column.name not in names))


def _to_python_values(values: Iterable[Any]) -> list[Any]:
    if isinstance(values, np.ndarray):
        values = values.tolist()
    cells = [value.item() if isinstance(value, np.generic) else value for value in values]
    return [None if cell != cell else cell for cell in cells]
