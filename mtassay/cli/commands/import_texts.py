"""The `import` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mtassay.api import open_workspace
from mtassay.cli.options import (
    EncodingOption,
    ReplaceOption,
    TestSetArgument,
    WordNetOption,
    WorkspaceOption,
    parse_assignments,
)
from mtassay.cli.terminal import open_workspace_with_progress, print_summary

_PATHS_HELP = "A table, TMX, XLIFF, WMT XML or SGML, an MQM file, or a folder."
_COLUMN_HELP = (
    "A column's role, by its header or number: source, reference, system, post-edit, id, document, domain, "
    "origlang, ignore; in a long table system-name and target."
)


def run_command(
    testset: TestSetArgument,
    paths: Annotated[list[Path] | None, Argument(metavar="[PATH]...", help=_PATHS_HELP)] = None,
    pair: Annotated[str | None, Option(help="The languages: en-de, or with regions en-US:pt-BR.")] = None,
    source: Annotated[Path | None, Option(metavar="FILE", help="The source text.")] = None,
    documents: Annotated[Path | None, Option(metavar="FILE", help="Each segment's domain and document.")] = None,
    reference: Annotated[list[str] | None, Option(metavar="[NAME=]FILE", help="A human translation.")] = None,
    system: Annotated[list[str] | None, Option(metavar="[NAME=]FILE|DIR", help="An engine's output.")] = None,
    post_edit: Annotated[list[str] | None, Option(metavar="SYSTEM=FILE", help="An output, post-edited.")] = None,
    wmt: Annotated[
        str | None, Option(metavar="NAME", help="A test set that sacrebleu downloads, such as wmt23.")
    ] = None,
    family: Annotated[
        list[str] | None, Option(metavar="SYSTEM=FAMILY", help="A system's kind, such as NMT or LLM.")
    ] = None,
    column: Annotated[list[str] | None, Option(metavar="HEADER=ROLE", help=_COLUMN_HELP)] = None,
    sheet: Annotated[str | None, Option(metavar="NAME", help="A workbook's sheet: else its first table.")] = None,
    no_header: Annotated[bool, Option("--no-header", help="A table's first row is text.")] = False,
    replace: ReplaceOption = False,
    encoding: EncodingOption = None,
    wordnet: WordNetOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Import texts into a new or an existing test set, and score them."""
    families = parse_assignments(family, "--family SYSTEM=FAMILY")
    if families and not any((paths, source, documents, reference, system, post_edit, wmt)):
        open_workspace(workspace).set_families(testset, families)
        print(f"Set the family of {', '.join(families)}.")
        return
    columns = parse_assignments(column, "--column HEADER=ROLE")
    with open_workspace_with_progress(workspace) as active_workspace:
        summary = active_workspace.import_files(
            testset,
            paths,
            pair=pair,
            source=source,
            documents=documents,
            references=reference,
            systems=system,
            post_edits=post_edit,
            wmt=wmt,
            families=families,
            columns=columns,
            sheet=sheet,
            has_header=not no_header,
            replace=replace,
            encoding=encoding,
            wordnet=wordnet,
        )
    print_summary(summary)
