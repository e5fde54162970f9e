"""The `derive` command."""

from typing import Annotated

from typer import Argument, Option

from mtassay.api.workspace_edits import map_languages_to_engines
from mtassay.cli.options import ReplaceOption, TestSetArgument, WorkspaceOption
from mtassay.cli.terminal import open_workspace_with_progress, print_summary
from mtassay.core.errors import InputError


def run_command(
    testset: TestSetArgument,
    name: Annotated[str, Argument(help="The new system's name.")],
    take: Annotated[
        list[str],
        Option(metavar="CODE=SYSTEM", help="The engine for documents first written in this language."),
    ],
    otherwise: Annotated[str | None, Option(metavar="SYSTEM", help="The engine for all other documents.")] = None,
    replace: ReplaceOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Add a system that takes each document from the engine chosen for its original language."""
    assignments = [(code, engine) for code, _, engine in (assignment.partition("=") for assignment in take)]
    for code, engine in assignments:
        if not engine:
            raise InputError(f"'{code}' names no engine. Write --take CODE=SYSTEM, as in --take en=nmt1.")
    engines_by_language = map_languages_to_engines(assignments)
    with open_workspace_with_progress(workspace) as active_workspace:
        summary = active_workspace.derive_system(
            testset, name, engines_by_language, otherwise=otherwise, replace=replace
        )
    print_summary(summary)
