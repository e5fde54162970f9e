"""Access control tests. Every request goes to a server that the test started at 127.0.0.1."""

import http.client
import re
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from mtassay.db.repositories.access_keys import EDITOR, RATER, VIEWER, AccessKeyStore
from mtassay.db.repositories.agenda import list_saved_views
from tests.support.browser import find_free_port, run_server_module, serve_workspace
from tests.support.journal_ratings import SOURCES
from tests.support.workspaces import copy_workspace, get_cli_rows, run_cli

WEBSOCKET_HEADERS = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}
STREAM_PATH = "/_stcore/stream"


def send_request(base_url, path="/", method="GET", **headers):
    with closing(http.client.HTTPConnection(urlsplit(base_url).netloc, timeout=90)) as connection:
        connection.request(method, path, headers=headers | (WEBSOCKET_HEADERS if path == STREAM_PATH else {}))
        return connection.getresponse()


def get_cookie(base_url, key):
    return send_request(base_url, key.build_url("")).headers["set-cookie"].split(";")[0]


@pytest.fixture(scope="module")
def shared_server(shared_minimal_workspace, tmp_path_factory):
    directory = tmp_path_factory.mktemp("shared")
    workspace = copy_workspace(shared_minimal_workspace, directory / "workspace")
    with (
        (directory / "printed").open("w") as stdout_file,
        serve_workspace(workspace, "--share", stdout=stdout_file) as base_url,
    ):
        send_request(base_url)
        printed = (directory / "printed").read_text()
        yield SimpleNamespace(
            address=base_url, workspace=workspace, keys=AccessKeyStore(workspace.directory), printed=printed
        )


