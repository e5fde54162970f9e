"""The command-line entry point. Each command imports its dependencies when it runs, to keep startup fast."""

import atexit
import gc
import os
import sys
from importlib import import_module
from io import TextIOWrapper
from typing import Any, cast

import typer
from typer.core import TyperGroup

from mtassay.cli.options import WorkspaceOption
from mtassay.cli.terminal import print_note
from mtassay.core.errors import MTAssayError

# Maps each command name to the module in `commands/` that defines its `run_command`.
COMMANDS = {
    "demo": "demo",
    "serve": "serve",
    "import": "import_texts",
    "import-scores": "import_scores",
    "import-glossary": "import_glossary",
    "report": "report",
    "score": "score",
    "compare": "compare",
    "translatability": "translatability",
    "sql": "sql",
    "export": "export",
    "list": "listing",
    "rename": "rename",
    "remove": "remove",
    "verify": "verify",
    "label": "label",
    "derive": "derive",
    "campaign": "campaign",
    "backup": "backup",
    "restore": "restore",
    "repair": "repair",
    "keys": "keys",
}
_SERVER_COMMANDS = ("demo", "serve")


class _MainGroup(TyperGroup):
    def invoke(self, cli_context: Any) -> Any:
        try:
            return super().invoke(cli_context)
        except KeyboardInterrupt as interrupt:  # Typer then exits with code 130
            print_note(" ".join(["Interrupted.", *vars(interrupt).get("__notes__", ())]))
            raise


app = typer.Typer(
    cls=_MainGroup, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)
for _command_name, _module_name in COMMANDS.items():
    _command_module = import_module(f"mtassay.cli.commands.{_module_name}")
    app.command(_command_name, **getattr(_command_module, "SETTINGS", {}))(_command_module.run_command)


@app.callback()
def _configure_process(cli_context: typer.Context, workspace: WorkspaceOption = None) -> None:
    """MT Assay: which machine-translation system is better, why, and whether people agree."""
    if cli_context.invoked_subcommand not in _SERVER_COMMANDS:
        # Garbage collection during imports would otherwise dominate the run time of a short command.
        gc.set_threshold(500_000)
        atexit.register(gc.freeze)


def main() -> None:
    """Run the command line in a process of its own."""
    # On Windows a pipe has the legacy code page, which cannot encode every name.
    for stream in (sys.stdout, sys.stderr):
        cast(TextIOWrapper, stream).reconfigure(encoding="utf-8", errors="backslashreplace")
    if sys.stdin and not sys.stdin.isatty():
        cast(TextIOWrapper, sys.stdin).reconfigure(encoding="utf-8-sig", errors="surrogateescape")
    run_app()


def run_app() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are too small to benefit from threads
    try:
        app(prog_name="mtassay")
    except MTAssayError as error:
        print_note(f"Error: {error}")
        sys.exit(1)
