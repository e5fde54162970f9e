"""A slider with a number field, for a score on a long or fractional scale."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from mtassay.annotation.controls import AnswerColumn, describe_scale, parse_number_or_text, read_script
from mtassay.core.errors import InputError


@dataclass(frozen=True)
class Slider:
    """`levels` describes the anchor points between `low` and `high`."""

    low: float
    high: float
    levels: Mapping[int, str] = field(default_factory=dict)
    script = read_script(__file__)

    @property
    def columns(self) -> list[AnswerColumn]:
        return [AnswerColumn(bounds=(self.low, self.high))]

    def build_component_data(self, answer: float | None) -> dict[str, Any]:
        return {"low": self.low, "high": self.high, "levels": list(self.levels.items()), "score": answer}

    def parse_response(self, response: Any) -> float:
        if not isinstance(response, int | float) or not self.low <= response <= self.high:
            bounds = f"from {self.low:g} to {self.high:g}"
            raise InputError(f"The answer is a number {bounds}, and not {str(response)[:40]!r}.")
        return float(response)

    def read_cells(self, cells: Sequence[str]) -> float | str | None:
        return parse_number_or_text(cells[0])

    def format_cells(self, answer: float) -> list[float]:
        return [answer]

    def build_guide_lines(self) -> list[str]:
        return describe_scale(self.low, self.high, self.levels)
