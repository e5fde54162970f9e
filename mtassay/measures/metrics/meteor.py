"""METEOR (Lavie and Agarwal 2007), with NLTK's parameters and matching order.

Words are matched in stages: exact form, stem, then WordNet synonym. In each stage the last unmatched output word
takes the last matching reference word. Synonyms are looked up by lemma, not by stem. This is not Meteor 1.5, which
adds paraphrases and tuned weights.
"""

from typing import NamedTuple

import numpy as np

from mtassay.measures.arrays import FloatArray, IntArray, safe_divide, sum_runs
from mtassay.measures.jit import compile_kernel
from mtassay.measures.metrics.metric import LexicalMetric, PairedTokens, ReferenceComparison, References
from mtassay.measures.text.interning import intern_jointly
from mtassay.measures.text.lemmatization import lemmatize_forms
from mtassay.measures.text.stemming import get_stemming_method, stem_forms
from mtassay.measures.text.tokenizers import get_tokenizer_signature, tokenize_for_bleu
from mtassay.measures.text.tokens import Texts
from mtassay.measures.text.wordnet import WordNet

ALPHA, BETA, GAMMA = 0.9, 3, 0.5


class _MatchKeys(NamedTuple):
    ids: IntArray
    offsets: IntArray


def _get_lowercase_types(texts: Texts) -> tuple[list[str], IntArray]:
    forms, type_indices = texts.get_or_compute(tokenize_for_bleu).get_types()
    return [form.lower() for form in forms], type_indices


def _build_match_keys(texts: Texts, type_keys: list[str]) -> _MatchKeys:
    ids = np.array(list(map(hash, type_keys)), np.int64)[texts.get_or_compute(_get_lowercase_types)[1]]
    return _MatchKeys(ids, texts.get_or_compute(tokenize_for_bleu).offsets)


def _build_form_keys(texts: Texts) -> _MatchKeys:
    return _build_match_keys(texts, texts.get_or_compute(_get_lowercase_types)[0])


def _build_stem_keys(texts: Texts) -> _MatchKeys:
    return _build_match_keys(texts, stem_forms(texts.get_or_compute(_get_lowercase_types)[0], texts.language))


def _get_forms_and_lemmas(texts: Texts) -> list[tuple[str, str]]:
    """Return the form and the lemma of each token of `texts`."""
    forms, type_indices = texts.get_or_compute(_get_lowercase_types)
    pairs = list(zip(forms, lemmatize_forms(forms, texts.language), strict=True))
    return [pairs[type_index] for type_index in type_indices.tolist()]


@compile_kernel
def _align_equal_words(
    output: IntArray,
    output_offsets: IntArray,
    reference: IntArray,
    reference_offsets: IntArray,
    reference_lines: IntArray,
    alignment: IntArray,
) -> None:
    """Align each unaligned output word (-1 in `alignment`) to the position of an equal, unaligned reference word."""
    for line, reference_line in enumerate(reference_lines[0]):
        if reference_line < 0:
            continue
        line_alignment = alignment[output_offsets[line] : output_offsets[line + 1]]
        output_words, reference_words, vocabulary_size = intern_jointly(
            output[output_offsets[line] : output_offsets[line + 1]],
            reference[reference_offsets[reference_line] : reference_offsets[reference_line + 1]],
        )
        for reference_position in line_alignment:
            if reference_position >= 0:
                reference_words[reference_position] = vocabulary_size  # already aligned: no output word has this ID
        # A stack of reference positions for each word, stored as position + 1 so that 0 marks the bottom.
        stack_tops, next_in_stack = np.zeros(vocabulary_size + 1, np.int64), np.empty(len(reference_words), np.int64)
        for reference_position in range(len(reference_words)):
            next_in_stack[reference_position], stack_tops[reference_words[reference_position]] = (
                stack_tops[reference_words[reference_position]],
                reference_position + 1,
            )
        for position in range(len(output_words) - 1, -1, -1):
            if line_alignment[position] < 0 and stack_tops[output_words[position]]:
                line_alignment[position] = stack_tops[output_words[position]] - 1
                stack_tops[output_words[position]] = next_in_stack[line_alignment[position]]


