"""Test of the nginx configuration in docs/team.md, with a temporary self-signed certificate."""

import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from tests.support.browser import find_free_port, serve_workspace, wait_until_listening
from tests.support.files import ROOT
from tests.support.workspaces import run_cli

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")


def build_nginx_config(directory, proxy_port, backend_port):
    (server_block,) = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs" / "team.md").read_text("utf-8"), re.S)
    server_block = server_block.replace("listen 443", f"listen 127.0.0.1:{proxy_port}").replace(
        ":8501", f":{backend_port}"
    )
    temp_path_names = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temp_path_directives = "".join(f"{name}_temp_path {directory}/{name};" for name in temp_path_names)
    return f"""daemon off; master_process off; pid {directory}/nginx.pid; events {{}}
        http {{ {temp_path_directives} {server_block.replace("/etc/ssl/mtassay", str(directory))} }}"""


@pytest.mark.skipif(not NGINX or not shutil.which("openssl"), reason="needs nginx and openssl")
def test_the_dashboard_works_behind_nginx_with_tls(minimal_workspace, create_session, tmp_path):
    backend_port, proxy_port = find_free_port(), find_free_port()
    public_url = f"https://127.0.0.1:{proxy_port}"
    openssl_command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout key.pem -out cert.pem"
    subprocess.run(openssl_command.split(), cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "nginx.conf").write_text(build_nginx_config(tmp_path, proxy_port, backend_port))
    with (
        serve_workspace(minimal_workspace, "--share", "--address", "127.0.0.1", "--url", public_url, port=backend_port),
        subprocess.Popen([NGINX, "-p", tmp_path, "-e", "stderr", "-c", "nginx.conf"]) as nginx,
    ):
        try:
            wait_until_listening(nginx, proxy_port)
            editor = create_session(public_url, ignore_https_errors=True)
            assert editor.page.goto(public_url).status == 403
            link = run_cli(minimal_workspace, "keys", "add", "editor").out.strip()
            assert link.startswith(f"{public_url}/?key=")
            editor.page.goto(link)
            assert {row["system"] for row in editor.wait_until_idle().get_table_rows()} >= {"alpha", "beta"}
            (cookie,) = [c for c in editor.context.cookies() if c["name"].startswith("mtassay")]
            assert cookie["secure"] and cookie["httpOnly"]

            upload = {"name": "gamma.txt", "mimeType": "text/plain", "buffer": b"Eins.\nZwei.\n"}
            with editor.open("import").page.expect_response(re.compile("upload_file")) as response_info:
                editor.main.locator("input[type=file]").first.set_input_files(upload)
            assert response_info.value.ok
            expect(editor.main).to_contain_text("gamma")
        finally:
            nginx.kill()
