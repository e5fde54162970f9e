"""Comparison of two systems by the reference words and n-grams that each matches."""

from dataclasses import dataclass

import numpy as np

from mtassay.measures.arrays import IntArray, compute_offsets, safe_divide
from mtassay.measures.metrics.metric import PairedTokens
from mtassay.measures.metrics.ngrams import assign_ngram_ids, find_match_positions
from mtassay.measures.text.tokenizers import get_tokenizer_name
from mtassay.queries.core.cache import cache_by_text_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import Column, Table
from mtassay.queries.core.word_arrays import SegmentWords, get_system_words, get_vocabulary
from mtassay.queries.scores.system_comparison import PairwiseComparison

MAX_NGRAM_ORDER = 4
MAX_NGRAMS_PER_SYSTEM = 15
# The minimum frequency of each band.
_FREQUENCY_BANDS = (1, 2, 3, 5, 10, 100, 1000)


@dataclass(frozen=True)
class _NgramMatches:
    """The concatenated references and, for each system, its words and the reference positions that its
    n-grams match.
    """

    references: SegmentWords
    outputs: list[SegmentWords]
    positions: list[IntArray]


def _match_ngrams(context: QueryContext, comparison: PairwiseComparison, max_order: int) -> _NgramMatches:
    lengths = np.array([get_system_words(context, reference).lengths for reference in context.references])
    segments = context.segments[lengths[:, context.segments].any(axis=0)]
    reference_words = [
        get_system_words(context, reference).select_segments(segments) for reference in context.references
    ]
    ids = np.concatenate([words.ids for words in reference_words]).astype(np.int64)
    references = SegmentWords(ids, compute_offsets(lengths[:, segments].ravel()))
    lines = np.arange(len(reference_words) * len(segments)).reshape(len(reference_words), -1)
    outputs = [
        get_system_words(context, system).select_segments(segments)
        for system in (comparison.system_a, comparison.system_b)
    ]
    token_pairs = [
        PairedTokens(words.ids.astype(np.int64), words.offsets, ids, references.offsets, lines) for words in outputs
    ]
    return _NgramMatches(references, outputs, [find_match_positions(pair, max_order) for pair in token_pairs])


@cache_by_text_revision
def build_word_accuracy_table(context: QueryContext, comparison: PairwiseComparison) -> Table:
    """Return each system's word F-measure, grouped by the word's frequency in the test set's references."""
    matches, vocabulary_size = _match_ngrams(context, comparison, 1), len(get_vocabulary(context))
    frequency = sum(
        np.bincount(get_system_words(context, s).ids, minlength=vocabulary_size) for s in context.references
    )
    band_indices = np.searchsorted(_FREQUENCY_BANDS, np.ceil(frequency / len(context.references)), side="right")

    def count_by_band(ids: IntArray) -> IntArray:
        return np.bincount(band_indices[ids], minlength=len(_FREQUENCY_BANDS) + 1)[1:]

    reference_counts = count_by_band(matches.references.ids) / len(context.references)
    f_scores_a, f_scores_b = (
        np.minimum(
            200
            * safe_divide(
                count_by_band(matches.references.ids[positions[positions >= 0]]),
                count_by_band(words.ids) + reference_counts,
            ),
            100,
        )
        for words, positions in zip(matches.outputs, matches.positions, strict=True)
    )
    band_ends = [start - 1 for start in _FREQUENCY_BANDS[1:]]
    labels = [
        str(end) if start == end else f"{start}–{end}" for start, end in zip(_FREQUENCY_BANDS, band_ends, strict=False)
    ]
    help_text = "The F-measure of these words, out of 100."
    cells = {
        Column("part", "Times in the reference"): [*labels, f"{_FREQUENCY_BANDS[-1]} or more"],
        Column("a", comparison.system_a.name, help_text, 1, 1): f_scores_a,
        Column("b", comparison.system_b.name, help_text, 1, 1): f_scores_b,
        Column("delta", "A − B", decimals=1): f_scores_a - f_scores_b,
        Column("words", "Reference words"): np.rint(reference_counts).astype(int),
    }
    return Table.from_columns("Words right, by frequency", cells).select_rows(np.flatnonzero(reference_counts))


@cache_by_text_revision
def build_distinctive_ngram_table(context: QueryContext, comparison: PairwiseComparison) -> Table:
    """Return, for each system, the n-grams of one to four words that it matches more often than the other system.

    N-grams are ranked by the count difference divided by the square root of the total count, so that frequent words
    do not dominate.
    """
    matches, forms = _match_ngrams(context, comparison, MAX_NGRAM_ORDER), get_vocabulary(context)
    ids, separator = (
        matches.references.ids,
        " " if get_tokenizer_name(context.testset.pair.target) in ("13a", "ko-mecab") else "",
    )
    candidates: list[list[tuple[float, str, int, int]]] = [[], []]
    for order, ngram_ids in enumerate(assign_ngram_ids(ids, matches.references.offsets, MAX_NGRAM_ORDER)):
        ngram_count = ngram_ids.max(initial=-1) + 1
        counts_a, counts_b = (
            np.bincount(ngram_ids[positions[order][positions[order] >= 0]], minlength=ngram_count)
            for positions in matches.positions
        )
        starts = np.zeros(ngram_count + 1, np.int64)
        starts[ngram_ids] = np.arange(len(ngram_ids))
        for system_index, count_differences in enumerate((counts_a - counts_b, counts_b - counts_a)):
            scores = np.where(count_differences >= 2, count_differences / np.sqrt(counts_a + counts_b + 1), 0)
            candidate_ids = np.flatnonzero(scores)
            for ngram in candidate_ids[np.argsort(-scores[candidate_ids], kind="stable")[:MAX_NGRAMS_PER_SYSTEM]]:
                text = separator.join(forms[word] for word in ids[starts[ngram] : starts[ngram] + order + 1])
                candidates[system_index].append((-scores[ngram], text, counts_a[ngram], counts_b[ngram]))
    rows = [
        (system.name, *entry[1:])
        for system, entries in zip((comparison.system_a, comparison.system_b), candidates, strict=True)
        for entry in sorted(entries)[:MAX_NGRAMS_PER_SYSTEM]
    ]
    help_text = "How often this system has the words where the reference does."
    count_columns = (Column("a", comparison.system_a.name, help_text), Column("b", comparison.system_b.name, help_text))
    return Table.from_rows(
        "Phrases right more often", (Column("system", "Favours"), Column("ngram", "Words"), *count_columns), rows
    )
