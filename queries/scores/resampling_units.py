"""The choice between segments and documents as the resampling unit."""

from dataclasses import dataclass
from math import comb
from typing import Literal

import numpy as np

from mtassay.core.errors import MissingDataError
from mtassay.core.formatting import format_count
from mtassay.measures.arrays import IntArray
from mtassay.measures.stats.intervals import ALPHA
from mtassay.queries.core.context import UNLABELED_GROUP, QueryContext

ResamplingUnit = Literal["auto", "segment", "document"]

# A test on fewer documents is valid, but has little power.
MIN_DOCUMENTS = 10


@dataclass(frozen=True)
class UnitAssignment:
    """`indices` has each segment's unit. `caveat` is a suffix for the method note."""

    name: Literal["segment", "document"]
    indices: IntArray
    caveat: str = ""

    @property
    def count(self) -> int:
        return int(self.indices.max(initial=-1)) + 1


def has_enough_documents(document_count: int, system_count: int) -> bool:
    """Return whether the smallest possible p-value, 2 ** (1 - `document_count`), is well below Holm's threshold."""
    return document_count >= MIN_DOCUMENTS and 2.0 ** (1 - document_count) * comb(system_count, 2) < ALPHA / 4


def assign_units(context: QueryContext, segments: IntArray, unit: ResamplingUnit, system_count: int) -> UnitAssignment:
    """Assign the zero-based `segments` to resampling units. A segment without a document is a unit of its own."""
    segment_units = UnitAssignment("segment", np.arange(len(segments)))
    if unit == "segment":
        return segment_units
    documents = context.get_grouping("document")
    if documents.labels == [UNLABELED_GROUP]:
        if unit == "auto":
            return segment_units
        raise MissingDataError(
            f"The test set '{context.testset.name}' has no documents to resample. Import them first."
        )
    keys = documents.label_indices[segments]
    if UNLABELED_GROUP in documents.labels:
        is_unlabeled = keys == documents.labels.index(UNLABELED_GROUP)
        keys = np.where(is_unlabeled, len(documents.labels) + segment_units.indices, keys)
    document_units = UnitAssignment("document", (np.cumsum(np.bincount(keys) > 0) - 1)[keys])
    if unit == "document" or has_enough_documents(document_units.count, system_count):
        return document_units
    if document_units.count == len(segments):
        return segment_units
    caveat = (
        f" With only {format_count(document_units.count, 'document')}, the result applies to this text"
        " and may not generalise to other documents."
    )
    return UnitAssignment("segment", segment_units.indices, caveat)
