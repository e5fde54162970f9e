"""The migration from format 1 to format 2. It recomputes no score, but marks those of very long segments as stale.

It spells out its tables, because `db.schema` describes only the current format.
"""

import duckdb

from mtassay.db.migrations.format_2_penalties import correct_mqm_penalties
from mtassay.db.migrations.format_2_results import migrate_results
from mtassay.measures.metrics.imported import find_named_references, uses_source

_JUDGMENT_TABLES = ("rating", "error_mark", "preference", "verdict")
_NEW_COLUMNS = {
    "testset": ["source_digest TEXT"],
    "segment": ["inline_codes TEXT", "context TEXT", "max_length INTEGER"],
    "system": ["metadata TEXT"],
    "translation": ["inline_codes TEXT"],
    "flag": ["severity TEXT", "span_start INTEGER", "span_end INTEGER"],
    **{table: ["seconds_spent DOUBLE", "comment TEXT", "import_id INTEGER"] for table in _JUDGMENT_TABLES},
}
# Format 1 does not tell imported judgments from browser answers, so those get no import record.
_IMPORTED_TABLES = ("segment", "system", "translation", "outside_score", "glossary_entry", "given_figure")


def migrate_to_format_2(connection: duckdb.DuckDBPyConnection) -> None:
    _remove_orphans(connection)
    for table, columns in _NEW_COLUMNS.items():
        for column in columns:
            connection.execute(f"ALTER TABLE store.{table} ADD COLUMN {column}")
    connection.execute(
        """UPDATE store.testset SET source_digest = (SELECT md5(string_agg(md5(source), '' ORDER BY segment))
            FROM store.segment WHERE segment.testset_id = testset.testset_id HAVING bool_or(source != ''))"""
    )
    _add_import_records(connection)
    _add_imported_score_provenance(connection)
    for table in ("testset", "system"):
        connection.execute(f"ALTER TABLE store.{table} ADD PRIMARY KEY ({table}_id)")
    correct_mqm_penalties(connection)
    migrate_results(connection)


def _remove_orphans(connection: duckdb.DuckDBPyConnection) -> None:
    """Delete the rows whose test set or system does not exist. Judgments among them are moved to `set_aside`."""
    columns_by_table = connection.execute(
        """SELECT table_name, list(column_name) FROM duckdb_columns()
        WHERE schema_name = 'store' AND table_name NOT IN ('saved_view', 'set_aside')
            AND (column_name = 'testset_id' OR column_name LIKE '%system_id') GROUP BY ALL ORDER BY ALL"""
    ).fetchall()
    for table, columns in columns_by_table:
        is_orphan = " OR ".join(
            f"{column} NOT IN (SELECT {parent}_id FROM store.{parent})"
            for column in columns
            for parent in ["testset" if column == "testset_id" else "system"]
        )
        if table in (*_JUDGMENT_TABLES, "term_correction"):
            connection.execute(
                f"""INSERT INTO store.set_aside SELECT testset_id, '', segment, NULL, ?, to_json(orphan)
                FROM store.{table} orphan WHERE {is_orphan}""",
                [table],
            )
        connection.execute(f"DELETE FROM store.{table} WHERE {is_orphan}")


def _add_import_records(connection: duckdb.DuckDBPyConnection) -> None:
    connection.execute(
        """CREATE TABLE store.import_record (testset_id INTEGER NOT NULL, import_id INTEGER NOT NULL,
            imported_at TIMESTAMP, origins TEXT[] NOT NULL, added TEXT[] NOT NULL, replaced TEXT[] NOT NULL);
        INSERT INTO store.import_record SELECT testset_id, 1, NULL, ['A workspace in format 1'],
            ARRAY(SELECT name FROM store.system WHERE system.testset_id = testset.testset_id ORDER BY name), []
        FROM store.testset"""
    )
    for table in _IMPORTED_TABLES:
        connection.execute(f"ALTER TABLE store.{table} ADD COLUMN import_id INTEGER DEFAULT 1")
        connection.execute(f"ALTER TABLE store.{table} ALTER import_id DROP DEFAULT")


def _add_imported_score_provenance(connection: duckdb.DuckDBPyConnection) -> None:
    """Attribute the imported scores to the stored texts."""
    connection.execute(
        """CREATE TABLE store.outside_scoring (testset_id INTEGER NOT NULL, system_id INTEGER NOT NULL,
            metric TEXT NOT NULL, signature TEXT NOT NULL, reference_ids INTEGER[] NOT NULL,
            reference_digests TEXT[] NOT NULL, are_references_known BOOLEAN NOT NULL, source_digest TEXT,
            output_digest TEXT NOT NULL, import_id INTEGER)"""
    )
    for testset_id, metric in connection.execute("SELECT testset_id, metric FROM store.outside_metric").fetchall():
        references = connection.execute(
            "SELECT name, system_id, digest FROM store.system WHERE testset_id = ? AND role = 'reference'", [testset_id]
        ).fetchall()
        if (names := find_named_references(metric, [name for name, _, _ in references])) is not None:
            references = [reference for reference in references if reference[0] in names]
        connection.execute(
            """INSERT INTO store.outside_scoring
            SELECT testset_id, system_id, metric, metric, $ids, $digests, $are_known,
                CASE WHEN $uses_source THEN source_digest END, digest, 1
            FROM (SELECT DISTINCT testset_id, system_id, metric FROM store.outside_score
                WHERE testset_id = $testset AND metric = $metric)
            JOIN store.system USING (testset_id, system_id) JOIN store.testset USING (testset_id)""",
            {
                "testset": testset_id,
                "metric": metric,
                "ids": [system_id for _, system_id, _ in references],
                "digests": [digest for _, _, digest in references],
                "are_known": names is not None or len(references) < 2,
                "uses_source": uses_source(metric),
            },
        )