def test_by_default_other_hosts_and_origins_are_rejected(sample_server):
    port = urlsplit(sample_server).port
    assert send_request(sample_server).status == 200
    assert send_request(sample_server, Host=f"localhost:{port}").status == 200
    assert send_request(sample_server, STREAM_PATH, Origin=sample_server).status == 101
    foreign_headers = [
        {"Host": f"other.example:{port}"},
        {"Host": "other.example", "Origin": "http://other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"X-Forwarded-For": "192.0.2.1"},
        {"X-Forwarded-For": "127.0.0.1", "X-MTAssay-Local": "1"},
    ]
    for headers in foreign_headers:
        assert {send_request(sample_server, path, **headers).status for path in ("/", STREAM_PATH)} <= {400, 403}, (
            headers
        )


def test_by_default_the_server_listens_on_loopback_alone(sample_server):
    sockets = [connection for child in psutil.Process().children() for connection in child.net_connections()]
    port = urlsplit(sample_server).port
    assert {s.laddr.ip for s in sockets if s.status == "LISTEN" and s.laddr.port == port} == {"127.0.0.1"}


def test_the_browser_sends_no_third_party_requests(sample_server, create_session):
    session, requested_urls, csp_violations = create_session(sample_server), [], []
    session.page.on("request", lambda request: requested_urls.append(request.url))
    session.page.on("console", lambda line: "Content Security Policy" in line.text and csp_violations.append(line.text))
    session.open().download("PNG")
    session.open("sql")
    assert (
        [url for url in requested_urls if not url.startswith((sample_server, "data:", "blob:"))] == csp_violations == []
    )
    assert session.page.locator("link[rel~=icon]").get_attribute("href").startswith("data:")


def test_an_unknown_page_is_not_replaced_by_the_overview(sample_server):
    assert send_request(sample_server, "/leaders?testset=sample").status == 404
    assert send_request(sample_server, "/overview?testset=sample").headers["location"] == "/?testset=sample"


def test_sharing_prints_a_link_for_each_role(shared_server):
    printed = dict(re.findall(r"(Viewer|Editor): http://\S+/\?key=([0-9a-f]{32})\b", shared_server.printed))
    assert printed == {role.title(): shared_server.keys.get_or_create(role).secret for role in (VIEWER, EDITOR)}
    assert printed["Viewer"] != printed["Editor"]
    assert stat.S_IMODE(shared_server.keys.path.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    "path",
    ["/", "/segments", STREAM_PATH, "/media/a.csv", "/_stcore/upload_file/a/b", "/_stcore/metrics", "/?key=0"],
)
def test_nothing_is_served_without_a_key(shared_server, path):
    name = get_cookie(shared_server.address, shared_server.keys.get_or_create(VIEWER)).split("=")[0]
    for headers in ({}, {"Cookie": f"{name}={'0' * 32}"}, {"X-MTAssay-Local": "1"}):
        assert send_request(shared_server.address, path, "PUT" if "upload" in path else "GET", **headers).status == 403


def test_a_key_moves_to_a_cookie_that_other_sites_cannot_use(shared_server):
    key = shared_server.keys.get_or_create(EDITOR)
    redirect = send_request(shared_server.address, f"/compare?a=x+%26+y&key={key.secret}&system=1&system=2")
    assert (redirect.status, redirect.headers["location"]) == (303, "/compare?a=x+%26+y&system=1&system=2")
    assert {"HttpOnly", "SameSite=lax"} <= set(redirect.headers["set-cookie"].split("; "))
    assert (
        send_request(shared_server.address, f"//other.example/?key={key.secret}").headers["location"]
        == "/other.example"
    )
    cookie = get_cookie(shared_server.address, key)
    assert send_request(shared_server.address, STREAM_PATH, Cookie=cookie, Origin=shared_server.address).status == 101
    assert send_request(shared_server.address, STREAM_PATH, Cookie=cookie, Origin="http://other.example").status == 403


def test_a_viewer_reads_until_revoked_and_an_editor_changes(shared_server, create_session):
    link = run_cli(shared_server.workspace, "keys", "add", "viewer", "--name", "Agency").out
    secret = link.strip().rpartition("=")[2]
    viewer = create_session(shared_server.address).open("segments", key=secret)
    expect(viewer.main).to_contain_text(SOURCES[0])
    assert secret not in viewer.page.url + viewer.page.content() + viewer.page.evaluate("document.cookie")
    expect(viewer.main.get_by_text("Save view")).to_have_count(0)
    expect(viewer.open("import").main.locator("input")).to_have_count(0)
    with viewer.open().page.expect_download() as download_info:
        viewer.main.get_by_role("button", name="CSV").first.click()
    assert b"alpha" in download_info.value.path().read_bytes()
    assert send_request(shared_server.address, urlsplit(download_info.value.url).path).status == 403

    editor = create_session(shared_server.address).open("import", key=shared_server.keys.get_or_create(EDITOR).secret)
    expect(editor.main).to_contain_text("Manage")

    (key_row,) = [row for row in get_cli_rows(shared_server.workspace, "keys") if row["name"] == "Agency"]
    run_cli(shared_server.workspace, "keys", "revoke", key_row["id"])
    expect(viewer.page.locator("body")).to_contain_text("needs a key")
    assert "alpha" not in viewer.page.content()
    assert send_request(shared_server.address, f"/?key={secret}").status == 403


def test_a_raters_key_opens_no_other_page(shared_server, create_session):
    key, other_key = (shared_server.keys.get_or_create(RATER, name, 99) for name in ("first", "second"))
    cookie = get_cookie(shared_server.address, key)
    for path in ("/segments", "/sql", "/media/a.csv", "/_stcore/upload_file/a/b"):
        assert send_request(shared_server.address, path, Cookie=cookie).status == 403
    rater = create_session(shared_server.address).open("rate", key=key.secret)
    expect(rater.open().page.locator("h1")).to_have_text("Rate")
    # Navigate over the open WebSocket, so that no HTTP request reaches the auth middleware.
    rater.page.evaluate("history.pushState({}, '', '/segments'); dispatchEvent(new PopStateEvent('popstate'))")
    assert not re.search("alpha|secret|Results", rater.wait_until_idle().page.locator("body").inner_text())
    expect(rater.open("rate", **{"as": other_key.id}).main).to_contain_text("needs a key")


def test_a_revoked_editors_open_page_changes_nothing(shared_server, create_session):
    key = shared_server.keys.get_or_create(EDITOR, "leaver")
    editor = create_session(shared_server.address).open(key=key.secret).click("Save view")
    editor.page.route("**/workspace/revision", lambda route: route.abort())  # prevent the page from reloading
    shared_server.keys.revoke_key(key.id)
    expect(editor.click("Add to the agenda").main).to_contain_text("needs a key")
    assert list_saved_views(shared_server.workspace.open_snapshot()) == []


def test_an_editor_who_tries_a_raters_link_stays_an_editor(shared_server, create_session):
    editor = create_session(shared_server.address).open(key=shared_server.keys.get_or_create(EDITOR).secret)
    editor.open("rate", key=shared_server.keys.get_or_create(RATER, "first", 99).secret)
    expect(editor.page.get_by_text("Results")).to_have_count(0)
    expect(editor.open().main).to_contain_text("Save view")


@pytest.mark.parametrize(
    "command",
    ["streamlit run app.py --server.address=0.0.0.0 --server.port", "uvicorn app:app --host=0.0.0.0 --port"],
)
def test_other_launchers_on_a_public_address_require_a_key(minimal_workspace, command):
    port = find_free_port()
    with run_server_module(minimal_workspace, port, *command.split(), str(port)) as base_url:
        assert send_request(base_url).status == send_request(base_url, STREAM_PATH).status == 403
        assert (
            send_request(
                base_url, Cookie=get_cookie(base_url, AccessKeyStore(minimal_workspace.directory).get_or_create(VIEWER))
            ).status
            == 200
        )


def test_pages_served_without_the_auth_middleware_show_nothing(minimal_workspace, create_session):
    port = find_free_port()
    with run_server_module(
        minimal_workspace, port, "streamlit", "run", "pages/_main.py", f"--server.port={port}"
    ) as base_url:
        session = create_session(base_url, extra_http_headers={"X-MTAssay-Local": "1"}).open()
        expect(session.main).to_contain_text("needs a key")
        expect(session.main).not_to_contain_text("alpha")


def test_concurrently_issued_keys_are_all_kept_and_a_revoked_key_is_never_reused(workspace):
    keys = AccessKeyStore(workspace.directory)
    with ThreadPoolExecutor(6) as pool:
        issued_keys = set(pool.map(lambda name: keys.get_or_create(RATER, name, 1), "abcabc"))
    assert issued_keys == set(keys.list_keys()) and len(issued_keys) == 3
    revoked_key = keys.revoke_key(3)
    reissued_key = keys.get_or_create(RATER, revoked_key.name, 1)
    assert reissued_key.id == 4 and keys.find_by_secrets([revoked_key.secret, reissued_key.secret]) == [reissued_key]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["serve", "--address", "0.0.0.0"], "Add --share"),
        (["serve", "--share", "--url", "mt.example.com/path"], "no path"),
        (["serve", "--share", "--address", "everywhere"], "IP addresses"),
        (["keys", "add", "owner"], "keys add viewer"),
        (["keys", "revoke", "7"], "no key 7"),
    ],
)
def test_commands_reject_invalid_arguments(minimal_workspace, arguments, message):
    assert message in run_cli(minimal_workspace, *arguments, fails=True).err
