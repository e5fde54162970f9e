"""Each output's TER edits, relative to the active references or to its own post-edit."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

import numpy as np

from mtassay.core.errors import MissingDataError
from mtassay.db.repositories.catalog import System, load_references, load_translations
from mtassay.db.storage.database import Database, to_numpy
from mtassay.measures.arrays import BoolArray, FloatArray, IntArray
from mtassay.measures.edit_merging import WhitespaceMask, find_edit_runs, merge_adjacent_edits, select_edits
from mtassay.measures.metrics.scoring import score_outputs
from mtassay.measures.metrics.ter import TER, Edits
from mtassay.measures.metrics.ter_search import EDIT_KINDS
from mtassay.queries.core.cache import cache_by_text_revision
from mtassay.queries.core.context import QueryContext, describe_missing_segments
from mtassay.queries.core.segment_statistics import get_statistics_array
from mtassay.queries.segments.word_diff import Span

T = TypeVar("T")
EditTargetType = Literal["reference", "post-edit"]


@dataclass(frozen=True)
class EditPair:
    """An output, and the target texts into which its edits transform it."""

    system: System
    targets: tuple[System, ...]
    target_type: EditTargetType


@dataclass(frozen=True)
class EditedText:
    """An output's edits, with the lines that their offsets refer to. Each edit has a zero-based segment index."""

    edits: Edits
    output_lines: list[str | None]
    target_lines: list[list[str | None]]

    @property
    def nbytes(self) -> int:
        """The size of the edit arrays. The lines are shared, and are counted in their own cache entry."""
        return sum(column.nbytes for column in vars(self.edits).values())

    def get_segment_mask(self, segments: IntArray) -> BoolArray:
        """Return a mask of the edits that are in the zero-based `segments`."""
        return (np.bincount(segments, minlength=len(self.output_lines)) > 0)[self.edits.line]

    def select_edits(self, segments: IntArray) -> Edits:
        return select_edits(self.edits, self.get_segment_mask(segments))

    def get_edit_texts(self, edits: Edits) -> list[tuple[str, str]]:
        """Return the output text and the target text of each of `edits`."""
        columns = (column.tolist() for column in vars(edits).values())
        return [
            (
                (self.output_lines[segment_index] or "")[output_start:output_end],
                (self.target_lines[target_index][segment_index] or "")[target_start:target_end],
            )
            for segment_index, target_index, _, output_start, output_end, target_start, target_end in zip(
                *columns, strict=True
            )
        ]

    def get_output_spans(self, edits: Edits) -> list[tuple[int, Span]]:
        """Return, for each of `edits`, its one-based segment number and its span in the output, labeled with the
        target text.
        """
        columns = (edits.line + 1, edits.output_start, edits.output_end, edits.kind)
        return [
            (segment_number, Span(start, end, EDIT_KINDS[edit_type], target_text))
            for segment_number, start, end, edit_type, (_, target_text) in zip(
                *(column.tolist() for column in columns), self.get_edit_texts(edits), strict=True
            )
        ]


def get_edit_pairs(context: QueryContext, target_type: EditTargetType = "reference") -> list[EditPair]:
    if target_type == "reference":
        if not context.references:
            raise MissingDataError(f"The test set '{context.testset.name}' has no reference, so it has no edits.")
        return [EditPair(system, context.references, target_type) for system in context.outputs]
    if not context.post_edits:
        raise MissingDataError("No selected system has a post-edit. Import one with --post-edit SYSTEM=FILE.")
    post_edits_by_system = {s: tuple(p for p in context.post_edits if p.post_edit_of == s.id) for s in context.outputs}
    return [EditPair(system, targets, target_type) for system, targets in post_edits_by_system.items() if targets]


def get_unfiltered_edit_context(context: QueryContext, edit_pair: EditPair) -> QueryContext:
    """Return the context whose cached edits for `edit_pair` are shared by all slices."""
    if edit_pair.target_type == "post-edit":
        return context.unfiltered
    return context.unfiltered.with_selection(references=tuple(system.name for system in edit_pair.targets))


def get_edited_text(context: QueryContext, edit_pair: EditPair, merged: bool) -> EditedText:
    """Return the edits of `edit_pair` for the entire test set."""
    return _build_edited_text(get_unfiltered_edit_context(context, edit_pair), edit_pair, merged)


def get_edit_type_counts(context: QueryContext, edit_pair: EditPair, merged: bool) -> IntArray:
    """Return edit counts indexed by test set segment and edit type."""
    return _count_edit_types(get_unfiltered_edit_context(context, edit_pair), edit_pair, merged)


def map_edit_pairs[T](
    context: QueryContext, edit_pairs: Sequence[EditPair], function: Callable[[QueryContext, EditPair], T]
) -> list[T]:
    """Call `function` for each of `edit_pairs` in a thread pool. Each call has its own cursor on the same snapshot."""
    thread_contexts = [replace(context, db=Database(context.db.cursor.cursor())) for _ in edit_pairs]
    with ThreadPoolExecutor(os.cpu_count()) as executor:
        return list(executor.map(function, thread_contexts, edit_pairs))


