"""The `score` command."""

from typing import Annotated

from typer import Argument, Option

from mtassay.api.files import score_files
from mtassay.cli.options import EncodingOption, FormatOption, OutputOption, OverwriteOption, WordNetOption
from mtassay.cli.table_output import TableOutput
from mtassay.cli.terminal import enable_compilation_notice, print_warnings


def run_command(
    outputs: Annotated[
        list[str],
        Argument(metavar="[NAME=]OUTPUT...", help="Plain text, SGML, TMX or XLIFF files, or a folder."),
    ],
    pair: Annotated[str, Option(help="The languages: en-de, or with regions en-US:pt-BR.")],
    reference: Annotated[list[str], Option(metavar="FILE", help="A human translation. Repeat it for several.")],
    metrics: Annotated[str | None, Option(help="Only these, as in bleu,chrf,ter.")] = None,
    format: FormatOption = None,
    output: OutputOption = None,
    replace: OverwriteOption = False,
    encoding: EncodingOption = None,
    wordnet: WordNetOption = None,
) -> None:
    """Score files without a workspace."""
    table_output, metric_names = TableOutput(format, output, replace), metrics.split(",") if metrics else None
    enable_compilation_notice()
    table, warnings = score_files(
        outputs, reference, pair=pair, metrics=metric_names, encoding=encoding, wordnet=wordnet
    )
    print_warnings(warnings)
    table_output.write(table)
