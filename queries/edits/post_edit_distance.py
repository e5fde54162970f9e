"""Post-edit distance (HTER): the edits from each output to its post-edit."""

from dataclasses import replace
from typing import Literal

import numpy as np

from mtassay.measures.arrays import BoolArray, IntArray
from mtassay.measures.metrics.ter import TER
from mtassay.queries.core.cache import cache_by_text_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.segment_statistics import SegmentStatistics
from mtassay.queries.core.table import SAMPLE_SIZE, SEGMENT, SYSTEM, Column, Table, build_interval_columns
from mtassay.queries.edits.edit_counts import EDIT_TYPE_COLUMNS, compute_edit_breakdown
from mtassay.queries.edits.edit_extraction import (
    EditPair,
    get_compared_segments,
    get_edit_pairs,
    get_edited_text,
    get_ter_statistics,
)
from mtassay.queries.scores.ranking import Ranking, SignificanceOptions, rank_systems

HterRowUnit = Literal["system", "segment"]
HTER = replace(
    TER, name="hter", label="HTER", description="Post-edit distance: edits per 100 words of the post-edit.", decimals=2
)
MEAN_SEGMENT_HTER = Column("hter_mean", "Mean by segment", "The mean of the segments' HTER, each capped at 100.", 2, -1)
UNTOUCHED = Column("untouched", "Untouched", "Segments left as they were, letter case too.", 1, 1, True)


@cache_by_text_revision
def build_hter_table(context: QueryContext, row_unit: HterRowUnit = "system") -> Table:
    edit_pairs = get_edit_pairs(context, "post-edit")
    segments, notes = get_compared_segments(context, edit_pairs)
    if row_unit == "segment":
        return _build_segment_hter_table(context, edit_pairs)
    value_rows: list[tuple[float | None, ...]] = []
    for edit_pair, system_segments in zip(edit_pairs, segments, strict=True):
        ranking = _rank_edit_pairs(context, [edit_pair], system_segments)
        if ranking is None:
            value_rows.append((None,) * 5)
            continue
        capped_scores = np.minimum(HTER.score_segments(get_ter_statistics(context, edit_pair)[:, system_segments]), 100)
        score_and_bounds = (ranking.estimates.scores[0], ranking.estimates.low[0], ranking.estimates.high[0])
        value_rows.append(
            (*score_and_bounds, capped_scores.mean(), _get_unedited_mask(context, edit_pair, system_segments).mean())
        )
    columns = (Column.from_definition(HTER), *build_interval_columns(2), MEAN_SEGMENT_HTER, UNTOUCHED)
    edit_counts = compute_edit_breakdown(context, edit_pairs, segments, merged=False)
    cells = {SYSTEM: edit_counts[SYSTEM], **dict(zip(columns, zip(*value_rows, strict=True), strict=True))}
    table = Table.from_columns(
        "Post-editing",
        cells | {column: edit_counts[column] for column in (*EDIT_TYPE_COLUMNS.values(), SAMPLE_SIZE)},
        notes,
    )
    return table.select_rows(np.argsort(np.array(table["hter"], float), kind="stable"))


@cache_by_text_revision
def rank_systems_by_hter(context: QueryContext) -> Ranking | None:
    """Return the HTER ranking, or None unless several systems were post-edited on the same segments."""
    edit_pairs = get_edit_pairs(context, "post-edit")
    first_segments, *other_segment_sets = get_compared_segments(context, edit_pairs)[0]
    if not other_segment_sets or not all(
        np.array_equal(first_segments, other_segments) for other_segments in other_segment_sets
    ):
        return None
    return _rank_edit_pairs(context, edit_pairs, first_segments)


def _rank_edit_pairs(context: QueryContext, edit_pairs: list[EditPair], segments: IntArray) -> Ranking | None:
    statistics = np.stack([get_ter_statistics(context, edit_pair) for edit_pair in edit_pairs], axis=1)
    systems = tuple(edit_pair.system for edit_pair in edit_pairs)
    return rank_systems(
        context,
        SegmentStatistics(HTER, systems, segments, statistics, np.arange(len(edit_pairs))),
        SignificanceOptions(),
    )


def _get_unedited_mask(context: QueryContext, edit_pair: EditPair, segments: IntArray) -> BoolArray:
    """Return a mask of the `segments` left unchanged. TER ignores case, so segments with zero edits are also compared
    as text.
    """
    text = get_edited_text(context, edit_pair, merged=False)
    unedited_mask = get_ter_statistics(context, edit_pair)[0, segments] == 0
    for index in np.flatnonzero(unedited_mask).tolist():
        output_words, *post_edit_words = (
            (lines[segments[index]] or "").split() for lines in (text.output_lines, *text.target_lines)
        )
        unedited_mask[index] = output_words in post_edit_words
    return unedited_mask


def _build_segment_hter_table(context: QueryContext, edit_pairs: list[EditPair]) -> Table:
    rows: list[tuple[object, ...]] = []
    for edit_pair in edit_pairs:
        statistics = get_ter_statistics(context, edit_pair)
        system_segments = np.flatnonzero(context.filter_mask & ~np.isnan(statistics[0]))
        cells = (
            system_segments + 1,
            HTER.score_segments(statistics[:, system_segments]),
            _get_unedited_mask(context, edit_pair, system_segments),
        )
        rows += [(edit_pair.system.name, *row) for row in zip(*cells, strict=True)]
    columns = (
        SYSTEM,
        SEGMENT,
        Column.from_definition(HTER),
        Column("untouched", "Untouched", "Whether the post-editor left the segment unchanged."),
    )
    return Table.from_rows("Post-editing by segment", columns, rows)
