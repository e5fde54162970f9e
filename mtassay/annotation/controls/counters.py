"""One counter for each class of error."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mtassay.annotation.controls import AnswerColumn, parse_number_or_text, read_script
from mtassay.core.errors import InputError

MAX_COUNT = 99


@dataclass(frozen=True)
class Counters:
    """`classes` maps up to nine names to their descriptions. An answer holds the nonzero counts by name."""

    classes: Mapping[str, str]
    script = read_script(__file__)

    @property
    def columns(self) -> list[AnswerColumn]:
        return [AnswerColumn(name.capitalize(), bounds=(0, MAX_COUNT), is_integer=True) for name in self.classes]

    def build_component_data(self, answer: Mapping[str, int] | None) -> dict[str, Any]:
        return {"classes": list(self.classes.items()), "maxCount": MAX_COUNT, "storedCounts": answer or {}}

    def parse_response(self, response: Any) -> dict[str, int]:
        if not isinstance(response, Mapping) or not all(
            name in self.classes and count in range(MAX_COUNT + 1) for name, count in response.items()
        ):
            raise InputError(f"Errors are counted in whole numbers from 0 to {MAX_COUNT}.")
        return {name: int(count) for name, count in response.items() if count}

    def read_cells(self, cells: Sequence[str]) -> dict[str, float | str] | None:
        """If any of `cells` has a count, the blank ones mean 0."""
        counts = zip(self.classes, map(parse_number_or_text, cells), strict=True)
        return {name: count for name, count in counts if count is not None} or None

    def format_cells(self, answer: Mapping[str, int]) -> list[int]:
        return [answer.get(name, 0) for name in self.classes]

    def build_guide_lines(self) -> list[str]:
        class_lines = [f"{name}: {meaning}" for name, meaning in self.classes.items()]
        return [*class_lines, "If there is no error, put 0 in any one class."]
