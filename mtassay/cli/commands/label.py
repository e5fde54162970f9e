"""The `label` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

from mtassay.api import open_workspace
from mtassay.cli.options import EncodingOption, TestSetArgument, WorkspaceOption
from mtassay.cli.terminal import open_workspace_with_progress
from mtassay.core.errors import InputError

_USAGE = """Say what to label, and with what. One of:
  --document NAME or --segments 1-100, with --origlang, --domain or both
  --file TABLE, whose columns are document, and origlang, domain or both
  --system NAME, with --family"""


def run_command(
    testset: TestSetArgument,
    document: Annotated[list[str] | None, Option(metavar="NAME", help="Label this document.")] = None,
    segments: Annotated[list[str] | None, Option(metavar="FROM-TO", help="Label these segments.")] = None,
    origlang: Annotated[str | None, Option(metavar="CODE", help="What they were first written in.")] = None,
    domain: Annotated[str | None, Option(metavar="NAME", help="Their domain.")] = None,
    file: Annotated[Path | None, Option(metavar="TABLE", help="Documents and their labels, a row each.")] = None,
    system: Annotated[list[str] | None, Option(metavar="NAME", help="Label this engine.")] = None,
    family: Annotated[str | None, Option(metavar="NAME", help="Their family, such as SMT or NMT.")] = None,
    encoding: EncodingOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Set documents' original language and domain, or engines' family. An empty value clears the label."""
    modes = [(document or segments, (origlang, domain) != (None, None)), (file, file), (system, family is not None)]
    if sorted(bool(target) + bool(value) for target, value in modes) != [0, 0, 2]:
        raise InputError(_USAGE)
    if system:
        open_workspace(workspace).label_engines(testset, system, family=family or "")
        print(f"{', '.join(system)}: " + (f"in the family '{family}'." if family else "in no family."))
        return
    with open_workspace_with_progress(workspace) as active_workspace:
        if file:
            changed_count = active_workspace.import_labels(testset, file, encoding=encoding)
        else:
            changed_count = active_workspace.label_segments(
                testset, documents=document, segments=segments, origlang=origlang, domain=domain
            )
    print(f"Segments whose labels changed: {changed_count:,}.")
