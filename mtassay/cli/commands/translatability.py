"""The `translatability` command."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from mtassay.api import open_workspace
from mtassay.api.files import score_source_files
from mtassay.api.selection import build_selection
from mtassay.cli.options import EncodingOption, FormatOption, OutputOption, OverwriteOption, WorkspaceOption
from mtassay.cli.table_output import TableOutput
from mtassay.cli.terminal import open_workspace_with_progress, print_note
from mtassay.core.errors import InputError


def run_command(
    path: Annotated[Path | None, Argument(metavar="FILE", help="A text or Word file, or a folder of them.")] = None,
    lang: Annotated[str | None, Option(metavar="CODE", help="The text's language, such as en or de.")] = None,
    per: Annotated[
        Literal["document", "segment", "reason", "word"],
        Option(help="A row for each file, each line, each reason, or each unknown word."),
    ] = "document",
    glossary: Annotated[Path | None, Option(metavar="FILE", help="Terms that count as known, one a line.")] = None,
    testset: Annotated[
        str | None,
        Option(metavar="NAME", help="Use its language and glossary. Without FILE, score its own source."),
    ] = None,
    format: FormatOption = None,
    output: OutputOption = None,
    replace: OverwriteOption = False,
    encoding: EncodingOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """List what makes texts hard to translate, with their translatability index (TI)."""
    from mtassay.queries.summaries.translatability_summary import summarize_translatability
    from mtassay.queries.translatability.table_columns import VALIDITY_NOTE

    table_output, keep_lines = TableOutput(format, output, replace), per == "segment"
    has_summary = per == "document" and table_output.format == "table"
    if testset and not path:
        with open_workspace_with_progress(workspace) as active_workspace:
            table = active_workspace.get_report_table(build_selection(testset), "translatability", {"per": per})
            if has_summary:
                print_note(" ".join(summarize_translatability(table)))
                print_note(active_workspace.get_ti_validity_text(testset))
        table_output.write(table)
        return
    if testset and path:
        text_scores = open_workspace(workspace).score_source_files(
            testset, path, lang, keep_lines=keep_lines, glossary=glossary, encoding=encoding
        )
    elif path and lang:
        text_scores = score_source_files(path, lang, keep_lines=keep_lines, glossary=glossary, encoding=encoding)
    else:
        raise InputError("Name a file and its language, as in: mtassay translatability manual.txt --lang en")
    table = text_scores.build_table(per)
    if not has_summary:
        table_output.write(table)
        return
    print_note(" ".join(summarize_translatability(table)))
    for reason in text_scores.build_table("reason").to_rows()[:5]:
        print_note(f"-{reason['cost']:.2f}  {reason['reason']}. {reason['advice']}")
    table_output.write(table)
    print_note(VALIDITY_NOTE)