def _align_synonyms(
    comparison: ReferenceComparison, paired_tokens: PairedTokens, wordnet: WordNet, alignment: IntArray
) -> None:
    def get_synsets(spellings: tuple[str, str]) -> set[str]:
        return {synset for spelling in spellings for synset in wordnet.synsets.get(spelling, ())}

    output, reference = (
        comparison.output.get_or_compute(_get_forms_and_lemmas),
        comparison.references.get_or_compute(_get_forms_and_lemmas),
    )
    for line, reference_line in enumerate(paired_tokens.reference_lines[0]):
        if reference_line < 0:
            continue
        start, stop = paired_tokens.output_offsets[line : line + 2]
        aligned_positions = set(alignment[start:stop].tolist())
        reference_words = reference[
            paired_tokens.reference_offsets[reference_line] : paired_tokens.reference_offsets[reference_line + 1]
        ]
        unaligned_synsets = {
            reference_position: get_synsets(word)
            for reference_position, word in enumerate(reference_words)
            if reference_position not in aligned_positions
        }
        for position in start + np.flatnonzero(alignment[start:stop] < 0)[::-1]:
            output_synsets = get_synsets(output[position])
            reference_position = next(
                (
                    reference_position
                    for reference_position in reversed(unaligned_synsets)
                    if not output_synsets.isdisjoint(unaligned_synsets[reference_position])
                ),
                -1,
            )
            alignment[position] = reference_position
            unaligned_synsets.pop(reference_position, None)


def _compute_statistics(comparison: ReferenceComparison) -> FloatArray:
    """Return rows of match count, chunk count (runs of consecutive matches), output length and reference length."""
    candidates = []
    stages = (
        comparison.get_paired_tokens(_build_form_keys).split_by_reference(),
        comparison.get_paired_tokens(_build_stem_keys).split_by_reference(),
    )
    for paired_tokens, paired_stems in zip(*stages, strict=True):
        alignment = np.full(len(paired_tokens.output), -1, np.int64)
        _align_equal_words(*paired_tokens, alignment)
        _align_equal_words(*paired_stems, alignment)
        if comparison.references.wordnet:
            _align_synonyms(comparison, paired_tokens, comparison.references.wordnet, alignment)
        previous_alignment = np.append(-1, alignment)
        previous_alignment[paired_tokens.output_offsets] = -1
        continues_chunk = (previous_alignment[:-1] >= 0) & (alignment == previous_alignment[:-1] + 1)
        matches, continuations = (
            sum_runs(mask, paired_tokens.output_offsets) for mask in (alignment >= 0, continues_chunk)
        )
        candidates.append(
            np.vstack(
                [
                    matches,
                    matches - continuations,
                    paired_tokens.get_output_lengths(),
                    paired_tokens.get_reference_lengths(),
                ]
            )
        )
    return comparison.select_best_statistics(candidates, _compute_meteor)


def _compute_meteor(statistics: FloatArray) -> FloatArray:
    matches, chunks, output_length, reference_length = statistics
    harmonic_mean = safe_divide(matches, ALPHA * reference_length + (1 - ALPHA) * output_length, 0.0)
    return 100 * harmonic_mean * (1 - GAMMA * safe_divide(chunks, matches, 0.0) ** BETA)


def _format_settings(references: References) -> str:
    synonyms = f"wordnet-{references.wordnet.digest}" if references.wordnet else "no"
    language = references.language
    return f"case:lc|tok:{get_tokenizer_signature(language)}|stem:{get_stemming_method(language)}|syn:{synonyms}"


METEOR = LexicalMetric(
    name="meteor",
    label="METEOR",
    description="Words shared with the reference, in any of their forms, less a penalty for word order.",
    direction=1,
    decimals=1,
    compute_score=_compute_meteor,
    statistic_count=4,
    compute_statistics=_compute_statistics,
    format_settings=_format_settings,
)
