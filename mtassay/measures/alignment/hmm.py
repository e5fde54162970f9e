"""The hidden Markov model of word alignment (Vogel, Ney and Tillmann 1996), in one direction.

Each word of one language (an observation) is emitted by a word of the other (a state), or by the null word. The next
state most probably follows the previous one directly. All jumps longer than `MAX_NEAR_JUMP` have the same weight, so
the cost is proportional to the product of the two lengths instead of cubic.
"""

import numpy as np

from mtassay.measures.arrays import FloatArray, IntArray
from mtassay.measures.jit import compile_kernel

MAX_NEAR_JUMP = 6
_NEAR_JUMP_COUNT = 2 * MAX_NEAR_JUMP + 1


@compile_kernel
def _apply_transitions(
    mass: FloatArray,
    near_jump_weights: FloatArray,
    far_jump_weight: float,
    position_count: int,
    propagated_mass: FloatArray,
) -> None:
    """Distribute `mass` over the jump targets into `propagated_mass`. `mass` is padded by `MAX_NEAR_JUMP` at each
    end.
    """
    total = 0.0
    for position in range(position_count):
        total += mass[position + MAX_NEAR_JUMP]
    for position in range(position_count):
        incoming_mass = far_jump_weight * total
        for step in range(_NEAR_JUMP_COUNT):
            incoming_mass += near_jump_weights[step] * mass[position + step]
        propagated_mass[position] = incoming_mass


@compile_kernel
def compute_hmm_posteriors(
    pair_indices: IntArray,
    weights: FloatArray,
    layout: IntArray,
    null_weights: FloatArray,
    near_jump_weights: FloatArray,
    far_jump_weight: float,
) -> FloatArray:
    """Return each cell's posterior link probability, by the forward-backward algorithm.

    A row of `layout` describes a span pair: first cell, state count, observation count, state stride and observation
    stride. A cell's emission weight is `weights[pair_indices[cell]]`, and `null_weights` has the null-link weight of
    each observation. `near_jump_weights` covers the jumps from -MAX_NEAR_JUMP to MAX_NEAR_JUMP.
    """
    posteriors, word_offset = np.empty(len(pair_indices), np.float32), 0
    reversed_jump_weights = np.empty(_NEAR_JUMP_COUNT)
    for step in range(_NEAR_JUMP_COUNT):
        reversed_jump_weights[step] = near_jump_weights[_NEAR_JUMP_COUNT - 1 - step]
    for span_pair in range(len(layout)):
        first_cell, state_count, observation_count = layout[span_pair, 0], layout[span_pair, 1], layout[span_pair, 2]
        state_stride, observation_stride = layout[span_pair, 3], layout[span_pair, 4]
        position_count = state_count + 1  # position 0 precedes the first word
        forward, emissions, scaling_factors = (
            np.zeros((observation_count, position_count)),
            np.zeros((observation_count, position_count)),
            np.zeros(observation_count),
        )
        state_probabilities, propagated_mass, transition_normalizers = (
            np.zeros(position_count),
            np.zeros(position_count),
            np.zeros(position_count),
        )
        mass = np.zeros(position_count + 2 * MAX_NEAR_JUMP)
        for i in range(1, position_count):
            mass[i + MAX_NEAR_JUMP] = 1
        _apply_transitions(mass, near_jump_weights, far_jump_weight, position_count, transition_normalizers)
        for i in range(position_count):
            transition_normalizers[i] = 1 / transition_normalizers[i]
        state_probabilities[0] = 1
        for j in range(observation_count):
            for i in range(position_count):
                mass[i + MAX_NEAR_JUMP] = state_probabilities[i] * transition_normalizers[i]
            _apply_transitions(mass, reversed_jump_weights, far_jump_weight, position_count, propagated_mass)
            for i in range(1, position_count):
                emissions[j, i] = weights[pair_indices[first_cell + (i - 1) * state_stride + j * observation_stride]]
            total = null_weights[word_offset + j]
            for i in range(position_count):
                forward[j, i] = propagated_mass[i] * emissions[j, i]
                total += forward[j, i]
            scaling_factors[j] = 1 / total
            for i in range(position_count):
                state_probabilities[i] = (
                    forward[j, i] + state_probabilities[i] * null_weights[word_offset + j]
                ) * scaling_factors[j]
        for i in range(position_count):
            state_probabilities[i] = 1
        for j in range(observation_count - 1, -1, -1):
            for i in range(1, position_count):
                posteriors[first_cell + (i - 1) * state_stride + j * observation_stride] = (
                    forward[j, i] * scaling_factors[j] * state_probabilities[i]
                )
            for i in range(position_count):
                mass[i + MAX_NEAR_JUMP] = state_probabilities[i] * emissions[j, i]
            _apply_transitions(mass, near_jump_weights, far_jump_weight, position_count, propagated_mass)
            for i in range(position_count):
                state_probabilities[i] = (
                    propagated_mass[i] * transition_normalizers[i]
                    + state_probabilities[i] * null_weights[word_offset + j]
                ) * scaling_factors[j]
        word_offset += observation_count
    return posteriors
