from tests.regression.fingerprints import compute_fingerprint

ROWS = [{"system": "a", "score": 1.5}, {"system": "b", "score": 2.5}]


def test_scores_that_moved_between_rows_change_the_fingerprint():
    swapped_rows = [{"system": "a", "score": 2.5}, {"system": "b", "score": 1.5}]
    assert compute_fingerprint(swapped_rows) != compute_fingerprint(ROWS)


def test_row_order_counts_only_in_an_ordered_table():
    assert compute_fingerprint(ROWS[::-1]) == compute_fingerprint(ROWS)
    assert compute_fingerprint(ROWS[::-1], is_ordered=True) != compute_fingerprint(ROWS, is_ordered=True)
