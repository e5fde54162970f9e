"""The inputs that tasks compose their questions from. Each is a module and the script of its browser component."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from mtassay.core.errors import InputError
from mtassay.ingest.parsers.tables import parse_number


@dataclass(frozen=True)
class AnswerColumn:
    """A sheet column that the rater fills in: with one of `choices`, a number within `bounds`, or else any text."""

    header: str = "Answer"
    choices: tuple[str, ...] = ()
    bounds: tuple[float, float] | None = None
    is_integer: bool = False


class Control(Protocol):
    """An input in the browser and in a sheet. A response is what a rater entered, and an answer is its valid value."""

    @property
    def script(self) -> str:
        """JavaScript that declares `createControls(data, panel)`, which returns a list of elements.

        `createPanel` in pages/views/rate/annotation_panel.js defines `panel`.
        """
        ...

    @property
    def columns(self) -> Sequence[AnswerColumn]: ...

    def build_component_data(self, answer: Any) -> dict[str, Any]:
        """Return the `data` of `script`. `answer` is the stored answer, or None."""
        ...

    def parse_response(self, response: Any) -> Any:
        """Return the answer for `response`, which comes from `script` or `read_cells`, or raise `InputError`."""
        ...

    def read_cells(self, cells: Sequence[str]) -> Any:
        """Return the response in `cells`, which correspond to `columns`, or None if the row is unanswered."""
        ...

    def format_cells(self, answer: Any) -> Sequence[str | float | None]:
        """Return the values of `columns` that show `answer`."""
        ...

    def build_guide_lines(self) -> list[str]:
        """Return the explanation of the answers, for the sheet's Guide tab."""
        ...


def read_script(module_file: str) -> str:
    """Return the JavaScript file that has the name of `module_file`."""
    return Path(module_file).with_suffix(".js").read_text("utf-8")


def parse_number_or_text(cell: str) -> float | str | None:
    """Parse `cell` as a number. Non-numeric text is returned unchanged, so that `parse_response` reports the error."""
    try:
        return parse_number(cell, "", None)
    except InputError:
        return cell


def describe_scale(low: float, high: float, levels: Mapping[int, str]) -> list[str]:
    return [f"Give a number from {low:g} to {high:g}.", *(f"{point}: {meaning}" for point, meaning in levels.items())]
