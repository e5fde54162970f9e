"""Fingerprints of report tables and SQL views, which reveal a changed value without storing any text."""

import hashlib
import json
import math

import pytest


def compute_fingerprint(rows, is_ordered=False):
    """Return the row count, a digest of the exact cells, and a checksum of each floating-point column.

    A checksum weights each value by its row's exact cells, so it detects values that moved between rows
    and tolerates the rounding differences of a parallel sum.
    """
    row_keys, terms = [], {}
    for index, row in enumerate(rows):
        floats = {name: value for name, value in row.items() if isinstance(value, float)}
        exact_cells = [(name, "float" if name in floats else value) for name, value in row.items()]
        row_key = hashlib.sha256(json.dumps([index if is_ordered else None, exact_cells]).encode()).digest()
        row_keys.append(row_key)
        weight = 1 + int.from_bytes(row_key[:4]) / 2**32
        for name, value in floats.items():
            terms.setdefault(name, []).append(weight * value)
    return {
        "row_count": len(row_keys),
        "digest": hashlib.sha256(b"".join(sorted(row_keys))).hexdigest()[:16],
        **{f"checksum:{name}": math.fsum(values) for name, values in terms.items()},
    }


def read_view(db, view, columns="*"):
    return db.fetch_arrow(f"SELECT {columns} FROM main.{view}").to_pylist()


def assert_fingerprints_equal(actual, expected):
    assert actual.keys() == expected.keys()
    for name, fingerprint in expected.items():
        tolerant_fingerprint = {
            field: pytest.approx(value, rel=1e-10, abs=1e-10) if isinstance(value, float) else value
            for field, value in fingerprint.items()
        }
        assert actual[name] == tolerant_fingerprint, f"{name}: {actual[name]} != {fingerprint}"
