"""Import the bundled sample and score it."""

from mtassay.core.progress import ProgressCallback, ignore_progress
from mtassay.db.repositories.catalog import find_testset, require_testset
from mtassay.db.storage.workspace import Workspace
from mtassay.ingest import sample
from mtassay.jobs.job import Stage
from mtassay.jobs.runner import JobFilter, run_jobs


def add_sample(workspace: Workspace, progress: ProgressCallback = ignore_progress) -> None:
    """Import the sample unless `workspace` has it. The terminology jobs stay pending."""
    if not (workspace.list_generations() and find_testset(workspace.open_snapshot(), sample.SAMPLE_NAME)):
        from mtassay.api.sample_campaigns import store_sample_campaigns

        sample.import_sample(workspace, progress)
        with workspace.open_transaction() as transaction:
            store_sample_campaigns(transaction, require_testset(transaction, sample.SAMPLE_NAME))
    run_jobs(workspace, progress, JobFilter(sample.SAMPLE_NAME, last_stage=Stage.SCORES))
