"""The words in edits: the most frequent edits, and the classification of substitutions."""

from collections import Counter
from collections.abc import Mapping
from functools import partial

import numpy as np

from mtassay.core.languages import get_base_language
from mtassay.measures.arrays import IntArray
from mtassay.measures.edit_merging import select_edits
from mtassay.measures.metrics.ter_search import EDIT_KINDS, SUBSTITUTION
from mtassay.measures.substitutions import INFLECTION, PUNCTUATION, WORDING, classify_substitution
from mtassay.measures.text.lemmatization import has_lemmatizer
from mtassay.queries.core.cache import cache_by_text_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import SEGMENT, SYSTEM, Column, Table
from mtassay.queries.edits.edit_counts import EDIT_TERMINOLOGY_NOTE, EDIT_TYPE_COLUMNS
from mtassay.queries.edits.edit_extraction import (
    EditedText,
    EditPair,
    EditTargetType,
    get_compared_segments,
    get_edit_pairs,
    get_edited_text,
    get_unfiltered_edit_context,
    map_edit_pairs,
)

MAX_FREQUENT_EDITS = 100
EDIT_LIST_TITLE = "Edits in their sentences"
MAX_CLASSIFIED_SUBSTITUTIONS = 200_000
SUBSTITUTION_CLASS_COLUMNS = {
    WORDING: Column(WORDING, "Lexical choice", "A different lemma.", 1, is_share=True),
    INFLECTION: Column(INFLECTION, "Only inflection", "Another form of the same word.", 1, is_share=True),
    PUNCTUATION: Column(PUNCTUATION, "Only punctuation", "The same word, otherwise.", 1, is_share=True),
}


@cache_by_text_revision
def _index_distinct_edits(
    reference_context: QueryContext, edit_pair: EditPair, merged: bool, edit_type: str | None
) -> tuple[list[tuple[str, str, str]], IntArray, IntArray]:
    """Return the distinct edits as (type, output text, target text), each edit's index among them, and each edit's
    segment index.
    """
    text = get_edited_text(reference_context, edit_pair, merged)
    edits = select_edits(text.edits, text.edits.kind == EDIT_KINDS.index(edit_type)) if edit_type else text.edits
    index_by_key: dict[tuple[str, str, str], int] = {}
    key_indices = [
        index_by_key.setdefault((EDIT_KINDS[type_code], output.lower(), target.lower()), len(index_by_key))
        for type_code, (output, target) in zip(edits.kind.tolist(), text.get_edit_texts(edits), strict=True)
    ]
    return list(index_by_key), np.array(key_indices, np.int64), edits.line


@cache_by_text_revision
def build_frequent_edits_table(
    context: QueryContext, edit_pair: EditPair, merged: bool = True, edit_type: str | None = None
) -> Table:
    """Build a table of one output's most frequent edits, lowercased. The `segments` column lists each edit's segment
    numbers.
    """
    distinct_edits, key_indices, segment_indices = _index_distinct_edits(
        get_unfiltered_edit_context(context, edit_pair), edit_pair, merged, edit_type
    )
    is_selected = np.isin(segment_indices, context.segments, kind="table")
    counts = np.bincount(key_indices[is_selected], minlength=len(distinct_edits))
    frequent_indices = np.flatnonzero(counts >= max(1, min(np.sort(counts)[-MAX_FREQUENT_EDITS:], default=0)))
    top_indices = sorted(frequent_indices.tolist(), key=lambda index: (-counts[index], distinct_edits[index]))[
        :MAX_FREQUENT_EDITS
    ]
    top_edits, language = (
        [distinct_edits[index] for index in top_indices],
        get_base_language(context.testset.pair.target),
    )
    is_displayed = is_selected & np.isin(key_indices, np.array(top_indices, np.int64))
    key_indices, segment_indices = key_indices[is_displayed], segment_indices[is_displayed]
    cells = {
        Column("kind", "Edit"): [key[0] for key in top_edits],
        Column("count", "Times"): counts[top_indices],
        Column("output", "Output has"): [key[1] or None for key in top_edits],
        Column("target", f"{edit_pair.target_type.capitalize()} has"): [key[2] or None for key in top_edits],
        Column("nature", "Differs in", "For a substitution: wording, or only inflection or punctuation."): [
            classify_substitution(*key[1:], language) if key[0] == "substitution" else None for key in top_edits
        ],
        "segments": [np.unique(segment_indices[key_indices == index] + 1).tolist() for index in top_indices],
    }
    return Table.from_columns(f"Commonest edits of {edit_pair.system.name}", cells, context.notes)


