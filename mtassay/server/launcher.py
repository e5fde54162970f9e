"""Start the dashboard's server in this process."""

import runpy
import sys
from pathlib import Path

import mtassay
from mtassay.server.settings import ServerSettings, set_settings


def run_server(settings: ServerSettings, port: int | None = None, address: str | None = None) -> None:
    """Serve until interrupted. `address` defaults to all interfaces if `settings.share` is true, else to loopback."""
    settings.workspace.open_snapshot()  # report a workspace that cannot be opened here, not in the browser
    set_settings(settings)
    streamlit_flags = [f"--server.address={address or ('0.0.0.0' if settings.share else '127.0.0.1')}"]
    if port:
        streamlit_flags.append(f"--server.port={port}")
    # Not `st.App.run`, which would look for .streamlit/config.toml beside the executable instead of app.py.
    sys.argv = ["streamlit", "run", str(Path(mtassay.__path__[0], "app.py")), *streamlit_flags]
    runpy.run_module("streamlit", run_name="__main__")
