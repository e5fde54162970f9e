"""Check installed copies, away from the checkout: the Python API, the demo, and every page in Chromium.

python -m tools.check_installed VENV/bin/mtassay...
python -m tools.check_installed --clone DIRECTORY VENV/bin/streamlit
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.request import urlopen

from playwright.sync_api import expect

from tests.support.browser import BrowserSession, find_free_port, launch_chromium
from tests.support.files import ROOT

PAGES = sorted(path.stem for path in (ROOT / "pages").glob("[a-z]*.py") if path.stem != "overview")
USER_MODULES = ("db", "ingest", "pages", "queries")
API_SCRIPT = """
import mtassay
assert mtassay.score_corpus(["a b c d"], [["a b c d"]], pair="en-de", metrics=["chrf"]) == {"chrf": 100}
assert mtassay.open_workspace("data").run_sql("SELECT 7 AS n")["n"].tolist() == [7]
"""


def wait_for_server(server, address):
    for _ in range(6000):
        if server.poll() is not None:
            break
        try:
            return urlopen(address).close()
        except OSError:
            time.sleep(0.05)
    raise SystemExit(f"The demo server did not start at {address}.")


@contextmanager
def open_dashboard(command, port_flag, directory, workspace):
    """Start the server `command` in `directory`, and yield a browser session on its first page."""
    port = find_free_port()
    address = f"http://127.0.0.1:{port}"
    environment = os.environ | {"MTASSAY_WORKSPACE": str(workspace)}
    with subprocess.Popen([*command, port_flag, str(port)], cwd=directory, env=environment) as server:
        try:
            wait_for_server(server, address)
            with launch_chromium() as browser:
                yield BrowserSession(browser, address).open()
        finally:
            server.kill()


def check_installation(executable):
    with tempfile.TemporaryDirectory() as directory:
        for module in USER_MODULES:
            Path(directory, f"{module}.py").write_text("raise SystemExit('A module of the user was imported.')")
        python = Path(executable).resolve().with_name("python")
        subprocess.run([python, "-c", API_SCRIPT], cwd=directory, check=True)
        with open_dashboard([executable, "demo"], "--port", directory, Path(directory, "data")) as session:
            expect(session.main.locator(".answer").first).to_contain_text("t5-")
            for page in PAGES:
                session.open(page, testset="sample")
                expect(session.page.locator("h1").first).to_contain_text(page, ignore_case=True)
                expect(session.main.locator(".box.problem")).to_have_count(0, timeout=100)
    print(f"The API of {executable} scores, and its demo shows {len(PAGES) + 1} pages.")


def check_clone(clone, streamlit):
    with (
        tempfile.TemporaryDirectory() as workspace,
        open_dashboard([streamlit, "run", "app.py"], "--server.port", clone, workspace) as session,
    ):
        expect(session.page.locator("h1").first).to_contain_text("Import")
        expect(session.main.locator(".box.problem")).to_have_count(0, timeout=100)
    print(f"`streamlit run app.py` serves the clone {clone}.")


if __name__ == "__main__":
    if sys.argv[1] == "--clone":
        check_clone(*sys.argv[2:])
    else:
        with ThreadPoolExecutor() as pool:
            list(pool.map(check_installation, sys.argv[1:]))
