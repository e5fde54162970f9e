"""Translations as the arrays of word ids that the import stored."""

from dataclasses import dataclass

import numpy as np

from mtassay.db.repositories.catalog import System
from mtassay.db.storage.database import flatten_list_column, to_numpy
from mtassay.measures.arrays import IntArray, compute_offsets, get_run_positions
from mtassay.measures.text.lemmatization import lemmatize_forms
from mtassay.queries.core.cache import cache_by_text_revision
from mtassay.queries.core.context import QueryContext


@dataclass(frozen=True)
class SegmentWords:
    """Segment i has the words `ids[offsets[i]:offsets[i + 1]]`. An id is an index into `get_vocabulary`'s result."""

    ids: IntArray
    offsets: IntArray

    @property
    def lengths(self) -> IntArray:
        return np.diff(self.offsets)

    def select_segments(self, segments: IntArray) -> SegmentWords:
        """Return the words of `segments`, which must be sorted and 0-based."""
        if len(segments) == len(self.offsets) - 1:
            return self
        return SegmentWords(
            self.ids[get_run_positions(self.offsets, segments)], compute_offsets(self.lengths[segments])
        )


def get_system_words(context: QueryContext, system: System) -> SegmentWords:
    """Return the words of `system` for all segments of the test set. A missing translation has no words."""
    return _load_system_words(context.unfiltered, system.id)


def get_vocabulary(context: QueryContext) -> list[str]:
    """Return the lowercase form of each word id. Ids depend on the import order, so never sort by them."""
    return _load_vocabulary(context.unfiltered)


def get_lemma_ids(context: QueryContext) -> IntArray:
    """Return, for each word id, a lemma id that all forms of the lemma share."""
    return _compute_lemma_ids(context.unfiltered)


@cache_by_text_revision
def _compute_lemma_ids(unfiltered_context: QueryContext) -> IntArray:
    id_by_lemma: dict[str, int] = {}
    word_lemmas = lemmatize_forms(get_vocabulary(unfiltered_context), unfiltered_context.testset.pair.target)
    return np.array([id_by_lemma.setdefault(lemma, len(id_by_lemma)) for lemma in word_lemmas], np.int32)


@cache_by_text_revision
def _load_system_words(unfiltered_context: QueryContext, system_id: int) -> SegmentWords:
    result = unfiltered_context.fetch_arrow(
        "SELECT segment, word_ids FROM translation WHERE system_id = $system", system=system_id
    )
    ids, offsets = flatten_list_column(result["word_ids"])
    segments = to_numpy(result["segment"]) - 1
    if (np.diff(segments) < 0).any():
        ids = ids[get_run_positions(offsets, np.argsort(segments))]
    lengths = np.zeros(unfiltered_context.testset.segment_count, np.int64)
    lengths[segments] = np.diff(offsets)
    return SegmentWords(np.array(ids), compute_offsets(lengths))


@cache_by_text_revision
def _load_vocabulary(unfiltered_context: QueryContext) -> list[str]:
    return unfiltered_context.fetch_arrow("SELECT form FROM word WHERE testset_id = $testset ORDER BY word_id")[
        "form"
    ].to_pylist()
