"""Word-level vocabulary differences: frequency bands, and overused, underused and invented words."""

import numpy as np

from mtassay.db.repositories.catalog import System
from mtassay.measures.arrays import FloatArray, IntArray, safe_divide
from mtassay.measures.diversity import compute_log_likelihood
from mtassay.measures.text.frequency import get_zipf_frequencies
from mtassay.queries.core.cache import cache_by_text_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import SYSTEM, Column, Table
from mtassay.queries.core.word_arrays import get_lemma_ids, get_system_words, get_vocabulary
from mtassay.queries.diversity.diversity_tables import get_compared_texts

# Keys are each band's minimum frequency on the Zipf scale, where 3 is once per million words.
FREQUENCY_BANDS = {
    6.0: Column("very_common", "Very common", "At least once in a thousand words.", 1, is_share=True),
    5.0: Column("common", "Common", "At least once in ten thousand words.", 1, is_share=True),
    3.0: Column("uncommon", "Uncommon", "At least once in a million words.", 1, is_share=True),
    -np.inf: Column("rare", "Rare", "Less than once in a million words.", 1, is_share=True),
}
DISTINCTIVE_WORD_LABELS = {"overused": "Overused", "lost": "Lost", "invented": "Invented"}
MAX_WORDS_PER_CATEGORY = 20
_MIN_LOG_LIKELIHOOD = 3.84  # G² at p = 0.05
# Without a minimum count ratio, the most frequent words would rank first on differences of a few percent.
_MIN_COUNT_RATIO = 1.5


@cache_by_text_revision
def _count_words(unfiltered_context: QueryContext, system: System) -> IntArray:
    return np.bincount(
        get_system_words(unfiltered_context, system).ids, minlength=len(get_vocabulary(unfiltered_context))
    )


@cache_by_text_revision
def _get_zipf_frequencies(unfiltered_context: QueryContext) -> FloatArray | None:
    return get_zipf_frequencies(get_vocabulary(unfiltered_context), unfiltered_context.testset.pair.target)


@cache_by_text_revision
def build_frequency_band_table(context: QueryContext) -> Table:
    """Return the fraction of each translation's words in each general-language frequency band."""
    texts, frequency = get_compared_texts(context, use_lemmas=False), _get_zipf_frequencies(context.unfiltered)
    notes = texts.notes
    if frequency is None:
        pooled_counts = np.sum([_count_words(context.unfiltered, system) for system in context.systems], axis=0)
        frequency = np.log10(1e9 * np.maximum(pooled_counts, 1) / max(int(pooled_counts.sum()), 1))
        notes += ("There is no frequency list for this language, so words are counted in the test set.",)
    band_indices = np.digitize(frequency, list(FREQUENCY_BANDS))
    rows = []
    for system in texts.systems:
        band_counts = np.bincount(band_indices[texts.get_words(system).ids], minlength=len(FREQUENCY_BANDS))
        rows.append((system.name, *safe_divide(band_counts, band_counts.sum())))
    return Table.from_rows("Words by frequency", (SYSTEM, *FREQUENCY_BANDS.values()), rows, notes)


@cache_by_text_revision
def build_distinctive_word_table(context: QueryContext, system: System, reference: System, use_lemmas: bool) -> Table:
    """Return the words that `system` uses much more or much less often than `reference`, by log-likelihood, and the
    words that only it uses.

    With `use_lemmas`, each lemma is displayed as its most frequent form.
    """
    texts, forms = get_compared_texts(context, use_lemmas=False), get_vocabulary(context)
    system_counts, reference_counts = (
        np.bincount(texts.get_words(s).ids, minlength=len(forms)) for s in (system, reference)
    )
    invented_counts = _count_invented_words(context, system, system_counts)
    if use_lemmas:
        representative_ids = _map_to_most_frequent_forms(
            get_lemma_ids(context), system_counts + reference_counts, forms
        )
        system_counts, reference_counts, invented_counts = (
            np.bincount(representative_ids, word_counts, len(forms)).astype(int)
            for word_counts in (system_counts, reference_counts, invented_counts)
        )
    has_large_ratio = np.maximum(system_counts, reference_counts) >= _MIN_COUNT_RATIO * np.minimum(
        system_counts, reference_counts
    )
    keyness = compute_log_likelihood(system_counts, reference_counts.astype(float)) * has_large_ratio
    rows = []
    for category, scores, min_score in zip(
        DISTINCTIVE_WORD_LABELS,
        (keyness, -keyness, invented_counts),
        (_MIN_LOG_LIKELIHOOD, _MIN_LOG_LIKELIHOOD, 1),
        strict=True,
    ):
        word_ids = sorted(
            np.flatnonzero(scores >= min_score).tolist(), key=lambda word_id: (-scores[word_id], forms[word_id])
        )
        rows += [
            (category, forms[word_id], system_counts[word_id], reference_counts[word_id])
            for word_id in word_ids[:MAX_WORDS_PER_CATEGORY]
        ]
    count_columns = (Column("own", system.name), Column("human", reference.name))
    return Table.from_rows(f"Words of {system.name}", ("kind", Column("word", "Word"), *count_columns), rows)


def _map_to_most_frequent_forms(lemma_by_word: IntArray, counts: IntArray, forms: list[str]) -> IntArray:
    """Return, for each word id, the id of its lemma's most frequent form."""
    used_word_ids = sorted(np.flatnonzero(counts).tolist(), key=lambda word_id: (counts[word_id], forms[word_id]))
    form_by_lemma = np.zeros(len(forms), np.int64)
    form_by_lemma[lemma_by_word[used_word_ids]] = used_word_ids
    return form_by_lemma[lemma_by_word]


def _count_invented_words(context: QueryContext, system: System, counts: IntArray) -> IntArray:
    """Return the `counts` of the words that occur in no other translation, no source text and no general-language
    frequency list.
    """
    is_exclusive = np.sum([_count_words(context.unfiltered, s) for s in context.systems], axis=0) == _count_words(
        context.unfiltered, system
    )
    frequency, forms = _get_zipf_frequencies(context.unfiltered), get_vocabulary(context)
    candidates = np.flatnonzero(is_exclusive & (counts > 0) & (True if frequency is None else frequency == 0))
    source_words = _load_source_words(context.unfiltered)
    invented_ids = [
        word_id for word_id in candidates.tolist() if forms[word_id].isalpha() and forms[word_id] not in source_words
    ]
    return np.bincount(np.array(invented_ids, int), counts[invented_ids], len(forms)).astype(int)


@cache_by_text_revision
def _load_source_words(unfiltered_context: QueryContext) -> frozenset[str]:
    select_sql = r"SELECT DISTINCT unnest(regexp_extract_all(lower(source), '[\pL\pM]+')) FROM segment"
    return frozenset(word for (word,) in unfiltered_context.fetch_rows(f"{select_sql} WHERE testset_id = $testset"))
