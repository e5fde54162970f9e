import os
from unittest import mock

from mtassay.db.storage.workspace import Workspace
from mtassay.server import settings
from tests.support.workspaces import run_cli


def test_serve_passes_its_settings_without_the_environment(minimal_workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(settings, "_settings", None)
    environments = []
    with mock.patch("runpy.run_module", lambda *_, **__: environments.append(dict(os.environ))):
        flags = ["--share", "--url", "https://mt.example.com/", "--workspace", minimal_workspace.directory]
        run_cli(Workspace(tmp_path / "default"), "serve", *flags)
    assert settings.get_workspace().directory == minimal_workspace.directory
    assert (settings.get_settings().share, settings.get_settings().public_url) == (True, "https://mt.example.com")
    (environment,) = environments
    assert not {str(minimal_workspace.directory), "https://mt.example.com"} & set(environment.values())


def test_other_launchers_get_the_default_workspace_unshared(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MTASSAY_WORKSPACE", raising=False)
    assert settings.get_workspace().directory == tmp_path / "mtassay-data"
    monkeypatch.setenv("MTASSAY_WORKSPACE", "other")
    assert settings.get_workspace().directory == tmp_path / "other"
    assert not settings.get_settings().share
