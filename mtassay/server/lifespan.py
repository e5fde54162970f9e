"""The server's startup and shutdown hooks."""

import socket
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from threading import Thread

from streamlit import config

from mtassay.db.repositories.access_keys import EDITOR, VIEWER
from mtassay.server.auth_middleware import is_shared
from mtassay.server.background_tasks import run_background_tasks
from mtassay.server.credentials import get_workspace_keys
from mtassay.server.settings import ServerSettings, get_settings


@asynccontextmanager
async def manage_lifespan(_: object) -> AsyncIterator[None]:
    settings = get_settings()
    address = settings.public_url or _get_server_url()
    print(_build_startup_message(settings, address), flush=True)
    if settings.open_browser:
        Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    with run_background_tasks(settings.workspace):
        yield


def _get_server_url() -> str:
    host = config.get_option("server.address")
    if host in (None, "", "0.0.0.0", "::"):
        host = socket.gethostname().lower()
    scheme = "https" if config.get_option("server.sslCertFile") else "http"
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{config.get_option('server.port')}"


def _build_startup_message(settings: ServerSettings, address: str) -> str:
    if not is_shared():
        return f"MT Assay is at {address}, for this machine only. Ctrl+C stops it."
    if not settings.share:
        return (
            "Started this way, MT Assay shows nothing without a key. Run 'mtassay keys add viewer', and add "
            "the ?key=… that it prints to this server's address. 'mtassay serve --share' prints whole links."
        )
    settings.workspace.open_snapshot()  # raises if the workspace cannot be opened, before any key is issued
    keys = get_workspace_keys()
    keys.set_base_url(address)
    lines = [
        "MT Assay is shared. Whoever has one of these links gets in:",
        f"  Viewer: {keys.get_or_create(VIEWER).build_url(address)}",
        f"  Editor: {keys.get_or_create(EDITOR).build_url(address)}",
        "Raters' links are on the Rate page. 'mtassay keys' adds and revokes links. Ctrl+C stops the server.",
    ]
    if address.startswith("http://"):
        lines.append("This traffic is not encrypted. Beyond a network that you trust, put a TLS proxy in front.")
    return "\n".join(lines)
