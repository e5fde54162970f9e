"""Raters' scores, preferences and edit verdicts in a common array representation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from mtassay.core.formatting import format_list, format_model_suffix
from mtassay.db.repositories.catalog import make_not_found_error
from mtassay.db.storage.database import to_numpy
from mtassay.measures.arrays import BoolArray, FloatArray, IntArray
from mtassay.measures.metrics.ter_search import EDIT_KINDS
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import QueryContext

PREFERENCE, EDITS = "preference", "edits"
UNNAMED_RATER_PREFIX = "(unnamed"
# "shared" compares systems on the items that all of them have; "all" uses every item of each system.
ComparisonBasis = Literal["shared", "all"]

_QUESTION_SQL = {
    PREFERENCE: """SELECT least(a, b) AS system, greatest(a, b) AS other, segment - 1 AS unit, rater,
            if(a < b, choice, -choice) AS value, 0 AS kind, 0 AS start, 0 AS stop
        FROM (SELECT *, list_position($ids, a_system_id) - 1 AS a, list_position($ids, b_system_id) - 1 AS b
            FROM preference WHERE testset_id = $testset)""",
    EDITS: """SELECT list_position($ids, system_id) - 1 AS system, system AS other, segment - 1 AS unit,
            rater, would_fix::INT AS value, list_position($kinds, kind) - 1 AS kind,
            output_start AS start, output_end AS stop
        FROM verdict WHERE testset_id = $testset""",
}
_SCORES_SQL = """SELECT list_position($ids, system_id) - 1 AS system, system AS other, {unit} AS unit, rater,
        score AS value, 0 AS kind, 0 AS start, 0 AS stop
    FROM rating WHERE testset_id = $testset AND criterion = $name AND {level}"""


@dataclass(frozen=True)
class Rater:
    name: str
    is_model: bool

    @property
    def label(self) -> str:
        return f"{self.name} (model)" if self.is_model else self.name


@dataclass(frozen=True)
class JudgmentArrays:
    """Parallel arrays with one entry for each answer, sorted by item and then by rater.

    `system_indices` index `QueryContext.systems`. `other_system_indices` has the second system of a preference, and
    otherwise equals `system_indices`. `unit_indices` are zero-based segment or document indices, according to
    `unit_name`. `edit_types`, `start_offsets` and `end_offsets` apply only to edits.
    """

    unit_name: str
    raters: tuple[Rater, ...]
    item_indices: IntArray
    system_indices: IntArray
    other_system_indices: IntArray
    unit_indices: IntArray
    rater_indices: IntArray
    values: FloatArray
    edit_types: IntArray
    start_offsets: IntArray
    end_offsets: IntArray

    def __len__(self) -> int:
        return len(self.item_indices)

    def select_rows(self, selector: BoolArray | IntArray) -> JudgmentArrays:
        arrays: dict[str, Any] = {
            name: array[selector] for name, array in vars(self).items() if isinstance(array, np.ndarray)
        }
        return replace(self, **arrays)

    def get_item_starts(self) -> IntArray:
        """Return the index of each item's first answer."""
        return np.flatnonzero(np.diff(self.item_indices, prepend=-1))

    def get_active_raters(self) -> list[Rater]:
        return [self.raters[index] for index in np.flatnonzero(np.bincount(self.rater_indices)).tolist()]

    def format_model_suffix(self) -> str:
        """Return a title suffix that states whether any of the raters are models."""
        return format_model_suffix(rater.is_model for rater in self.get_active_raters())

    def format_model_notes(self) -> list[str]:
        model_names = [rater.name for rater in self.get_active_raters() if rater.is_model]
        description = (
            f"{format_list(model_names)} "
            f"{'is a model, not a person' if len(model_names) == 1 else 'are models, not people'}"
        )
        return [f"Model-labelled: {description}."] if model_names else []


@cache_by_judgment_revision
def load_raters(unfiltered_context: QueryContext) -> tuple[Rater, ...]:
    rows = unfiltered_context.fetch_rows(
        """SELECT rater, coalesce(bool_or(is_model), false) FROM (
            SELECT rater, is_model FROM rater WHERE testset_id = $testset
            UNION SELECT rater, NULL FROM rating WHERE testset_id = $testset
            UNION SELECT rater, NULL FROM error_mark WHERE testset_id = $testset
            UNION SELECT rater, NULL FROM preference WHERE testset_id = $testset
            UNION SELECT rater, NULL FROM verdict WHERE testset_id = $testset)
        GROUP BY rater ORDER BY regexp_replace(lower(rater), '[0-9]+$', ''), length(rater), rater"""
    )
    return tuple(Rater(*row) for row in rows)


