"""The state that a workspace's methods share, and the running of jobs."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from mtassay.core.progress import ProgressCallback

if TYPE_CHECKING:
    from mtassay.db.storage.workspace import Workspace as Storage
    from mtassay.ingest.import_summary import ImportSummary
    from mtassay.queries.core.context import QueryContext
    from mtassay.queries.core.selection import Selection


class WorkspaceBase:
    def __init__(self, directory: Path, progress: ProgressCallback) -> None:
        self.directory = directory
        self._progress = progress

    def __repr__(self) -> str:
        return f"<mtassay.Workspace {str(self.directory)!r}>"

    @cached_property
    def _storage(self) -> Storage:
        from mtassay.db.storage.workspace import Workspace

        return Workspace(self.directory)

    def _open_context(self, selection: Selection, job_names: Collection[str] = ()) -> QueryContext:
        """Resolve `selection` against the newest state, after running those of `job_names` that are pending."""
        from mtassay.queries.core.context import QueryContext

        context = QueryContext.from_selection(self._storage.open_snapshot(), selection)
        if job_names:
            from mtassay.jobs.runner import JobFilter, find_pending_jobs, run_jobs

            job_filter = JobFilter(context.testset.name, job_names)
            if find_pending_jobs(context.db, context.testset, job_filter):
                run_jobs(self._storage, self._progress, job_filter)
                return self._open_context(selection)
        return context

    def _run_all_jobs(self) -> None:
        from mtassay.jobs.runner import run_jobs

        run_jobs(self._storage, self._progress)

    def _complete_write(self, stored: str = "The changes") -> None:
        with _explain_interrupt(stored):
            self._run_all_jobs()

    def _complete_import(self, summary: ImportSummary, stored: str = "The texts") -> ImportSummary:
        """Run all pending jobs, and return `summary` with their warnings."""
        with _explain_interrupt(stored):
            from mtassay.api.completion import complete_import
            from mtassay.measures.text.identification import unload_model

            complete_import(self._storage, summary, self._progress)
            unload_model()  # free memory for the aligner
        self._complete_write(f"{stored} and the scores")
        return summary


@contextmanager
def _explain_interrupt(stored: str) -> Iterator[None]:
    """Add a note to a `KeyboardInterrupt` during jobs. `stored` names what has been stored before them."""
    try:
        yield
    except KeyboardInterrupt as interrupt:
        interrupt.add_note(
            f"{stored} are stored. The remaining jobs resume with the next import or export, with a report that "
            "needs them, or with 'mtassay serve'."
        )
        raise
