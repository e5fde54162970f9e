"""The workspaces for the page and table benchmarks. Each contains one test set, named after its size."""

import shutil

from bench import synthetic_testsets
from bench.timing import CACHE_DIRECTORY, WMT23_DIRECTORY, measure_command
from mtassay.api.sample import add_sample
from mtassay.db.storage.workspace import Workspace
from mtassay.jobs.runner import JobFilter, run_jobs

DATASET_FACTORIES = {
    "wmt23": lambda: WMT23_DIRECTORY,
    "tenfold": synthetic_testsets.generate_tenfold_testset,
    "million": synthetic_testsets.generate_million_testset,
}
SIZES = ("sample", *DATASET_FACTORIES)


def clear_workspace_directory(size):
    directory = CACHE_DIRECTORY / f"{size}-workspace"
    shutil.rmtree(directory, ignore_errors=True)
    return directory


def get_populated_workspace(size):
    """Return the workspace for `size` from the last import benchmark, or create it."""
    workspace = Workspace(CACHE_DIRECTORY / f"{size}-workspace")
    if size == "sample":
        add_sample(workspace)
        run_jobs(workspace, lambda *_: None)
    elif not workspace.directory.exists():
        measure_command("mtassay", "import", size, DATASET_FACTORIES[size](), "--workspace", workspace.directory)
    run_jobs(
        workspace, job_filter=JobFilter(size, ["translatability"])
    )  # the page would analyze a long source in a background process
    return workspace
