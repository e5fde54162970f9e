"""Jobs that run in a subprocess, so that tests can kill them or limit their disk space."""

import itertools
import multiprocessing
import os
import signal
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from mtassay.core.errors import StorageError
from mtassay.db.migrations import runner
from mtassay.db.storage.database import FORMAT_VERSION
from mtassay.db.storage.workspace import Workspace
from tests.support.journal_ratings import get_ratings, record_rating
from tests.support.workspaces import add_texts

_TRACED_FILES = (
    "workspace.py",
    "transaction.py",
    "runner.py",
    "pipeline.py",
    "journal.py",
    "generations.py",
    "public_copy.py",
    "journal_replay.py",
)
# A write imports these on first use, which would take most of each worker's time.
_LAZY_MODULES = (
    "mtassay.db.migrations.runner",
    "mtassay.db.storage.integrity",
    "mtassay.db.storage.journal_validation",
    "mtassay.db.repositories.imports",
    "mtassay.jobs.translatability",
    "mtassay.measures.qa.checker",
    "pandas",
)


def start_worker(function, workspace, *arguments):
    """Start `function` in a subprocess. Return the process and the receiving end of its message pipe."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, *_LAZY_MODULES])
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=function, args=(Workspace(workspace.directory), sender.send, *arguments))
    process.start()
    return process, receiver


def collect_messages(process, receiver):
    process.join()
    messages = []
    try:
        while receiver.poll():
            messages.append(receiver.recv())
    except EOFError:
        pass
    return messages


def add_doubled_column(connection):
    connection.execute("ALTER TABLE store.rating ADD COLUMN doubled DOUBLE")
    connection.execute("UPDATE store.rating SET doubled = 2 * score")


@contextmanager
def patch_newer_format():
    """Simulate the next format version, whose migration adds a column and fills it in a second statement."""
    with (
        mock.patch("mtassay.db.storage.workspace.FORMAT_VERSION", FORMAT_VERSION + 1),
        mock.patch.dict(runner.MIGRATIONS, {FORMAT_VERSION: f"{__name__}:add_doubled_column"}),
    ):
        yield


def add_system(workspace, name):
    add_texts(workspace, {name: [f"Der Plan {name}.", "Niemand."]})


def migrate_workspace(workspace):
    with patch_newer_format():
        workspace.open_snapshot()


JOBS = {
    "import": lambda workspace: add_system(workspace, "new"),
    "fold": Workspace.publish_journal,
    "migration": migrate_workspace,
}


def run_until_line(workspace, send_message, job, kill_line):
    """Run `job` and send SIGKILL at traced line number `kill_line`. If it is never reached, send the line count."""
    line_counter = itertools.count()

    def trace_line(frame, event, _):
        if Path(frame.f_code.co_filename).name not in _TRACED_FILES or frame.f_code.co_name.startswith("<"):
            return None
        if event == "line" and frame.f_code.co_name != "_create_views_and_macros" and next(line_counter) == kill_line:
            os.kill(os.getpid(), signal.SIGKILL)
        return trace_line

    sys.settrace(trace_line)
    JOBS[job](workspace)
    sys.settrace(None)
    send_message(next(line_counter))


def write_until_killed(workspace, send_message, name):
    """Add systems and ratings forever, sending a message after each acknowledged write."""
    for iteration in itertools.count():
        add_system(workspace, f"{name}-{iteration}")
        send_message(("system", f"{name}-{iteration}"))
        for step in range(6):
            record_rating(workspace, f"{name}-{iteration}-{step}", 1, 3)
            send_message(("rater", f"{name}-{iteration}-{step}"))
            if step == 3:
                workspace.publish_journal()


def write_with_size_limit(workspace, send_message, get_max_bytes):
    """Attempt writes with file size limited to `get_max_bytes(workspace)`, which simulates a full disk."""
    import resource

    add_system(workspace, "before")
    record_rating(workspace, "before", 1, 3)
    resource.setrlimit(resource.RLIMIT_FSIZE, (get_max_bytes(workspace), resource.RLIM_INFINITY))
    large_output = [" ".join(os.urandom(400).hex() for _ in range(500)), "Niemand."]
    for operation_name, operation in (
        ("rater", lambda: record_rating(workspace, "new", 1, 3)),
        ("fold", workspace.publish_journal),
        ("system", lambda: add_texts(workspace, {"new": large_output})),
    ):
        try:
            operation()
            send_message((operation_name, None))
        except StorageError as error:
            send_message((operation_name, str(error)))
    send_message(("read", get_ratings(workspace)))


def get_zero_limit(workspace):
    return 0


def get_journal_size_limit(workspace):
    return 100_000


def get_generation_size_limit(workspace):
    return workspace.list_generations()[-1].stat().st_size


def import_after_barrier(workspace, send_message, name, barrier):
    barrier.wait()
    add_system(workspace, name)
