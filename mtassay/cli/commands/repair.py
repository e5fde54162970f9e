"""The `repair` command."""

from mtassay.api import open_workspace
from mtassay.cli.options import WorkspaceOption


def run_command(workspace: WorkspaceOption = None) -> None:
    """Recover a damaged workspace, and list what is lost. An intact one is not changed."""
    active_workspace = open_workspace(workspace)
    report = active_workspace.repair()
    if report is None:
        print(f"The workspace {active_workspace.directory} is intact. Nothing was changed.")
        return
    for error in report.damage:
        print(f"{error.path} was damaged: {error.reason}.")
    print(f"Recovered from {report.source}. Journal entries replayed: {report.replayed_entry_count:,}.")
    if report.damaged_directory:
        print(f"The damaged files are in {report.damaged_directory}.")
    print("Lost:" if report.losses else "Nothing was lost.")
    for loss in report.losses:
        print(f"- {loss}")
