"""The `verify` command."""

from typing import Annotated

from typer import Option

from mtassay.api.workspace_queries import DEFAULT_VERIFICATION_SAMPLE
from mtassay.cli.options import FormatOption, OutputOption, OverwriteOption, TestSetArgument, WorkspaceOption
from mtassay.cli.table_output import TableOutput
from mtassay.cli.terminal import open_workspace_with_progress, print_note
from mtassay.core.errors import InputError


def run_command(
    testset: TestSetArgument,
    sample: Annotated[
        int, Option(min=1, help="How many segments of each system to check.")
    ] = DEFAULT_VERIFICATION_SAMPLE,
    check_all: Annotated[bool, Option("--all", help="Check every segment. sacrebleu's TER is slow.")] = False,
    format: FormatOption = None,
    output: OutputOption = None,
    replace: OverwriteOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Check the computed values against sacrebleu and lexical-diversity."""
    table_output = TableOutput(format, output, replace)
    with open_workspace_with_progress(workspace) as active_workspace:
        table = active_workspace.get_verification_table(testset, None if check_all else sample)
    table_output.write(table)
    if mismatch_count := sum(table["differing"]):
        raise InputError(f"{mismatch_count:,} figures differ from the standard tools'.")
    print_note("No figure differs from the standard tools'." if len(table) else "There is nothing to check.")
