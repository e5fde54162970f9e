import csv
import io

from hypothesis import given, settings
from hypothesis import strategies as st

from mtassay.ingest.parsers.delimited import split_rows


def test_a_long_field_is_read_and_the_process_wide_limit_is_unchanged():
    long_cell = "word, " * 50_000
    assert split_rows(f'source,mt\n"{long_cell}",b', "a.csv")[1] == (2, [long_cell, "b"])
    assert csv.field_size_limit() == 131_072


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.lists(st.text('ab ,;"\n', max_size=6), min_size=3, max_size=3), min_size=1, max_size=5))
def test_the_rows_of_the_standard_writer_are_read_back(rows):
    rows, buffer = [["source", "reference", "mt"], *rows], io.StringIO()
    csv.writer(buffer, quoting=csv.QUOTE_ALL).writerows(rows)
    assert [cells for _, cells in split_rows(buffer.getvalue(), "a.csv") if cells] == rows
