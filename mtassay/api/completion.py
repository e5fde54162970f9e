"""The jobs that follow a write, and what their results add to an import's summary."""

from mtassay.core.progress import ProgressCallback, ignore_progress
from mtassay.db.repositories.catalog import find_testset
from mtassay.db.repositories.qa_warnings import list_output_warnings
from mtassay.db.storage.workspace import Workspace
from mtassay.ingest.import_summary import ImportSummary
from mtassay.jobs.job import Stage
from mtassay.jobs.runner import JobFilter, run_jobs


def complete_import(
    workspace: Workspace, summary: ImportSummary, progress: ProgressCallback = ignore_progress
) -> ImportSummary:
    """Score and check the imported texts, and return `summary` with the warnings about them.

    The terminology jobs stay pending: the caller runs them with `run_jobs`, or leaves them to the server.
    """
    run_jobs(workspace, progress, JobFilter(summary.testset, last_stage=Stage.SCORES))
    db = workspace.open_snapshot()
    if testset := find_testset(db, summary.testset):
        changed_names = {*summary.added, *summary.replaced}
        summary.warnings += [warning for name, warning in list_output_warnings(db, testset) if name in changed_names]
    return summary


def complete_glossary_import(
    workspace: Workspace, summary: ImportSummary, progress: ProgressCallback = ignore_progress
) -> ImportSummary:
    """Check the translations against the glossary, and return `summary` with the number of terms that occur."""
    run_jobs(workspace, progress, JobFilter(summary.testset))
    count_query = "SELECT count(DISTINCT term) FROM glossary_use JOIN testset USING (testset_id) WHERE name = $name"
    if term_count := workspace.open_snapshot().fetch_value(count_query, name=summary.testset):
        summary.notes.append(f"Terms of the glossary that occur in translated segments: {term_count:,}.")
    else:
        summary.warnings.append("No term of the glossary occurs in a segment that is translated.")
    return summary
