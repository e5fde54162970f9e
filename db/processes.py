"""Worker processes: starting them, limiting their memory and ending them with their parent."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Thread
from typing import Any

import mtassay

_PARENT_PID_VARIABLE = "MTASSAY_PARENT_PID"
_PARENT_POLL_SECONDS = 0.2
_MEMORY_POLL_SECONDS = 0.005


def spawn_module(module: str, *arguments: str, **options: Any) -> subprocess.Popen[Any]:
    """Run one of the product's modules. The working directory cannot shadow it or a library."""
    executable = sys.executable
    environment = os.environ | {
        "PYTHONPATH": str(Path(mtassay.__file__).parents[1]),
        "OPENBLAS_NUM_THREADS": "1",
        _PARENT_PID_VARIABLE: str(os.getpid()),
    }
    if sys.platform == "win32":
        if options.pop("start_new_session", False):
            options["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP
        # A virtual environment's python.exe is a launcher whose pid is not the worker's. Bypass it, as
        # `multiprocessing` does.
        if sys.prefix != sys.base_prefix:
            environment["__PYVENV_LAUNCHER__"] = sys.executable
            executable = getattr(sys, "_base_executable", executable)
    return subprocess.Popen([executable, "-P", "-m", module, *arguments], env=environment, **options)


def exit_with_parent() -> None:
    """In a process from `start_module`, exit as soon as the parent has ended, even if it was killed.

    It does not wait for a pipe to close: on Windows, a thread blocked on stdin hangs NumPy's import.
    """
    Thread(target=_exit_after_parent, args=(int(os.environ[_PARENT_PID_VARIABLE]),), daemon=True).start()


def _exit_after_parent(parent_pid: int) -> None:
    if sys.platform == "win32":
        import _winapi

        with suppress(OSError):  # the parent has already ended
            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent_pid)
            _winapi.WaitForSingleObject(handle, _winapi.INFINITE)
    else:
        while os.getppid() == parent_pid:
            time.sleep(_PARENT_POLL_SECONDS)
    os._exit(0)


@contextmanager
def limit_memory(process: subprocess.Popen[Any], max_bytes: int) -> Iterator[Event]:
    """Kill `process` if its resident memory exceeds `max_bytes`. The yielded event is set if it did."""
    import psutil

    exceeded, stopped = Event(), Event()

    def monitor_memory() -> None:
        with suppress(psutil.NoSuchProcess):
            monitored = psutil.Process(process.pid)
            while not stopped.wait(_MEMORY_POLL_SECONDS):
                with suppress(psutil.AccessDenied):  # macOS reports it for an exiting process
                    if monitored.memory_info().rss > max_bytes:
                        exceeded.set()
                        process.kill()
                        return

    monitor = Thread(target=monitor_memory, daemon=True)
    monitor.start()
    try:
        yield exceeded
    finally:
        stopped.set()
        monitor.join()
