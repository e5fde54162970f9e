"""Raters' pairwise preferences between systems, with the sign test (Stymne's Tables 4 and 5)."""

from typing import Literal

import numpy as np

from mtassay.db.storage.database import to_numpy
from mtassay.measures.arrays import IntArray
from mtassay.measures.stats.inference import run_sign_test
from mtassay.measures.stats.resampling import apply_holm_correction
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import Column, Table
from mtassay.queries.human.judgment_arrays import PREFERENCE, get_selected_judgments
from mtassay.queries.scores.ranking import P_ADJUSTED

CountUnit = Literal["segments", "judgments"]

A_BETTER, B_BETTER = Column("a_better", "A better"), Column("b_better", "B better")
EQUAL = Column("equal", "Equal", "The texts differ, and neither is preferred.")
IDENTICAL = Column("identical", "Identical", "The two systems wrote the same text.")
OUTCOMES = (A_BETTER, EQUAL, IDENTICAL, B_BETTER)
_A_BETTER_INDEX, _EQUAL_INDEX, _IDENTICAL_INDEX, _B_BETTER_INDEX = range(4)
_COLUMNS = (
    Column("system_a", "System A"),
    Column("system_b", "System B"),
    *(IDENTICAL, EQUAL, A_BETTER, B_BETTER),
    Column("segments", "Segments", "How many segments were compared."),
    Column("judgments", "Judgments", "How many answers raters gave."),
    Column("p_value", "p (sign test)", "Two-sided, with identical and equal segments left out.", 4),
    P_ADJUSTED,
)


def _encode_pair_keys(context: QueryContext, a: IntArray, b: IntArray, segment: IntArray) -> IntArray:
    return (a.astype(np.int64) * len(context.systems) + b) * context.testset.segment_count + segment


@cache_by_judgment_revision
def _load_identical_pair_keys(unfiltered_context: QueryContext) -> tuple[IntArray, IntArray]:
    """Return the keys of all pairs with identical text, and of those that a campaign sampled but did not show to
    raters.
    """
    result = unfiltered_context.fetch_arrow(
        """WITH pair AS (
            SELECT a_system_id AS a, b_system_id AS b, segment, false AS is_drawn
            FROM preference WHERE testset_id = $testset
            UNION SELECT first_id, second_id, segment, true
            FROM campaign_item WHERE testset_id = $testset AND first_text = second_text)
        SELECT list_position($ids, a) - 1, list_position($ids, b) - 1, pair.segment - 1, is_drawn::INT
        FROM pair
        JOIN translation one ON one.system_id = a AND one.segment = pair.segment
        JOIN translation other ON other.system_id = b AND other.segment = pair.segment
        WHERE trim(one.text) = trim(other.text)""",
        ids=[system.id for system in unfiltered_context.systems],
    )
    a, b, segment, is_sampled = map(to_numpy, result.columns)
    keys = _encode_pair_keys(unfiltered_context, np.minimum(a, b), np.maximum(a, b), segment)
    return np.unique(keys), np.unique(keys[is_sampled > 0])


