"""The `backup` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from mtassay.api import open_workspace
from mtassay.cli.options import OverwriteOption, WorkspaceOption


def run_command(
    file: Annotated[
        Path | None, Argument(help="The zip file, or a folder for it: else mtassay-backup-<time>.zip here.")
    ] = None,
    replace: OverwriteOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Back up the entire workspace to one file. The workspace can stay in use."""
    path = open_workspace(workspace).create_backup(file or Path(), replace=replace)
    print(f"Backed up to {path} ({path.stat().st_size / 1e6:,.1f} MB).")
