"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Context, Option

from mtassay.core.errors import InputError


def _inherit_workspace(cli_context: Context, directory: Path | None) -> Path | None:
    """Default to the value in `mtassay --workspace DIR COMMAND`."""
    return directory or cli_context.find_root().params.get("workspace")


TestSetArgument = Annotated[str, Argument(metavar="TESTSET", help="The test set's name.", show_default=False)]
WorkspaceOption = Annotated[
    Path | None,
    Option(
        "--workspace",
        metavar="DIR",
        callback=_inherit_workspace,
        help="Where the data is: else $MTASSAY_WORKSPACE, else ./mtassay-data.",
    ),
]
FormatOption = Annotated[
    Literal["table", "csv", "json", "markdown", "latex", "xlsx"] | None,
    Option("--format", help="The output format: else by the suffix of --output, else table."),
]
OutputOption = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="Write to a .csv, .xlsx, .json, .md, .tex or .txt file."),
]
OverwriteOption = Annotated[bool, Option("--replace", help="Overwrite the output file if it exists.")]
EncodingOption = Annotated[str | None, Option(metavar="NAME", help="The files' encoding, if the guess is wrong.")]
ReplaceOption = Annotated[bool, Option("--replace", help="Let other content take the place of what is stored.")]
WordNetOption = Annotated[Path | None, Option(metavar="DIR", help="A WordNet folder, for METEOR's English synonyms.")]
PortOption = Annotated[int | None, Option(min=1, max=65535, help="The port: else 8501, or the next that is free.")]


def parse_assignments(arguments: list[str] | None, expected_syntax: str) -> dict[str, str]:
    for argument in arguments or ():
        if "=" not in argument:
            raise InputError(f"Write {expected_syntax}, and not '{argument}'.")
    return {name: value for name, _, value in (argument.rpartition("=") for argument in arguments or ())}
