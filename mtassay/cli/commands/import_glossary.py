"""The `import-glossary` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mtassay.cli.options import EncodingOption, TestSetArgument, WorkspaceOption
from mtassay.cli.terminal import open_workspace_with_progress, print_summary


def run_command(
    testset: TestSetArgument,
    file: Annotated[Path, Argument(help="A table of terms and their translations, or a TBX termbase.")],
    source_column: Annotated[str | None, Option(metavar="NAME", help="The column of the source terms.")] = None,
    target_column: Annotated[str | None, Option(metavar="NAME", help="The column of their translations.")] = None,
    sheet: Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")] = None,
    replace: Annotated[bool, Option("--replace", help="Make this file the whole glossary.")] = False,
    encoding: EncodingOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Add prescribed terms to a test set, and check every translation against them."""
    with open_workspace_with_progress(workspace) as active_workspace:
        summary = active_workspace.import_glossary(
            testset,
            file,
            source_column=source_column,
            target_column=target_column,
            sheet=sheet,
            replace=replace,
            encoding=encoding,
        )
    print_summary(summary)
