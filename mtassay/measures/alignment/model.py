"""The alignment model, trained by expectation maximization.

The two directions are trained by agreement (Liang, Taskar and Klein 2006): a link's expected count is based on the
product of its two posteriors. Most of an occurrence's own count is left out when it is scored; otherwise a rare word
would align to any word near it.
"""

from dataclasses import dataclass, replace

import numpy as np

from mtassay.measures.alignment.diagonal import compute_diagonal_posteriors
from mtassay.measures.alignment.grid import AlignmentGrid, GridAxis, KeyIndex
from mtassay.measures.alignment.hmm import compute_hmm_posteriors
from mtassay.measures.arrays import FloatArray, IntArray
from mtassay.measures.text.interning import intern_jointly

DIAGONAL_ITERATIONS = 3
HMM_ITERATIONS = 3
NULL_LINK_ODDS = 0.1
SMOOTHING = 2.0
LEAVE_OUT_FRACTION = 0.93
AGREEMENT_EXPONENT = 0.65
NEAR_JUMP_WEIGHTS = np.array([0.004, 0.006, 0.01, 0.02, 0.035, 0.05, 0.08, 0.35, 0.12, 0.05, 0.025, 0.012, 0.006])
FAR_JUMP_WEIGHT = 0.007
REORDERED_FAR_JUMP_WEIGHT = 0.02  # if exactly one of the two languages is verb-final
_PRUNING_THRESHOLD = 1e-4
_BATCH_SIZE = 200_000


@dataclass(frozen=True)
class SparseCounts:
    keys: IntArray
    values: FloatArray

    @classmethod
    def from_values(cls, keys: IntArray, values: FloatArray) -> SparseCounts:
        return cls(keys, values.astype(np.float32) * (values > _PRUNING_THRESHOLD))

    def drop_zeros(self) -> SparseCounts:
        is_nonzero = self.values > 0
        return SparseCounts(self.keys[is_nonzero], self.values[is_nonzero])

    def get_values(self, keys: IntArray) -> FloatArray:
        if keys is self.keys:  # during training, which uses a single grid
            return self.values
        _, indices, distinct_count = intern_jointly(self.keys, keys)
        return np.r_[self.values, np.zeros(distinct_count - len(self.keys), np.float32)][indices]


@dataclass(frozen=True)
class LemmaCounts:
    """For each lemma of one language: its expected link count, and its fraction of all unaligned words."""

    link_counts: FloatArray
    null_fractions: FloatArray


@dataclass(frozen=True)
class AlignmentModel:
    """Expected link counts for each word-lemma pair of a grid, and for each view of a lemma pair."""

    pairs: SparseCounts
    views: tuple[SparseCounts, ...]
    source: LemmaCounts
    target: LemmaCounts

    def compute_link_probabilities(
        self, grid: AlignmentGrid, use_diagonal_model: bool = False
    ) -> tuple[FloatArray, FloatArray]:
        """Return two probabilities for each cell of `grid`: that it is the target word's link, and the source word's
        link.
        """
        own_counts = LEAVE_OUT_FRACTION * self.pairs.get_values(grid.pairs.distinct_keys)
        leave_out_counts = [
            (counts.get_values(keys.distinct_keys)[keys.indices] - own_counts).clip(0)
            for counts, keys in zip(self.views, grid.views, strict=True)
        ]
        return (
            _compute_directional_posteriors(
                grid, leave_out_counts, grid.source, self.source, grid.target, self.target, use_diagonal_model
            ),
            _compute_directional_posteriors(
                grid, leave_out_counts, grid.target, self.target, grid.source, self.source, use_diagonal_model
            ),
        )


