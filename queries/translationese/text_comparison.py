"""Comparison of original and translated text: length ratios, sentence length and lexical diversity."""

from dataclasses import dataclass, replace

import numpy as np

from mtassay.core.languages import get_base_language
from mtassay.db.repositories.catalog import System, load_sources, load_translations
from mtassay.measures.arrays import FloatArray, IntArray, safe_divide, sum_runs
from mtassay.measures.diversity import WINDOW_SIZE, compute_diversity, compute_repeat_distances, count_window_types
from mtassay.measures.metrics.score_definition import compute_mean_score
from mtassay.measures.stats.resampling import (
    ALPHA,
    assign_blocks,
    compute_bootstrap_null,
    compute_percentile_interval,
    compute_replicates,
)
from mtassay.measures.text.sentences import find_sentence_spans
from mtassay.measures.text.tokens import Texts
from mtassay.measures.text.words import tokenize_words
from mtassay.queries.core.cache import cache_by_text_revision
from mtassay.queries.core.context import UNLABELED_GROUP, QueryContext
from mtassay.queries.core.table import SAMPLE_SIZE, SYSTEM, Column, Table, build_interval_columns
from mtassay.queries.core.word_arrays import SegmentWords, get_system_words
from mtassay.queries.diversity.diversity_tables import MEASURE_COLUMNS, TOKENS
from mtassay.queries.translationese.original_languages import PART, list_origin_subsets

_SEGMENTS_PER_BLOCK = 10
_MIN_RESAMPLING_UNITS = 5
SENTENCE_LENGTH = Column("sentence", "Words per sentence", "Words over sentences; a segment may hold several.", 1)


def _bootstrap_ratio(
    context: QueryContext, segments: IntArray, numerators: FloatArray, denominators: FloatArray
) -> FloatArray:
    """Return bootstrap resamples of sum(`numerators`) / sum(`denominators`), or NaN with fewer than
    `_MIN_RESAMPLING_UNITS` units.

    Segments of one document are correlated, so the resampling unit is the document or, without documents, a block of
    consecutive segments. With few units the resamples are widened to the jackknife t interval.
    """
    documents = context.get_grouping("document").select_segments(segments)
    units = (
        np.arange(len(segments)) // _SEGMENTS_PER_BLOCK
        if UNLABELED_GROUP in documents.labels
        else documents.label_indices
    )
    if (unit_count := int(units.max(initial=-1)) + 1) < _MIN_RESAMPLING_UNITS:
        return np.full(1, np.nan)
    sums = np.array([np.bincount(assign_blocks(unit_count)[units], values) for values in (numerators, denominators)])
    ratio = compute_mean_score(sums.sum(axis=1, keepdims=True))
    return ratio + compute_bootstrap_null(ratio, *compute_replicates(sums[:, None], compute_mean_score))[0]


@cache_by_text_revision
def build_length_ratio_table(context: QueryContext) -> Table:
    """Return the ratio of target words to source words in each original-language subset, for the references and then
    the outputs.
    """
    rows = []
    for system in (*context.references, *context.outputs) if context.has_source else ():
        lengths = get_system_words(context, system).lengths
        has_translation = lengths > 0 if system in context.references else context.get_translation_mask(system)
        for subset in list_origin_subsets(context):
            segments = np.flatnonzero(subset.context.filter_mask & has_translation)
            target_lengths, source_lengths = (
                lengths[segments].astype(float),
                context.source_lengths[segments].astype(float),
            )
            ratio, bounds = (
                float(safe_divide(target_lengths.sum(), source_lengths.sum())),
                compute_percentile_interval(_bootstrap_ratio(context, segments, target_lengths, source_lengths)),
            )
            sizes = (len(segments), int(source_lengths.sum()), int(target_lengths.sum()))
            rows.append((system.name, subset.label, ratio, *bounds, *sizes, subset.origlangs))
    pair = context.testset.pair
    ratio_column = Column("ratio", f"{pair.target} words per {pair.source} word", decimals=3)
    count_columns = (Column("source_words", "Source words"), Column("target_words", "Target words"))
    columns = (
        SYSTEM,
        PART,
        ratio_column,
        *build_interval_columns(3),
        SAMPLE_SIZE,
        *count_columns,
        "origlangs",
    )
    return Table.from_rows("Length ratio between the two languages", columns, rows)


@cache_by_text_revision
def _load_words_and_sentence_counts(
    unfiltered_context: QueryContext, system: System | None
) -> tuple[SegmentWords, IntArray]:
    """Return the words and the per-segment sentence counts of `system`, or of the source if `system` is None."""
    pair = unfiltered_context.testset.pair
    if system:
        lines, segment_words = (
            [line or "" for line in load_translations(unfiltered_context.db, unfiltered_context.testset, system)],
            get_system_words(unfiltered_context, system),
        )
    else:
        lines = load_sources(unfiltered_context.db, unfiltered_context.testset)
        tokens = tokenize_words(Texts(lines, pair.source))
        segment_words = SegmentWords(tokens.get_types()[1], tokens.offsets)
    language = get_base_language(pair.target if system else pair.source)
    return segment_words, np.array([len(find_sentence_spans(line, language)) for line in lines])


