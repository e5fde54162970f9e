"""The `compare` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mtassay.api.files import compare_files
from mtassay.cli.commands.export import ExampleCountOption, RankingMetricOption
from mtassay.cli.options import EncodingOption, OverwriteOption
from mtassay.cli.terminal import enable_compilation_notice, print_warnings


def run_command(
    outputs: Annotated[list[str], Argument(metavar="[NAME=]OUTPUT...", help="The systems' files, or a folder.")],
    pair: Annotated[str, Option(help="The languages: en-de, or with regions en-US:pt-BR.")],
    reference: Annotated[list[str], Option(metavar="FILE", help="A human translation. Repeat it for several.")],
    source: Annotated[Path | None, Option(metavar="FILE", help="The source text.")] = None,
    documents: Annotated[Path | None, Option(metavar="FILE", help="Each segment's domain and document.")] = None,
    output: Annotated[Path, Option("--output", "-o", help="The HTML file.")] = Path("report.html"),
    title: Annotated[str, Option(help="The report's heading.")] = "Comparison",
    metric: RankingMetricOption = None,
    examples: ExampleCountOption = 5,
    replace: OverwriteOption = False,
    encoding: EncodingOption = None,
) -> None:
    """Write an HTML report directly from files, without a workspace."""
    enable_compilation_notice()
    print_warnings(
        compare_files(
            outputs,
            reference,
            output,
            pair=pair,
            source=source,
            documents=documents,
            title=title,
            metric=metric,
            examples=examples,
            replace=replace,
            encoding=encoding,
        )
    )
    print(f"Wrote {output}.")
