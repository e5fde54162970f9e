"""Insertions, deletions, substitutions and shifts by system (Mutal et al. 2019, Tables 5 to 7)."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from mtassay.db.repositories.catalog import System
from mtassay.measures.arrays import FloatArray, IntArray, safe_divide
from mtassay.measures.metrics import METRICS
from mtassay.measures.metrics.ter_search import EDIT_KINDS
from mtassay.queries.core.cache import cache_by_text_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.segment_statistics import get_segment_statistics
from mtassay.queries.core.table import SAMPLE_SIZE, SYSTEM, Column, Table
from mtassay.queries.edits.edit_extraction import (
    EditPair,
    EditTargetType,
    get_compared_segments,
    get_edit_pairs,
    get_edit_type_counts,
    get_ter_statistics,
    map_edit_pairs,
)

DEFAULT_DIVERGENCE_THRESHOLD = 85.0
EDIT_TYPE_COLUMNS = {
    "insertion": Column("insertions", "Insertions", "Extra words in the output."),
    "deletion": Column("deletions", "Deletions", "Words that the output lacks."),
    "substitution": Column(
        "substitutions", "Substitutions", "Words that differ from the reference's at the same position."
    ),
    "shift": Column("shifts", "Shifts", "The right words in another place. A phrase counts once."),
}
EDIT_TERMINOLOGY_NOTE = "An insertion is a word too many in the output, and a deletion one that it lacks."
TOTAL = Column("total", "All edits")
RATE = Column("rate", "Edits per 100 words", "Edits per 100 words of the reference or post-edit.", 1, -1)


def compute_edit_breakdown(
    context: QueryContext, edit_pairs: Sequence[EditPair], segments: Sequence[IntArray], merged: bool
) -> dict[Column, Any]:
    """Return table cells with one row for each of `edit_pairs`, counted over its entry in `segments`."""
    pairs_with_segments = list(zip(edit_pairs, segments, strict=True))
    sums = [
        segment_counts[system_segments].sum(axis=0)
        for segment_counts, system_segments in zip(
            map_edit_pairs(context, edit_pairs, partial(get_edit_type_counts, merged=merged)), segments, strict=True
        )
    ]
    counts = (
        np.array(sums, np.int64)
        .reshape(-1, len(EDIT_TYPE_COLUMNS))[:, list(map(EDIT_KINDS.index, EDIT_TYPE_COLUMNS))]
        .T
    )
    word_counts = np.array(
        [
            get_ter_statistics(context, edit_pair)[1, system_segments].sum()
            for edit_pair, system_segments in pairs_with_segments
        ]
    )
    totals, counts_by_column = counts.sum(axis=0), list(zip(EDIT_TYPE_COLUMNS.values(), counts, strict=True))
    share_cells = {
        Column(f"{c.name}_share", f"{c.label}, share", c.help, 1, is_share=True): safe_divide(count, totals)
        for c, count in counts_by_column
    }
    rate_cells = {
        Column(f"{c.name}_rate", f"{c.label} per 100 words", c.help, 1): safe_divide(100 * count, word_counts)
        for c, count in counts_by_column
    }
    total_cells = {TOTAL: totals, RATE: safe_divide(100 * totals, word_counts), SAMPLE_SIZE: list(map(len, segments))}
    return {
        SYSTEM: [edit_pair.system.name for edit_pair in edit_pairs],
        **dict(counts_by_column),
        **total_cells,
        **share_cells,
        **rate_cells,
    }


@cache_by_text_revision
def build_edits_table(
    context: QueryContext, merge_adjacent: bool = False, edit_target: EditTargetType = "reference"
) -> Table:
    """Build a table of each system's edits by type. With `merge_adjacent`, adjacent edits count as one."""
    edit_pairs = get_edit_pairs(context, edit_target)
    segments, notes = get_compared_segments(context, edit_pairs)
    title = f"{'Merged edits' if merge_adjacent else 'Edits'} to reach the {edit_target}"
    cells = compute_edit_breakdown(context, edit_pairs, segments, merge_adjacent)
    ter_edit_counts = [
        get_ter_statistics(context, edit_pair)[0, system_segments].sum()
        for edit_pair, system_segments in zip(edit_pairs, segments, strict=True)
    ]
    if not merge_adjacent and (cells[TOTAL] < ter_edit_counts).any():
        notes += ("TER counts more edits for some systems, since its narrow search misses long omissions.",)
    return Table.from_columns(title, cells, notes).with_legend(EDIT_TERMINOLOGY_NOTE)


