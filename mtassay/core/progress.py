"""Progress reports from slow work."""

from collections.abc import Callable

# Receives the name of the current step, and the fraction of it that is done.
type ProgressCallback = Callable[[str, float], None]


def ignore_progress(step: str, fraction_done: float) -> None:
    pass
