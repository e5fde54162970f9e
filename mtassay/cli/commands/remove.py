"""The `remove` command."""

import sys
from typing import Annotated

from typer import Option, confirm

from mtassay.api import open_workspace
from mtassay.cli.options import TestSetArgument, WorkspaceOption
from mtassay.cli.terminal import open_workspace_with_progress, print_note
from mtassay.core.errors import InputError


def run_command(
    testset: TestSetArgument,
    system: Annotated[str | None, Option(metavar="NAME", help="Remove this system, and not the test set.")] = None,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask, even if judgments go with it.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Remove a test set, or one of its systems."""
    if system is not None:
        from mtassay.ingest.management import describe_archived_judgments

        with open_workspace_with_progress(workspace) as active_workspace:
            archived_count = active_workspace.remove_system(testset, system)
        if archived_count:
            print_note(describe_archived_judgments(archived_count))
    else:
        active_workspace = open_workspace(workspace)
        if not yes:
            _confirm_removal(testset, active_workspace.count_judgments(testset))
        active_workspace.remove_testset(testset, discard_judgments=True)
    print(f"Removed '{system or testset}'.")


def _confirm_removal(testset: str, judgment_count: int) -> None:
    loss_warning = f"'{testset}' has {judgment_count:,} judgments, which would be lost."
    if sys.stdin.isatty():
        confirm(f"{loss_warning} Remove it?" if judgment_count else f"Remove '{testset}'?", abort=True, err=True)
    elif judgment_count:
        raise InputError(f"{loss_warning} Add --yes to remove it all the same.")
