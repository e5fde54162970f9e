"""The query context: a `Selection` resolved against the workspace into systems, references and segments."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from mtassay.db.repositories.catalog import (
    NO_REFERENCES,
    POST_EDIT,
    REFERENCE,
    System,
    TestSet,
    get_reference_set_key,
    list_systems,
    make_not_found_error,
    require_system,
    require_testset,
)
from mtassay.db.repositories.scorings import list_pending_scorings
from mtassay.db.storage.database import Database, to_numpy
from mtassay.measures.arrays import BoolArray, IntArray
from mtassay.measures.metrics import METRICS
from mtassay.measures.metrics.metric import Metric
from mtassay.queries.core.cache import cache_by_text_revision
from mtassay.queries.core.selection import Selection

UNLABELED_GROUP = "(none)"
IN_SLICE_SQL = "segment IN (SELECT unnest($slice::INT[]))"
_COLUMN_LABELS = {"domain": "domain", "document": "document", "origlang": "original language"}


@dataclass(frozen=True)
class SegmentGrouping:
    """Segments grouped by domain, document or original language. `label_indices` holds each segment's index into
    `labels`.
    """

    labels: list[str]
    label_indices: IntArray

    def select_segments(self, segments: IntArray) -> SegmentGrouping:
        """Return the grouping of only the 0-based `segments`, without unused labels."""
        used_indices, label_indices = np.unique(self.label_indices[segments], return_inverse=True)
        return SegmentGrouping([self.labels[label_index] for label_index in used_indices], label_indices)


@dataclass(frozen=True)
class QueryContext:
    """A resolved selection. It is not thread-safe.

    `systems` holds all systems of the test set. `references` are the references in use, and `outputs` are the systems
    scored against them: the selected engines and the references not in use.
    """

    db: Database
    selection: Selection
    testset: TestSet
    systems: tuple[System, ...]

    @classmethod
    def from_selection(cls, db: Database, selection: Selection) -> QueryContext:
        """Resolve `selection`, raising `InputError` if it names an unknown test set, system, reference or label."""
        testset = require_testset(db, selection.testset)
        context = cls(db, selection, testset, tuple(list_systems(db, testset.id)))
        for name in selection.systems:
            require_system(context.systems, name)
        for name in selection.references:
            require_system([system for system in context.systems if system.role == REFERENCE], name, "reference")
        for column, selected_labels in context._get_selected_labels().items():
            if unknown_labels := set(selected_labels) - set(context.get_grouping(column).labels):
                raise make_not_found_error(
                    _COLUMN_LABELS[column], min(unknown_labels), context.get_grouping(column).labels
                )
        return context

    def with_selection(self, **changes: Any) -> QueryContext:
        """Return a copy whose selection has the fields in `changes` replaced."""
        return replace(self, selection=replace(self.selection, **changes))

    @property
    def unfiltered(self) -> QueryContext:
        """The context of the entire test set. Use it as the cache key of results that all selections share."""
        return replace(self, selection=Selection(self.testset.name))

    @property
    def unfiltered_with_references(self) -> QueryContext:
        """The context of the entire test set with the references in use. Use it as the cache key of results that
        depend on them.
        """
        return self.unfiltered.with_selection(references=tuple(system.name for system in self.references))

    @cached_property
    def references(self) -> tuple[System, ...]:
        selected_names = self.selection.references
        return tuple(
            system
            for system in self.systems
            if system.role == REFERENCE and (not selected_names or system.name in selected_names)
        )

    @cached_property
    def outputs(self) -> tuple[System, ...]:
        selected_names = self.selection.systems
        candidates = (system for system in self.systems if system.role != POST_EDIT and system not in self.references)
        return tuple(system for system in candidates if not selected_names or system.name in selected_names)

    @cached_property
    def post_edits(self) -> tuple[System, ...]:
        """The post-edits of the systems in `outputs`."""
        return tuple(system for system in self.systems if system.post_edit_of in {output.id for output in self.outputs})

    @property
    def selected_systems(self) -> tuple[System, ...]:
        return self.references + self.outputs + self.post_edits

    @property
    def has_pending_scores(self) -> bool:
        return bool(_find_pending_scores(self.unfiltered))

    @property
    def reference_set(self) -> int | None:
        """The key of the stored edits and lexical statistics for `references`, or None if none are stored."""
        return self.find_reference_set(METRICS["ter"])

    def find_reference_set(self, metric: Metric) -> int | None:
        """Return the key of the stored statistics of `metric` for `references`, or None if none are stored."""
        key = get_reference_set_key(self.references, self.systems) if "references" in metric.inputs else NO_REFERENCES
        return None if (key, metric.name) in _find_pending_scores(self.unfiltered) else key

    def get_grouping(self, column: str) -> SegmentGrouping:
        """Return all segments of the test set grouped by `column`: `domain`, `document` or `origlang`."""
        return _load_grouping(self.unfiltered, column)

    @property
    def source_lengths(self) -> IntArray:
        """The source word count of each segment of the test set."""
        return _load_source_lengths(self.unfiltered)

    @property
    def has_source(self) -> bool:
        return self.testset.source_digest is not None

    def get_translation_mask(self, system: System) -> BoolArray:
        """Return a mask over the test set's segments that is true where `system` has a translation."""
        if system.coverage == self.testset.segment_count:
            return np.ones(self.testset.segment_count, bool)
        return _load_translation_mask(self.unfiltered, system.id)

    @cached_property
    def filter_mask(self) -> BoolArray:
        """A mask over the test set's segments that is true where the segment passes the selection's filters."""
        mask = np.ones(self.testset.segment_count, bool)
        for column, labels in self._get_selected_labels().items():
            grouping = self.get_grouping(column)
            mask &= np.isin(grouping.labels, labels)[grouping.label_indices]
        if self.selection.min_words is not None:
            mask &= self.source_lengths >= self.selection.min_words
        if self.selection.max_words is not None:
            mask &= self.source_lengths <= self.selection.max_words
        return mask

    @cached_property
    def segments(self) -> IntArray:
        """The slice: the filtered segments that every output translates. These indices are 0-based; stored segment
        numbers are 1-based.
        """
        return np.flatnonzero(np.all([self.filter_mask, *map(self.get_translation_mask, self.outputs)], axis=0))

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """Notes on segments that are excluded because a system has no translation."""
        missing_counts = [
            (system.name, int((self.filter_mask & ~self.get_translation_mask(system)).sum())) for system in self.outputs
        ]
        return describe_missing_segments(len(self.segments), int(self.filter_mask.sum()), missing_counts, "translated")

    def fetch_rows(self, sql: str, **parameters: Any) -> list[tuple[Any, ...]]:
        """Run `sql` and return its rows. It may use `$testset`, `$reference_set`, the system-id lists `$outputs` and
        `$everyone`, and `IN_SLICE_SQL`.
        """
        return self.db.fetch_rows(sql, **self._build_sql_parameters(sql) | parameters)

    def fetch_arrow(self, sql: str, **parameters: Any) -> pa.Table:
        """Run `sql` with the same parameters as `fetch_rows`, and return an Arrow table."""
        return self.db.fetch_arrow(sql, **self._build_sql_parameters(sql) | parameters)

    def _build_sql_parameters(self, sql: str) -> dict[str, Any]:
        return {
            "testset": self.testset.id,
            "reference_set": self.reference_set,
            "outputs": [system.id for system in self.outputs],
            "everyone": [system.id for system in self.selected_systems],
            "slice": self._slice_parameter if "$slice" in sql else None,  # resolving the slice runs queries too
        }

    @cached_property
    def _slice_parameter(self) -> str:
        """The segment numbers as text, which DuckDB binds and casts far faster than a Python list."""
        return str((self.segments + 1).tolist())

    def _get_selected_labels(self) -> dict[str, tuple[str, ...]]:
        selection = self.selection
        labels_by_column = {
            "domain": selection.domains,
            "document": selection.documents,
            "origlang": selection.origlangs,
        }
        return {column: selected_labels for column, selected_labels in labels_by_column.items() if selected_labels}


