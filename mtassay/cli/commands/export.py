"""The `export` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mtassay.api.selection import SelectionFilters
from mtassay.api.workspace_exports import ExportFormat, infer_export_format
from mtassay.cli import selection_options
from mtassay.cli.options import OverwriteOption, WorkspaceOption
from mtassay.cli.terminal import open_workspace_with_progress
from mtassay.core.errors import InputError

RankingMetricOption = Annotated[
    str | None, Option(metavar="NAME", help="The metric or criterion to rank by: else the best evidence.")
]
ExampleCountOption = Annotated[
    int, Option(min=0, max=100, help="How many segments the report quotes for each of the two best systems.")
]


def run_command(
    testset: Annotated[
        str | None, Argument(help="The test set's name: else the only one or, for Parquet, all.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The file, or Parquet's folder: else after the test set.")
    ] = None,
    format: Annotated[ExportFormat | None, Option(help="Else as the output's name ends, or html.")] = None,
    system: selection_options.SystemsOption = None,
    reference: selection_options.ReferencesOption = None,
    domain: selection_options.DomainsOption = None,
    document: selection_options.DocumentsOption = None,
    origlang: selection_options.OriglangsOption = None,
    min_words: selection_options.MinWordsOption = None,
    max_words: selection_options.MaxWordsOption = None,
    metric: RankingMetricOption = None,
    examples: ExampleCountOption = 5,
    table: Annotated[
        list[str] | None, Option(metavar="NAME", help="Add a table of `mtassay report` that is left out.")
    ] = None,
    replace: OverwriteOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Write an HTML report that opens offline, a one-page brief, an Excel workbook, or the SQL views as Parquet."""
    export_format = format or infer_export_format(output)
    filters = SelectionFilters(
        system=system,
        reference=reference,
        domain=domain,
        document=document,
        origlang=origlang,
        min_words=min_words,
        max_words=max_words,
    )
    if export_format == "parquet":
        from mtassay.exports.cells import to_file_stem

        if any(value is not None for value in (*filters.values(), table, metric)):
            raise InputError("Parquet holds the views of whole test sets. Leave out the other flags.")
        output_directory = output or Path(f"{to_file_stem(testset or '')}-parquet")
        with open_workspace_with_progress(workspace) as active_workspace:
            row_counts = active_workspace.export_parquet(output_directory, testset=testset, replace=replace)
        print(f"Wrote {len(row_counts)} views with {sum(row_counts.values()):,} rows to {output_directory}.")
        return
    with open_workspace_with_progress(workspace) as active_workspace:
        path = active_workspace.export_report(
            testset,
            output,
            format=export_format,
            metric=metric,
            examples=examples,
            tables=table,
            replace=replace,
            **filters,
        )
    print(f"Wrote {path}.")
