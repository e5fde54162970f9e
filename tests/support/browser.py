"""Server, Chromium and AppTest drivers for end-to-end tests of the dashboard."""

import csv
import io
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from playwright.sync_api import Error, expect, sync_playwright
from streamlit.testing.v1 import AppTest

from tests.support.files import ROOT

TIMEOUT_MS = 90_000
expect.set_options(timeout=TIMEOUT_MS)


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def serve_workspace(workspace, *flags, port=None, **process_options):
    """Return a context manager that runs `mtassay serve` on `workspace` and yields its base URL."""
    port = port or find_free_port()
    return run_server_module(workspace, port, "mtassay", "serve", "--port", str(port), *flags, **process_options)


@contextmanager
def run_server_module(workspace, port, *command, **process_options):
    """Run the module in `command`, which listens on `port`, and assert that it attempts no outbound connection."""
    with TemporaryDirectory() as temporary_directory:
        outbound_log = Path(temporary_directory) / "outbound"
        environment = os.environ | {"MTASSAY_WORKSPACE": str(workspace.directory), "OUTBOUND": str(outbound_log)}
        with subprocess.Popen(
            [sys.executable, "-m", "tests.support.network_guard", *command],
            env=environment,
            **{"cwd": ROOT, "stdout": subprocess.DEVNULL} | process_options,
        ) as server:
            try:
                wait_until_listening(server, port)
                yield f"http://127.0.0.1:{port}"
            finally:
                server.kill()
        assert not outbound_log.exists(), outbound_log.read_text()


def wait_until_listening(server, port):
    while True:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        assert server.poll() is None, f"the server exited before listening on port {port}"
        time.sleep(0.1)


@contextmanager
def launch_chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


class BrowserSession:
    """An isolated browser context with one page. Each action returns when the page has rendered."""

    def __init__(self, browser, base_url, **options):
        self.address = base_url
        self.context = browser.new_context(viewport={"width": 1280, "height": 900}, **options)
        self.context.set_default_timeout(TIMEOUT_MS)
        self.page = self.context.new_page()
        self.main = self.page.get_by_test_id("stMain")

    def open(self, path="", **parameters):
        self.page.goto(f"{self.address}/{path}?{urlencode(parameters, doseq=True)}")
        return self.wait_until_idle()

    def wait_until_idle(self):
        self.page.locator("h1").first.wait_for()
        for _ in range(2):  # a script run may trigger a rerun
            self.page.wait_for_timeout(250)
            self.page.locator('[data-test-script-state="notRunning"]').wait_for()
        expect(self.page.get_by_test_id("stSkeleton")).to_have_count(0)
        expect(self.page.get_by_test_id("stException")).to_have_count(0, timeout=100)
        return self

    def click(self, name):
        """Click the button, tab or link whose text is `name`."""
        self.page.locator("button, a").get_by_text(name, exact=True).first.click()
        return self.wait_until_idle()

    def choose(self, label, option):
        select_boxes = self.page.locator('[data-testid="stSelectbox"], [data-testid="stMultiSelect"]')
        field = select_boxes.filter(has=self.page.get_by_text(label, exact=True)).locator("input").first
        field.click()
        field.fill(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        self.page.keyboard.press("Escape")
        return self.wait_until_idle()

    def upload(self, *files):
        """Upload `files` without waiting, since each page signals completion differently."""
        self.page.locator("input[type=file]").set_input_files(files)
        return self

    def get_query_parameters(self):
        return parse_qs(urlsplit(self.page.url).query)

    def download(self, name, nth=0):
        with self.page.expect_download() as download_info:
            self.main.get_by_role("button", name=name, exact=True).nth(nth).click()
        return download_info.value.path().read_bytes()

    def get_table_rows(self, nth=0):
        """Return the rows of the page's `nth` table, read from its CSV download."""
        return list(csv.DictReader(io.StringIO(self.download("CSV", nth).decode("utf-8-sig"))))


@pytest.fixture(scope="session")
def browser():
    try:
        with launch_chromium() as chromium_browser:
            yield chromium_browser
    except Error:
        if os.environ.get("CI"):
            raise
        pytest.skip("Chromium is not installed; run 'playwright install chromium'")


@pytest.fixture
def create_session(browser):
    """Yield a factory that takes a base URL and returns a new `BrowserSession` with no cookies."""
    yield lambda base_url, **options: BrowserSession(browser, base_url, **options)
    for context in browser.contexts:
        context.close()


@pytest.fixture(scope="session")
def sample_server(sample):
    with serve_workspace(sample) as base_url:
        yield base_url


def render_page(workspace, page, **parameters):
    """Render `page` with AppTest, which is much faster than a browser, and assert that it raises no exception."""
    app = AppTest.from_file(str(ROOT / "pages" / "_main.py"), default_timeout=TIMEOUT_MS / 1000)
    app.switch_page(f"{page}.py")
    app.query_params.update(parameters)
    # Streamlit would scan all installed packages for components, which takes longer than rendering the page.
    manifest_scan_patch = mock.patch("streamlit.components.v2.manifest_scanner.scan_component_manifests", list)
    with mock.patch.dict(os.environ, MTASSAY_WORKSPACE=str(workspace.directory)), manifest_scan_patch:
        app.run()
    assert not app.exception, app.exception[0]
    assert app.title[0].value.lower() == page
    return app


def get_page_html(app):
    """Return the concatenated HTML elements of `app`, excluding those that allow JavaScript."""
    return "\n".join(element.proto.body for element in app.get("html") if not element.proto.unsafe_allow_javascript)