def build_edit_list_table(texts: Mapping[EditPair, EditedText], segments: IntArray, edit_type: str | None) -> Table:
    """Build a table with one row for each edit in the zero-based `segments`, including its output and target
    sentences.
    """
    rows = []
    for edit_pair, text in texts.items():
        edits = text.select_edits(segments)
        edit_locations = zip(edits.line.tolist(), edits.reference.tolist(), edits.kind.tolist(), strict=True)
        rows += [
            (
                segment_index + 1,
                edit_pair.system.name,
                EDIT_KINDS[type_code],
                *words,
                text.output_lines[segment_index],
                text.target_lines[target_index][segment_index],
            )
            for (segment_index, target_index, type_code), words in zip(
                edit_locations, text.get_edit_texts(edits), strict=True
            )
            if edit_type in (None, EDIT_KINDS[type_code])
        ]
    target_label = next(iter(texts)).target_type.capitalize()
    columns = (
        SEGMENT,
        SYSTEM,
        Column("kind", "Edit"),
        Column("output_words", "Output has"),
        Column("target_words", f"{target_label} has"),
        Column("output", "Output"),
        Column("target", target_label),
    )
    return Table.from_rows(EDIT_LIST_TITLE, columns, sorted(rows, key=lambda row: row[0]), [EDIT_TERMINOLOGY_NOTE])


@cache_by_text_revision
def build_substitutions_table(context: QueryContext, target_type: EditTargetType = "reference") -> Table:
    """Build a table of each system's single-word substitutions by class: wording, inflection or punctuation."""
    edit_pairs, language = get_edit_pairs(context, target_type), get_base_language(context.testset.pair.target)
    segments, notes = get_compared_segments(context, edit_pairs)
    max_sample_size, totals, class_counters = MAX_CLASSIFIED_SUBSTITUTIONS // max(len(edit_pairs), 1), [], []
    texts = map_edit_pairs(context, edit_pairs, partial(get_edited_text, merged=False))
    for text, system_segments in zip(texts, segments, strict=True):
        indices = np.flatnonzero(text.get_segment_mask(system_segments) & (text.edits.kind == SUBSTITUTION))
        totals.append(len(indices))
        if len(indices) > max_sample_size:
            indices = np.sort(np.random.default_rng(0).choice(indices, max_sample_size, replace=False))
            notes += (f"Shares are of a fixed random sample of at most {max_sample_size:,} substitutions a system.",)
        word_pairs = text.get_edit_texts(select_edits(text.edits, indices))
        class_counters.append(
            Counter([classify_substitution(output, target, language) for output, target in word_pairs])
        )
    shares = {
        column: [class_counts[name] / class_counts.total() if class_counts else None for class_counts in class_counters]
        for name, column in SUBSTITUTION_CLASS_COLUMNS.items()
    }
    if not has_lemmatizer(language):
        shares[SUBSTITUTION_CLASS_COLUMNS[INFLECTION]] = [None] * len(edit_pairs)
        notes += (f"There is no lemmatiser for '{language}', so inflection counts as lexical choice.",)
    system_names = [edit_pair.system.name for edit_pair in edit_pairs]
    return Table.from_columns(
        "What substitutions change", {SYSTEM: system_names, EDIT_TYPE_COLUMNS["substitution"]: totals, **shares}, notes
    )
