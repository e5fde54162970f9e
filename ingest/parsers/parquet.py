"""Read the rows of a Parquet file, after measuring its decoded size."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mtassay.core.errors import make_file_error
from mtassay.ingest.parsers.decoding import check_record_count, check_uncompressed_size, open_binary
from mtassay.ingest.parsers.table_limits import check_cell_count, check_column_count


def read_parquet(path: Path) -> tuple[list[str], list[tuple[int, tuple[Any, ...]]]]:
    """Return the column names and the numbered rows. Members of a struct are named `outer.inner`."""
    with open_binary(path) as file:
        data = pa.py_buffer(file.read())
    try:
        parquet = pq.ParquetFile(data)
        _check_decoded_size(path, data, parquet)
        table = parquet.read(use_threads=False).flatten()
        return table.column_names, list(enumerate(zip(*(c.to_pylist() for c in table.columns), strict=True), 1))
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise make_file_error(str(path), None, f"it does not open as Parquet: {error}") from error


def _check_decoded_size(path: Path, data: pa.Buffer, parquet: pq.ParquetFile) -> None:
    """Raise `InputError` if dictionary, run-length or prefix encoding expands `parquet` beyond a limit."""
    metadata = parquet.metadata
    check_record_count(metadata.num_rows, str(path))
    check_column_count(metadata.num_columns, str(path))
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    check_uncompressed_size(path, sum(group.total_byte_size for group in groups))
    chunks = [[group.column(index) for group in groups] for index in range(metadata.num_columns)]
    check_cell_count(sum(chunk.num_values for column_chunks in chunks for chunk in column_chunks), str(path))
    byte_count = 0
    for column, column_chunks in zip(parquet.schema, chunks, strict=True):
        if column.physical_type != "BYTE_ARRAY":
            byte_count += (column.length or 8) * sum(chunk.num_values for chunk in column_chunks)
            check_uncompressed_size(path, byte_count)
            continue
        # A dictionary array holds each distinct value once. Delta encodings cannot be read as one.
        is_delta = any(name.startswith("DELTA") for chunk in column_chunks for name in chunk.encodings)
        reader = pq.ParquetFile(data, read_dictionary=None if is_delta else [column.path])
        for batch in reader.iter_batches(16 if is_delta else 1 << 17, columns=[column.path], use_threads=False):
            byte_count += sum(map(_measure_array, batch.columns))
            check_uncompressed_size(path, byte_count)


def _measure_array(array: pa.Array) -> int:
    """Return the byte count of `array` with its dictionaries expanded."""
    if pa.types.is_dictionary(array.type):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    if pa.types.is_struct(array.type):
        return sum(map(_measure_array, array.flatten()))
    return _measure_array(array.values) if pa.types.is_nested(array.type) else array.nbytes
