"""Selectors and links that the Ratings and Agreement pages share."""

from collections.abc import Sequence
from typing import Any, cast

from mtassay.pages.components import url, widgets
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import Table
from mtassay.queries.human.judgment_arrays import ComparisonBasis, load_all_judgments

MAX_CHART_BARS = 30


def build_segments_link(segment_numbers: Sequence[int], systems: Sequence[str], **parameters: Any) -> url.Link | None:
    if not segment_numbers:
        return None
    return url.build_link(
        "segments",
        show=list(dict.fromkeys(systems)),
        segment=list(segment_numbers[: url.MAX_LINKED_SEGMENTS]),
        **parameters,
    )


def select_raters(context: QueryContext, question: str) -> tuple[str, ...]:
    raters = load_all_judgments(context.unfiltered, question).get_active_raters()
    return widgets.select_multiple("Raters", "rater", {rater.name: rater.label for rater in raters}, width=330)


def select_comparison_basis() -> ComparisonBasis:
    return cast(
        ComparisonBasis,
        widgets.select_segmented("Compare on", "on", {"shared": "What all share", "all": "All that is rated"}),
    )


def get_shared_segment_notes(table: Table) -> list[str]:
    """Return the notes of `table` that say that only some segments are compared, for display beside the summary."""
    return [note for note in table.notes if note.startswith("Systems are compared on")]
