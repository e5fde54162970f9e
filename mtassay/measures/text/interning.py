"""Map large, sparse integers to small, dense IDs."""

import numpy as np

from mtassay.measures.arrays import IntArray
from mtassay.measures.jit import compile_kernel

# 2**64 divided by the golden ratio, as a signed integer: the multiplier of Fibonacci hashing.
HASH_MULTIPLIER = -7046029254386353131


@compile_kernel
def get_hash_table_size(key_count: int) -> int:
    """Return a power of two at which a hash table of `key_count` keys has a load factor of at most 0.25."""
    size = 16
    while size < 4 * key_count:
        size *= 2
    return size


@compile_kernel
def intern_values(values: IntArray) -> tuple[IntArray, IntArray]:
    """Assign dense IDs to `values` in order of appearance. Return each value's ID and each ID's first position."""
    mask = get_hash_table_size(len(values) // 2 + 1) - 1
    table = np.zeros(mask + 1, np.int32)
    ids = np.empty(len(values), np.int64)
    first_positions = np.empty(len(values), np.int64)
    distinct_count = 0
    for position in range(len(values)):
        slot = (values[position] * HASH_MULTIPLIER >> 33) & mask
        while table[slot] and values[first_positions[table[slot] - 1]] != values[position]:
            slot = (slot + 1) & mask
        if not table[slot]:
            first_positions[distinct_count] = position
            distinct_count += 1
            table[slot] = distinct_count
        ids[position] = table[slot] - 1
    return ids, first_positions[:distinct_count]


@compile_kernel
def intern_jointly(first: IntArray, second: IntArray) -> tuple[IntArray, IntArray, int]:
    """Return the IDs of `first` and of `second` under one shared mapping, and the number of distinct IDs."""
    concatenated_values = np.empty(len(first) + len(second), np.int64)
    for position in range(len(concatenated_values)):
        concatenated_values[position] = first[position] if position < len(first) else second[position - len(first)]
    ids, first_positions = intern_values(concatenated_values)
    return ids[: len(first)], ids[len(first) :], len(first_positions)
