"""Array type aliases, division by zero as NaN, and operations on ragged arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

IntArray = NDArray[np.integer[Any]]
FloatArray = NDArray[np.floating[Any]]
BoolArray = NDArray[np.bool_]


def safe_divide(numerator: ArrayLike, denominator: ArrayLike, default: float = np.nan) -> FloatArray:
    """Return `numerator / denominator`, or `default` where `denominator` is zero."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(np.equal(denominator, 0), default, np.true_divide(numerator, denominator))


def compute_offsets(lengths: ArrayLike) -> IntArray:
    """Return the start offset of each of the concatenated runs with `lengths`, followed by the total length."""
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))


def sum_runs(values: ArrayLike, offsets: IntArray) -> FloatArray:
    """Return the sum of each run of `values` that `offsets` delimits; 0 for an empty run."""
    run_indices = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    return np.bincount(run_indices, np.asarray(values), minlength=len(offsets) - 1).astype(float)


def get_run_positions(offsets: IntArray, run_indices: IntArray) -> IntArray:
    """Return the concatenated element positions of the runs at `run_indices`."""
    lengths = offsets[run_indices + 1] - offsets[run_indices]
    packed_offsets = compute_offsets(lengths)
    return np.arange(packed_offsets[-1]) + np.repeat(offsets[run_indices] - packed_offsets[:-1], lengths)
