"""The `demo` command."""

import os
import sys

from mtassay.cli.options import PortOption, WorkspaceOption
from mtassay.cli.terminal import open_workspace_with_progress


def run_command(port: PortOption = None, workspace: WorkspaceOption = None) -> None:
    """Add the sample test set if it is absent, and open the dashboard."""
    from mtassay.db.storage.workspace import Workspace
    from mtassay.server.launcher import run_server
    from mtassay.server.settings import ServerSettings

    with open_workspace_with_progress(workspace) as active_workspace:
        active_workspace.add_sample()
    # Without a display, a text-mode browser would open in the terminal.
    open_browser = sys.stdout.isatty() and (sys.platform != "linux" or "DISPLAY" in os.environ)
    run_server(ServerSettings(Workspace(active_workspace.directory), open_browser=open_browser), port)
