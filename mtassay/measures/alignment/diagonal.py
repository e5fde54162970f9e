"""A distortion model based only on distance from the diagonal, as in IBM model 2 (Dyer, Chahuneau and Smith 2013)."""

import numpy as np

from mtassay.measures.arrays import FloatArray, IntArray
from mtassay.measures.jit import compile_kernel

DIAGONAL_TENSION = 4.0


@compile_kernel
def compute_diagonal_posteriors(
    pair_indices: IntArray, weights: FloatArray, layout: IntArray, null_weights: FloatArray
) -> FloatArray:
    """Return each cell's posterior link probability. The parameters are those of `hmm.compute_hmm_posteriors`."""
    posteriors, word_offset = np.empty(len(pair_indices), np.float32), 0
    for span_pair in range(len(layout)):
        first_cell, state_count, observation_count = layout[span_pair, 0], layout[span_pair, 1], layout[span_pair, 2]
        state_stride, observation_stride = layout[span_pair, 3], layout[span_pair, 4]
        # exp(-DIAGONAL_TENSION * |a - b|) is the smaller of the two exponentials divided by the larger.
        state_exponentials, cell_weights = np.empty(state_count), np.empty(state_count)
        for i in range(state_count):
            state_exponentials[i] = np.exp(DIAGONAL_TENSION * (i + 0.5) / state_count)
        for j in range(observation_count):
            observation_exponential, total = np.exp(DIAGONAL_TENSION * (j + 0.5) / observation_count), 0.0
            for i in range(state_count):
                diagonal_prior = min(observation_exponential, state_exponentials[i]) / max(
                    observation_exponential, state_exponentials[i]
                )
                cell_weights[i] = (
                    weights[pair_indices[first_cell + i * state_stride + j * observation_stride]] * diagonal_prior
                )
                total += cell_weights[i] + null_weights[word_offset + j] * diagonal_prior
            for i in range(state_count):
                posteriors[first_cell + i * state_stride + j * observation_stride] = cell_weights[i] / total
        word_offset += observation_count
    return posteriors