def describe_missing_segments(
    shared_count: int, total_count: int, missing_counts: Sequence[tuple[str, int]], verb: str
) -> tuple[str, ...]:
    """Return a note that names the systems whose `missing_counts` reduce the comparison from `total_count` to
    `shared_count` segments.
    """
    if shared_count == total_count:
        return ()
    sorted_counts = sorted((entry for entry in missing_counts if entry[1]), key=lambda entry: -entry[1])
    systems_text = ", ".join(f"{name} lacks {count:,}" for name, count in sorted_counts[:5]) + (
        ", …" if len(sorted_counts) > 5 else ""
    )
    return (
        f"Systems are compared on the {shared_count:,} of {total_count:,} "
        f"segments that are {verb} for all: {systems_text}.",
    )


@cache_by_text_revision
def _load_grouping(unfiltered_context: QueryContext, column: str) -> SegmentGrouping:
    sql = f"SELECT coalesce({column}, $none) AS label FROM segment WHERE testset_id = $testset ORDER BY segment"
    encoded_labels = (
        unfiltered_context.fetch_arrow(sql, none=UNLABELED_GROUP)["label"].combine_chunks().dictionary_encode()
    )
    return SegmentGrouping(encoded_labels.dictionary.to_pylist(), to_numpy(encoded_labels.indices))


@cache_by_text_revision
def _load_source_lengths(unfiltered_context: QueryContext) -> IntArray:
    return to_numpy(
        unfiltered_context.fetch_arrow("SELECT words FROM segment WHERE testset_id = $testset ORDER BY segment")[
            "words"
        ]
    )


@cache_by_text_revision
def _load_translation_mask(unfiltered_context: QueryContext, system_id: int) -> BoolArray:
    result = unfiltered_context.fetch_arrow(
        "SELECT segment FROM translation WHERE system_id = $system", system=system_id
    )
    return np.bincount(to_numpy(result["segment"]) - 1, minlength=unfiltered_context.testset.segment_count) > 0


@cache_by_text_revision
def _find_pending_scores(unfiltered_context: QueryContext) -> frozenset[tuple[int, str]]:
    """Return the reference set and the metric of every scoring that is not stored."""
    scorings = list_pending_scorings(unfiltered_context.db, unfiltered_context.testset)
    return frozenset((scoring.reference_set, name) for scoring in scorings for name in scoring.metric_names)
