import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from mtassay.db.storage.database import to_arrow

CELL_STRATEGIES = (st.integers(-(2**63), 2**63 - 1), st.floats(allow_nan=False), st.text(), st.booleans())


@given(st.one_of(*(st.lists(st.none() | cells) for cells in CELL_STRATEGIES)))
def test_a_converted_column_equals_pyarrows(values):
    column = to_arrow(values)
    column.validate(full=True)
    assert column.to_pylist() == pa.array(values).to_pylist()