def _compute_directional_posteriors(
    grid: AlignmentGrid,
    counts_by_view: list[FloatArray],
    state_axis: GridAxis,
    state_counts: LemmaCounts,
    observation_axis: GridAxis,
    observation_counts: LemmaCounts,
    use_diagonal_model: bool,
) -> FloatArray:
    relative_frequencies = observation_axis.corpus.relative_frequencies
    prior = (
        grid.cognate_prior
        + grid.affinity * (SMOOTHING * relative_frequencies).astype(np.float32)[observation_axis.lemmas]
    )
    weights = np.zeros(len(prior), np.float32)
    for view_counts, state_classes, observation_classes in zip(
        counts_by_view, state_axis.corpus.classes, observation_axis.corpus.classes, strict=True
    ):
        class_fractions = (
            relative_frequencies / np.bincount(observation_classes, relative_frequencies)[observation_classes]
        ).astype(np.float32)
        total = (
            len(counts_by_view) * (np.bincount(state_classes, state_counts.link_counts)[state_classes] + SMOOTHING)
        ).astype(np.float32)
        weights += (view_counts * class_fractions[observation_axis.lemmas] + prior) / total[state_axis.lemmas]
    null_weights = (
        NULL_LINK_ODDS * observation_counts.null_fractions[observation_axis.corpus.ids[observation_axis.positions]]
    )
    if use_diagonal_model:
        return compute_diagonal_posteriors(grid.pairs.indices, weights, observation_axis.layout, null_weights)
    far_jump_weight = (
        FAR_JUMP_WEIGHT
        if state_axis.corpus.is_verb_final == observation_axis.corpus.is_verb_final
        else REORDERED_FAR_JUMP_WEIGHT
    )
    return compute_hmm_posteriors(
        grid.pairs.indices, weights, observation_axis.layout, null_weights, NEAR_JUMP_WEIGHTS, far_jump_weight
    )


def _sum_by_group(groups: IntArray, values: FloatArray, group_count: int) -> FloatArray:
    """Sum `values` by `groups` in batches. `np.bincount` would first copy both arrays to 64-bit types."""
    sums = np.zeros(group_count)
    for start in range(0, len(groups), _BATCH_SIZE):
        np.add.at(sums, groups[start : start + _BATCH_SIZE], values[start : start + _BATCH_SIZE].astype(float))
    return sums


def train_model(grid: AlignmentGrid) -> AlignmentModel:
    pairs, *views = (
        SparseCounts(keys.distinct_keys, np.zeros(len(keys.distinct_keys), np.float32))
        for keys in (grid.pairs, *grid.views)
    )
    lemma_counts = (
        LemmaCounts(0 * axis.corpus.relative_frequencies, axis.corpus.relative_frequencies)
        for axis in (grid.source, grid.target)
    )
    model = AlignmentModel(pairs, tuple(views), *lemma_counts)
    # Ten translations of one sentence carry less information than ten distinct sentences.
    weight = (len(np.unique(grid.source.positions)) / len(grid.source.positions)) ** 0.5
    for use_diagonal_model in [True] * DIAGONAL_ITERATIONS + [False] * HMM_ITERATIONS:
        model = _reestimate_model(grid, weight, *model.compute_link_probabilities(grid, use_diagonal_model))
    return replace(model, pairs=model.pairs.drop_zeros(), views=tuple(view.drop_zeros() for view in model.views))


def _reestimate_model(grid: AlignmentGrid, weight: float, forward: FloatArray, backward: FloatArray) -> AlignmentModel:
    """Return the model estimated from the posteriors `forward` and `backward`. Overwrite `forward` to save memory."""
    null_probabilities = (1 - grid.source.sum_by_word(backward)).clip(0), (1 - grid.target.sum_by_word(forward)).clip(0)
    joint_posteriors = np.multiply(forward, backward, out=forward)
    joint_posteriors **= AGREEMENT_EXPONENT
    link_counts = weight * _sum_by_group(grid.pairs.indices, joint_posteriors, len(grid.pairs.distinct_keys))
    return AlignmentModel(
        SparseCounts.from_values(grid.pairs.distinct_keys, link_counts),
        tuple(_sum_by_key(keys, link_counts) for keys in grid.views),
        _count_by_lemma(grid.source, link_counts, null_probabilities[0]),
        _count_by_lemma(grid.target, link_counts, null_probabilities[1]),
    )


def _sum_by_key(keys: KeyIndex, link_counts: FloatArray) -> SparseCounts:
    return SparseCounts.from_values(keys.distinct_keys, np.bincount(keys.indices, link_counts).astype(float))


def _count_by_lemma(axis: GridAxis, link_counts: FloatArray, null_probabilities: FloatArray) -> LemmaCounts:
    """Return the lemma counts of `axis`. `null_probabilities` has each word's probability of being unaligned."""
    relative_frequencies = axis.corpus.relative_frequencies
    null_counts = (
        np.bincount(axis.corpus.ids[axis.positions], null_probabilities, len(relative_frequencies))
        / len(null_probabilities)
        + 0.05 * relative_frequencies
    )
    return LemmaCounts(
        np.bincount(axis.lemmas, link_counts, len(relative_frequencies)).astype(float), null_counts / null_counts.sum()
    )
