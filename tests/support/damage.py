"""Functions that damage a file, and that compare workspaces."""

import duckdb

from mtassay.db.schema.base import metadata
from mtassay.db.storage.connections import drop_cached_connection

DUCKDB_HEADERS_SIZE = 3 * 4096
DUCKDB_BLOCK_SIZE = 256 * 1024


def overwrite_file(path, data):
    path.chmod(0o644)
    path.write_bytes(data)


def truncate_to_half(path):
    overwrite_file(path, path.read_bytes()[: path.stat().st_size // 2])


def truncate_slightly(path):
    overwrite_file(path, path.read_bytes()[:-100])


def truncate_to_zero(path):
    overwrite_file(path, b"")


def delete_file(path):
    path.chmod(0o644)
    path.unlink()


def flip_byte(path, offset):
    data = bytearray(path.read_bytes())
    data[offset] ^= 0xFF
    overwrite_file(path, data)


def corrupt_header(path):
    flip_byte(path, 12)


def corrupt_translations(path):
    """Flip a byte in a block that DuckDB reads only when a query needs the translations."""
    with duckdb.connect() as connection:
        connection.execute(f"ATTACH '{path}' AS damaged (READ_ONLY)")
        ((block_id,),) = connection.execute(
            """SELECT min(block_id) FROM pragma_storage_info('damaged.store.translation')
            WHERE column_name = 'text' AND block_id >= 0"""
        ).fetchall()
    flip_byte(path, DUCKDB_HEADERS_SIZE + block_id * DUCKDB_BLOCK_SIZE + 100)


GENERATION_DAMAGE = [
    truncate_to_half,
    truncate_slightly,
    truncate_to_zero,
    corrupt_header,
    corrupt_translations,
    delete_file,
]


def apply_damage(workspace, target, damage_file):
    path = workspace.journal.path if target == "journal" else workspace.list_generations()[-1]
    drop_cached_connection()
    damage_file(path)
    return path


def read_tables(workspace):
    """Return every table's rows, journal included, without the columns that are only cache keys."""
    db, tables = workspace.open_snapshot(), {}
    for name in {table.name for table in metadata.tables.values()} - {"workspace"}:
        exclusion = "EXCLUDE (text_revision, judgment_revision, journal_position)" if name == "testset" else ""
        tables[name] = db.fetch_rows(f'SELECT * {exclusion} FROM "{name}" ORDER BY ALL')
    return tables


def read_files(directory):
    """Return the contents of every file under `directory`, except lock files."""
    paths = (path for path in directory.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path: path.read_bytes() for path in paths}