@dataclass(frozen=True)
class _TextSample:
    """The original or the translated subset of one text. `resamples` holds bootstrap resamples of its sentence length
    and of its MATTR.
    """

    name: str
    is_original: bool
    origlangs: tuple[str, ...]
    word_ids: IntArray
    sentence_count: int
    resamples: tuple[FloatArray, FloatArray]


def _build_text_samples(context: QueryContext, system: System | None) -> list[_TextSample]:
    """Return the subset originally written in the language of `system`'s text, and the subset translated into it."""
    segment_words, sentence_counts = _load_words_and_sentence_counts(context.unfiltered, system)
    text_language = get_base_language(context.testset.pair.target if system else context.testset.pair.source)
    labels, samples = context.get_grouping("origlang").select_segments(np.flatnonzero(context.filter_mask)).labels, []
    for is_original in (True, False) if system not in context.outputs else (False,):
        origlangs = tuple(
            label
            for label in labels
            if label != UNLABELED_GROUP and (get_base_language(label) == text_language) == is_original
        )
        segments = np.flatnonzero(context.with_selection(origlangs=origlangs).filter_mask & (segment_words.lengths > 0))
        if origlangs and len(segments):
            subset_words = segment_words.select_segments(segments)
            window_type_counts = count_window_types(compute_repeat_distances(subset_words.ids))
            offsets = subset_words.offsets.clip(max=len(window_type_counts))
            ratio_terms = (
                (subset_words.lengths, sentence_counts[segments]),
                (sum_runs(window_type_counts, offsets) / WINDOW_SIZE, np.diff(offsets)),
            )
            length_resamples, mattr_resamples = (_bootstrap_ratio(context, segments, *terms) for terms in ratio_terms)
            name = system.name if system else "(source)"
            samples.append(
                _TextSample(
                    name,
                    is_original,
                    origlangs,
                    subset_words.ids,
                    int(sentence_counts[segments].sum()),
                    (length_resamples, mattr_resamples),
                )
            )
    return samples


@cache_by_text_revision
def build_text_comparison_table(context: QueryContext, engine: System | None = None) -> tuple[Table, list[str]]:
    """Return a table of original and translated text in each language, and sentences on their significant
    differences.

    `engine` is measured on the segments where the reference is also a translation.
    """
    pair, rows, findings = context.testset.pair, [], []
    systems_by_language: list[tuple[str, list[System | None]]] = [
        (pair.source, [None] if context.has_source else []),
        (pair.target, [*context.references, engine] if engine else [*context.references]),
    ]
    for language, systems in systems_by_language:
        samples_by_system = [_build_text_samples(context, system) for system in systems]
        min_token_count = min((len(sample.word_ids) for samples in samples_by_system for sample in samples), default=0)
        for system, samples in zip(systems, samples_by_system, strict=True):
            for sample in samples:
                text_type = (
                    "original"
                    if sample.is_original
                    else "machine-translated"
                    if system in context.outputs
                    else "translated"
                )
                diversity_scores, equal_length_ttr = (
                    compute_diversity(sample.word_ids),
                    compute_diversity(sample.word_ids[:min_token_count]).ttr,
                )
                values = (
                    diversity_scores.tokens,
                    diversity_scores.tokens / sample.sentence_count,
                    diversity_scores.mattr,
                    diversity_scores.mtld,
                    equal_length_ttr,
                )
                rows.append(
                    (
                        language,
                        text_type,
                        sample.name,
                        *values,
                        *map(_compute_interval_bounds, sample.resamples),
                        sample.origlangs,
                    )
                )
            if len(samples) == 2:
                needs_name = len(context.references) > 1 and system is not None
                text_label = f"{language} ({samples[0].name})" if needs_name else language
                findings.append(_describe_text_differences(text_label, *samples))
    measure_columns = (MEASURE_COLUMNS[name] for name in ("mattr", "mtld", "ttr_equal"))
    label_columns = (Column("language", "Language"), Column("kind", "Written as"), replace(SYSTEM, label="Text"))
    columns: tuple[Column | str, ...] = (
        *label_columns,
        TOKENS,
        SENTENCE_LENGTH,
        *measure_columns,
        "sentence_interval",
        "mattr_interval",
        "origlangs",
    )
    return Table.from_rows("Original against translated text", columns, rows), findings


def _compute_interval_bounds(resamples: FloatArray) -> list[float | None]:
    return [None if np.isnan(bound) else float(bound) for bound in compute_percentile_interval(resamples)]


def _describe_text_differences(language: str, original: _TextSample, translated: _TextSample) -> str:
    differences = []
    phrases = (
        ("shorter sentences", "longer sentences"),
        ("a less varied vocabulary", "a more varied vocabulary"),
    )
    for original_resamples, translated_resamples, (decrease_phrase, increase_phrase) in zip(
        original.resamples, translated.resamples, phrases, strict=True
    ):
        # Reverse one array to decorrelate them: subsets with equal unit counts get the same bootstrap weights.
        resampled_differences = translated_resamples[::-1] - original_resamples
        tail_probability = ALPHA / 2 / len(phrases)  # Bonferroni's correction
        low, high = np.quantile(resampled_differences, [tail_probability, 1 - tail_probability])
        if high < 0:
            differences.append(decrease_phrase)
        if low > 0:
            differences.append(increase_phrase)
    if not differences:
        return f"In {language}, translated and original text show no significant difference in these two measures."
    return f"In {language}, translated text has {' and '.join(differences)} than original text."