def select_edit_columns(table: Table, value_format: str) -> Table:
    """Return `table` with only one column for each edit type: its `count`, `share` or `rate`, according to
    `value_format`.
    """
    suffix = "" if value_format == "count" else f"_{value_format}"
    type_columns = [replace(table.get_column(c.name + suffix), label=c.label) for c in EDIT_TYPE_COLUMNS.values()]
    other_columns = [
        c for c in table.columns if not c.name.startswith(tuple(k.name for k in EDIT_TYPE_COLUMNS.values()))
    ]
    insert_index = other_columns.index(SYSTEM) + 1
    title = table.title + {"count": "", "share": ", as shares", "rate": ", per 100 words"}[value_format]
    return replace(
        table, title=title, columns=(*other_columns[:insert_index], *type_columns, *other_columns[insert_index:])
    )


def compute_segment_bleu(context: QueryContext, systems: Sequence[System]) -> tuple[IntArray, FloatArray]:
    """Return the zero-based indices of the scored segments, and their BLEU scores indexed by system and segment."""
    statistics = get_segment_statistics(context, METRICS["bleu"]).select_systems(systems)
    if len(statistics.systems) < len(systems):
        return statistics.segments[:0], np.zeros((len(systems), 0))
    return statistics.segments, np.round(statistics.compute_segment_scores(), 9)


def compute_divergence_mask(bleu_scores: FloatArray, threshold: float) -> np.ndarray:
    """Return a mask, indexed by system and segment, of the scores below `threshold` where another system is
    above it.
    """
    return (bleu_scores < threshold) & (bleu_scores > threshold).any(axis=0)


@cache_by_text_revision
def find_winning_segments(
    context: QueryContext, system_a: System, system_b: System, threshold: float | None = None
) -> tuple[IntArray, IntArray]:
    """Return the zero-based segments where `system_a` has the higher BLEU, and those where `system_b` has, by
    descending difference.

    With `threshold`, return only the segments where the winner is above it and the loser is below it.
    """
    segments, bleu_scores = compute_segment_bleu(context, (system_a, system_b))
    loss_mask = (
        bleu_scores < bleu_scores[::-1] if threshold is None else compute_divergence_mask(bleu_scores, threshold)
    )
    order = np.argsort(-np.abs(bleu_scores[0] - bleu_scores[1]), kind="stable")
    return segments[order][loss_mask[1, order]], segments[order][loss_mask[0, order]]


@cache_by_text_revision
def build_edits_by_winner_table(
    context: QueryContext, system_a: System, system_b: System, threshold: float | None = None, merged: bool = False
) -> Table:
    """Build a table of both systems' edits on the segments that `system_a` wins, then on those that `system_b` wins."""
    edit_pairs = [EditPair(system, context.references, "reference") for system in (system_a, system_b)]
    won_by_a, won_by_b = find_winning_segments(context, system_a, system_b, threshold)
    winner_column = Column("winner", "Segments won by", "The system with the higher segment BLEU.")
    cells = compute_edit_breakdown(context, edit_pairs * 2, [won_by_a, won_by_a, won_by_b, won_by_b], merged)
    title = "Edits by winner" if threshold is None else "Edits in divergent segments"
    return Table.from_columns(
        title, {winner_column: [system_a.name, system_a.name, system_b.name, system_b.name], **cells}, context.notes
    )
