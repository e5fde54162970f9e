"""Terminal output: results on standard output, and progress and notes on standard error."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from mtassay.api import Workspace, open_workspace

if TYPE_CHECKING:
    from mtassay.ingest.import_summary import ImportSummary


def print_note(text: str) -> None:
    # Replace control characters, so that a name or a segment cannot inject terminal escape sequences.
    print(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", " ", text), file=sys.stderr, flush=True)


def print_summary(summary: ImportSummary) -> None:
    for line in summary.format_sentences():
        print(line)
    for note_text in summary.notes:
        print_note(note_text)
    print_warnings(summary.warnings)


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print_note(f"Warning: {warning}")


@cache
def enable_compilation_notice() -> None:
    from mtassay.measures.jit import on_first_compilation

    on_first_compilation(lambda: print_note("Compiling for this machine. Later runs start at once."))


@contextmanager
def show_progress() -> Iterator[Callable[[str, float], None]]:
    """Yield a progress callback that draws a bar on a terminal, and otherwise prints one line for each step."""
    enable_compilation_notice()
    if not sys.stderr.isatty():
        reported_steps: set[str] = set()

        def print_step(step: str, fraction_done: float) -> None:
            if step not in reported_steps:
                reported_steps.add(step)
                print_note(f"{step}…")

        yield print_step
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as progress_bar:
        task = progress_bar.add_task("", total=1, visible=False)
        yield lambda step, fraction_done: progress_bar.update(
            task, description=escape(step), completed=fraction_done, visible=True
        )


@contextmanager
def open_workspace_with_progress(directory: Path | None) -> Iterator[Workspace]:
    with show_progress() as on_progress:
        yield open_workspace(directory, progress=on_progress)
