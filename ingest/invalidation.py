"""Delete or archive the stored results that a write has made stale. Jobs compute their replacements."""

from mtassay.db.repositories import translatability
from mtassay.db.repositories.catalog import TestSet
from mtassay.db.repositories.jobs import delete_fingerprint
from mtassay.db.repositories.scores import delete_stale_scores
from mtassay.db.storage.workspace import WriteTransaction
from mtassay.ingest.import_summary import ImportSummary

# The source digest of each segment and document; NULL if it has no source text.
_SOURCE_DIGESTS_SQL = """(SELECT segment, NULL AS document, md5(nullif(source, '')) AS digest
        FROM segment WHERE testset_id = $testset
    UNION ALL SELECT NULL, document, md5(nullif(string_agg(source, '' ORDER BY segment), ''))
        FROM segment WHERE testset_id = $testset GROUP BY document) unit"""
_UNIT_JOIN_CONDITION = """unit.segment IS NOT DISTINCT FROM given_figure.segment
    AND unit.document IS NOT DISTINCT FROM given_figure.document"""


def invalidate_stale_results(transaction: WriteTransaction, testset: TestSet, summary: ImportSummary) -> None:
    """Call this at the end of an import, with `testset` as it is then."""
    delete_stale_scores(transaction, testset)
    _archive_stale_indices(transaction, testset, summary)
    if not translatability.has_current_findings(transaction, testset):
        translatability.delete_findings(transaction, testset)
        delete_fingerprint(transaction, testset, "translatability")
    if translatability.is_analysis_deferred(transaction, testset):
        summary.notes.append(
            "The source is long, so its translatability is worked out when that page is first opened, "
            "or by `mtassay translatability --testset NAME`."
        )


def _archive_stale_indices(transaction: WriteTransaction, testset: TestSet, summary: ImportSummary) -> None:
    """Archive the imported QI and TI values whose source text has been replaced."""
    testset_condition = "given_figure.testset_id = $testset"
    if not transaction.fetch_value(f"SELECT count(*) FROM given_figure WHERE {testset_condition}", testset=testset.id):
        return
    stale_rows_sql = f"""FROM given_figure WHERE {testset_condition} AND NOT EXISTS (FROM {_SOURCE_DIGESTS_SQL}
        WHERE {_UNIT_JOIN_CONDITION} AND (source_digest IS NULL OR source_digest = digest))"""
    archived_count = transaction.fetch_value(
        f"INSERT INTO set_aside SELECT testset_id, '', segment, NULL, figure, to_json(given_figure) {stale_rows_sql}",
        testset=testset.id,
    )
    transaction.execute(f"DELETE {stale_rows_sql}", testset=testset.id)
    transaction.execute(
        f"""UPDATE given_figure SET source_digest = digest FROM {_SOURCE_DIGESTS_SQL}
        WHERE {testset_condition} AND {_UNIT_JOIN_CONDITION}""",
        testset=testset.id,
    )
    if archived_count:
        summary.notes.append(
            f"{archived_count:,} imported QI or TI figures were about the earlier source, and no longer count. "
            "They are kept in the view set_aside_judgments."
        )