def get_ter_statistics(context: QueryContext, edit_pair: EditPair) -> FloatArray:
    """Return the TER edit count and target word count of each test set segment, with NaN where there is no score."""
    if edit_pair.target_type == "post-edit":
        return _compute_ter_edits(context.unfiltered, edit_pair)[0]
    return get_statistics_array(context, TER)[:, context.systems.index(edit_pair.system)].astype(float)


def get_compared_segments(context: QueryContext, edit_pairs: list[EditPair]) -> tuple[list[IntArray], tuple[str, ...]]:
    """Return the zero-based segments to count for each of `edit_pairs`, and notes on the exclusions.

    These are the segments for which all outputs have a target or, if there are none, each output's own segments.
    """
    has_target = np.array(
        [~np.isnan(get_ter_statistics(context, edit_pair)[0, context.segments]) for edit_pair in edit_pairs], bool
    )
    has_target, notes = has_target.reshape(len(edit_pairs), len(context.segments)), context.notes
    shared_mask, any_mask = has_target.all(axis=0), has_target.any(axis=0)
    if edit_pairs and not any_mask.all():
        notes += (f"Segments without a {edit_pairs[0].target_type} are left out: {np.count_nonzero(~any_mask):,}.",)
    if any_mask.any() and not shared_mask.any():
        disjoint_note = "No segment was post-edited for all systems, so their figures are of different text."
        return [context.segments[system_mask] for system_mask in has_target], (*notes, disjoint_note)
    missing_counts = [
        (e.system.name, int((any_mask & ~system_mask).sum()))
        for e, system_mask in zip(edit_pairs, has_target, strict=True)
    ]
    notes += describe_missing_segments(
        int((shared_mask & any_mask).sum()), int(any_mask.sum()), missing_counts, "post-edited"
    )
    return [context.segments[shared_mask]] * len(edit_pairs), notes


def _load_unmerged_edits(reference_context: QueryContext, edit_pair: EditPair) -> Edits:
    if edit_pair.target_type == "post-edit" or reference_context.reference_set is None:
        return _compute_ter_edits(reference_context, edit_pair)[1]
    edit_rows = reference_context.fetch_arrow(
        """SELECT segment - 1, list_position($targets, reference_id) - 1, kind,
            output_start, output_end, reference_start, reference_end
        FROM edit WHERE system_id = $system AND reference_set = $reference_set""",
        system=edit_pair.system.id,
        targets=[target.id for target in edit_pair.targets],
    )
    return Edits(*map(to_numpy, edit_rows.columns))


@cache_by_text_revision
def _compute_ter_edits(reference_context: QueryContext, edit_pair: EditPair) -> tuple[FloatArray, Edits]:
    """Compute the TER statistics and edits that the import did not store."""
    statistics, parts = (
        np.full((TER.statistic_count, reference_context.testset.segment_count), np.nan),
        [np.zeros((7, 0), np.int64)],
    )
    targets = load_references(reference_context.db, reference_context.testset, edit_pair.targets)
    for chunk in score_outputs(
        [load_translations(reference_context.db, reference_context.testset, edit_pair.system)], targets, [TER], True
    ):
        statistics[:, chunk.segments] = chunk.statistics[TER.name]
        chunk_indices, *other_columns = vars(chunk.edits).values()
        parts.append(np.array([chunk.segments[chunk_indices], *other_columns]))
    return statistics, Edits(*np.hstack(parts))


@cache_by_text_revision
def _load_lines(unfiltered_context: QueryContext, system: System) -> list[str | None]:
    return load_translations(unfiltered_context.db, unfiltered_context.testset, system)


@cache_by_text_revision
def _build_edited_text(reference_context: QueryContext, edit_pair: EditPair, merged: bool) -> EditedText:
    outputs, *targets = (
        _load_lines(reference_context.unfiltered, system) for system in (edit_pair.system, *edit_pair.targets)
    )
    edits = _load_unmerged_edits(reference_context, edit_pair)
    return EditedText(
        merge_adjacent_edits(edits, *_build_whitespace_indexes(reference_context, edit_pair)) if merged else edits,
        outputs,
        targets,
    )


def _build_whitespace_indexes(
    reference_context: QueryContext, edit_pair: EditPair
) -> tuple[WhitespaceMask, WhitespaceMask]:
    return WhitespaceMask.from_texts(
        _load_lines(reference_context.unfiltered, edit_pair.system)
    ), _build_target_whitespace_index(reference_context.unfiltered, edit_pair.targets)


@cache_by_text_revision
def _build_target_whitespace_index(unfiltered_context: QueryContext, targets: tuple[System, ...]) -> WhitespaceMask:
    return WhitespaceMask.from_texts(*(_load_lines(unfiltered_context, target) for target in targets))


@cache_by_text_revision
def _count_edit_types(reference_context: QueryContext, edit_pair: EditPair, merged: bool) -> IntArray:
    edits = _load_unmerged_edits(reference_context, edit_pair)
    segment_indices, edit_types = edits.line, edits.kind
    if merged:
        edits, run_starts, edit_types = find_edit_runs(edits, *_build_whitespace_indexes(reference_context, edit_pair))
        segment_indices = edits.line[run_starts]
    counts = np.bincount(
        segment_indices * len(EDIT_KINDS) + edit_types,
        minlength=reference_context.testset.segment_count * len(EDIT_KINDS),
    )
    return counts.reshape(-1, len(EDIT_KINDS)).astype(np.int32)
