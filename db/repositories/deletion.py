"""Delete a test set's or a system's rows from every table, and archive the affected judgments."""

from collections.abc import Sequence

from mtassay.db.repositories.catalog import System, TestSet
from mtassay.db.repositories.rows import count_rows, delete_rows, select_rows
from mtassay.db.repositories.terms import invalidate_term_jobs
from mtassay.db.schema.base import DERIVED, JUDGMENTS, get_system_id_columns, metadata
from mtassay.db.storage.database import Database
from mtassay.db.storage.workspace import WriteTransaction


def count_judgments(db: Database, testset: TestSet) -> int:
    tables = [table.name for table in metadata.sorted_tables if table.info == JUDGMENTS] + ["set_aside"]
    return sum(count_rows(db, table, testset_id=testset.id) for table in tables)


def delete_testset_rows(transaction: WriteTransaction, testset: TestSet) -> None:
    transaction.freeze_judgments(testset.id)
    transaction.clear_tables(
        testset.id, *(table.name for table in metadata.sorted_tables if "testset_id" in table.columns)
    )
    transaction.has_changes = True


def delete_system_rows(transaction: WriteTransaction, system: System) -> int:
    """Delete `system` from every table, and return the number of judgments archived."""
    archived_count = archive_judgments(transaction, system, None)
    for table in metadata.sorted_tables:
        for column in get_system_id_columns(table):
            delete_rows(transaction, table.name, **{column: system.id})
    delete_rows(transaction, "system", system_id=system.id)
    return archived_count


def delete_derived_rows(transaction: WriteTransaction, system: System) -> None:
    """Delete the translations of `system` and all rows computed from them."""
    invalidate_term_jobs(transaction, system)
    for table in metadata.sorted_tables:
        if table.info == DERIVED:
            delete_rows(transaction, table.name, system_id=system.id)


def archive_judgments(transaction: WriteTransaction, system: System, segments: Sequence[int] | None) -> int:
    """Move the judgments of `segments` (all if None) to `set_aside` with the judged text, and return their count.

    Document-level and system-level judgments that cover those segments are moved too.
    """
    ((testset_id,),) = select_rows(transaction, "system", ["testset_id"], system_id=system.id)
    transaction.freeze_judgments(testset_id)
    archived_count = 0
    for table in metadata.sorted_tables:
        if table.info != JUDGMENTS or not get_system_id_columns(table):
            continue
        condition = f"$system IN ({', '.join(f'judged.{column}' for column in get_system_id_columns(table))})"
        if segments is not None:
            document_condition = "true"
            if "document" in table.columns:
                document_condition = """(judged.document IS NULL OR judged.document IN (SELECT document FROM segment
                    WHERE testset_id = judged.testset_id AND segment IN (SELECT unnest($segments))))"""
            condition += f""" AND (judged.segment IN (SELECT unnest($segments))
                OR judged.segment IS NULL AND {document_condition})"""
        parameters = {"system": system.id, "segments": segments, "name": system.name, "kind": table.name}
        archived_count += transaction.fetch_value(
            f"""INSERT INTO set_aside
            SELECT judged.testset_id, $name, judged.segment, old.text, $kind, to_json(judged)
            FROM {table.name} judged
            LEFT JOIN translation old ON old.system_id = $system AND old.segment = judged.segment
            WHERE {condition}""",
            **parameters,
        )
        transaction.execute(f"DELETE FROM {table.name} judged WHERE {condition}", **parameters)
    return archived_count
