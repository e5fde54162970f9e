"""The `list` command."""

from typing import Annotated

from typer import Argument

from mtassay.api import open_workspace
from mtassay.cli.options import FormatOption, OutputOption, OverwriteOption, WorkspaceOption
from mtassay.cli.table_output import TableOutput


def run_command(
    testset: Annotated[str | None, Argument(help="List this test set's systems.")] = None,
    format: FormatOption = None,
    output: OutputOption = None,
    replace: OverwriteOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """List the test sets, or the systems of one."""
    table_output, active_workspace = TableOutput(format, output, replace), open_workspace(workspace)
    table_output.write(
        active_workspace.get_systems_table(testset) if testset else active_workspace.get_testsets_table()
    )
