"""One button for each possible answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mtassay.annotation.controls import AnswerColumn, describe_scale, parse_number_or_text, read_script
from mtassay.core.errors import InputError


@dataclass(frozen=True)
class Choice:
    """An answer `value`. A sheet accepts `label` or one of the lowercase `aliases`; `key` is the keyboard shortcut."""

    label: str
    key: str
    meaning: str
    value: float | bool
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class ChoiceButtons:
    choices: tuple[Choice, ...]
    script = read_script(__file__)

    @property
    def columns(self) -> list[AnswerColumn]:
        return [AnswerColumn(choices=tuple(choice.label for choice in self.choices))]

    def build_component_data(self, answer: Any) -> dict[str, Any]:
        choices = [{"label": choice.label, "key": choice.key, "meaning": choice.meaning} for choice in self.choices]
        return {"choices": choices, "selectedLabel": self._find_label(answer)}

    def parse_response(self, response: Any) -> float | bool:
        for choice in self.choices:
            if str(response).casefold() in (choice.label.casefold(), *choice.aliases):
                return choice.value
        labels = ", ".join(choice.label for choice in self.choices)
        raise InputError(f"The answer is one of {labels}, and not {str(response)[:40]!r}.")

    def read_cells(self, cells: Sequence[str]) -> str | None:
        return cells[0] or None

    def format_cells(self, answer: Any) -> list[str | float | None]:
        return [self._find_label(answer)]

    def build_guide_lines(self) -> list[str]:
        return [f"{choice.label}: {choice.meaning}" for choice in self.choices]

    def _find_label(self, answer: Any) -> str | None:
        return next((choice.label for choice in self.choices if choice.value == answer), None)


class ScaleButtons(ChoiceButtons):
    """Buttons for the consecutive points of a scale, which a sheet holds as numbers."""

    def read_cells(self, cells: Sequence[str]) -> str | None:
        score = parse_number_or_text(cells[0])
        return f"{score:g}" if isinstance(score, float) else score

    def format_cells(self, answer: Any) -> list[str | float | None]:
        return [answer if self._find_label(answer) else None]

    def build_guide_lines(self) -> list[str]:
        levels = {int(choice.value): choice.meaning for choice in self.choices if choice.meaning}
        return describe_scale(self.choices[0].value, self.choices[-1].value, levels)