def register_rater_index_table(unfiltered_context: QueryContext) -> str:
    """Register a temporary table that maps each `rater` to its index (column `place`), and return the table's name."""
    # `pa.array` would import pandas.
    rater_indices = unfiltered_context.fetch_arrow(
        "SELECT unnest($names::TEXT[]) AS rater, unnest(range(len($names::TEXT[]))) AS place",
        names=[rater.name for rater in load_raters(unfiltered_context)],
    )
    unfiltered_context.db.cursor.register("rater_places", rater_indices)
    return "rater_places"


@cache_by_judgment_revision
def load_all_judgments(unfiltered_context: QueryContext, question_name: str) -> JudgmentArrays:
    """Load the answers to `question_name`: a criterion, `PREFERENCE` or `EDITS`.

    For a criterion, use segment-level scores if there are any, otherwise document-level scores, and otherwise
    system-level scores.
    """
    unit_name, source_sql, documents = "segment", _QUESTION_SQL.get(question_name), []
    if source_sql is None:
        has_segments, has_documents = unfiltered_context.fetch_rows(
            """SELECT count(segment), count(document) FROM rating
            WHERE testset_id = $testset AND criterion = $name""",
            name=question_name,
        )[0]
        if has_segments or not has_documents:
            unit_name = "segment" if has_segments else "system"
            level_filter = "segment IS NOT NULL" if has_segments else "true"
            source_sql = _SCORES_SQL.format(unit="coalesce(segment - 1, 0)", level=level_filter)
        else:
            unit_name, documents = "document", unfiltered_context.get_grouping("document").labels
            source_sql = _SCORES_SQL.format(
                unit="list_position($documents, document) - 1", level="document IN $documents"
            )
    judgment_rows = unfiltered_context.fetch_arrow(
        f"""SELECT system, other, unit, place, value::DOUBLE, kind, start, stop
        FROM ({source_sql}) JOIN {register_rater_index_table(unfiltered_context)} USING (rater)
        ORDER BY unit, system, other, start, stop, kind, place""",
        name=question_name,
        ids=[system_indices.id for system_indices in unfiltered_context.systems],
        kinds=list(EDIT_KINDS),
        documents=documents,
    )
    (
        system_indices,
        other_system_indices,
        unit_indices,
        rater_indices,
        values,
        edit_types,
        start_offsets,
        end_offsets,
    ) = map(to_numpy, judgment_rows.columns)
    is_item_start = np.any(
        [
            np.diff(array, prepend=-1) != 0
            for array in (system_indices, other_system_indices, unit_indices, edit_types, start_offsets, end_offsets)
        ],
        axis=0,
    )
    item_indices = np.cumsum(is_item_start) - 1
    return JudgmentArrays(
        unit_name,
        load_raters(unfiltered_context),
        item_indices,
        system_indices,
        other_system_indices,
        unit_indices,
        rater_indices,
        values,
        edit_types,
        start_offsets,
        end_offsets,
    )


def get_selection_mask(context: QueryContext, judgments: JudgmentArrays, rater_names: Sequence[str] = ()) -> BoolArray:
    """Return a mask of the `judgments` in the selection, references included, restricted to `rater_names` if it is
    not empty.
    """
    is_system_selected = np.array([system in context.selected_systems for system in context.systems], bool)
    selected_mask = is_system_selected[judgments.system_indices] & is_system_selected[judgments.other_system_indices]
    if judgments.unit_name == "segment":
        selected_mask &= context.filter_mask[judgments.unit_indices]
    elif judgments.unit_name == "document":
        selected_mask &= np.isin(
            judgments.unit_indices, context.get_grouping("document").label_indices[context.filter_mask]
        )
    elif context.selection.has_segment_filters:
        selected_mask[:] = False
    known_names = [rater.name for rater in judgments.raters]
    if unknown_names := set(rater_names) - set(known_names):
        raise make_not_found_error("rater", min(unknown_names), known_names)
    return selected_mask & np.isin(known_names, rater_names)[judgments.rater_indices] if rater_names else selected_mask


def get_selected_judgments(
    context: QueryContext, question_name: str, rater_names: Sequence[str] = ()
) -> JudgmentArrays:
    judgments = load_all_judgments(context.unfiltered, question_name)
    return (
        judgments
        if (selected_mask := get_selection_mask(context, judgments, rater_names)).all()
        else judgments.select_rows(selected_mask)
    )
