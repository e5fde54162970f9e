"""The `campaign` command and its subcommands."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Context, Option, Typer

from mtassay.annotation.tasks import TASKS
from mtassay.api import Workspace, open_workspace
from mtassay.cli import selection_options
from mtassay.cli.options import (
    EncodingOption,
    FormatOption,
    OutputOption,
    OverwriteOption,
    ReplaceOption,
    TestSetArgument,
    WorkspaceOption,
)
from mtassay.cli.table_output import TableOutput
from mtassay.cli.terminal import enable_compilation_notice, print_note, print_summary
from mtassay.core.errors import InputError

SETTINGS = {
    "context_settings": {"allow_extra_args": True, "ignore_unknown_options": True},
    "add_help_option": False,
}
CampaignArgument = Annotated[str, Argument(metavar="CAMPAIGN", help="The campaign's name.", show_default=False)]
RatersOption = Annotated[list[str], Option("--rater", metavar="NAME", help="Who is asked. Repeat it for each.")]
ModelsOption = Annotated[bool, Option("--models", help="These raters are models, and are shown as such.")]

campaign_app = Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    help="Ask raters to judge translations, by link or by Excel sheet.",
)


def run_command(cli_context: Context) -> None:
    """Ask raters to judge translations, by link or by Excel sheet."""
    campaign_app(cli_context.args, prog_name="campaign", parent=cli_context.parent)


def _write_rater_links(workspace: Workspace, testset: str, name: str, table_output: TableOutput) -> None:
    from mtassay.queries.core.table import Column, Table

    usage_note = "The links work while 'mtassay serve' runs, and from other computers with --share."
    columns, rows = (Column("rater", "Rater"), Column("link", "Link")), workspace.get_rater_links(testset, name).items()
    table_output.write(Table.from_rows("Links", columns, list(rows), [usage_note]))


def _validate_kind(kind: str) -> str:
    if kind not in TASKS:
        raise BadParameter(f"{kind!r} is not one of {', '.join(TASKS)}.")
    return kind


@campaign_app.command("new")
def run_new(
    testset: TestSetArgument,
    name: CampaignArgument,
    kind: Annotated[str, Option(metavar="|".join(TASKS), callback=_validate_kind, help="What is asked.")],
    rater: RatersOption,
    criterion: Annotated[
        list[str] | None, Option(metavar="NAME", help="What to rate on: else the kind's default.")
    ] = None,
    scale: Annotated[str | None, Option(metavar="1-5", help="The scale of a new criterion.")] = None,
    question: Annotated[str, Option(metavar="TEXT", help="What a new criterion asks.")] = "",
    size: Annotated[int, Option(min=1, help="How many segments, or edits of each system.")] = 50,
    system: selection_options.SystemsOption = None,
    domain: selection_options.DomainsOption = None,
    document: selection_options.DocumentsOption = None,
    origlang: selection_options.OriglangsOption = None,
    min_words: selection_options.MinWordsOption = None,
    max_words: selection_options.MaxWordsOption = None,
    divergent: Annotated[
        float | None,
        Option(min=0, max=100, metavar="BLEU", help="Only where one system is above this and one below."),
    ] = None,
    with_references: Annotated[bool, Option("--with-references", help="Judge those too, blind.")] = False,
    seed: Annotated[int, Option(min=0, help="The same seed draws the same items.")] = 1,
    instructions: Annotated[str, Option(metavar="TEXT", help="Shown to the raters.")] = "",
    models: ModelsOption = False,
    format: FormatOption = None,
    output: OutputOption = None,
    replace: OverwriteOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Draw a sample, and print each rater's link."""
    table_output, active_workspace = TableOutput(format, output, replace), open_workspace(workspace)
    enable_compilation_notice()
    sample = active_workspace.create_campaign(
        testset,
        name,
        kind=kind,
        raters=rater,
        criterion=criterion,
        scale=scale,
        question=question,
        size=size,
        divergent=divergent,
        with_references=with_references,
        seed=seed,
        instructions=instructions,
        models=models,
        system=system,
        domain=domain,
        document=document,
        origlang=origlang,
        min_words=min_words,
        max_words=max_words,
    )
    for note in sample.format_summary():
        print_note(note)
    _write_rater_links(active_workspace, testset, name, table_output)


