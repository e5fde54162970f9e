"""The `rename` command."""

from typing import Annotated

from typer import Argument, Option

from mtassay.api import open_workspace
from mtassay.cli.options import TestSetArgument, WorkspaceOption
from mtassay.cli.terminal import open_workspace_with_progress


def run_command(
    testset: TestSetArgument,
    new_name: Annotated[str, Argument(help="The new name.")],
    system: Annotated[str | None, Option(metavar="NAME", help="Rename this system, and not the test set.")] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Rename a test set, or one of its systems."""
    if system is None:
        open_workspace(workspace).rename_testset(testset, new_name)
    else:
        with open_workspace_with_progress(workspace) as active_workspace:
            active_workspace.rename_system(testset, system, new_name)
    print(f"Renamed '{system or testset}' to '{new_name}'.")
