"""Segment and word counts."""

import numpy as np

from mtassay.queries.core.cache import cache_by_text_revision
from mtassay.queries.core.context import UNLABELED_GROUP, QueryContext
from mtassay.queries.core.table import Column, Table
from mtassay.queries.core.word_arrays import get_system_words


@cache_by_text_revision
def build_counts_table(context: QueryContext) -> Table:
    """Build a table of the segment and word counts of the source and each translation, in total and by domain."""
    selected_segments = np.flatnonzero(context.filter_mask)
    domains = context.get_grouping("domain").select_segments(selected_segments)
    texts = [
        (s.name, s.role, context.get_translation_mask(s), get_system_words(context, s).lengths)
        for s in context.selected_systems
    ]
    if context.has_source:
        texts.insert(0, ("(source)", "source", context.filter_mask, context.source_lengths))
    domain_labels = domains.labels if domains.labels != [UNLABELED_GROUP] and len(domains.labels) > 1 else []
    rows = []
    for name, role, translated_mask, lengths in texts:
        domain_word_counts = np.bincount(domains.label_indices, lengths[selected_segments], len(domain_labels)).astype(
            int
        )[: len(domain_labels)]
        rows.append(
            (
                name,
                role,
                translated_mask[selected_segments].sum(),
                lengths[selected_segments].sum(),
                *domain_word_counts,
            )
        )
    columns = (
        Column("system", "Text"),
        Column("role", "Role"),
        Column("segments", "Segments", "How many of the selected segments it has."),
        Column("words", "Words", "Words without punctuation; characters in Chinese and Thai."),
        *(Column(f"words_{label}", f"Words in {label}") for label in domain_labels),
    )
    return Table.from_rows("Word and segment counts", columns, rows)
