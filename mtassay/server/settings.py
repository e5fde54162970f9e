"""The settings of this process's server. Streamlit runs at most one server in a process."""

from dataclasses import dataclass

from mtassay.db.storage.workspace import Workspace, get_default_directory


@dataclass(frozen=True)
class ServerSettings:
    workspace: Workspace
    # Whether to require a key from every client, and print the viewer and editor links at startup.
    share: bool = False
    # The base URL of those links, without a trailing slash. By default it is the server's host name and port.
    public_url: str | None = None
    open_browser: bool = False


_settings: ServerSettings | None = None


def set_settings(settings: ServerSettings) -> None:
    global _settings
    _settings = settings


def get_settings() -> ServerSettings:
    """Return the settings given to `set_settings`, or the defaults if `streamlit run` or uvicorn started the app."""
    return _settings or ServerSettings(Workspace(get_default_directory()))


def get_workspace() -> Workspace:
    """Return the workspace that the server shows."""
    return get_settings().workspace