@campaign_app.command("list")
def run_list(
    testset: TestSetArgument,
    format: FormatOption = None,
    output: OutputOption = None,
    replace: OverwriteOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """List a test set's campaigns."""
    TableOutput(format, output, replace).write(open_workspace(workspace).get_campaigns_table(testset))


@campaign_app.command("progress")
def run_progress(
    testset: TestSetArgument,
    name: CampaignArgument,
    format: FormatOption = None,
    output: OutputOption = None,
    replace: OverwriteOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Show each rater's progress."""
    TableOutput(format, output, replace).write(open_workspace(workspace).get_campaign_progress_table(testset, name))


@campaign_app.command("links")
def run_links(
    testset: TestSetArgument,
    name: CampaignArgument,
    format: FormatOption = None,
    output: OutputOption = None,
    replace: OverwriteOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Print each rater's link."""
    _write_rater_links(open_workspace(workspace), testset, name, TableOutput(format, output, replace))


@campaign_app.command("add")
def run_add(
    testset: TestSetArgument,
    name: CampaignArgument,
    rater: RatersOption,
    models: ModelsOption = False,
    format: FormatOption = None,
    output: OutputOption = None,
    replace: OverwriteOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Add raters, and print each rater's link."""
    table_output, active_workspace = TableOutput(format, output, replace), open_workspace(workspace)
    active_workspace.add_raters(testset, name, rater, models=models)
    _write_rater_links(active_workspace, testset, name, table_output)


@campaign_app.command("drop")
def run_drop(
    testset: TestSetArgument,
    name: CampaignArgument,
    rater: Annotated[str, Option(metavar="NAME", help="Who is no longer asked.")],
    workspace: WorkspaceOption = None,
) -> None:
    """Remove a rater from a campaign. Their judgments are kept."""
    open_workspace(workspace).remove_rater(testset, name, rater)
    print(f"Took '{rater}' off '{name}'. Their judgments stay.")


@campaign_app.command("sheet")
def run_sheet(
    testset: TestSetArgument,
    name: CampaignArgument,
    rater: Annotated[str, Option(metavar="NAME", help="Whose sheet it is.")],
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="The .xlsx file: else standard output.")
    ] = None,
    replace: OverwriteOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Write a rater's Excel sheet."""
    if output:
        print(
            f"Wrote {open_workspace(workspace).export_campaign_sheet(testset, name, rater, output, replace=replace)}."
        )
    elif sys.stdout.isatty():
        raise InputError("A workbook cannot be shown in a terminal. Add --output sheet.xlsx.")
    else:
        sys.stdout.buffer.write(open_workspace(workspace).build_campaign_sheet(testset, name, rater))


@campaign_app.command("import")
def run_import(
    testset: TestSetArgument,
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Sheets that raters have filled in.")],
    rater: Annotated[str | None, Option(metavar="NAME", help="Who did, if not the one it names.")] = None,
    replace: ReplaceOption = False,
    encoding: EncodingOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Import the answers from raters' sheets."""
    active_workspace = open_workspace(workspace)
    print_summary(
        active_workspace.import_campaign_sheets(testset, files, rater=rater, replace=replace, encoding=encoding)
    )


@campaign_app.command("close")
def run_close(
    testset: TestSetArgument,
    name: CampaignArgument,
    reopen: Annotated[bool, Option("--reopen", help="Take answers again.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Stop accepting answers."""
    open_workspace(workspace).close_campaign(testset, name, reopen=reopen)
    print(f"'{name}' is {'open' if reopen else 'closed'}.")


@campaign_app.command("remove")
def run_remove(testset: TestSetArgument, name: CampaignArgument, workspace: WorkspaceOption = None) -> None:
    """Remove a campaign. Its judgments are kept."""
    open_workspace(workspace).remove_campaign(testset, name)
    print(f"Removed '{name}'. Its judgments stay.")