@cache_by_judgment_revision
def _compute_outcomes(
    context: QueryContext, count_unit: CountUnit, raters: tuple[str, ...]
) -> tuple[IntArray, IntArray, IntArray]:
    """Return the key, the index into `OUTCOMES` and the judgment count of each segment or judgment, according to
    `count_unit`.
    """
    judgments = get_selected_judgments(context, PREFERENCE, raters)
    identical_keys, sampled_keys = _load_identical_pair_keys(context.unfiltered)
    keys, vote_margins, judgment_counts = (
        _encode_pair_keys(context, judgments.system_indices, judgments.other_system_indices, judgments.unit_indices),
        judgments.values,
        np.ones(len(judgments), int),
    )
    if count_unit == "segments" and len(judgments):
        item_starts = judgments.get_item_starts()
        keys, vote_margins, judgment_counts = (
            keys[item_starts],
            np.add.reduceat(vote_margins, item_starts),
            np.add.reduceat(judgment_counts, item_starts),
        )
    pairs, segments = np.divmod(sampled_keys, context.testset.segment_count)
    sampled_keys = sampled_keys[
        np.isin(pairs, keys // context.testset.segment_count)
        & context.filter_mask[segments]
        & ~np.isin(sampled_keys, keys)
    ]
    keys, vote_margins, judgment_counts = (
        np.append(keys, sampled_keys),
        np.append(vote_margins, 0 * sampled_keys),
        np.append(judgment_counts, 0 * sampled_keys),
    )
    return (
        keys,
        np.select(
            [np.isin(keys, identical_keys), vote_margins > 0, vote_margins < 0],
            [_IDENTICAL_INDEX, _A_BETTER_INDEX, _B_BETTER_INDEX],
            _EQUAL_INDEX,
        ),
        judgment_counts,
    )


def _count_outcomes(
    context: QueryContext, count_unit: CountUnit, raters: tuple[str, ...]
) -> tuple[IntArray, IntArray, IntArray]:
    keys, outcomes, judgment_counts = _compute_outcomes(context, count_unit, raters)
    pairs, pair_indices = np.unique(keys // context.testset.segment_count, return_inverse=True)
    outcome_counts = np.bincount(pair_indices * 4 + outcomes, minlength=4 * len(pairs)).reshape(-1, 4)
    return pairs, outcome_counts, np.bincount(pair_indices, judgment_counts, len(pairs)).astype(int)


@cache_by_judgment_revision
def build_preference_table(
    context: QueryContext, count_unit: CountUnit = "segments", rater_names: tuple[str, ...] = ()
) -> Table:
    """Return one row per system pair, with the more often preferred system as A.

    Judgments of one segment are not independent, so the sign test always counts segments by majority vote, whatever
    `count_unit` is.
    """
    pairs, segment_counts, judgment_counts = _count_outcomes(context, "segments", rater_names)
    displayed_counts, p_values = (
        _count_outcomes(context, count_unit, rater_names)[1],
        run_sign_test(segment_counts[:, _A_BETTER_INDEX], segment_counts[:, _B_BETTER_INDEX]),
    )
    adjusted_p_values, rows = apply_holm_correction(p_values), []
    for index, pair in enumerate(pairs.tolist()):
        a, b = (context.systems[system_index].name for system_index in divmod(pair, len(context.systems)))
        wins, tie_count, identical_count, losses = displayed_counts[index].tolist()
        if segment_counts[index, _B_BETTER_INDEX] > segment_counts[index, _A_BETTER_INDEX]:
            a, b, wins, losses = b, a, losses, wins
        test_results = (segment_counts[index].sum(), judgment_counts[index], p_values[index], adjusted_p_values[index])
        rows.append((a, b, identical_count, tie_count, wins, losses, *test_results))
    judgments = get_selected_judgments(context, PREFERENCE, rater_names)
    notes = judgments.format_model_notes() if rows else ["There are no preferences in this selection."]
    if len(judgments) > len(judgments.get_item_starts()):
        note_prefix = (
            "The counts and the test take"
            if count_unit == "segments"
            else "The counts are of judgments. The test takes"
        )
        notes.append(f"{note_prefix} each segment once, for the side that more of its raters chose.")
    rows.sort(key=lambda row: (row[-2], row[0].lower(), row[1].lower()))
    return Table.from_rows(f"Preferences{judgments.format_model_suffix()}", _COLUMNS, rows, notes)


def list_compared_segments(
    context: QueryContext, system_a: str, system_b: str, outcome: Column | None, raters: tuple[str, ...] = ()
) -> list[int]:
    """Return the 1-based segments on which `system_a` and `system_b` have `outcome` (one of `OUTCOMES`), or any
    outcome if it is None.
    """
    index_a, index_b = ([system.name for system in context.systems].index(name) for name in (system_a, system_b))
    keys, outcomes, _ = _compute_outcomes(context, "segments", raters)
    pairs, segments = np.divmod(keys, context.testset.segment_count)
    mask = pairs == min(index_a, index_b) * len(context.systems) + max(index_a, index_b)
    if outcome:
        outcome_index = OUTCOMES.index(outcome)
        mask &= outcomes == (
            {_A_BETTER_INDEX: _B_BETTER_INDEX, _B_BETTER_INDEX: _A_BETTER_INDEX}.get(outcome_index, outcome_index)
            if index_a > index_b
            else outcome_index
        )
    return (segments[mask] + 1).tolist()
