"""The server's background tasks: cache warm-up, journal compaction and pending jobs."""

import gc
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pkgutil import walk_packages
from threading import Event, RLock, Thread
from typing import TYPE_CHECKING

from mtassay.core.errors import MTAssayError
from mtassay.db.repositories.catalog import list_testsets
from mtassay.db.storage.workspace import Workspace

if TYPE_CHECKING:
    from mtassay.queries.core.context import QueryContext

COMPACTION_INTERVAL_SECONDS = 30
_POLL_INTERVAL_SECONDS = 1
# Lets the first page load before the other pages' modules are imported, which would slow it down.
_WARM_UP_DELAY_SECONDS = 3
# Our own packages are here if they import their submodules: two threads that enter one by different names deadlock.
_LIBRARIES = (
    "pandas",
    "altair",
    "numba",
    "sqlalchemy",
    "mtassay.db.schema",
    "mtassay.measures.metrics",
    "mtassay.api",
)
_import_lock = RLock()


def import_libraries() -> None:
    """Import `_LIBRARIES` under a lock, because a second thread could receive a partially imported package."""
    with _import_lock:
        for name in _LIBRARIES:
            import_module(name)


@contextmanager
def run_background_tasks(
    workspace: Workspace, compaction_interval_seconds: float = COMPACTION_INTERVAL_SECONDS
) -> Iterator[None]:
    stop_event = Event()
    # Two threads, so that a job of several minutes does not block journal compaction.
    Thread(target=_run_compaction_loop, args=(workspace, stop_event, compaction_interval_seconds), daemon=True).start()
    Thread(target=_run_job_loop, args=(workspace, stop_event), daemon=True).start()
    try:
        yield
    finally:
        stop_event.set()
        with suppress(MTAssayError):  # entries that cannot be compacted now remain in the journal
            workspace.sync_public_copy(blocking=False)


def _run_compaction_loop(workspace: Workspace, stop_event: Event, interval_seconds: float) -> None:
    if not stop_event.wait(min(interval_seconds, _WARM_UP_DELAY_SECONDS)):
        _run_task("Warming up", lambda: _warm_up_other_pages(workspace))
    while not stop_event.is_set():
        _run_task("Journal compaction", workspace.sync_public_copy)
        stop_event.wait(interval_seconds)


def _run_job_loop(workspace: Workspace, stop_event: Event) -> None:
    _run_task("Warming up", lambda: _warm_up_overview(workspace))
    from mtassay.jobs.worker import run_jobs_in_subprocess

    processed_generation: object = []
    while not stop_event.wait(_POLL_INTERVAL_SECONDS):
        if (latest_generation := workspace.list_generations()[-1:]) != processed_generation:
            processed_generation = latest_generation
            _run_task("Running jobs", lambda: run_jobs_in_subprocess(workspace, stop_event))


def _warm_up_overview(workspace: Workspace) -> None:
    """Compute the Overview's initial results, which also loads the kernels that they need."""
    import_libraries()
    from mtassay.queries.core.score_definitions import get_rankable_definitions
    from mtassay.queries.scores.leaderboard import build_leaderboard_table
    from mtassay.queries.scores.ranking import SignificanceOptions
    from mtassay.queries.summaries.recommendation_summary import summarize_recommendation

    import_module("mtassay.pages.views.overview.tabs")
    gc.freeze()  # otherwise each full collection would traverse all of the libraries' objects
    for context in _get_warm_up_contexts(workspace):
        if context.outputs and get_rankable_definitions(context):
            summarize_recommendation(context, SignificanceOptions())
            build_leaderboard_table(context)


def _warm_up_other_pages(workspace: Workspace) -> None:
    import_libraries()
    from mtassay.queries.cache_warmup import preload_kernels, preload_language_resources, preload_query_results

    views_package = import_module("mtassay.pages.views")
    for module_info in walk_packages(views_package.__path__, f"{views_package.__name__}."):
        import_module(module_info.name)
    contexts = _get_warm_up_contexts(workspace)
    for context in contexts:
        preload_language_resources(context)
    preload_kernels()
    gc.freeze()
    for context in contexts:
        preload_query_results(context)


def _get_warm_up_contexts(workspace: Workspace) -> list[QueryContext]:
    """Return contexts for the default test set and for the largest one."""
    from mtassay.queries.core.context import QueryContext
    from mtassay.queries.core.selection import Selection

    all_testsets = list_testsets(db := workspace.open_snapshot())
    selected_testsets = all_testsets[:1] + sorted(all_testsets, key=lambda testset: testset.segment_count)[-1:]
    return [
        QueryContext.from_selection(db, Selection(name))
        for name in dict.fromkeys(testset.name for testset in selected_testsets)
    ]


def _run_task(task_name: str, task: Callable[[], object]) -> None:
    """Run `task` and log any exception, so that a failure such as a full disk does not end the thread."""
    try:
        task()
    except Exception as error:
        logging.getLogger("mtassay").warning(
            "%s failed: %s", task_name, error, exc_info=not isinstance(error, MTAssayError)
        )
