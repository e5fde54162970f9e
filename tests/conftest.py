import compileall
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = [
    "tests.support.workspaces",
    "tests.support.shared_workspaces",
    "tests.support.browser",
    "tests.support.windows_rules",
]

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


def pytest_sessionstart(session):
    """Compile the source once. Under PYTHONDONTWRITEBYTECODE, each of the tests' subprocesses would do it again."""
    if not hasattr(session.config, "workerinput"):
        for directory in ("mtassay", "db", "ingest", "pages", "queries"):
            compileall.compile_dir(Path(__file__).parents[1] / directory, quiet=1)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.end_to_end)
