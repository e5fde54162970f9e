"""The fraction of edits that a majority of raters would fix (Mutal et al. 2019, Figure 1 and Table 10)."""

import numpy as np

from mtassay.measures.arrays import IntArray
from mtassay.measures.metrics.ter_search import EDIT_KINDS
from mtassay.measures.stats.inference import compute_wilson_interval
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import SYSTEM, Column, Table, build_interval_columns
from mtassay.queries.human.judgment_arrays import EDITS, JudgmentArrays, get_selected_judgments

ALL_EDIT_TYPES = "all"
FIXED_SHARE = Column("share_fixed", "Would be fixed", "By more than half of the edit's raters.", 1, -1, True)
SAMPLE_SHARE = Column("share_of_sample", "Of the sample", "This kind's share of the system's judged edits.", 1, 0, True)
_COLUMNS = (
    SYSTEM,
    Column("kind", "Edit"),
    Column("edits", "Judged"),
    SAMPLE_SHARE,
    Column("fixed", "To fix", "Edits that more than half of their raters would fix."),
    Column("split", "Split", "Edits that exactly half of their raters would fix."),
    FIXED_SHARE,
    *build_interval_columns(1, is_share=True),
)


def _compute_vote_margins(judgments: JudgmentArrays) -> tuple[JudgmentArrays, IntArray]:
    """Return one judgment per edit, and each edit's votes for a fix minus its votes against."""
    item_starts = judgments.get_item_starts()
    return judgments.select_rows(item_starts), np.add.reduceat(2 * judgments.values.astype(int) - 1, item_starts)


@cache_by_judgment_revision
def build_edit_verdict_table(context: QueryContext, rater_names: tuple[str, ...] = ()) -> Table:
    judgments, rows = get_selected_judgments(context, EDITS, rater_names), []
    edits, vote_margins = _compute_vote_margins(judgments)
    for system_index in np.unique(edits.system_indices).tolist():
        system_mask = edits.system_indices == system_index
        for edit_type, mask in [
            (ALL_EDIT_TYPES, system_mask),
            *(
                (type_name, system_mask & (edits.edit_types == type_index))
                for type_index, type_name in enumerate(EDIT_KINDS)
            ),
        ]:
            edit_count, fixed_count, tied_count = (
                mask.sum(),
                (vote_margins[mask] > 0).sum(),
                (vote_margins[mask] == 0).sum(),
            )
            share_and_bounds = (
                (fixed_count / edit_count, *map(float, compute_wilson_interval(fixed_count, edit_count)))
                if edit_count
                else (None,) * 3
            )
            rows.append(
                (
                    context.systems[system_index].name,
                    edit_type,
                    edit_count,
                    edit_count / system_mask.sum(),
                    fixed_count,
                    tied_count,
                    *share_and_bounds,
                )
            )
    notes = judgments.format_model_notes() if rows else ["There are no verdicts on edits in this selection."]
    return Table.from_rows(f"Edits that raters would fix{judgments.format_model_suffix()}", _COLUMNS, rows, notes)


def list_judged_segments(
    context: QueryContext, system_name: str, edit_type: str, raters: tuple[str, ...] = ()
) -> list[int]:
    """Return the 1-based segments with judged edits of `system_name` and `edit_type`, by descending vote margin for a
    fix.
    """
    edits, vote_margins = _compute_vote_margins(get_selected_judgments(context, EDITS, raters))
    mask = edits.system_indices == [system.name for system in context.systems].index(system_name)
    if edit_type != ALL_EDIT_TYPES:
        mask &= edits.edit_types == EDIT_KINDS.index(edit_type)
    return list(dict.fromkeys((edits.unit_indices[mask][np.argsort(-vote_margins[mask], kind="stable")] + 1).tolist()))
