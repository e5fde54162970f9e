"""Export the documented views as Parquet files, for loading into a data warehouse."""

from contextlib import ExitStack
from pathlib import Path

import pyarrow as pa
from pyarrow import parquet

from mtassay.core.atomic_write import write_atomically
from mtassay.core.errors import InputError
from mtassay.db.repositories.catalog import require_testset
from mtassay.db.storage.database import Database, quote_literal
from mtassay.db.storage.journal_replay import drop_table_overlays
from mtassay.db.storage.workspace import Workspace
from mtassay.queries.sql.user_queries import DocumentedView, list_documented_views

_BATCH_ROWS = 100_000


def export_parquet_views(
    workspace: Workspace, testset: str | None, directory: Path, may_replace: bool
) -> dict[str, int]:
    """Write one file per view to `directory`, for `testset` or all test sets, and return each view's row count.

    All views are read from one snapshot, and no file is replaced until all have been written.
    """
    if directory.is_file():
        raise InputError(
            f"{directory} is a file. A Parquet export needs a directory, because it writes one file per view."
        )
    db = workspace.open_snapshot()
    if testset is not None:
        require_testset(db, testset)
    views = [v for v in list_documented_views(db) if testset is None or "testset" in (c.name for c in v.columns)]
    drop_table_overlays(db)
    with ExitStack() as exit_stack:
        temp_paths = [
            exit_stack.enter_context(write_atomically(directory / f"{v.name}.parquet", may_replace)) for v in views
        ]
        return {view.name: _write_view(db, view, testset, path) for view, path in zip(views, temp_paths, strict=True)}


def _write_view(db: Database, view: DocumentedView, testset: str | None, path: Path) -> int:
    """Write `view` to `path` with the view and column comments as metadata, and return the row count."""
    where_clause = "" if testset is None else f"WHERE testset = {quote_literal(testset)}"
    batches = db.cursor.sql(f'FROM "{view.name}" {where_clause}').to_arrow_reader(_BATCH_ROWS)
    fields = zip(batches.schema, view.columns, strict=True)
    schema = pa.schema([f.with_metadata({"comment": c.comment}) for f, c in fields], {"comment": view.comment})
    row_count = 0
    with parquet.ParquetWriter(path, schema, compression="zstd") as writer:
        for batch in batches:
            writer.write_batch(batch)
            row_count += batch.num_rows
    return row_count
