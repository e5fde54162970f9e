"""Users' SQL, each query in its own process.

DuckDB's settings block file and network access, but they bound neither a query's time nor all of its
memory, and within one process they would apply to the app's connections too.
"""

import atexit
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import BoundedSemaphore
from typing import Any

from mtassay.core.errors import InputError
from mtassay.db.processes import limit_memory, spawn_module

_QUERY_SLOTS = BoundedSemaphore(3)
# The calling process holds the result, and has no memory limit.
_MAX_RESULT_FRACTION = 0.1
# The interpreter, its libraries and the result as Python objects, in addition to DuckDB's own limit.
_OVERHEAD_MEGABYTES = 300
_idle_workers: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()


@dataclass(frozen=True)
class QueryLimits:
    """`rows` is None for no row limit."""

    seconds: float = 15
    megabytes: int = 1000
    rows: int | None = 50_000


@dataclass(frozen=True)
class QueryResult:
    column_names: list[str]
    rows: list[list[Any]]
    is_truncated: bool


def _start_worker() -> subprocess.Popen[bytes]:
    return spawn_module(
        "mtassay.db.sandbox.worker", stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )


def prestart_worker() -> None:
    """Start the next query's process now, since that takes longer than most queries."""
    if _idle_workers.empty():
        _idle_workers.put(_start_worker())


def _acquire_worker() -> subprocess.Popen[bytes]:
    try:
        worker = _idle_workers.get_nowait()
    except Empty:
        return _start_worker()
    return worker if worker.poll() is None else _acquire_worker()


@atexit.register
def _kill_idle_workers() -> None:
    while not _idle_workers.empty():
        with _idle_workers.get() as worker:
            worker.kill()


def run_query(directory: Path, query: str, limits: QueryLimits) -> QueryResult:
    """Return the rows of the last statement in `query`, from the workspace's newest state."""
    request = {
        "workspace_directory": str(directory),
        "query": query,
        "timeout_seconds": limits.seconds,
        "max_megabytes": limits.megabytes,
        "max_rows": limits.rows,
    }
    max_bytes = (limits.megabytes + _OVERHEAD_MEGABYTES) * 10**6
    with _QUERY_SLOTS, _acquire_worker() as worker, limit_memory(worker, max_bytes) as memory_exceeded:
        try:
            stdout, stderr = worker.communicate(json.dumps(request).encode(), limits.seconds)
        except subprocess.TimeoutExpired:
            raise InputError(f"The query was stopped at the limit of {limits.seconds:g} seconds.") from None
        finally:
            worker.kill()
    out_of_memory_message = f"The query was stopped at the limit of {limits.megabytes:,} MB of memory."
    if memory_exceeded.is_set():
        raise InputError(out_of_memory_message)
    if worker.returncode:
        cause = "".join(stderr.decode(errors="replace").strip().splitlines()[-1:])
        raise InputError(f"The query's process ended with exit code {worker.returncode}. {cause}".strip())
    max_result_megabytes = limits.megabytes * _MAX_RESULT_FRACTION
    if limits.rows is not None and len(stdout) > max_result_megabytes * 1e6:
        raise InputError(f"The result is over the limit of {max_result_megabytes:g} MB. Ask for fewer rows or columns.")
    reply = json.loads(stdout)
    if "rows" not in reply:
        raise InputError(reply.get("error") or out_of_memory_message)
    rows = reply["rows"][: limits.rows]
    return QueryResult(reply["names"], rows, len(rows) < len(reply["rows"]))
