"""Lexical diversity of a text given as word IDs. The values equal those of the lexical-diversity package.

Most measures derive from each token's distance to its previous occurrence: a token is a new type in a window if that
occurrence precedes the window's start.
"""

import math
from typing import NamedTuple

import numpy as np

from mtassay.measures.arrays import FloatArray, IntArray
from mtassay.measures.jit import compile_kernel

WINDOW_SIZE = 50
MTLD_THRESHOLD = 0.72
MTLD_MIN_FACTOR_LENGTH = 10
HDD_SAMPLE_SIZE = 42


class LexicalDiversity(NamedTuple):
    """Lexical diversity measures. A measure is NaN if the text is too short or too varied to define it."""

    tokens: int
    types: int
    ttr: float
    sttr: float
    mattr: float
    mtld: float
    hdd: float
    maas: float


def compute_diversity(ids: IntArray) -> LexicalDiversity:
    token_count = len(ids)
    if not token_count:
        return LexicalDiversity(0, 0, *[math.nan] * 6)
    counts = np.bincount(ids)
    type_count = int(np.count_nonzero(counts))
    repeat_distances = compute_repeat_distances(ids)
    window_type_counts = count_window_types(repeat_distances)
    mtld = (
        _compute_directional_mtld(repeat_distances) + _compute_directional_mtld(compute_repeat_distances(ids[::-1]))
    ) / 2
    ttr = type_count / token_count
    sttr, mattr = (
        (window_type_counts[::WINDOW_SIZE].mean() / WINDOW_SIZE, window_type_counts.mean() / WINDOW_SIZE)
        if len(window_type_counts)
        else (ttr, ttr)
    )
    maas = math.log10(token_count / type_count) / math.log10(token_count) ** 2 if token_count > 1 else math.nan
    return LexicalDiversity(
        token_count, type_count, ttr, float(sttr), float(mattr), mtld, _compute_hdd(counts, token_count), maas
    )


def compute_repeat_distances(ids: IntArray) -> IntArray:
    """Return each token's distance to its previous occurrence in `ids`; more than `len(ids)` for a first occurrence."""
    return _compute_repeat_distances(ids.astype(np.int32), int(ids.max(initial=0)) + 1)


def compute_vocabulary_growth(ids: IntArray) -> IntArray:
    """Return the cumulative type count after each token of `ids`."""
    return np.cumsum(compute_repeat_distances(ids) > len(ids))


@compile_kernel
def _compute_repeat_distances(ids: IntArray, vocabulary_size: int) -> IntArray:
    last_positions = np.empty(vocabulary_size, np.int32)
    for word_id in range(vocabulary_size):
        last_positions[word_id] = -len(ids) - 1
    repeat_distances = np.empty(len(ids), np.int32)
    for position in range(len(ids)):
        repeat_distances[position] = position - last_positions[ids[position]]
        last_positions[ids[position]] = position
    return repeat_distances


@compile_kernel
def count_window_types(repeat_distances: IntArray) -> IntArray:
    """Return the type count of the window that starts at each token."""
    # A token adds a type to each window that contains it and starts after its previous occurrence.
    count_deltas = np.zeros(len(repeat_distances) + 1, np.int32)
    for position in range(len(repeat_distances)):
        count_deltas[max(0, position + 1 - min(repeat_distances[position], WINDOW_SIZE))] += 1
        count_deltas[position + 1] -= 1
    for start in range(1, len(count_deltas)):
        count_deltas[start] += count_deltas[start - 1]
    return count_deltas[: max(0, len(repeat_distances) - WINDOW_SIZE + 1)]


@compile_kernel
def _compute_directional_mtld(repeat_distances: IntArray) -> float:
    """Return the mean length of the runs whose TTR stays at or above the threshold (McCarthy and Jarvis 2010)."""
    factor_count, factor_length, type_count = 0.0, 0, 0
    for position in range(len(repeat_distances)):
        factor_length += 1
        type_count += repeat_distances[position] >= factor_length
        if position == len(repeat_distances) - 1:
            factor_count += (1 - type_count / factor_length) / (1 - MTLD_THRESHOLD)
        elif factor_length >= MTLD_MIN_FACTOR_LENGTH and type_count / factor_length < MTLD_THRESHOLD:
            factor_count, factor_length, type_count = factor_count + 1, 0, 0
    return len(repeat_distances) / factor_count if factor_count else np.nan


def _compute_hdd(counts: IntArray, token_count: int) -> float:
    """Return HD-D: the expected TTR of a sample drawn without replacement."""
    if token_count < HDD_SAMPLE_SIZE:
        return math.nan
    spectrum = np.bincount(counts)
    frequencies = np.flatnonzero(spectrum)
    remaining_tokens = token_count - np.arange(HDD_SAMPLE_SIZE)
    absence_probabilities = ((remaining_tokens - frequencies[:, None]).clip(0) / remaining_tokens).prod(axis=1)
    return float(spectrum[frequencies] @ (1 - absence_probabilities) / HDD_SAMPLE_SIZE)


def compute_log_likelihood(counts: IntArray, other_counts: FloatArray) -> FloatArray:
    """Return Dunning's G² for each word, positive where its relative frequency is higher in `counts` than in
    `other_counts`.
    """
    combined_counts, first_text_fraction = (
        counts + other_counts,
        counts.sum() / max(int(counts.sum() + other_counts.sum()), 1),
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        terms = (
            counts * np.log(counts / (combined_counts * first_text_fraction)),
            other_counts * np.log(other_counts / (combined_counts * (1 - first_text_fraction))),
        )
    return 2 * np.nansum(terms, axis=0) * np.sign(counts - combined_counts * first_text_fraction)
