"""The `serve` command."""

import re
from ipaddress import ip_address
from typing import Annotated

from typer import Option

from mtassay.cli.options import PortOption, WorkspaceOption
from mtassay.core.errors import InputError


def run_command(
    port: PortOption = None,
    share: Annotated[bool, Option("--share", help="Let other machines in, each with a key.")] = False,
    address: Annotated[
        str | None, Option(metavar="IP", help="With --share: listen here, and not on every interface.")
    ] = None,
    url: Annotated[
        str | None, Option("--url", metavar="URL", help="With --share: where others reach the dashboard.")
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Open the dashboard on this machine, or share it."""
    from mtassay.db.storage.workspace import Workspace
    from mtassay.server.launcher import run_server
    from mtassay.server.settings import ServerSettings

    if (address or url) and not share:
        raise InputError("--address and --url are for a shared dashboard. Add --share.")
    try:
        ip_address(address or "127.0.0.1")
    except ValueError:
        raise InputError(f"--address takes one of this machine's IP addresses, not '{address}'.") from None
    if url and not re.fullmatch(r"https?://[^/?#@\s]+/?", url):
        raise InputError(f"--url takes an address with no path, such as https://mt.example.com, not '{url}'.")
    run_server(ServerSettings(Workspace(workspace), share, url.rstrip("/") if url else None), port, address)
