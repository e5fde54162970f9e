"""The `report` command."""

from typing import Annotated, Any

from typer import Argument, Context, Option
from typer.core import TyperCommand

from mtassay.api.report_arguments import require_report
from mtassay.api.selection import build_selection
from mtassay.cli import selection_options
from mtassay.cli.options import FormatOption, OutputOption, OverwriteOption, TestSetArgument, WorkspaceOption
from mtassay.cli.table_output import TableOutput
from mtassay.cli.terminal import open_workspace_with_progress


class _ReportCommand(TyperCommand):
    def format_epilog(self, cli_context: Any, formatter: Any) -> None:
        """List the tables. This imports every report, so it is deferred until the help is shown."""
        from mtassay.queries.registry import REPORTS

        with formatter.section("Tables"):
            formatter.write_dl([(name, report.description) for name, report in REPORTS.items()])


SETTINGS = {"cls": _ReportCommand, "context_settings": {"allow_extra_args": True, "ignore_unknown_options": True}}


def run_command(
    cli_context: Context,
    testset: TestSetArgument,
    table: Annotated[str, Argument(help="One of the tables below.")],
    system: selection_options.SystemsOption = None,
    reference: selection_options.ReferencesOption = None,
    domain: selection_options.DomainsOption = None,
    document: selection_options.DocumentsOption = None,
    origlang: selection_options.OriglangsOption = None,
    min_words: selection_options.MinWordsOption = None,
    max_words: selection_options.MaxWordsOption = None,
    columns: Annotated[
        str | None, Option(metavar="A,B", help="Only these columns, named as in CSV: system,bleu,chrf.")
    ] = None,
    flags: Annotated[bool, Option("--flags", help="List the table's own flags, and stop.")] = False,
    format: FormatOption = None,
    output: OutputOption = None,
    replace: OverwriteOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Print one of the dashboard's tables."""
    from mtassay.cli.report_flags import format_report_flags, parse_report_flags

    report = require_report(table)
    if flags:
        print(format_report_flags(cli_context, table, report))
        return
    options = parse_report_flags(cli_context, table, report)
    table_output = TableOutput(format, output, replace)
    selection = build_selection(testset, system, reference, domain, document, origlang, min_words, max_words)
    column_names = [name.strip() for name in columns.split(",")] if columns else None
    with open_workspace_with_progress(workspace) as active_workspace:
        result = active_workspace.get_report_table(selection, table, options, column_names)
    table_output.write(result)
