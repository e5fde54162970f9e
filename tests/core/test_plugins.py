"""Install the example plugin of docs/architecture.md outside the tree, and use it through the command."""

import json
import os
import re
import subprocess
import sys
import tomllib

import pytest

from tests.support.files import ROOT


def install_example_plugin(directory):
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / "architecture.md").read_text("utf-8"), re.DOTALL))
    (metadata_directory := directory / "house_style-1.dist-info").mkdir(parents=True)
    (directory / "house_style.py").write_text(blocks["python"], "utf-8")
    (metadata_directory / "METADATA").write_text("Metadata-Version: 2.1\nName: house-style\nVersion: 1\n")
    groups = tomllib.loads(blocks["toml"])["project"]["entry-points"]
    lines = [f"[{group}]\n{name} = {path}\n" for group, paths in groups.items() for name, path in paths.items()]
    (metadata_directory / "entry_points.txt").write_text("".join(lines))


def test_an_installed_plugin_adds_a_metric_and_a_qa_check(tmp_path):
    install_example_plugin(tmp_path / "site")
    (tmp_path / "source.txt").write_text("Go on.\nStop.\n")
    (tmp_path / "engine.txt").write_text("Mach weiter!\nHalt an.\n")

    def run_command(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site"), "MTASSAY_WORKSPACE": str(tmp_path / "data")}
        command = [sys.executable, "-m", "mtassay", *arguments]
        return subprocess.run(command, cwd=tmp_path, env=environment, check=True, stdout=subprocess.PIPE).stdout

    run_command("import", "t", "--pair", "en-de", "--source", "source.txt", "--system", "engine.txt")
    (scores,) = json.loads(run_command("report", "t", "scores", "--format", "json"))
    assert scores["expansion"] == pytest.approx((12 + 8) / (6 + 5))
    issues = json.loads(run_command("report", "t", "flags", "--format", "json"))
    assert [(issue["segment"], issue["kind"]) for issue in issues] == [(1, "exclamation")]
