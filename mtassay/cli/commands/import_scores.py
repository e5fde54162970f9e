"""The `import-scores` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mtassay.api.workspace_imports import UnlistedSegmentPolicy, WideColumnType
from mtassay.cli.options import EncodingOption, ReplaceOption, TestSetArgument, WorkspaceOption, parse_assignments
from mtassay.cli.terminal import open_workspace_with_progress, print_summary


def run_command(
    testset: TestSetArgument,
    files: Annotated[
        list[Path],
        Argument(metavar="FILE...", help="Tables, MQM, Appraise, WMT or COMET files, or a folder of them."),
    ],
    criterion: Annotated[
        str | None, Option(metavar="NAME", help="What raters judged: fluency, adequacy, qi or your own.")
    ] = None,
    metric: Annotated[str | None, Option(metavar="NAME", help="The scores are this metric's.")] = None,
    scale: Annotated[str | None, Option(metavar="LOW-HIGH", help="The scale's ends, as in 1-5.")] = None,
    system: Annotated[str | None, Option(metavar="NAME", help="The system, if the file names none.")] = None,
    rater: Annotated[str | None, Option(metavar="NAME", help="The rater, if the file names none.")] = None,
    model: Annotated[bool, Option("--model", help="The raters are models, not people.")] = False,
    lower_is_better: Annotated[
        bool | None, Option("--lower-is-better/--higher-is-better", help="The scale's direction.")
    ] = None,
    description: Annotated[str | None, Option(metavar="TEXT", help="What the criterion asks.")] = None,
    wide: Annotated[WideColumnType | None, Option(help="What a wide table's columns are.")] = None,
    unlisted: Annotated[
        UnlistedSegmentPolicy | None, Option(help="What segments are that a list of errors omits.")
    ] = None,
    batches: Annotated[Path | None, Option(metavar="FILE", help="The batches of an Appraise export.")] = None,
    column: Annotated[
        list[str] | None, Option(metavar="HEADER=ROLE", help="A column's role, such as Prüfer=rater.")
    ] = None,
    pair: Annotated[str | None, Option(help="The languages, if an MQM or QI file makes a new test set.")] = None,
    sheet: Annotated[str | None, Option(metavar="NAME", help="The workbook's sheet.")] = None,
    replace: ReplaceOption = False,
    encoding: EncodingOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Import human judgments, or an external metric's scores, into a test set."""
    columns = parse_assignments(column, "--column HEADER=ROLE")
    with open_workspace_with_progress(workspace) as active_workspace:
        summary = active_workspace.import_scores(
            testset,
            files,
            criterion=criterion,
            metric=metric,
            scale=scale,
            system=system,
            rater=rater,
            model=model,
            lower_is_better=lower_is_better,
            description=description,
            wide=wide,
            unlisted=unlisted,
            batches=batches,
            columns=columns,
            pair=pair,
            sheet=sheet,
            replace=replace,
            encoding=encoding,
        )
    print_summary(summary)
