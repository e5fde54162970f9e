"""The progress of a test set's pending jobs, on a page that waits for their results."""

import streamlit as st

from mtassay.db.repositories.catalog import TestSet, list_testsets
from mtassay.jobs.locking import read_progress
from mtassay.pages.components import display
from mtassay.pages.components.markup import escape_markdown
from mtassay.server.job_requests import get_job_failure, request_jobs
from mtassay.server.settings import get_workspace

_POLL_INTERVAL_SECONDS = 1


def render_job_progress(testset: TestSet, job_names: tuple[str, ...], headline: str, *details: str) -> None:
    """Start the jobs `job_names` in the background, show their progress, and rerun the page when results arrive."""
    request_jobs(get_workspace(), testset, job_names)
    display.render_summary(headline, *details)
    _poll_progress(testset, job_names)


@st.fragment(run_every=_POLL_INTERVAL_SECONDS)
def _poll_progress(testset: TestSet, job_names: tuple[str, ...]) -> None:
    workspace = get_workspace()
    if testset not in list_testsets(workspace.open_snapshot()):  # its revision has changed
        st.rerun()
    if failure := get_job_failure(workspace, testset, job_names):
        display.render_error(failure, "Reload the page to try again.")
    else:
        step, fraction_done = read_progress(workspace, testset.id) or ("Starting", 0)
        st.progress(min(fraction_done, 1.0), escape_markdown(step))
