"""Wall-clock times of complete processes: help, score, import at each size, and the demo."""

import os
import shutil
import subprocess
import sys
import time

from bench.synthetic_testsets import SYSTEM_OUTPUT_PATHS
from bench.timing import (
    CACHE_DIRECTORY,
    EXECUTABLES_DIRECTORY,
    WMT23_DIRECTORY,
    measure_command,
    print_limit_check,
    print_speedup,
)
from bench.workspaces import DATASET_FACTORIES, clear_workspace_directory
from tests.support.browser import BrowserSession, find_free_port, launch_chromium
from tools.check_installed import wait_for_server

REFERENCE_PATH = WMT23_DIRECTORY / "references/en-de.refA.txt"
TYPICAL_OUTPUT_PATH = WMT23_DIRECTORY / "system-outputs/en-de/ONLINE-B.txt"


def measure_min_wall_time(*arguments):
    return min(measure_command("mtassay", *arguments)[0] for _ in range(3))


def estimate_sacrebleu_time():
    """Return sacrebleu's time in seconds for all 12 systems, extrapolated from one system."""
    flags = ("-l", "en-de", "-m", "bleu", "chrf", "ter")
    return len(SYSTEM_OUTPUT_PATHS) * measure_command("sacrebleu", REFERENCE_PATH, "-i", TYPICAL_OUTPUT_PATH, *flags)[0]


def measure_import(size):
    """Return the wall-clock seconds and peak megabytes of importing the test set named `size`."""
    return measure_command(
        "mtassay", "import", size, DATASET_FACTORIES[size](), "--workspace", clear_workspace_directory(size)
    )


def measure_demo_startup(browser, workspace, kernel_cache_directory):
    """Return the seconds from starting `mtassay demo` until the Overview page's chart is rendered."""
    port, start = find_free_port(), time.perf_counter()
    environment = os.environ | {"NUMBA_CACHE_DIR": str(kernel_cache_directory), "STREAMLIT_SERVER_HEADLESS": "true"}
    command = [EXECUTABLES_DIRECTORY / "mtassay", "demo", "--port", str(port), "--workspace", workspace]
    output_options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=environment, **output_options) as server:
        try:
            browser_session = BrowserSession(browser, f"http://127.0.0.1:{port}")
            wait_for_server(server, browser_session.address)
            browser_session.page.goto(browser_session.address)
            browser_session.main.locator(".mark-symbol path").first.wait_for()
            seconds = time.perf_counter() - start
            browser_session.open("terms")  # waits for the first run's background jobs to finish
            browser_session.context.close()
            return seconds
        finally:
            server.kill()


def benchmark_demo():
    workspace, kernel_cache_directory = clear_workspace_directory("demo"), CACHE_DIRECTORY / "kernels"
    shutil.rmtree(kernel_cache_directory, ignore_errors=True)
    with launch_chromium() as browser:
        print_limit_check(
            "demo, first run, to the chart", measure_demo_startup(browser, workspace, kernel_cache_directory), 45, "s"
        )
        warm_start_seconds = min(measure_demo_startup(browser, workspace, kernel_cache_directory) for _ in range(3))
        print_limit_check("demo, later runs, to the chart", warm_start_seconds, 5, "s")


def benchmark_wmt23():
    print_limit_check("mtassay --help", measure_min_wall_time("--help"), 0.3, "s")
    peer_seconds = estimate_sacrebleu_time()
    flags = ("--pair", "en-de", "--reference", REFERENCE_PATH, "--metrics", "bleu,chrf,ter")
    print_speedup(
        "score, 12 systems, against sacrebleu",
        measure_min_wall_time("score", *flags, *SYSTEM_OUTPUT_PATHS),
        peer_seconds,
        400,
    )
    seconds, megabytes = min(measure_import("wmt23") for _ in range(2))
    print_speedup("import wmt23 with terms, against sacrebleu", seconds, peer_seconds, 50)
    print_limit_check("import wmt23 with terms, memory", megabytes, 1000, "MB")
    print_limit_check("import ten times the segments", measure_import("tenfold")[0] / seconds, 11, "x")


def benchmark_million():
    seconds, megabytes = measure_import("million")
    print_limit_check("import a million translations with terms", seconds, 300, "s")
    print_limit_check("import a million translations with terms, memory", megabytes, 4000, "MB")


BENCHMARKS = {"demo": benchmark_demo, "wmt23": benchmark_wmt23, "million": benchmark_million}


def main(arguments=()):
    for name in arguments or BENCHMARKS:
        BENCHMARKS[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
