"""The `restore` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mtassay.api import open_workspace
from mtassay.cli.options import WorkspaceOption


def run_command(
    file: Annotated[Path, Argument(help="A file that `mtassay backup` wrote.")],
    replace: Annotated[
        bool, Option("--replace", help="Take the place of what the workspace holds, after backing that up.")
    ] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Restore a workspace from a backup. The workspace can stay in use."""
    active_workspace = open_workspace(workspace)
    previous_backup_path = active_workspace.restore_backup(file, replace=replace)
    names = ", ".join(active_workspace.get_testsets_table()["testset"])
    print(f"Restored to {active_workspace.directory}: {names or 'no test set'}.")
    if previous_backup_path:
        print(f"What it held before is in {previous_backup_path}.")
