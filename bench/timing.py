"""Data paths, timers and result formatting for the benchmarks."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

DATA_DIRECTORY = Path(os.environ.get("MTASSAY_DATA", Path(__file__).parents[2] / "shared" / "data"))
WMT23_DIRECTORY = DATA_DIRECTORY / "wmt23-en-de"
# Generated test sets and workspaces are kept here between runs.
CACHE_DIRECTORY = Path(tempfile.gettempdir()) / "mtassay-bench"
EXECUTABLES_DIRECTORY = Path(sys.executable).parent


def read_lines(path):
    return path.read_text("utf-8-sig").removesuffix("\n").split("\n")


def measure_cpu_seconds(function, repeat_count=3):
    """Return the minimum CPU time, summed over all threads, of `repeat_count` calls of `function`."""
    durations = []
    for _ in range(repeat_count):
        start = time.process_time()
        function()
        durations.append(time.process_time() - start)
    return min(durations)


def measure_command(program, *arguments):
    """Run `program` with `arguments`, and return its wall-clock seconds and peak memory in megabytes."""
    start = time.perf_counter()
    command = [EXECUTABLES_DIRECTORY / program, *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed with wait status {status}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def print_speedup(name, mtassay_seconds, peer_seconds, target_speedup):
    status = "met" if peer_seconds / mtassay_seconds >= target_speedup else "MISSED"
    durations_text = f"{mtassay_seconds * 1000:9.1f} ms {peer_seconds * 1000:10.0f} ms"
    print(
        f"{name:<56} {durations_text} {peer_seconds / mtassay_seconds:7.1f}x  (target {target_speedup}x, {status})",
        flush=True,
    )


def print_limit_check(name, value, limit, unit):
    print(
        f"{name:<56} {value:9.2f} {unit}  (limit {limit}, {'met' if value <= limit else 'MISSED'})",
        flush=True,
    )
