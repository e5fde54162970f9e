"""Load test of a shared server with concurrent viewers, raters and imports. It checks for errors, lost answers and
memory growth.

python -m bench.load [VIEWERS [RATERS [SECONDS]]]

Viewers request random pages with random filters. Raters answer in Chromium. Imports run sequentially.
"""

import json
import random
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
from playwright.sync_api import expect

from bench.streamlit_client import fetch_session_cookie, open_websocket, request_page
from bench.timing import EXECUTABLES_DIRECTORY, WMT23_DIRECTORY, print_limit_check, read_lines
from bench.workspaces import clear_workspace_directory, get_populated_workspace
from mtassay.db.repositories.access_keys import RATER, VIEWER, AccessKeyStore
from mtassay.db.storage.workspace import Workspace
from tests.support.browser import BrowserSession, launch_chromium, serve_workspace

TESTSET_NAME = "wmt23"
PAGES = ("", "compare", "segments", "edits", "diversity", "terms", "translationese", "translatability",
         "ratings", "agreement", "metrics")  # fmt: skip
FILTERS = ({}, {"domain": "news"}, {"domain": "social"}, {"min_words": 20}, {"max_words": 60})
THINK_TIME_RANGE_SECONDS = (2, 8)
IMPORT_PAUSE_SECONDS = 15
MAX_MEMORY_GROWTH_RATIO = 1.15


def run_mtassay(workspace, *arguments):
    command = [EXECUTABLES_DIRECTORY / "mtassay", *map(str, arguments), "--workspace", workspace.directory]
    if (result := subprocess.run(command, capture_output=True, text=True)).returncode:
        raise RuntimeError(result.stderr)
    return result.stdout


def simulate_viewer(address, cookie, seed, deadline):
    rng, durations = random.Random(seed), []
    with open_websocket(address, cookie) as socket:
        time.sleep(rng.uniform(0, THINK_TIME_RANGE_SECONDS[1]))
        while time.monotonic() < deadline:
            durations.append(request_page(socket, rng.choice(PAGES), {"testset": TESTSET_NAME} | rng.choice(FILTERS)))
            time.sleep(rng.uniform(*THINK_TIME_RANGE_SECONDS))
    return durations


def simulate_raters(browser_sessions, deadline):
    """Return the duration of each answer in seconds, measured until the page confirms that it is saved."""
    durations = []
    while time.monotonic() < deadline:
        answer_count = len(durations) // len(browser_sessions) + 1
        for browser_session in browser_sessions:
            start = time.perf_counter()
            browser_session.main.locator(".panel:not([aria-busy]) button").nth(answer_count % 5).click()
            expect(browser_session.main).to_contain_text(f"· {answer_count:,} answered and saved")
            durations.append(time.perf_counter() - start)
        time.sleep(1)
    return durations


def import_systems_until(workspace, deadline):
    """Import new systems until `deadline`, and return their count. Each is an existing output with one word deleted
    from every line.
    """
    lines = [line.split() for line in read_lines(next(WMT23_DIRECTORY.rglob("ONLINE-B.txt")))]
    import_count = 0
    while time.monotonic() < deadline:
        output_path = workspace.directory / f"new-{import_count}.txt"
        output_path.write_text(
            "".join(" ".join(words[:import_count] + words[import_count + 1 :]) + "\n" for words in lines), "utf-8"
        )
        run_mtassay(workspace, "import", TESTSET_NAME, "--system", output_path)
        import_count += 1
        time.sleep(IMPORT_PAUSE_SECONDS)
    return import_count


def sample_memory_until(server, deadline):
    samples = []
    while time.monotonic() < deadline:
        samples.append(server.memory_info().rss / 1e6)
        time.sleep(0.5)
    return samples


def print_durations(name, durations):
    median, percentile_95 = np.percentile(durations, [50, 95])
    print(
        f"{name:<20} {len(durations):5}, median {median:.2f} s, "
        f"95% within {percentile_95:.2f} s, worst {max(durations):.2f} s"
    )


def main(viewer_count=20, rater_count=3, duration_seconds=120):
    workspace = Workspace(
        shutil.copytree(get_populated_workspace(TESTSET_NAME).directory, clear_workspace_directory("load"))
    )
    rater_names, keys = [f"rater-{number}" for number in range(rater_count)], AccessKeyStore(workspace.directory)
    campaign_flags = ("--kind=scale", "--criterion=load", "--scale=1-5", *(f"--rater={name}" for name in rater_names))
    run_mtassay(workspace, "campaign", "new", TESTSET_NAME, "load", *campaign_flags)
    log_path = workspace.directory / "server.log"
    with (
        log_path.open("w") as log_file,
        serve_workspace(workspace, "--share", "--address=127.0.0.1", stderr=log_file) as address,
        launch_chromium() as browser,
        ThreadPoolExecutor(viewer_count + 2) as pool,
    ):
        (server,) = [child for child in psutil.Process().children() if "serve" in child.cmdline()]
        cookie = fetch_session_cookie(keys.get_or_create(VIEWER).build_url(address))
        with open_websocket(address, cookie) as socket:  # load all code before measuring memory growth
            for page in PAGES:
                request_page(socket, page, {"testset": TESTSET_NAME})
        rater_sessions = [
            BrowserSession(browser, address).open("rate", key=k.secret) for k in keys.list_keys() if k.role == RATER
        ]
        deadline = time.monotonic() + duration_seconds
        memory_future, import_future = (
            pool.submit(sample_memory_until, server, deadline),
            pool.submit(import_systems_until, workspace, deadline),
        )
        viewer_futures = [pool.submit(simulate_viewer, address, cookie, seed, deadline) for seed in range(viewer_count)]
        answer_durations = simulate_raters(rater_sessions, deadline)
        errors = [
            str(error) for future in (*viewer_futures, import_future, memory_future) if (error := future.exception())
        ]
    errors += log_path.read_text().splitlines()
    query = "SELECT count(*) AS n FROM ratings WHERE criterion = 'load'"
    lost_answer_count = (
        len(answer_durations) - json.loads(run_mtassay(workspace, "sql", query, "--format=json"))[0]["n"]
    )
    if errors:
        raise SystemExit("\n".join(["Errors:", *errors]))

    print(
        f"{viewer_count} viewers, "
        f"{rater_count} raters and {import_future.result()} imports in {duration_seconds} s, with no error"
    )
    print_durations("Pages drawn", [duration for future in viewer_futures for duration in future.result()])
    print_durations("Answers saved", answer_durations)
    quarter_medians = [np.median(quarter) for quarter in np.array_split(memory_future.result(), 4)]
    print("The server's memory by quarter:", ", ".join(f"{megabytes:,.0f} MB" for megabytes in quarter_medians))
    print_limit_check("Acknowledged answers lost, with the server killed", lost_answer_count, 0, "")
    print_limit_check(
        "Memory, last quarter against the second", quarter_medians[3] / quarter_medians[1], MAX_MEMORY_GROWTH_RATIO, "x"
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
