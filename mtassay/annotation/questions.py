"""What a rater sees of an item, on the Rate page and in a sheet."""

from dataclasses import dataclass

from mtassay.annotation.controls import Control


@dataclass(frozen=True)
class Passage:
    """A labelled text. `highlight` is the character range to show in red; an empty range marks a position."""

    label: str
    text: str
    highlight: tuple[int, int] | None = None


@dataclass(frozen=True)
class Question:
    """A `prompt` about `translations`, answered with `control`. An empty `source` is not shown."""

    prompt: str
    source: str
    translations: tuple[Passage, ...]
    control: Control
